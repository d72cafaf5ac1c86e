#include "ratio_reporter.hpp"

#include <algorithm>
#include <iomanip>
#include <optional>
#include <ostream>

namespace pivlet_benchmarks {
namespace {

constexpr const char* instruction_set =
#if defined(__AVX512F__)
    "AVX-512";
#elif defined(__AVX2__)
    "AVX2";
#elif defined(__SSE2__)
    "SSE2";
#elif defined(__ARM_NEON)
    "NEON";
#else
    "no SIMD";
#endif

constexpr int job_width = 18;
constexpr int column_width = 11;

void print_cell(std::ostream& out, std::optional<double> value, int decimals) {
  out << std::setw(column_width) << std::setprecision(decimals);
  if (value) {
    out << *value;
  } else {
    out << "-";
  }
}

}  // namespace

void ratio_reporter::ReportRuns(const std::vector<Run>& runs) {
  ConsoleReporter::ReportRuns(runs);
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    const std::string& name = run.run_name.function_name;
    const std::string job = name.substr(0, name.rfind('/'));
    if (std::find(jobs_.begin(), jobs_.end(), job) == jobs_.end()) jobs_.push_back(job);
    const double time = run.counters.at("per_matrix").value * 1e9;
    double& best = nanoseconds_.try_emplace(name, time).first->second;
    best = std::min(best, time);
  }
}

void ratio_reporter::Finalize() {
  if (jobs_.empty()) return;
  std::ostream& out = GetOutputStream();
  out << "\nOne core, " << instruction_set << "\n"
      << std::setw(job_width + 3 * column_width) << "ns per matrix" << std::setw(2 * column_width)
      << "speed-up over Eigen"
      << "\n"
      << std::setw(job_width) << "" << std::fixed;
  for (const char* title : {"Eigen", "checked", "unchecked", "checked", "unchecked"}) {
    out << std::setw(column_width) << title;
  }

  for (const std::string& job : jobs_) {
    const auto time = [&](const char* contender) -> std::optional<double> {
      const auto found = nanoseconds_.find(job + "/" + contender);
      return found == nanoseconds_.end() ? std::nullopt : std::optional(found->second);
    };
    out << '\n' << std::left << std::setw(job_width) << job << std::right;
    for (const char* each : {"eigen", "checked", "unchecked"}) print_cell(out, time(each), 1);
    const std::optional<double> eigen = time("eigen");
    for (const std::optional<double> ours : {time("checked"), time("unchecked")}) {
      print_cell(out, eigen && ours ? std::optional(*eigen / *ours) : std::nullopt, 2);
    }
  }
  out << '\n';
}

}  // namespace pivlet_benchmarks
