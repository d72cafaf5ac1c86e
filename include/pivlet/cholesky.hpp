// Symmetric or Hermitian positive definite matrices. See docs/reference/cholesky.md.
//
// Only the lower triangle of `a` counts, or with `triangle::upper` the upper one; a batch call may
// load the other, and discards it. A vector of n (n + 1) / 2 elements in place of `a` is that
// triangle, packed column by column as in LAPACK.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/cholesky/cholesky_operation.hpp"
#include "pivlet/detail/cholesky/cholesky_solve_operation.hpp"
#include "pivlet/detail/cholesky/cholesky_vjp_operation.hpp"
#include "pivlet/detail/cholesky/inverse_operation.hpp"
#include "pivlet/detail/cholesky/logdet_operation.hpp"
#include "pivlet/detail/cholesky/solve_operation.hpp"
#include "pivlet/detail/cholesky/solve_vjp_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// Solves `a x = b`, where `b` is a `vector` or a `matrix` of right-hand sides.
///
///     const pivlet::relative_damping lambda{1e-4f};
///     auto [step, status] = pivlet::solve_positive_definite(hessian, gradient, lambda);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> solve_positive_definite(const A& a, const B& b,
                                                                   Options... options) {
  return detail::call_by_value<detail::solve_positive_definite_operation, result<B>>(a, b,
                                                                                     options...);
}

/// The same for each matrix of `a`. `x` may be exactly `b`.
///
///     pivlet::solve_positive_definite(pivlet::gpu{stream}, a, b, x, statuses).throw_if_failed();
template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error solve_positive_definite(Where where, const A& a, const B& b, const X& x,
                              const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::solve_positive_definite_operation>(where, a, b, x, statuses,
                                                                          options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::solve_positive_definite(team, a[i], b[i], x[i]);
template <class Team, class A, class B, class X, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status solve_positive_definite(const Team& members, A&& a,
                                                                         B&& b, X&& x,
                                                                         Options... options) {
  return detail::team_caller<Team>::template call<detail::solve_positive_definite_operation>(
      members, a, b, x, options...);
}

/// The L of A = L L^H or, with `triangle::upper`, the U of A = U^H U, as from LAPACK's `potrf`. The
/// other triangle is zero. The factor is packed if `a` is.
///
///     auto [factor, status] = pivlet::cholesky(covariance);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> cholesky(const A& a, Options... options) {
  return detail::call_by_value<detail::cholesky_operation, result<A>>(a, options...);
}

/// The same for each matrix of `a`. `factor` may be exactly `a`.
///
///     pivlet::cholesky(pivlet::gpu{stream}, a, a, statuses).throw_if_failed();
template <class Where, class A, class Factor, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error cholesky(Where where, const A& a, const Factor& factor, const Statuses& statuses = {},
               Options... options) {
  return detail::call_on_batch<detail::cholesky_operation>(where, a, factor, statuses, options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::cholesky(team, a[i], factor[i]);
template <class Team, class A, class Factor, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status cholesky(const Team& members, A&& a,
                                                          Factor&& factor, Options... options) {
  return detail::team_caller<Team>::template call<detail::cholesky_operation>(members, a, factor,
                                                                              options...);
}

/// Solves with the factor of A, in the triangle that `cholesky` was given. It does not see A, so
/// its status speaks only of this factor: the answer is good if `cholesky` said `ok` too.
///
///     auto [x, status] = pivlet::cholesky_solve(factor, b);
template <class Factor, class B, class... Options, detail::if_value<Factor> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> cholesky_solve(const Factor& factor, const B& b,
                                                          Options... options) {
  return detail::call_by_value<detail::cholesky_solve_operation, result<B>>(factor, b, options...);
}

/// The same for each factor, ours or LAPACK's or cuSOLVER's. `x` may be exactly `b`.
///
///     pivlet::cholesky_solve(pivlet::gpu{stream}, factor, b, x, statuses).throw_if_failed();
template <class Where, class Factor, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error cholesky_solve(Where where, const Factor& factor, const B& b, const X& x,
                     const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::cholesky_solve_operation>(where, factor, b, x, statuses,
                                                                 options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::cholesky_solve(team, factor[i], b[i], x[i]);
template <class Team, class Factor, class B, class X, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status cholesky_solve(const Team& members,
                                                                Factor&& factor, B&& b, X&& x,
                                                                Options... options) {
  return detail::team_caller<Team>::template call<detail::cholesky_solve_operation>(
      members, factor, b, x, options...);
}

/// The inverse, which is exactly Hermitian: in both triangles, or packed if `a` is.
///
///     auto [information, status] = pivlet::inverse_positive_definite(covariance);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> inverse_positive_definite(const A& a,
                                                                     Options... options) {
  return detail::call_by_value<detail::inverse_positive_definite_operation, result<A>>(a,
                                                                                       options...);
}

/// The same for each matrix of `a`. `inverses` may be exactly `a`.
///
///     pivlet::inverse_positive_definite(pivlet::cpu{}, a, a, statuses).throw_if_failed();
template <class Where, class A, class Inverses, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error inverse_positive_definite(Where where, const A& a, const Inverses& inverses,
                                const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::inverse_positive_definite_operation>(where, a, inverses,
                                                                            statuses, options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::inverse_positive_definite(team, a[i], inverses[i]);
template <class Team, class A, class Inverses, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status
inverse_positive_definite(const Team& members, A&& a, Inverses&& inverses, Options... options) {
  return detail::team_caller<Team>::template call<detail::inverse_positive_definite_operation>(
      members, a, inverses, options...);
}

/// The natural logarithm of the determinant, in the real type. `ok` says that it is within 0.1.
///
///     auto [logarithm, status] = pivlet::logdet_positive_definite(covariance);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<detail::real_of<A>> logdet_positive_definite(
    const A& a, Options... options) {
  return detail::call_by_value<detail::logdet_positive_definite_operation,
                               result<detail::real_of<A>>>(a, options...);
}

/// The same for each matrix of `a`, into an array view.
///
///     pivlet::logdet_positive_definite(pivlet::cpu{}, a, logarithms, statuses).throw_if_failed();
template <class Where, class A, class Logarithms, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error logdet_positive_definite(Where where, const A& a, const Logarithms& logarithms,
                               const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::logdet_positive_definite_operation>(where, a, logarithms,
                                                                           statuses, options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::logdet_positive_definite(team, a[i], logarithms(i));
template <class Team, class A, class Logarithms, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status
logdet_positive_definite(const Team& members, A&& a, Logarithms&& logarithms, Options... options) {
  return detail::team_caller<Team>::template call<detail::logdet_positive_definite_operation>(
      members, a, logarithms, options...);
}

/// The gradients of `a` and `b`, given that of the x with `a x = b`, in float or double. That of
/// `a` is the symmetric G for which a symmetric change dA changes the loss by the sum of G_ij
/// dA_ij. If it is packed, an entry off the diagonal is the sum of its two. Unless the status is
/// `ok` or `ill_conditioned`, both are exactly zero.
///
///     auto [a_gradient, b_gradient, status] = pivlet::solve_positive_definite_vjp(a, b, g);
template <class A, class B, class G, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE results<A, B> solve_positive_definite_vjp(const A& a, const B& b,
                                                                           const G& x_gradient,
                                                                           Options... options) {
  return detail::call_by_value<detail::solve_positive_definite_vjp_operation, results<A, B>>(
      a, b, x_gradient, options...);
}

/// The same for each system. `b_gradient` may be exactly `x_gradient`.
///
///     pivlet::solve_positive_definite_vjp(pivlet::cpu{}, a, b, g, a_gradient, g, statuses)
///         .throw_if_failed();
template <class Where, class A, class B, class G, class AGradient, class BGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error solve_positive_definite_vjp(Where where, const A& a, const B& b, const G& x_gradient,
                                  const AGradient& a_gradient, const BGradient& b_gradient,
                                  const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::solve_positive_definite_vjp_operation>(
      where, a, b, x_gradient, a_gradient, b_gradient, statuses, options...);
}

/// The gradient of `a`, from the result of `cholesky` and its gradient, of which only the same
/// triangle is read. It is Hermitian, or packed if they are, with twice that off the diagonal.
///
///     auto [a_gradient, status] = pivlet::cholesky_vjp(factor, factor_gradient);
template <class Factor, class FactorGradient, class... Options, detail::if_value<Factor> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto cholesky_vjp(const Factor& factor,
                                                   const FactorGradient& factor_gradient,
                                                   Options... options) {
  return detail::call_by_value<detail::cholesky_vjp_operation, result<Factor>>(
      factor, factor_gradient, options...);
}

template <class Where, class Factor, class FactorGradient, class AGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error cholesky_vjp(Where where, const Factor& factor, const FactorGradient& factor_gradient,
                   const AGradient& a_gradient, const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::cholesky_vjp_operation>(where, factor, factor_gradient,
                                                               a_gradient, statuses, options...);
}

PIVLET_API_END
