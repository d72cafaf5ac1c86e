// Which cases are timed, and who takes part in each.
#pragma once

#include <string>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

/// Each answers one question, and has its own tables.
enum class section { in_cache, out_of_cache, threads, doubtful, real_data, scaling };

const char* to_string(section part);

/// Benchmarks whose times are compared with each other. They take turns, so that a busy spell slows
/// them all alike, and only their data is in memory.
struct trial {
  section part;
  std::vector<benchmark_case> cases;    ///< Of two, the first is the baseline.
  std::vector<std::string> contenders;  ///< Those that do not take a case are left out of it.

  int most_threads() const { return part == section::threads ? 2 : 1; }
  /// Such as "in_cache/solve/float/8/gaussian/4096/checked/threads:1".
  std::string name_of(const benchmark_case& job, const std::string& contender, int threads) const;
};

/// Leaves out, with a message, the trials whose files are not in `data_folder`.
std::vector<trial> make_plan(const std::string& data_folder);

}  // namespace pivlet_benchmarks
