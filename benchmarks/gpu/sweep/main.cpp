// Times kernel shapes beside the tuning table's own, and prints the best table for this card.
#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "gpu/measure.hpp"
#include "gpu/sweep/best_table.hpp"
#include "gpu/sweep/candidate.hpp"

namespace pivlet_benchmarks {
namespace {

namespace device = pivlet::detail::device;

struct named_table {
  template <class Rows, class Serves>
  named_table(const char* given_name, const Rows& given_rows, Serves given_serves)
      : name(given_name),
        rows(std::begin(given_rows), std::end(given_rows)),
        serves(given_serves) {}

  std::string name;
  std::vector<tuning_row> rows;
  std::function<bool(const candidate&)> serves;
};

std::vector<named_table> every_table() {
  const auto solves = [](status_kind mode, element_type type) {
    return [=](const candidate& kernel) {
      return kernel.op == operation::solve && kernel.mode == mode && kernel.type == type;
    };
  };
  using type = element_type;
  return {{"inverses", device::inverses,
           [](const candidate& kernel) { return kernel.op == operation::inverse; }},
          {"checked_float_solves", device::checked_float_solves,
           solves(status_kind::checked, type::real_float)},
          {"unchecked_float_solves", device::unchecked_float_solves,
           solves(status_kind::unchecked, type::real_float)},
          {"checked_double_solves", device::checked_double_solves,
           solves(status_kind::checked, type::real_double)},
          {"unchecked_double_solves", device::unchecked_double_solves,
           solves(status_kind::unchecked, type::real_double)}};
}

class candidate_runner : public runner {
 public:
  candidate_runner(const device_batch& given, const candidate* kernel, matrix_layout layout)
      : runner(given), kernel_(*kernel), layout_(layout) {}

  void run(std::size_t set) override { kernel_.launch(batch, set, layout_); }

 private:
  const candidate& kernel_;
  matrix_layout layout_;
};

/// One candidate on one batch. It is compared with pivlet's public call in that mode and layout.
struct heat {
  const candidate* kernel;
  const band* orders;
  benchmark_case job;
  matrix_layout layout;

  std::string rival_name() const {
    return std::string(kernel->mode == status_kind::checked ? "checked" : "unchecked") +
           (layout == matrix_layout::by_columns ? "_columns" : "");
  }
  std::string name() const { return rival_name() + "/" + to_source(kernel->shape); }
};

std::vector<heat> plan_heats(const run_settings& settings) {
  std::vector<heat> heats;
  for (const band& orders : bands) {
    for (const int n : std::set<int>{orders.smallest, orders.largest}) {
      for (const candidate& kernel : candidates()) {
        if (n < kernel.orders.smallest || n > kernel.orders.largest) continue;
        benchmark_case job{kernel.op, kernel.type, n};
        job.count = count_past_cache(job, settings);
        heats.push_back({&kernel, &orders, job, matrix_layout::by_rows});
        heats.push_back({&kernel, &orders, job, matrix_layout::by_columns});
      }
    }
  }
  std::stable_sort(heats.begin(), heats.end(), [](const heat& x, const heat& y) {
    return std::tie(x.job.op, x.job.type, x.job.n) < std::tie(y.job.op, y.job.type, y.job.n);
  });
  return heats;
}

void add_benchmarks(const std::vector<heat>& heats, const run_settings& settings) {
  std::set<std::string> rivals;
  for (const heat& each : heats) {
    if (rivals.insert(benchmark_name(each.job, each.rival_name())).second) {
      for (const contender& who : contenders()) {
        if (who.name == each.rival_name() && who.takes(each.job)) {
          add_benchmark(each.job, who, settings);
        }
      }
    }
    add_benchmark(each.job,
                  {each.name(), nullptr, set_up_as<candidate_runner>(each.kernel, each.layout),
                   each.layout, each.kernel->mode},
                  settings);
  }
}

/// Also enters each heat's ratio into `figures`.
std::vector<choice> choose_shapes(const named_table& swept, const std::vector<heat>& heats,
                                  const best_timings& timings, table& figures) {
  std::vector<choice> choices;
  for (const band& orders : bands) {
    std::vector<scored_shape> scored;
    std::map<std::string, std::size_t> places;
    for (const heat& each : heats) {
      if (each.orders != &orders || !swept.serves(*each.kernel)) continue;
      const auto time = ratio(timings.nanoseconds(benchmark_name(each.job, each.name())),
                              timings.nanoseconds(benchmark_name(each.job, each.rival_name())));
      const auto [place, is_new] = places.emplace(to_source(each.kernel->shape), scored.size());
      if (is_new) scored.push_back({each.kernel->shape, {}});
      scored[place->second].ratios.push_back(time);
      figures.add(each.job, each.name(), time);
    }
    if (const auto best = choose(scored)) choices.push_back({orders, *best});
  }
  return choices;
}

void print_help() { std::cout << "usage: gpu_sweep [OPTIONS]\n" << settings_help; }

int run(const std::vector<std::string>& arguments) {
  run_settings settings;
  for (const std::string& argument : arguments) {
    if (!read_setting(argument, settings)) {
      throw std::runtime_error("unknown option " + argument + "; see --help");
    }
  }
  const std::vector<heat> heats = plan_heats(settings);
  add_benchmarks(heats, settings);
  best_timings timings;
  const bool passed = run_benchmarks(timings);

  const cudaDeviceProp properties = current_device();
  const card column = device::card_for(properties.major * 10 + properties.minor);
  table figures{"sweep", "Each shape's time, over that of the table's own"};
  std::cout << describe_run(settings) << ".\n";
  for (const named_table& swept : every_table()) {
    const std::vector<choice> choices = choose_shapes(swept, heats, timings, figures);
    std::cout << '\n' << to_source(swept.name, revise(swept.rows, column, choices));
  }
  save_figures({figures}, settings);
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace pivlet_benchmarks

int main(int count, char** arguments) {
  return pivlet_benchmarks::run_program(count, arguments, pivlet_benchmarks::print_help,
                                        pivlet_benchmarks::run);
}
