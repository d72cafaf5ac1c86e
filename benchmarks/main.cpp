// pivlet's CPU batches beside Eigen, on Gaussian matrices and one core.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <tuple>

#include "contenders.hpp"
#include "ratio_reporter.hpp"
#include "workload.hpp"

namespace pivlet_benchmarks {
namespace {

template <class T>
void measure(benchmark::State& state, const contender<T>& candidate, const batch<T>& data) {
  for ([[maybe_unused]] auto iteration : state) {
    candidate.run(data);
    benchmark::ClobberMemory();
  }
  using counter = benchmark::Counter;
  state.counters["per_matrix"] = counter(static_cast<double>(data.count),
                                         counter::kIsIterationInvariantRate | counter::kInvert);
}

/// Registers every contender, and returns whether all their results were right.
template <class T>
bool register_contenders(const std::string& precision) {
  std::vector<contender<T>> all = eigen_contenders<T>();
  for (const contender<T>& ours : pivlet_contenders<T>()) all.push_back(ours);
  const auto job_of = [](const contender<T>& c) { return std::tuple(c.op, c.n); };
  std::stable_sort(all.begin(), all.end(), [&](const auto& left, const auto& right) {
    return job_of(left) < job_of(right);
  });

  bool all_right = true;
  std::shared_ptr<workload<T>> work;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const contender<T> candidate = all[i];
    if (i == 0 || job_of(all[i - 1]) != job_of(candidate)) {
      work = std::make_shared<workload<T>>(candidate.op, candidate.n);
    }
    const std::string name = (candidate.op == operation::solve ? "solve/" : "inverse/") +
                             precision + "/" + std::to_string(candidate.n) + "/" + candidate.name;
    if (!work->is_solved_by(candidate)) {
      std::cerr << name << " gives wrong results\n";
      all_right = false;
    }
    benchmark::RegisterBenchmark(name.c_str(), [candidate, work](benchmark::State& state) {
      measure(state, candidate, work->data());
    });
  }
  return all_right;
}

}  // namespace
}  // namespace pivlet_benchmarks

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (!pivlet_benchmarks::register_contenders<float>("float") ||
      !pivlet_benchmarks::register_contenders<double>("double")) {
    return 1;
  }
  pivlet_benchmarks::ratio_reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return 0;
}
