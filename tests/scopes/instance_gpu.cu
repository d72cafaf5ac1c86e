#include "pivlet/instantiate.hpp"

PIVLET_INSTANTIATE(gpu, solve, float);
