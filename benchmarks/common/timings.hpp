// Collects each benchmark's best repetition from Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pivlet_benchmarks {

/// Call it after the timing loop, with the matrices of one iteration. The time is the benchmark's
/// own: real or manual, if it was registered so.
inline void count_matrices(benchmark::State& state, std::int64_t count) {
  using counter = benchmark::Counter;
  state.counters["per_matrix"] =
      counter(static_cast<double>(count), counter::kIsIterationInvariantRate | counter::kInvert);
}

/// A reporter for `RunSpecifiedBenchmarks`. Benchmarks that were registered under one name count as
/// repetitions of each other, so contenders can take turns.
class best_timings : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;

  /// The least value of a benchmark's counter, or nothing if it did not run or was skipped.
  std::optional<double> least(const std::string& name, const std::string& counter) const;
  /// The best time for one matrix.
  std::optional<double> nanoseconds(const std::string& name) const;

 private:
  std::map<std::string, double> least_;
};

}  // namespace pivlet_benchmarks
