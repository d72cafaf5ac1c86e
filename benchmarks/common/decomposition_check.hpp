#pragma once

#include <cstdint>

#include "common/workload.hpp"

namespace pivlet_benchmarks {

/// Whether one real matrix's factors rebuild it, and are as orthogonal, symmetric and sorted as
/// their operation says.
bool is_decomposed(const workload& work, const void* output, std::int64_t index);

}  // namespace pivlet_benchmarks
