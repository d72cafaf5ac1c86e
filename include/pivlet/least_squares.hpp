// Least squares and the pseudo-inverse of an m by n matrix, real or complex. Each call works by
// value, on a batch and, but for the gradient, in a team:
//
//     pivlet::least_squares(pivlet::gpu{stream}, a, b, x, statuses).throw_if_failed();
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/least_squares/least_squares_operation.hpp"
#include "pivlet/detail/least_squares/pseudo_inverse_operation.hpp"
#include "pivlet/detail/least_squares/truncated_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// The x that minimises |a x - b|, or for a wide `a` the shortest that solves it. `b` is a vector
/// or a matrix. Without an `absolute_damping`, a matrix that lacks full rank is never `ok`.
///
///     auto [step, status] = pivlet::least_squares(jacobian, residuals);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto least_squares(const A& a, const B& b, Options... options) {
  return detail::call_by_value<detail::least_squares_operation, result<detail::solution_of<A, B>>>(
      a, b, options...);
}

template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error least_squares(Where where, const A& a, const B& b, const X& x, const Statuses& statuses = {},
                    Options... options) {
  return detail::call_on_batch<detail::least_squares_operation>(where, a, b, x, statuses,
                                                                options...);
}

template <class Team, class A, class B, class X, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status least_squares(const Team& members, A&& a, B&& b,
                                                               X&& x, Options... options) {
  return detail::team_caller<Team>::template call<detail::least_squares_operation>(members, a, b, x,
                                                                                   options...);
}

/// The shortest x that minimises |a x - b| once the singular values within the `rank_tolerance` are
/// dropped, and the number that were kept.
///
///     auto [x, rank, status] = pivlet::truncated_least_squares(a, b,
///     pivlet::rank_tolerance{1e-5});
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto truncated_least_squares(const A& a, const B& b,
                                                              Options... options) {
  return detail::call_by_value<detail::truncated_least_squares_operation,
                               results<detail::solution_of<A, B>, int>>(a, b, options...);
}

template <class Where, class A, class B, class X, class Ranks,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error truncated_least_squares(Where where, const A& a, const B& b, const X& x, const Ranks& ranks,
                              const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::truncated_least_squares_operation>(where, a, b, x, ranks,
                                                                          statuses, options...);
}

template <class Team, class A, class B, class X, class Ranks, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status truncated_least_squares(const Team& members, A&& a,
                                                                         B&& b, X&& x,
                                                                         Ranks&& ranks,
                                                                         Options... options) {
  return detail::team_caller<Team>::template call<detail::truncated_least_squares_operation>(
      members, a, b, x, ranks, options...);
}

/// The n by m Moore-Penrose inverse. Unless a `rank_tolerance` is given, a matrix that lacks full
/// rank is `ill_conditioned`, and gets the result at its numerical rank.
///
///     auto [x, status] = pivlet::pseudo_inverse(jacobian);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto pseudo_inverse(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::pseudo_inverse_for<Options...>,
                               result<matrix<typename parts::element, parts::n, parts::m>>>(
      a, options...);
}

template <class Where, class A, class Inverses, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error pseudo_inverse(Where where, const A& a, const Inverses& inverses,
                     const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::pseudo_inverse_for<Options...>>(where, a, inverses, statuses,
                                                                       options...);
}

template <class Team, class A, class Inverses, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status pseudo_inverse(const Team& members, A&& a,
                                                                Inverses&& inverses,
                                                                Options... options) {
  return detail::team_caller<Team>::template call<detail::pseudo_inverse_for<Options...>>(
      members, a, inverses, options...);
}

/// The gradients of `a` and `b`. Give it the forward call's damping.
///
///     auto [a_gradient, b_gradient, status] = pivlet::least_squares_vjp(a, b, x_gradient);
template <class A, class B, class XGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto least_squares_vjp(const A& a, const B& b,
                                                        const XGradient& x_gradient,
                                                        Options... options) {
  return detail::call_by_value<detail::least_squares_vjp_operation, results<A, B>>(a, b, x_gradient,
                                                                                   options...);
}

template <class Where, class A, class B, class XGradient, class AGradient, class BGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error least_squares_vjp(Where where, const A& a, const B& b, const XGradient& x_gradient,
                        const AGradient& a_gradient, const BGradient& b_gradient,
                        const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::least_squares_vjp_operation>(
      where, a, b, x_gradient, a_gradient, b_gradient, statuses, options...);
}

PIVLET_API_END
