// The singular value decomposition of an m by n matrix, real or complex. p is the lesser of m and
// n. docs/reference/decompositions.md has the accuracy and the statuses. For a batch:
//
//     pivlet::svd(pivlet::gpu{stream}, a, u, s, v, statuses).throw_if_failed();
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/svd/svd_operation.hpp"
#include "pivlet/detail/svd/vectors_vjp_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// a = u diag(s) v^H. The p values descend, and are not negative. `u` and `v` have p orthonormal
/// columns, at any rank. Unless `a` is wide or complex, `v` is a rotation.
///
///     auto [u, s, v, status] = pivlet::svd(a);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto svd(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::svd_operation,
                               results<matrix<typename parts::element, parts::m, parts::shorter>,
                                       vector<detail::real_of<A>, parts::shorter>,
                                       matrix<typename parts::element, parts::n, parts::shorter>>>(
      a, options...);
}

template <class Where, class A, class U, class S, class V,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error svd(Where where, const A& a, const U& u, const S& s, const V& v,
          const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::svd_operation>(where, a, u, s, v, statuses, options...);
}

template <class Team, class A, class U, class S, class V, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status svd(const Team& members, A&& a, U&& u, S&& s,
                                                     V&& v, Options... options) {
  return detail::team_caller<Team>::template call<detail::svd_operation>(members, a, u, s, v,
                                                                         options...);
}

///     auto [s, status] = pivlet::singular_values(a);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto singular_values(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::singular_values_operation,
                               result<vector<detail::real_of<A>, parts::shorter>>>(a, options...);
}

template <class Where, class A, class S, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error singular_values(Where where, const A& a, const S& s, const Statuses& statuses = {},
                      Options... options) {
  return detail::call_on_batch<detail::singular_values_operation>(where, a, s, statuses,
                                                                  options...);
}

template <class Team, class A, class S, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status singular_values(const Team& members, A&& a, S&& s,
                                                                 Options... options) {
  return detail::team_caller<Team>::template call<detail::singular_values_operation>(members, a, s,
                                                                                     options...);
}

/// All n values and right vectors, without `u`. A wide matrix's last values are 0, so the last
/// column of `v` is always the unit x that minimises |a x|.
///
///     auto [s, v, status] = pivlet::right_singular_vectors(equations);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto right_singular_vectors(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::right_singular_vectors_operation,
                               results<vector<detail::real_of<A>, parts::n>,
                                       matrix<typename parts::element, parts::n, parts::n>>>(
      a, options...);
}

template <class Where, class A, class S, class V, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error right_singular_vectors(Where where, const A& a, const S& s, const V& v,
                             const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::right_singular_vectors_operation>(where, a, s, v, statuses,
                                                                         options...);
}

template <class Team, class A, class S, class V, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status right_singular_vectors(const Team& members, A&& a,
                                                                        S&& s, V&& v,
                                                                        Options... options) {
  return detail::team_caller<Team>::template call<detail::right_singular_vectors_operation>(
      members, a, s, v, options...);
}

/// The gradient through the values alone: u diag(s_gradient) v^H.
///
///     auto [a_gradient, status] = pivlet::svd_vjp(a, s_gradient);
template <class A, class SGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto svd_vjp(const A& a, const SGradient& s_gradient,
                                              Options... options) {
  return detail::call_by_value<detail::svd_vjp_operation, result<A>>(a, s_gradient, options...);
}

template <class Where, class A, class SGradient, class AGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error svd_vjp(Where where, const A& a, const SGradient& s_gradient, const AGradient& a_gradient,
              const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::svd_vjp_operation>(where, a, s_gradient, a_gradient,
                                                          statuses, options...);
}

/// The gradient through all three. It takes the results of `svd`, since the vectors' signs are
/// those of that very call.
///
///     auto [a_gradient, status] = pivlet::singular_vectors_vjp(u, s, v, d_u, d_s, d_v);
template <class U, class S, class V, class UGradient, class SGradient, class VGradient,
          class... Options, detail::if_value<U> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto singular_vectors_vjp(const U& u, const S& s, const V& v,
                                                           const UGradient& u_gradient,
                                                           const SGradient& s_gradient,
                                                           const VGradient& v_gradient,
                                                           Options... options) {
  using parts = detail::parts_of<U>;
  return detail::call_by_value<
      detail::singular_vectors_vjp_operation,
      result<matrix<typename parts::element, parts::m, detail::parts_of<V>::m>>>(
      u, s, v, u_gradient, s_gradient, v_gradient, options...);
}

template <class Where, class U, class S, class V, class UGradient, class SGradient, class VGradient,
          class AGradient, class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error singular_vectors_vjp(Where where, const U& u, const S& s, const V& v,
                           const UGradient& u_gradient, const SGradient& s_gradient,
                           const VGradient& v_gradient, const AGradient& a_gradient,
                           const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::singular_vectors_vjp_operation>(
      where, u, s, v, u_gradient, s_gradient, v_gradient, a_gradient, statuses, options...);
}

/// For real 2x2 and 3x3 matrices: as `svd`, but `u` is a rotation too, and the last value has the
/// determinant's sign.
///
///     auto [u, s, v, status] = pivlet::signed_svd(deformation);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto signed_svd(const A& a, Options... options) {
  return detail::apply_to_values<detail::geometry::svd_formula<detail::two_or_three<A>, true>>(
      a, options...);
}

template <class Where, class A, class U, class S, class V,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error signed_svd(Where where, const A& a, const U& u, const S& s, const V& v,
                 const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::svd_formula<detail::two_or_three<A>, true>>(
      where, a, u, s, v, statuses, options...);
}

/// The gradient through the signed values, which is smooth where the last passes through zero.
///
///     auto [a_gradient, status] = pivlet::signed_svd_vjp(a, s_gradient);
template <class A, class SGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto signed_svd_vjp(const A& a, const SGradient& s_gradient,
                                                     Options... options) {
  return detail::apply_to_values<detail::geometry::svd_vjp_formula<detail::two_or_three<A>, true>>(
      a, s_gradient, options...);
}

template <class Where, class A, class SGradients, class AGradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error signed_svd_vjp(Where where, const A& a, const SGradients& s_gradients,
                     const AGradients& a_gradients, const Statuses& statuses = {},
                     Options... options) {
  return detail::apply_to_batch<detail::geometry::svd_vjp_formula<detail::two_or_three<A>, true>>(
      where, a, s_gradients, a_gradients, statuses, options...);
}

PIVLET_API_END
