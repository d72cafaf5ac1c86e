#include "pivlet/instantiate.hpp"

PIVLET_INSTANTIATE(cpu, solve, float);
