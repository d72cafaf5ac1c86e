// Factor once, and solve often. docs/reference/options.md lists the options.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/lu_factor_operation.hpp"
#include "pivlet/detail/lu/lu_inverse_operation.hpp"
#include "pivlet/detail/lu/lu_solve_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// Factors one `matrix` as PA = LU. `ok` says that it is nonsingular, and that the factors are fit
/// to solve with. After a failure, the pivots are still a valid permutation.
///
///     auto [factors, status] = pivlet::lu_factor(jacobian);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<detail::factors_of<A>> lu_factor(const A& a,
                                                                         Options... options) {
  return detail::call_by_value<detail::lu_factor_operation, result<detail::factors_of<A>>>(
      a, options...);
}

/// Factors each matrix of `a` into `lu`, which may be exactly `a`. `pivots` is a view of vectors of
/// `int`. Both are as LAPACK's `getrf` leaves them.
///
///     auto a = pivlet::device_matrices(a_pointer, count, n, n, pivlet::column_major);
///     auto pivots = pivlet::device_vectors(pivot_pointer, count, n);
///     pivlet::lu_factor(pivlet::gpu{stream}, a, a, pivots, statuses).throw_if_failed();
template <class Where, class A, class Factors, class Pivots,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error lu_factor(Where where, const A& a, const Factors& lu, const Pivots& pivots,
                const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::lu_factor_operation>(where, a, lu, pivots, statuses,
                                                            options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::lu_factor(team, a[i], lu[i], pivots[i]);
template <class Team, class A, class Factors, class Pivots, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status lu_factor(const Team& members, A&& a, Factors&& lu,
                                                           Pivots&& pivots, Options... options) {
  return detail::team_caller<Team>::template call<detail::lu_factor_operation>(members, a, lu,
                                                                               pivots, options...);
}

/// Solves with the `lu_factors` of A, or with a `transposition` of A. It does not see A, so its
/// status speaks only of these factors: the answer is good if `lu_factor` said `ok` too.
///
///     auto [x, status] = pivlet::lu_solve(factors, residual);
template <class Factors, class B, class... Options, detail::if_value<Factors> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> lu_solve(const Factors& factors, const B& b,
                                                    Options... options) {
  return detail::call_by_value<detail::lu_solve_operation, result<B>>(
      detail::lu_part(factors), detail::pivots_part(factors), b, options...);
}

/// Solves with each matrix's factors, ours or LAPACK's or cuBLAS's. `x` may be exactly `b`. A pivot
/// that is out of range gets `status::invalid_argument`.
///
///     pivlet::lu_solve(pivlet::gpu{stream}, lu, pivots, b, x, statuses,
///                      pivlet::transposition::transposed).throw_if_failed();
template <class Where, class Factors, class Pivots, class B, class X,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error lu_solve(Where where, const Factors& lu, const Pivots& pivots, const B& b, const X& x,
               const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::lu_solve_operation>(where, lu, pivots, b, x, statuses,
                                                           options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::lu_solve(team, lu[i], pivots[i], b[i], x[i]);
template <class Team, class Factors, class Pivots, class B, class X, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status lu_solve(const Team& members, Factors&& lu,
                                                          Pivots&& pivots, B&& b, X&& x,
                                                          Options... options) {
  return detail::team_caller<Team>::template call<detail::lu_solve_operation>(members, lu, pivots,
                                                                              b, x, options...);
}

/// The inverse of A, from its `lu_factors`. As for `lu_solve`, the answer is good if `lu_factor`
/// said `ok` too.
///
///     auto [inverse, status] = pivlet::lu_inverse(factors);
template <class Factors, class... Options, detail::if_value<Factors> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto lu_inverse(const Factors& factors, Options... options) {
  using square = std::decay_t<decltype(detail::lu_part(factors))>;
  return detail::call_by_value<detail::lu_inverse_operation, result<square>>(
      detail::lu_part(factors), detail::pivots_part(factors), options...);
}

/// Inverts each matrix from its factors, as LAPACK's `getri` does. `inverses` may be exactly `lu`.
///
///     pivlet::lu_inverse(pivlet::gpu{stream}, lu, pivots, lu, statuses).throw_if_failed();
template <class Where, class Factors, class Pivots, class Inverses,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error lu_inverse(Where where, const Factors& lu, const Pivots& pivots, const Inverses& inverses,
                 const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::lu_inverse_operation>(where, lu, pivots, inverses, statuses,
                                                             options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::lu_inverse(team, lu[i], pivots[i], inverses[i]);
template <class Team, class Factors, class Pivots, class Inverses, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status lu_inverse(const Team& members, Factors&& lu,
                                                            Pivots&& pivots, Inverses&& inverses,
                                                            Options... options) {
  return detail::team_caller<Team>::template call<detail::lu_inverse_operation>(
      members, lu, pivots, inverses, options...);
}

PIVLET_API_END
