// pivlet, through its public calls. CMake writes a source file for each operation and element type,
// so that they compile side by side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "gpu/contender.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_benchmarks {

template <operation Op, class T, int Order>
class pivlet_runner : public runner {
 public:
  pivlet_runner(const device_batch& given, matrix_layout layout, status_kind statuses)
      : runner(given), layout_(layout), is_checked_(statuses == status_kind::checked) {
    std::size_t bytes = 0;
    if constexpr (!is_decomposition(Op)) call(0, pivlet::query_workspace{bytes});
    workspace_ = device_buffer(bytes);
  }

  void run(std::size_t set) override {
    call(set, pivlet::device_workspace{workspace_.at(), workspace_.bytes()});
  }

 private:
  template <class Workspace>
  void call(std::size_t set, [[maybe_unused]] Workspace workspace) const {
    const auto in_layout = [&](auto... options) {
      const operands given = batch.set(set, layout_);
      return layout_ == matrix_layout::by_rows ? call_with(given, pivlet::row_major, options...)
                                               : call_with(given, pivlet::column_major, options...);
    };
    if constexpr (is_decomposition(Op)) {
      in_layout().throw_if_failed();
    } else {
      (is_checked_ ? in_layout(workspace) : in_layout(workspace, pivlet::unchecked))
          .throw_if_failed();
    }
  }

  template <class Layout, class... Options>
  pivlet::error call_with(const operands& given, Layout layout, Options... options) const {
    const pivlet::gpu where{batch.stream()};
    const auto a = matrices(static_cast<const T*>(given.a), layout);
    [[maybe_unused]] const auto b = vectors(static_cast<const T*>(given.b));
    [[maybe_unused]] const auto matrix = [&](std::size_t i) {
      return matrices(batch.output<T>(given, i), layout);
    };
    [[maybe_unused]] const auto vector = [&](std::size_t i) {
      return vectors(batch.output<T>(given, i));
    };
    const auto statuses =
        pivlet::device_array(static_cast<pivlet::status*>(given.statuses), batch.job().count);
    if constexpr (Op == operation::solve) {
      return pivlet::solve(where, a, b, vector(0), statuses, options...);
    } else if constexpr (Op == operation::inverse) {
      return pivlet::inverse(where, a, matrix(0), statuses, options...);
    } else if constexpr (Op == operation::cholesky) {
      return pivlet::solve_positive_definite(where, a, b, vector(0), statuses, options...);
    } else if constexpr (Op == operation::symmetric_eigen) {
      return pivlet::symmetric_eigen(where, a, vector(0), matrix(1), statuses);
    } else if constexpr (Op == operation::svd) {
      return pivlet::svd(where, a, matrix(0), vector(1), matrix(2), statuses);
    } else {
      return pivlet::polar(where, a, matrix(0), matrix(1), statuses);
    }
  }

  template <class Element, class Layout>
  auto matrices(Element* data, Layout layout) const {
    const benchmark_case& job = batch.job();
    if constexpr (Order == pivlet::dynamic_extent) {
      return pivlet::device_matrices(data, job.count, job.n, job.n, layout);
    } else {
      return pivlet::device_matrices<Order, Order>(data, job.count, layout);
    }
  }

  template <class Element>
  auto vectors(Element* data) const {
    if constexpr (Order == pivlet::dynamic_extent) {
      return pivlet::device_vectors(data, batch.job().count, batch.job().n);
    } else {
      return pivlet::device_vectors<Order>(data, batch.job().count);
    }
  }

  matrix_layout layout_;
  bool is_checked_;
  device_buffer workspace_;
};

/// The jobs that this program has with a static order.
inline std::vector<std::string>& static_jobs() {
  static std::vector<std::string> names;
  return names;
}

inline bool has_static_order(const benchmark_case& job) {
  return std::count(static_jobs().begin(), static_jobs().end(), job.job_name()) != 0;
}

/// A static order serves its own cases, as cuSolverDx's and glm's do, and the run-time order serves
/// the rest. Where both could, the second also runs, as "run_time_order".
template <operation Op, element_type Type, class T, int Order = pivlet::dynamic_extent>
bool add_pivlet() {
  constexpr bool is_static = Order != pivlet::dynamic_extent;
  const auto add = [](const char* name, matrix_layout layout, status_kind statuses,
                      bool takes_static_jobs = Order != pivlet::dynamic_extent) {
    const bool is_main = layout == matrix_layout::by_rows && takes_static_jobs == is_static;
    const auto takes = [=](const benchmark_case& job) {
      return job.op == Op && job.type == Type && (!is_static || job.n == Order) &&
             has_static_order(job) == takes_static_jobs &&
             (is_main || job.data == data_kind::gaussian);
    };
    contenders().push_back(
        {name, takes, set_up_as<pivlet_runner<Op, T, Order>>(layout, statuses), layout, statuses});
  };
  add("checked", matrix_layout::by_rows, status_kind::checked);
  add("checked_columns", matrix_layout::by_columns, status_kind::checked);
  if constexpr (!is_decomposition(Op)) {
    add("unchecked", matrix_layout::by_rows, status_kind::unchecked);
    add("unchecked_columns", matrix_layout::by_columns, status_kind::unchecked);
  }
  if constexpr (is_static) {
    static_jobs().push_back(benchmark_case{Op, Type, Order}.job_name());
  } else {
    add("run_time_order", matrix_layout::by_rows, status_kind::checked, true);
  }
  return true;
}

}  // namespace pivlet_benchmarks
