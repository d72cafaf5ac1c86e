#include "common/timings.hpp"

#include <algorithm>

namespace pivlet_benchmarks {

bool best_timings::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void best_timings::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    for (const auto& [counter, sample] : run.counters) {
      const std::string key = run.run_name.function_name + " " + counter;
      double& best = least_.try_emplace(key, sample.value).first->second;
      best = std::min(best, sample.value);
    }
  }
}

std::optional<double> best_timings::least(const std::string& name,
                                          const std::string& counter) const {
  const auto found = least_.find(name + " " + counter);
  return found == least_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> best_timings::nanoseconds(const std::string& name) const {
  const std::optional<double> seconds = least(name, "per_matrix");
  return seconds ? std::optional(*seconds * 1e9) : std::nullopt;
}

}  // namespace pivlet_benchmarks
