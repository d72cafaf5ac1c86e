#include "kernel_definitions.hpp"

template struct pivlet_torch::kernels<pivlet::cpu, float>;
