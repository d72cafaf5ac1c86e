#include "cpu/report.hpp"

#include <algorithm>

#include "cpu/runner.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr double two_threads_target = 1.7;
constexpr double doubtful_target = 3;
constexpr double real_data_target = 1.3;
// Above what the measurement resolves, and a tenth of one byte for each of 1e7 matrices.
constexpr double extra_kibibytes_target = 1024;

struct eigen_target {
  operation op;
  int smallest;
  int largest;
  double unchecked;
  double checked;
};

/// The speed-ups over Eigen that float should reach.
constexpr eigen_target eigen_targets[] = {
    {operation::inverse, 4, 4, 2, 1.3},   {operation::solve, 4, 4, 10, 6},
    {operation::solve, 8, 8, 7, 5},       {operation::solve, 16, 16, 5, 4},
    {operation::solve, 32, 32, 4, 3},     {operation::solve, 33, 128, 1.5, 1.2},
    {operation::solve, 129, 512, 1, 0.9}, {operation::cholesky, 6, 6, 4, 4},
    {operation::cholesky, 16, 16, 4, 4},  {operation::symmetric_eigen, 3, 3, 3, 3},
    {operation::svd, 3, 3, 5, 5},
};

/// Double's is half of float's, and no less than 1 up to order 128.
std::optional<target> target_over_eigen(const benchmark_case& job, bool checked) {
  for (const eigen_target& row : eigen_targets) {
    if (row.op != job.op || job.n < row.smallest || job.n > row.largest) continue;
    const double in_float = checked ? row.checked : row.unchecked;
    if (job.type == element_type::real_float) return at_least(in_float);
    if (job.type == element_type::real_double) {
      return at_least(std::max(in_float / 2, job.n <= 128 ? 1.0 : 0.0));
    }
  }
  return std::nullopt;
}

bool is_pivlet(const std::string& name) { return name == "checked" || name == "unchecked"; }

/// The tables of one section.
class section_report {
 public:
  section_report(section part, const best_timings& timings)
      : timings_(timings),
        name_(to_string(part)),
        where_(name_ + (part == section::threads ? ", on two threads" : "")) {}

  void add(const trial& group) {
    add_times(group);
    if (group.part != section::doubtful) {
      add_speed_ups(group, "checked");
      add_speed_ups(group, "unchecked");
    }
    if (group.part == section::in_cache) add_run_time_order(group);
    if (group.part == section::threads) add_threads(group);
    if (group.part == section::doubtful) add_over_gaussian(group, doubtful_target);
    if (group.part == section::real_data) add_over_gaussian(group, real_data_target);
    if (group.part == section::scaling) add_scaling(group);
  }

  const std::vector<table>& tables() const { return tables_; }

 private:
  std::optional<double> time(const trial& group, const benchmark_case& job,
                             const std::string& contender) const {
    return timings_.nanoseconds(group.name_of(job, contender, group.most_threads()));
  }

  table& table_named(const std::string& subject, const std::string& title) {
    const std::string name = name_ + "_" + subject;
    for (table& each : tables_) {
      if (each.name == name) return each;
    }
    return tables_.emplace_back(table{name, where_ + ": " + title});
  }

  void add_times(const trial& group) {
    table& times = table_named("times", "nanoseconds for each matrix");
    for (const benchmark_case& job : group.cases) {
      for (const std::string& name : group.contenders) times.add(job, name, time(group, job, name));
    }
  }

  void add_speed_ups(const trial& group, const std::string& mode) {
    table& speed_ups = table_named(mode, "speed-up of " + mode + " pivlet over each peer");
    const benchmark_case& job = group.cases.back();
    const auto over = [&](const std::string& peer) {
      return ratio(time(group, job, peer), time(group, job, mode));
    };
    const std::optional<double> fixed = over("eigen_fixed");
    const std::optional<double> dynamic = over("eigen_dynamic");
    const bool has_target = group.part == section::in_cache;
    speed_ups.add(job, "eigen_best", fixed && (!dynamic || *fixed < *dynamic) ? fixed : dynamic,
                  has_target ? target_over_eigen(job, mode == "checked") : std::nullopt);
    for (const char* peer :
         {"eigen_fixed", "eigen_dynamic", "eigen_direct", "lapack", "glm", "copy"}) {
      speed_ups.add(job, peer, over(peer));
    }
  }

  void add_run_time_order(const trial& group) {
    table& costs = table_named("run_time_order", "time with a run-time order over a static one");
    const benchmark_case& job = group.cases.front();
    for (const std::string mode : {"checked", "unchecked"}) {
      costs.add(job, mode, ratio(time(group, job, mode + "_run_time"), time(group, job, mode)));
    }
  }

  void add_threads(const trial& group) {
    table& gains = table_named("gain", "speed-up over one thread");
    const benchmark_case& job = group.cases.front();
    for (const std::string& name : group.contenders) {
      gains.add(job, name,
                ratio(timings_.nanoseconds(group.name_of(job, name, 1)), time(group, job, name)),
                is_pivlet(name) ? std::optional(at_least(two_threads_target)) : std::nullopt);
    }
  }

  void add_over_gaussian(const trial& group, double limit) {
    table& costs = table_named("cost", "time over that of a Gaussian batch");
    const benchmark_case& job = group.cases.back();
    for (const std::string& name : group.contenders) {
      costs.add(job, name, ratio(time(group, job, name), time(group, group.cases.front(), name)),
                is_pivlet(name) ? std::optional(at_most(limit)) : std::nullopt);
    }
  }

  void add_scaling(const trial& group) {
    const benchmark_case& job = group.cases.front();
    benchmark_case smaller = job;
    smaller.count /= 10;
    table& growth = table_named(
        "growth", "time for each matrix over that in a batch a tenth the size; 1 is linear");
    for (const std::string& name : group.contenders) {
      growth.add(job, name, ratio(time(group, job, name), time(group, smaller, name)));
    }
    table& memory = table_named("memory", "KiB that a call adds to the peak resident memory");
    for (const std::string& name : group.contenders) {
      memory.add(job, name, timings_.least(group.name_of(job, name, 1), extra_memory_counter),
                 at_most(extra_kibibytes_target));
    }
  }

  const best_timings& timings_;
  std::string name_;
  std::string where_;
  std::vector<table> tables_;
};

}  // namespace

std::vector<table> make_tables(const std::vector<trial>& plan, const best_timings& timings) {
  std::vector<table> tables;
  for (const section part : {section::in_cache, section::out_of_cache, section::threads,
                             section::doubtful, section::real_data, section::scaling}) {
    section_report report(part, timings);
    for (const trial& group : plan) {
      if (group.part == part) report.add(group);
    }
    for (const table& each : report.tables()) tables.push_back(each);
  }
  return tables;
}

}  // namespace pivlet_benchmarks
