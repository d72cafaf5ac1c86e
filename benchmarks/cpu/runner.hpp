// Hands a plan to Google Benchmark, and checks each contender's results before it is timed.
#pragma once

#include <string>
#include <vector>

#include "common/timings.hpp"
#include "cpu/plan.hpp"

namespace pivlet_benchmarks {

/// The counter of the scaling section that holds the memory that a call takes, in KiB.
inline constexpr const char* extra_memory_counter = "extra_memory";

/// Runs each benchmark that Google Benchmark's filter selects, `rounds` times in turn with the rest
/// of its trial. Returns what was wrong with any results; those contenders have no timings.
std::vector<std::string> run_plan(const std::vector<trial>& plan, const std::string& data_folder,
                                  int rounds, best_timings& timings);

}  // namespace pivlet_benchmarks
