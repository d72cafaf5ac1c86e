// Linear systems. docs/reference/options.md lists the options.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/solve_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// Solves `a x = b` by LU with partial pivoting, on the host or in any kernel. `a` is a square
/// `matrix`; `b` is a `vector`, or a `matrix` with a right-hand side in each column, and x has
/// the same type.
///
///     auto [x, status] = pivlet::solve(jacobian, residual);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> solve(const A& a, const B& b, Options... options) {
  return detail::call_by_value<detail::solve_operation, result<B>>(a, b, options...);
}

/// Solves `a[i] x[i] = b[i]`, on `cpu{threads}` or `gpu{stream}`. `b` and `x` are both views of
/// vectors or both of matrices, and may be exactly the same. `statuses` is an array view of
/// `status`, or `ignore_status`.
///
///     auto a = pivlet::device_matrices(a_pointer, count, n, n, pivlet::column_major);
///     auto b = pivlet::device_vectors(b_pointer, count, n);
///     auto statuses = pivlet::device_array(status_pointer, count);
///     pivlet::solve(pivlet::gpu{stream}, a, b, b, statuses).throw_if_failed();
template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error solve(Where where, const A& a, const B& b, const X& x, const Statuses& statuses = {},
            Options... options) {
  return detail::call_on_batch<detail::solve_operation>(where, a, b, x, statuses, options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::solve(team, a[i], b[i], x[i]);
template <class Team, class A, class B, class X, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status solve(const Team& members, A&& a, B&& b, X&& x,
                                                       Options... options) {
  return detail::team_caller<Team>::template call<detail::solve_operation>(members, a, b, x,
                                                                           options...);
}

PIVLET_API_END
