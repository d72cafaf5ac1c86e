// The checked kernels without their careful path, to see which matrices would need it.
#pragma once

#include <cstdint>
#include <vector>

namespace pivlet_test::numerics {

/// How many of the packed systems, or with no `b` of the 4x4 matrices to invert, the fast path
/// does not certify. The program links the CPU's version or the GPU's.
template <class T>
std::int64_t count_doubtful(int n, const std::vector<T>& a, const std::vector<T>& b = {});

/// The simulator is slow, so it gets smaller samples.
extern const bool runs_on_gpu;

}  // namespace pivlet_test::numerics
