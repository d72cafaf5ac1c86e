// Vector-Jacobian products of `inverse`, `solve` and the determinants, in float and double. Each
// takes the forward call's inputs and the gradient of its output, and gives the gradients of the
// inputs.
//
// An `ill_conditioned` gradient is kept, as the forward call's result is. After any other failure
// they are exactly zero. A NaN or an infinity in any input is `non_finite`, and a gradient that
// overflows is `singular`. A batch's options are `orders` and those of workspaces.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/inverse_vjp_operation.hpp"
#include "pivlet/detail/lu/slogdet_vjp_operation.hpp"
#include "pivlet/detail/lu/solve_vjp_operation.hpp"
#include "pivlet/detail/svd/determinant_vjp_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// The gradient of the square `matrix` `a`, given that of X = A^-1: -X^T G X^T. The status is the
/// inverse's. Where the product's terms cancel, its error is relative to them.
///
///     auto [pose_gradient, status] = pivlet::inverse_vjp(cam_to_world, world_to_cam_gradient);
template <class A, class G, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> inverse_vjp(const A& a, const G& inverse_gradient) {
  return detail::call_by_value<detail::inverse_vjp_operation, result<A>>(a, inverse_gradient);
}

/// The same for each matrix of `a`. `a_gradient` may be exactly `inverse_gradient`.
///
///     pivlet::inverse_vjp(pivlet::gpu{stream}, a, g, a_gradient, statuses).throw_if_failed();
template <class Where, class A, class G, class AGradient, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error inverse_vjp(Where where, const A& a, const G& inverse_gradient, const AGradient& a_gradient,
                  const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::inverse_vjp_operation>(where, a, inverse_gradient,
                                                              a_gradient, statuses, options...);
}

/// The gradients of `a` and `b`, given that of the x with `a x = b`: Y = A^-T G for b, and -Y X^T
/// for a. `b` and `x_gradient` are both a `vector`, or both a `matrix`. The status is the worse of
/// those of the solves for X and for Y.
///
///     auto [a_gradient, b_gradient, status] = pivlet::solve_vjp(a, b, x_gradient);
template <class A, class B, class G, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE results<A, B> solve_vjp(const A& a, const B& b,
                                                         const G& x_gradient) {
  return detail::call_by_value<detail::solve_vjp_operation, results<A, B>>(a, b, x_gradient);
}

/// The same for each system. `b_gradient` may be exactly `x_gradient`.
///
///     pivlet::solve_vjp(pivlet::cpu{}, a, b, g, a_gradient, g, statuses).throw_if_failed();
template <class Where, class A, class B, class G, class AGradient, class BGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error solve_vjp(Where where, const A& a, const B& b, const G& x_gradient,
                const AGradient& a_gradient, const BGradient& b_gradient,
                const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::solve_vjp_operation>(where, a, b, x_gradient, a_gradient,
                                                            b_gradient, statuses, options...);
}

/// The gradient of `a`, given that of log |det A|: g A^-T. The sign has none. The status is the
/// inverse's, except that only the gradient need be in range.
///
///     auto [covariance_gradient, status] = pivlet::slogdet_vjp(covariance, -0.5f);
template <class A, class G, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> slogdet_vjp(const A& a,
                                                       const G& log_magnitude_gradient) {
  return detail::call_by_value<detail::slogdet_vjp_operation, result<A>>(a, log_magnitude_gradient);
}

/// The same for each matrix of `a`, from an array view. `a_gradient` may be exactly `a`.
///
///     pivlet::slogdet_vjp(pivlet::gpu{stream}, a, g, a_gradient, statuses).throw_if_failed();
template <class Where, class A, class G, class AGradient, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error slogdet_vjp(Where where, const A& a, const G& log_magnitude_gradient,
                  const AGradient& a_gradient, const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::slogdet_vjp_operation>(where, a, log_magnitude_gradient,
                                                              a_gradient, statuses, options...);
}

/// The gradient of `a`, given that of det A: g times the cofactors, at a singular matrix too.
///
///     auto [f_gradient, status] = pivlet::determinant_vjp(deformation, pressure);
template <class A, class DeterminantGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto determinant_vjp(
    const A& a, const DeterminantGradient& determinant_gradient, Options... options) {
  return detail::call_by_value<detail::determinant_vjp_operation, result<A>>(
      a, determinant_gradient, options...);
}

template <class Where, class A, class DeterminantGradient, class AGradient,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error determinant_vjp(Where where, const A& a, const DeterminantGradient& determinant_gradient,
                      const AGradient& a_gradient, const Statuses& statuses = {},
                      Options... options) {
  return detail::call_on_batch<detail::determinant_vjp_operation>(where, a, determinant_gradient,
                                                                  a_gradient, statuses, options...);
}

PIVLET_API_END
