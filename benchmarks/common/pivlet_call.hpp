// pivlet's public call for each operation, on either backend.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "common/case.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_benchmarks {

/// A batch's operands, in the order of the call.
struct call_arguments {
  /// `factors` holds the outputs of the case's factorisation, if it has one.
  call_arguments(const benchmark_case& given_job, const operands& given, const void* factors)
      : job(given_job), statuses(static_cast<pivlet::status*>(given.statuses)) {
    if (row_of(job.op).factorisation) {
      add(job.factorisation().outputs(), factors);
    } else {
      add({job.a()}, given.a);
    }
    add(job.inputs(), given.b);
    add(job.outputs(), given.x);
  }

  benchmark_case job;
  pivlet::status* statuses;
  std::vector<operand> parts;
  std::vector<const void*> places;  ///< Of the items, or of arrays of pointers to them.

 private:
  void add(const std::vector<operand>& more, const void* memory) {
    for (const operand& part : more) {
      parts.push_back(part);
      places.push_back(static_cast<const char*>(memory) + part.offset);
    }
  }
};

enum class storage {
  by_rows,
  by_columns,
  pointers,   ///< Column-major, with an array of pointers for each matrix and right-hand side.
  broadcast,  ///< Column-major, with one A.
};

constexpr bool takes_pointers(item kind) {
  return kind == item::matrix || kind == item::tall_matrix || kind == item::rhs;
}

/// `N` is the order and `K` the number of right-hand sides; either may be `dynamic_extent`.
template <operation Op, class T, int N, int K>
class pivlet_call {
 public:
  template <storage Storage, class Where, class... Options>
  static void run(Where where, const call_arguments& given, Options... options) {
    run_with<Storage>(std::make_index_sequence<list.count>{}, where, given, options...)
        .throw_if_failed();
  }

 private:
  struct operand_list {
    item kinds[6] = {};
    std::size_t count = 0;
    std::size_t first_output = 0;
  };

  static constexpr operand_list list = [] {
    operand_list all;
    const auto add = [&all](const auto& kinds) {
      for (const item kind : kinds) {
        if (kind != item::none) all.kinds[all.count++] = kind;
      }
    };
    if (row_of(Op).factorisation) {
      add(row_of(*row_of(Op).factorisation).outputs);
    } else {
      all.kinds[all.count++] = item_of_a(Op);
    }
    add(row_of(Op).inputs);
    all.first_output = all.count;
    add(row_of(Op).outputs);
    return all;
  }();

  template <class... Arguments>
  static pivlet::error call([[maybe_unused]] bool is_transposed, const Arguments&... all) {
    using pivlet::transposition;
    if constexpr (Op == operation::solve) return pivlet::solve(all...);
    if constexpr (Op == operation::lu_factor) return pivlet::lu_factor(all...);
    if constexpr (Op == operation::lu_solve)
      return is_transposed ? pivlet::lu_solve(all..., transposition::transposed)
                           : pivlet::lu_solve(all...);
    if constexpr (Op == operation::lu_inverse) return pivlet::lu_inverse(all...);
    if constexpr (Op == operation::inverse) return pivlet::inverse(all...);
    if constexpr (Op == operation::determinant) return pivlet::determinant(all...);
    if constexpr (Op == operation::slogdet) return pivlet::slogdet(all...);
    if constexpr (Op == operation::solve_triangular)
      return pivlet::solve_triangular(all..., pivlet::triangle::lower);
    if constexpr (Op == operation::cholesky) return pivlet::cholesky(all...);
    if constexpr (Op == operation::cholesky_solve) return pivlet::cholesky_solve(all...);
    if constexpr (Op == operation::solve_positive_definite)
      return pivlet::solve_positive_definite(all...);
    if constexpr (Op == operation::inverse_positive_definite)
      return pivlet::inverse_positive_definite(all...);
    if constexpr (Op == operation::logdet_positive_definite)
      return pivlet::logdet_positive_definite(all...);
    if constexpr (Op == operation::solve_vjp) return pivlet::solve_vjp(all...);
    if constexpr (Op == operation::inverse_vjp) return pivlet::inverse_vjp(all...);
    if constexpr (Op == operation::slogdet_vjp) return pivlet::slogdet_vjp(all...);
    if constexpr (Op == operation::solve_positive_definite_vjp)
      return pivlet::solve_positive_definite_vjp(all...);
    if constexpr (Op == operation::qr) return pivlet::qr(all...);
    if constexpr (Op == operation::least_squares) return pivlet::least_squares(all...);
    if constexpr (Op == operation::symmetric_eigen) return pivlet::symmetric_eigen(all...);
    if constexpr (Op == operation::svd) return pivlet::svd(all...);
    if constexpr (Op == operation::polar) return pivlet::polar(all...);
  }

  template <storage Storage, std::size_t... Index, class Where, class... Options>
  static pivlet::error run_with(std::index_sequence<Index...> /*operands*/, Where where,
                                const call_arguments& given, Options... options) {
    return call(given.job.is_transposed, where, operand_at<Storage, Index>(where, given)...,
                array(where, given.statuses, given.job.count), options...);
  }

  template <storage Storage, std::size_t Index, class Where>
  static auto operand_at(Where where, const call_arguments& given) {
    constexpr item kind = list.kinds[Index];
    using value = std::conditional_t<kind == item::pivots, int,
                                     std::conditional_t<kind == item::real_scalar, real_of<T>, T>>;
    using element = std::conditional_t<(Index < list.first_output), const value, value>;
    using handle = std::conditional_t<Storage == storage::pointers && takes_pointers(kind),
                                      element* const*, element*>;
    using layout = std::conditional_t<Storage == storage::by_rows, pivlet::layout_row_major,
                                      pivlet::layout_column_major>;
    const auto data = static_cast<handle>(const_cast<void*>(given.places[Index]));
    const benchmark_case& job = given.job;
    constexpr int rows = rows_of(kind, N);
    if constexpr (kind == item::scalar || kind == item::real_scalar) {
      return array(where, data, job.count);
    } else if constexpr (Storage == storage::broadcast && Index == 0) {
      return matrices<N, N>(where, data, 1, job.n, job.n, layout{}).broadcast(job.count);
    } else if constexpr (kind == item::matrix || kind == item::tall_matrix) {
      return matrices<rows, N>(where, data, job.count, rows_of(kind, job.n), job.n, layout{});
    } else if constexpr (kind == item::rhs && K != 1) {
      return matrices<N, K>(where, data, job.count, job.n, job.columns, layout{});
    } else {
      return vectors<rows>(where, data, job.count, rows_of(kind, job.n));
    }
  }

  template <class Handle>
  static auto array(pivlet::cpu /*where*/, Handle data, std::int64_t count) {
    return pivlet::host_array(data, count);
  }
  template <class Handle>
  static auto array(pivlet::gpu /*where*/, Handle data, std::int64_t count) {
    return pivlet::device_array(data, count);
  }

  template <int Rows, class Where, class Handle>
  static auto vectors(Where /*where*/, Handle data, std::int64_t count, [[maybe_unused]] int n) {
    constexpr bool on_cpu = std::is_same_v<Where, pivlet::cpu>;
    constexpr bool is_static = N != pivlet::dynamic_extent;
    if constexpr (on_cpu && is_static) return pivlet::host_vectors<Rows>(data, count);
    if constexpr (on_cpu && !is_static) return pivlet::host_vectors(data, count, n);
    if constexpr (!on_cpu && is_static) return pivlet::device_vectors<Rows>(data, count);
    if constexpr (!on_cpu && !is_static) return pivlet::device_vectors(data, count, n);
  }

  template <int Rows, int Columns, class Where, class Handle, class Layout>
  static auto matrices(Where /*where*/, Handle data, std::int64_t count, [[maybe_unused]] int rows,
                       [[maybe_unused]] int columns, Layout layout) {
    constexpr bool on_cpu = std::is_same_v<Where, pivlet::cpu>;
    constexpr bool is_static = N != pivlet::dynamic_extent && Columns != pivlet::dynamic_extent;
    if constexpr (on_cpu && is_static)
      return pivlet::host_matrices<Rows, Columns>(data, count, layout);
    if constexpr (on_cpu && !is_static)
      return pivlet::host_matrices(data, count, rows, columns, layout);
    if constexpr (!on_cpu && is_static)
      return pivlet::device_matrices<Rows, Columns>(data, count, layout);
    if constexpr (!on_cpu && !is_static)
      return pivlet::device_matrices(data, count, rows, columns, layout);
  }
};

}  // namespace pivlet_benchmarks
