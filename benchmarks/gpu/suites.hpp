// Which cases are run.
#pragma once

#include <string>
#include <vector>

#include "common/case.hpp"
#include "gpu/measure.hpp"

namespace pivlet_benchmarks {

/// The most telling first.
inline constexpr const char* every_suite =
    "targets,families,decompositions,data,orders,complex,batches";

struct planned_case {
  benchmark_case job;
  bool is_past_cache;  ///< Only these have targets, besides the single camera.
};

/// The cases of the suites in a list with commas, each once. Throws on a name that is no suite's.
std::vector<planned_case> plan_cases(const std::string& suites, const run_settings& settings);

}  // namespace pivlet_benchmarks
