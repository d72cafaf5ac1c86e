#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

namespace pivlet_benchmarks {

/// Prints the usual lines and then a table of speed-ups over Eigen, from each one's best
/// repetition. It expects names like "solve/float/8/eigen", and a counter "per_matrix" in seconds.
class ratio_reporter : public benchmark::ConsoleReporter {
 public:
  ratio_reporter() : ConsoleReporter(OO_Tabular) {}

  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  std::vector<std::string> jobs_;
  std::map<std::string, double> nanoseconds_;
};

}  // namespace pivlet_benchmarks
