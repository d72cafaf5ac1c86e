// pivlet, through its public calls. CMake writes a source file for each operation and element type,
// so that they compile side by side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/pivlet_call.hpp"
#include "gpu/contender.hpp"

namespace pivlet_benchmarks {

template <operation Op, class T, int N, int K, storage Storage, class... Options>
class pivlet_runner : public runner {
 public:
  pivlet_runner(const device_batch& given, matrix_layout layout)
      : runner(given),
        factored_(
            factors_by(layout == matrix_layout::by_rows ? "checked" : "checked_columns", given)) {
    for (std::size_t set = 0; set < given.sets(); ++set)
      sets_.emplace_back(given.job(), given.set(set, layout),
                         factored_ ? factored_->set(set, layout).x : nullptr);
    if (Storage == storage::pointers) use_pointers();
    std::size_t bytes = 0;
    call(0, pivlet::query_workspace{bytes});
    workspace_ = device_buffer(bytes);
  }

  void run(std::size_t set) override {
    call(set, pivlet::device_workspace{workspace_.at(), workspace_.bytes()});
  }

 private:
  template <class Workspace>
  void call(std::size_t set, [[maybe_unused]] Workspace workspace) const {
    const pivlet::gpu where{batch.stream()};
    if constexpr (Op != operation::polar) {
      pivlet_call<Op, T, N, K>::template run<Storage>(where, sets_[set], workspace, Options{}...);
    } else if constexpr (std::is_same_v<Workspace, pivlet::device_workspace>) {
      pivlet_call<Op, T, N, K>::template run<Storage>(where, sets_[set]);
    }
  }

  void use_pointers() {
    const std::vector<operand>& parts = sets_[0].parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (!takes_pointers(parts[i].kind)) continue;
      const auto start = [&](std::size_t set) {
        return static_cast<const char*>(sets_[set].places[i]);
      };
      const auto set_bytes = static_cast<std::size_t>(sets_.size() > 1 ? start(1) - start(0) : 0);
      const device_buffer& all =
          pointers_.emplace_back(pointers_into(start(0), parts[i].item_bytes, set_bytes));
      for (std::size_t set = 0; set < sets_.size(); ++set)
        sets_[set].places[i] = all.at(all.bytes() / sets_.size() * set);
    }
  }

  std::unique_ptr<device_batch> factored_;
  std::vector<call_arguments> sets_;
  std::vector<device_buffer> pointers_;
  device_buffer workspace_;
};

/// The cases that this program has with a static order.
inline std::vector<benchmark_case>& static_jobs() {
  static std::vector<benchmark_case> jobs;
  return jobs;
}

inline bool has_static_order(const benchmark_case& job) {
  return std::any_of(static_jobs().begin(), static_jobs().end(), [&](const benchmark_case& form) {
    return form.op == job.op && form.type == job.type && form.n == job.n &&
           form.columns == job.columns;
  });
}

/// A static order serves its own cases, as cuSolverDx's and glm's do, and the run-time order serves
/// the rest. Where both could, the second also runs, as "run_time_order".
enum class serves { its_own, static_jobs, both };

template <operation Op, class T, int N, int K, storage Storage, class... Options>
void add_call(const char* name, serves which = serves::its_own) {
  constexpr bool is_static = N != pivlet::dynamic_extent;
  const bool takes_any_data =
      Storage == storage::by_rows && sizeof...(Options) == 0 && which == serves::its_own;
  const auto takes = [=](const benchmark_case& job) {
    const bool wants_static = is_static || which == serves::static_jobs;
    return job.op == Op && job.type == type_of<T> && (!is_static || job.n == N) &&
           (K == pivlet::dynamic_extent ? job.columns > 1 : job.columns == K) &&
           job.is_broadcast == (Storage == storage::broadcast) &&
           (which == serves::both || has_static_order(job) == wants_static) &&
           (takes_any_data || job.data == data_kind::gaussian);
  };
  const auto layout =
      Storage == storage::by_rows ? matrix_layout::by_rows : matrix_layout::by_columns;
  contenders().push_back(
      {name, takes, set_up_as<pivlet_runner<Op, T, N, K, Storage, Options...>>(layout), layout,
       sizeof...(Options) == 0 ? status_kind::checked : status_kind::unchecked});
}

template <operation Op, class T, int N, int K>
void add_form() {
  add_call<Op, T, N, K, storage::by_rows>("checked");
  add_call<Op, T, N, K, storage::by_columns>("checked_columns");
  if constexpr (K == 1 && (Op == operation::solve || Op == operation::inverse ||
                           Op == operation::solve_positive_definite)) {
    add_call<Op, T, N, K, storage::by_rows, pivlet::unchecked_t>("unchecked");
    add_call<Op, T, N, K, storage::by_columns, pivlet::unchecked_t>("unchecked_columns");
  }
  if constexpr (K == 1 && Op == operation::solve)
    add_call<Op, T, N, K, storage::broadcast>("checked");
  if constexpr (N != pivlet::dynamic_extent) {
    static_jobs().push_back({Op, type_of<T>, N, data_kind::gaussian, 0, K});
  } else {
    add_call<Op, T, N, K, storage::by_rows>("run_time_order", serves::static_jobs);
    add_call<Op, T, N, K, storage::pointers>("pointers", serves::both);
  }
}

/// Only `solve` is timed with several right-hand sides.
template <operation Op, class T, int N>
bool add_pivlet() {
  add_form<Op, T, N, 1>();
  if constexpr (Op == operation::solve) add_form<Op, T, N, N == pivlet::dynamic_extent ? N : 4>();
  return true;
}

}  // namespace pivlet_benchmarks
