// Which cases are timed, and who takes part in each.
#pragma once

#include <string>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

/// Each answers one question, and has its own tables.
enum class section {
  small,  ///< Real, to order 32, in the cache, as all are up to `out_of_cache`.
  odd,    ///< Orders for which neither pivlet nor Eigen has a static form here.
  complex,
  large,
  data,        ///< Other data than Gaussian.
  one_matrix,  ///< With many right-hand sides.
  gradients,
  decompositions,
  tiny,  ///< What geometry needs.
  out_of_cache,
  threads,
  scaling,
};

const char* to_string(section part);

/// Benchmarks whose times are compared with each other. They take turns, so that a busy spell slows
/// them all alike, and only their data is in memory.
struct trial {
  section part;
  std::vector<benchmark_case> cases;    ///< Of several, the first is the baseline.
  std::vector<std::string> contenders;  ///< Those that do not take a case are left out of it.

  int most_threads() const { return part == section::threads ? 2 : 1; }
  /// Such as "small/solve/float/8/gaussian/4096/checked/threads:1".
  std::string name_of(const benchmark_case& job, const std::string& contender, int threads) const;
};

/// Leaves out the cases for which this build lacks pivlet, and with a message those whose files are
/// not in `data_folder`.
std::vector<trial> make_plan(const std::string& data_folder);

}  // namespace pivlet_benchmarks
