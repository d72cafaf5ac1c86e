// The copy that units with other flags call.
#include <pivlet/instantiate.hpp>

PIVLET_INSTANTIATE(cpu, determinant, float);
