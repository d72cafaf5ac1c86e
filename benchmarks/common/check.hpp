// The check that a contender's results must pass before it is timed.
#pragma once

#include <string>

#include "common/workload.hpp"

namespace pivlet_benchmarks {

/// Says what is wrong with a batch's results, which are in the workload's layout, or returns "" if
/// nothing is. Every sound matrix needs a right result. `statuses` is null for a peer. For pivlet,
/// it holds a `pivlet::status` for each matrix, which is held to the contract of the mode that
/// `checked` names.
std::string find_fault(const workload& work, const void* output, const void* statuses = nullptr,
                       bool checked = false);

}  // namespace pivlet_benchmarks
