#include "gpu/suites.hpp"

#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "common/calls.hpp"
#include "common/data_files.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr element_type real_types[] = {element_type::real_float, element_type::real_double};
constexpr element_type complex_types[] = {element_type::complex_float,
                                          element_type::complex_double};

class planner {
 public:
  explicit planner(const run_settings& settings) : settings_(settings) {}

  void add_suite(const std::string& name) {
    for (const element_type type : name == "complex" ? complex_types : real_types) {
      type_ = type;
      if (name == "targets") {
        add_counted({operation::inverse, type, 4, data_kind::gaussian, 1});
        add(operation::inverse, {2, 3, 4});
        add(operation::solve, {4, 8, 16, 32, 64, 128, 256, 512});
      } else if (name == "families") {
        add_family(family::factorisations, {4, 8, 16, 32, 64, 128, 512});
        add_family(family::gradients, {4, 8, 16, 32});
        add_one_matrix();
      } else if (name == "decompositions") {
        add_family(family::decompositions, {2, 3, 4, 8, 16, 32, 33, 64});
      } else if (name == "data") {
        add_data();
      } else if (name == "orders") {
        add(operation::solve, {2, 3, 5, 6, 7, 9, 12, 13, 17, 24, 25, 31, 33, 48, 65, 96, 129, 257});
        add(operation::solve_positive_definite, {3, 6, 9});
        add_family(family::factorisations, {7, 22});
      } else if (name == "complex") {
        add(operation::solve, {2, 7, 8, 33, 64, 128, 256, 512});
        add_family(family::factorisations, {4, 16, 32});
      } else if (name == "batches") {
        add_growing(operation::inverse, 4);
        for (const int n : {8, 32, 128}) add_growing(operation::solve, n);
      } else {
        throw std::runtime_error("\"" + name + "\" is not one of the suites " + every_suite);
      }
    }
  }

  const std::vector<planned_case>& cases() const { return cases_; }

 private:
  void add_counted(const benchmark_case& job) {
    // Above this, the simulator takes seconds for a batch.
    constexpr int largest_rehearsed_order = 33;
    if (settings_.is_rehearsal && job.n > largest_rehearsed_order) return;
    if (!is_representable(job) || find_contender("checked", job) == nullptr) return;
    const auto is_same = [&](const planned_case& other) { return other.job.name() == job.name(); };
    if (std::any_of(cases_.begin(), cases_.end(), is_same)) return;
    cases_.push_back({job, job.count >= count_past_cache(job, settings_)});
  }

  void add(benchmark_case job, std::initializer_list<int> orders) {
    for (const int n : orders) {
      job.n = n;
      job.count = count_past_cache(job, settings_);
      add_counted(job);
    }
  }

  void add(operation op, std::initializer_list<int> orders) { add({op, type_}, orders); }

  void add_family(family group, std::initializer_list<int> orders) {
    for (const benchmark_case& job : calls_of(group, type_)) add(job, orders);
  }

  void add_one_matrix() {
    const int columns = settings_.is_rehearsal ? 100 : image_pixels;
    add_counted({operation::solve, type_, 3, data_kind::gaussian, 1, columns});
    benchmark_case job{operation::solve, type_};
    job.is_broadcast = true;
    add(job, {3, 8, 16, 32});
  }

  /// With the Gaussian batch that they are compared with. No `kinds` stands for the usual ones.
  void add_unusual(benchmark_case job, int n, std::vector<data_kind> kinds = {}) {
    job.n = n;
    if (kinds.empty()) kinds = unusual_data_for(job);
    for (const data_kind data : kinds) {
      benchmark_case unusual = job;
      unusual.data = data;
      if (!has_data(unusual, settings_.data_folder)) continue;
      add(job, {n});
      add(unusual, {n});
    }
  }

  void add_data() {
    add_unusual({operation::inverse, type_}, 4, {data_kind::poses});
    for (const int n : pele_orders) add_unusual({operation::solve, type_}, n, {data_kind::pele});
    for (const int n : {4, 8, 16, 32, 64})
      add_unusual({operation::solve, type_}, n, {data_kind::doubtful});
    if (type_ != element_type::real_float) return;
    for (const operation op : {operation::inverse, operation::inverse_positive_definite})
      add_unusual({op, type_}, 3);
    for (const benchmark_case& job : calls_of(family::factorisations, type_)) {
      for (const int n : {4, 16, 32}) add_unusual(job, n);
    }
  }

  void add_growing(operation op, int n) {
    benchmark_case job{op, type_, n};
    const std::int64_t full = count_past_cache(job, settings_);
    for (job.count = 1; job.count < full; job.count *= 16) add_counted(job);
    add(op, {n});
  }

  const run_settings& settings_;
  element_type type_ = element_type::real_float;
  std::vector<planned_case> cases_;
};

}  // namespace

std::vector<planned_case> plan_cases(const std::string& suites, const run_settings& settings) {
  planner plan(settings);
  std::istringstream names(suites);
  for (std::string name; std::getline(names, name, ',');) plan.add_suite(name);
  return plan.cases();
}

}  // namespace pivlet_benchmarks
