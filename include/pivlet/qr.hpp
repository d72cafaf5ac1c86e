// The QR factorisation of an m by n matrix, real or complex. p is the lesser of m and n. Each call
// works by value, on a batch and, but for the gradient, in a team:
//
//     pivlet::qr(pivlet::gpu{stream}, a, q, r, statuses).throw_if_failed();
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/qr/multiply_by_q_operation.hpp"
#include "pivlet/detail/qr/qr_operation.hpp"
#include "pivlet/detail/qr/qr_vjp_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// a = q r, at any rank. `q` has p orthonormal columns, and `r` is upper triangular, with a real
/// diagonal that has LAPACK's signs.
///
///     auto [q, r, status] = pivlet::qr(a);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto qr(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::qr_operation,
                               results<matrix<typename parts::element, parts::m, parts::shorter>,
                                       matrix<typename parts::element, parts::shorter, parts::n>>>(
      a, options...);
}

template <class Where, class A, class Q, class R, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error qr(Where where, const A& a, const Q& q, const R& r, const Statuses& statuses = {},
         Options... options) {
  return detail::call_on_batch<detail::qr_operation>(where, a, q, r, statuses, options...);
}

template <class Team, class A, class Q, class R, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status qr(const Team& members, A&& a, Q&& q, R&& r,
                                                    Options... options) {
  return detail::team_caller<Team>::template call<detail::qr_operation>(members, a, q, r,
                                                                        options...);
}

/// The same as LAPACK's `geqrf` leaves it: R on and above the diagonal, and Q's reflectors below it
/// and in the p `taus`.
///
///     auto [factors, taus, status] = pivlet::qr_factor(a);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto qr_factor(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::qr_factor_operation,
                               results<A, vector<typename parts::element, parts::shorter>>>(
      a, options...);
}

template <class Where, class A, class Factors, class Taus,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error qr_factor(Where where, const A& a, const Factors& factors, const Taus& taus,
                const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::qr_factor_operation>(where, a, factors, taus, statuses,
                                                            options...);
}

template <class Team, class A, class Factors, class Taus, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status qr_factor(const Team& members, A&& a,
                                                           Factors&& factors, Taus&& taus,
                                                           Options... options) {
  return detail::team_caller<Team>::template call<detail::qr_factor_operation>(members, a, factors,
                                                                               taus, options...);
}

/// The whole m by m Q times `b`, without forming it. A `transposition` applies to Q.
///
///     auto [y, status] = pivlet::multiply_by_q(factors, taus, b,
///     pivlet::transposition::transposed);
template <class Factors, class Taus, class B, class... Options, detail::if_value<Factors> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto multiply_by_q(const Factors& factors, const Taus& taus,
                                                    const B& b, Options... options) {
  return detail::call_by_value<detail::multiply_by_q_operation, result<B>>(factors, taus, b,
                                                                           options...);
}

template <class Where, class Factors, class Taus, class B, class Products,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error multiply_by_q(Where where, const Factors& factors, const Taus& taus, const B& b,
                    const Products& products, const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::multiply_by_q_operation>(where, factors, taus, b, products,
                                                                statuses, options...);
}

template <class Team, class Factors, class Taus, class B, class Products, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status multiply_by_q(const Team& members,
                                                               Factors&& factors, Taus&& taus,
                                                               B&& b, Products&& products,
                                                               Options... options) {
  return detail::team_caller<Team>::template call<detail::multiply_by_q_operation>(
      members, factors, taus, b, products, options...);
}

/// The gradient of `a`, from the results of `qr` and their gradients.
///
///     auto [a_gradient, status] = pivlet::qr_vjp(q, r, q_gradient, r_gradient);
template <class Q, class R, class QGradient, class RGradient, class... Options,
          detail::if_value<Q> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto qr_vjp(const Q& q, const R& r, const QGradient& q_gradient,
                                             const RGradient& r_gradient, Options... options) {
  using parts = detail::parts_of<Q>;
  return detail::call_by_value<
      detail::qr_vjp_operation,
      result<matrix<typename parts::element, parts::m, detail::parts_of<R>::n>>>(
      q, r, q_gradient, r_gradient, options...);
}

template <class Where, class Q, class R, class QGradient, class RGradient, class AGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error qr_vjp(Where where, const Q& q, const R& r, const QGradient& q_gradient,
             const RGradient& r_gradient, const AGradient& a_gradient,
             const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::qr_vjp_operation>(where, q, r, q_gradient, r_gradient,
                                                         a_gradient, statuses, options...);
}

PIVLET_API_END
