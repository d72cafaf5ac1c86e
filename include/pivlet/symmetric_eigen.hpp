// Eigenvalues and eigenvectors of symmetric or Hermitian matrices. Each call works by value, on a
// batch and, but for the gradients, in a team:
//
//     pivlet::symmetric_eigen(pivlet::gpu{stream}, a, values, vectors, statuses).throw_if_failed();
//
// Only one triangle is read, by default the lower. A vector is a packed matrix, as for splats: xx
// xy xz yy yz zz. docs/reference/decompositions.md has the accuracy and the statuses.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/eigen/eigen_operation.hpp"
#include "pivlet/detail/eigen/vectors_vjp_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// a = vectors diag(values) vectors^H. The values ascend. The vectors are the columns of a
/// rotation, or of a unitary matrix.
///
///     auto [values, vectors, status] = pivlet::symmetric_eigen(covariance);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto symmetric_eigen(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<
      detail::symmetric_eigen_operation,
      results<vector<detail::real_of<A>, parts::order>,
              matrix<typename parts::element, parts::order, parts::order>>>(a, options...);
}

template <class Where, class A, class Values, class Vectors,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error symmetric_eigen(Where where, const A& a, const Values& values, const Vectors& vectors,
                      const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::symmetric_eigen_operation>(where, a, values, vectors,
                                                                  statuses, options...);
}

template <class Team, class A, class Values, class Vectors, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status symmetric_eigen(const Team& members, A&& a,
                                                                 Values&& values, Vectors&& vectors,
                                                                 Options... options) {
  return detail::team_caller<Team>::template call<detail::symmetric_eigen_operation>(
      members, a, values, vectors, options...);
}

///     auto [values, status] = pivlet::symmetric_eigenvalues(hessian);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto symmetric_eigenvalues(const A& a, Options... options) {
  using parts = detail::parts_of<A>;
  return detail::call_by_value<detail::symmetric_eigenvalues_operation,
                               result<vector<detail::real_of<A>, parts::order>>>(a, options...);
}

template <class Where, class A, class Values, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error symmetric_eigenvalues(Where where, const A& a, const Values& values,
                            const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::symmetric_eigenvalues_operation>(where, a, values, statuses,
                                                                        options...);
}

template <class Team, class A, class Values, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status symmetric_eigenvalues(const Team& members, A&& a,
                                                                       Values&& values,
                                                                       Options... options) {
  return detail::team_caller<Team>::template call<detail::symmetric_eigenvalues_operation>(
      members, a, values, options...);
}

/// The gradient through the values alone: vectors diag(values_gradient) vectors^H. It is symmetric,
/// or packed if `a` is, with twice that off the diagonal.
///
///     auto [a_gradient, status] = pivlet::symmetric_eigen_vjp(a, values_gradient);
template <class A, class ValuesGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto symmetric_eigen_vjp(const A& a,
                                                          const ValuesGradient& values_gradient,
                                                          Options... options) {
  return detail::call_by_value<detail::symmetric_eigen_vjp_operation, result<A>>(a, values_gradient,
                                                                                 options...);
}

template <class Where, class A, class ValuesGradient, class AGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error symmetric_eigen_vjp(Where where, const A& a, const ValuesGradient& values_gradient,
                          const AGradient& a_gradient, const Statuses& statuses = {},
                          Options... options) {
  return detail::call_on_batch<detail::symmetric_eigen_vjp_operation>(
      where, a, values_gradient, a_gradient, statuses, options...);
}

/// The gradient through both. It takes the results of `symmetric_eigen`, since the vectors' signs
/// are those of that very call.
///
///     auto [a_gradient, status] = pivlet::eigenvectors_vjp(v, values, v_gradient,
///     values_gradient);
template <class Vectors, class Values, class VectorsGradient, class ValuesGradient,
          class... Options, detail::if_value<Vectors> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto eigenvectors_vjp(const Vectors& vectors, const Values& values,
                                                       const VectorsGradient& vectors_gradient,
                                                       const ValuesGradient& values_gradient,
                                                       Options... options) {
  return detail::call_by_value<detail::eigenvectors_vjp_operation, result<Vectors>>(
      vectors, values, vectors_gradient, values_gradient, options...);
}

template <class Where, class Vectors, class Values, class VectorsGradient, class ValuesGradient,
          class AGradient, class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error eigenvectors_vjp(Where where, const Vectors& vectors, const Values& values,
                       const VectorsGradient& vectors_gradient,
                       const ValuesGradient& values_gradient, const AGradient& a_gradient,
                       const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::eigenvectors_vjp_operation>(
      where, vectors, values, vectors_gradient, values_gradient, a_gradient, statuses, options...);
}

PIVLET_API_END
