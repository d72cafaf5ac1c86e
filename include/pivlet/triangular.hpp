// Triangular systems. docs/reference/options.md lists the options.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/solve_triangular_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// Solves `a x = b` with one triangle of `a`, which an option must name. The other is ignored.
///
///     auto [x, status] = pivlet::solve_triangular(r, b, pivlet::triangle::upper);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> solve_triangular(const A& a, const B& b,
                                                            Options... options) {
  return detail::call_by_value<detail::solve_triangular_operation, result<B>>(a, b, options...);
}

/// The same for each matrix of `a`. `x` may be exactly `b`.
///
///     pivlet::solve_triangular(pivlet::gpu{stream}, lu, b, x, statuses, pivlet::triangle::lower,
///                              pivlet::diagonal::unit).throw_if_failed();
template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error solve_triangular(Where where, const A& a, const B& b, const X& x,
                       const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::solve_triangular_operation>(where, a, b, x, statuses,
                                                                   options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::solve_triangular(team, a[i], b[i], x[i], pivlet::triangle::upper);
template <class Team, class A, class B, class X, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status solve_triangular(const Team& members, A&& a, B&& b,
                                                                  X&& x, Options... options) {
  return detail::team_caller<Team>::template call<detail::solve_triangular_operation>(
      members, a, b, x, options...);
}

PIVLET_API_END
