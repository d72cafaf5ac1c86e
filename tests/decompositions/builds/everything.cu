#include "decompositions/builds/everything.cpp"  // NOLINT(bugprone-suspicious-include)
