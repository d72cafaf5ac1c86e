// Linear systems of order 1 to 32, in float or double.
#pragma once

#include <type_traits>

#include "pivlet/core/make_view.hpp"
#include "pivlet/core/matrix.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/operations/batch.hpp"
#include "pivlet/operations/by_value.hpp"
#include "pivlet/operations/solve.hpp"

namespace pivlet {

/// Solves `a x = b` by LU with partial pivoting, on the host or in any kernel. `a` is a square
/// `matrix`; `b` is a `vector`, or a `matrix` with a right-hand side in each column, and x has
/// the same type. Up to order 8 the work stays in registers.
///
///     auto [x, status] = pivlet::solve(jacobian, residual);
///
/// Options: `unchecked`, `fill_value{value}`.
template <class A, class B, class... Options, std::enable_if_t<!detail::is_backend<A>, int> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> solve(const A& a, const B& b, Options... options) {
  if constexpr (detail::accept<detail::check_solve_value<A, B, Options...>>::value) {
    using T = typename A::value_type;
    using operation = detail::solve_operation<T, detail::wants_checks<Options...>, B::columns()>;
    return detail::run_by_value<operation, B>(detail::chosen_fill<T>(options...), a, b);
  } else {
    return {};
  }
}

/// Solves `a[i] x[i] = b[i]` for a view of matrices and two views of vectors, on `cpu{threads}` or
/// `gpu{stream}`. `x` may be exactly `b`. `statuses` is an array view of `status`, or
/// `ignore_status`.
///
///     auto a = pivlet::device_matrices(a_pointer, count, n, n, pivlet::column_major);
///     auto b = pivlet::device_vectors(b_pointer, count, n);
///     auto statuses = pivlet::device_array(status_pointer, count);
///     pivlet::solve(pivlet::gpu{stream}, a, b, b, statuses).throw_if_failed();
///
/// Options: `unchecked`, `fill_value{value}`.
template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, std::enable_if_t<detail::is_backend<Where>, int> = 0>
error solve(Where where, const A& a, const B& b, const X& x, const Statuses& statuses = {},
            Options... options) {
  if constexpr (detail::accept<
                    detail::check_solve_batch<Where, A, B, X, Statuses, Options...>>::value) {
    using T = typename A::value_type;
    using operation = detail::solve_operation<T, detail::wants_checks<Options...>>;
    return detail::run_batch<operation>(where, detail::chosen_fill<T>(options...), statuses,
                                        detail::named{"x", x}, detail::named{"a", a},
                                        detail::named{"b", b});
  } else {
    return {};
  }
}

}  // namespace pivlet
