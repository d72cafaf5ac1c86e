// The extents for which pivlet and Eigen are both compiled. Each form takes seconds to build.
#pragma once

#include <type_traits>

#include "cpu/contender.hpp"

namespace pivlet_benchmarks {

/// An extent that is left to run time. Both libraries spell it -1.
inline constexpr int any = -1;

constexpr bool is_either(operation op, operation first, operation second) {
  return op == first || op == second;
}

constexpr bool has_static_form(operation op, element_type type, int n, int columns) {
  const bool is_float = type == element_type::real_float;
  const bool solves_or_inverts = is_either(op, operation::solve, operation::inverse);
  if (is_in(family::decompositions, op))
    return n == 2 || (!is_quick_build && n != 6 && (n == 3 || op != operation::polar));
  if (is_quick_build || !is_real(type)) return solves_or_inverts && n == 4 && columns == 1;
  if (is_in(family::gradients, op)) return n == 4;
  if (columns == any) return is_float && n == 3;
  if (n == 2) return op == operation::inverse;
  if (n == 3) {
    return columns == 1 &&
           (op == operation::inverse ||
            (is_float && (solves_or_inverts || op == operation::inverse_positive_definite)));
  }
  if (n == 6) return op == operation::solve_positive_definite;
  // In double, the operations that have targets of their own.
  return is_float || solves_or_inverts ||
         is_either(op, operation::lu_factor, operation::lu_solve) ||
         is_either(op, operation::determinant, operation::cholesky);
}

template <int Value>
using extent = std::integral_constant<int, Value>;

template <operation Op, class T, int Columns, int... Orders, class Add>
void for_each_static_form(const Add& add) {
  [[maybe_unused]] const auto offer = [&](auto order) {
    if constexpr (has_static_form(Op, type_of<T>, decltype(order)::value, Columns))
      add(order, extent<Columns>{});
  };
  (offer(extent<Orders>{}), ...);
}

/// Calls `add(order, columns)` for each form, the most specialised first. Only `solve` is timed
/// with several right-hand sides.
template <operation Op, class T, class Add>
void for_each_form(const Add& add) {
  for_each_static_form<Op, T, 1, 2, 3, 4, 6, 8, 16, 32>(add);
  if constexpr (Op != operation::polar && !(is_quick_build && is_in(family::decompositions, Op)))
    add(extent<any>{}, extent<1>{});
  if constexpr (Op == operation::solve) {
    for_each_static_form<Op, T, 4, 4, 8, 16, 32>(add);
    for_each_static_form<Op, T, any, 3>(add);
    add(extent<any>{}, extent<any>{});
  }
}

template <operation Op, class T, int N, int Columns>
bool fits_form(const benchmark_case& job) {
  return job.op == Op && job.type == type_of<T> && (N == any || job.n == N) &&
         (Columns == any ? job.columns > 1 : job.columns == Columns);
}

}  // namespace pivlet_benchmarks
