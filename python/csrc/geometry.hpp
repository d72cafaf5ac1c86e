// The kernels of geometry, and the small products that gradients are made of.
#pragma once

#include <pivlet/camera.hpp>
#include <pivlet/lie.hpp>
#include <pivlet/multiply.hpp>
#include <pivlet/normal.hpp>
#include <pivlet/polar.hpp>
#include <pivlet/quaternion.hpp>
#include <pivlet/splat.hpp>

#include "kernel_choice.hpp"

// A call, and that of its gradient.
#define PIVLET_CALLS(name) PIVLET_CALL(name), PIVLET_CALL(name##_vjp)

namespace pivlet_torch {

template <class T>
struct geometry {
  template <int... Extents>
  using in = operand<const T, Extents...>;
  template <int... Extents>
  using out = operand<T, Extents...>;
  using quaternion_in = operand<const pivlet::quaternion<T, pivlet::wxyz>>;
  using quaternion_out = operand<pivlet::quaternion<T, pivlet::wxyz>>;

  kernel_choice& choice;

  void offer() const {
    offer_poses<3>();
    offer_poses<4>();
    offer_with_gradient<in<4, 4>, out<4, 4>>(PIVLET_CALLS(perspective_inverse));
    offer_with_gradient<in<4, 4>, out<4, 4>>(PIVLET_CALLS(orthographic_inverse));

    offer_with_gradient<quaternion_in, quaternion_out>(PIVLET_CALLS(normalize));
    offer_with_gradient<quaternion_in, quaternion_in, quaternion_out>(
        PIVLET_CALLS(quaternion_multiply));
    offer_with_gradient<quaternion_in, in<3>, out<3>>(PIVLET_CALLS(rotate));
    offer_with_gradient<quaternion_in, out<3, 3>>(PIVLET_CALLS(to_rotation));
    offer_with_gradient<in<3, 3>, quaternion_out>(PIVLET_CALLS(to_quaternion));
    offer_with_gradient<in<3>, quaternion_out>(PIVLET_CALLS(normal_to_quaternion));
    offer_with_gradient<in<3>, out<3, 3>>(PIVLET_CALLS(normal_to_frame));

    offer_with_gradient<in<3>, out<3, 3>>(PIVLET_CALLS(so3_exp));
    offer_with_gradient<in<3>, quaternion_out>(PIVLET_CALLS(so3_exp));
    offer_with_gradient<in<3, 3>, out<3>>(PIVLET_CALLS(so3_log));
    offer_with_gradient<quaternion_in, out<3>>(PIVLET_CALLS(so3_log));
    offer_with_gradient<in<6>, out<4, 4>>(PIVLET_CALLS(se3_exp));

    offer_with_gradient<quaternion_in, in<3>, out<3, 3>>(PIVLET_CALLS(to_covariance));
    offer_with_gradient<quaternion_in, in<3>, out<6>>(PIVLET_CALLS(to_packed_covariance));
    offer_with_gradient<in<2, 2>, out<2, 2>>(PIVLET_CALLS(to_conic));
    offer_with_gradient<in<3>, out<3>>(PIVLET_CALLS(to_conic));
    offer_in_dimension<2>();
    offer_in_dimension<3>();
    offer_products<2>();
    offer_products<3>();
    offer_products<4>();
  }

 private:
  template <int Rows>
  void offer_poses() const {
    choice.offer<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALL(rigid_inverse));
    choice.offer<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALL(similarity_inverse));
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(affine_inverse));
    offer_with_gradient<in<Rows, Rows>, out<Rows, Rows>>(PIVLET_CALLS(intrinsics_inverse));
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(nearest_rotation));
    offer_with_gradient<in<Rows, 4>, out<6>>(PIVLET_CALLS(se3_log));
  }

  template <int N>
  void offer_in_dimension() const {
    offer_with_gradient<in<N, N>, out<N, N>>(PIVLET_CALLS(nearest_rotation));
    choice.offer<in<N, N>, out<N, N>, out<N, N>>(PIVLET_CALL(polar));
    choice.offer<in<N, N>, in<N, N>, in<N, N>, out<N, N>>(PIVLET_CALL(polar_vjp));
    offer_with_gradient<in<N, 3>, in<3, 3>, out<N, N>>(PIVLET_CALLS(transform_covariance));
    offer_with_gradient<in<N, 3>, in<6>, out<N*(N + 1) / 2>>(PIVLET_CALLS(transform_covariance));
  }

  template <int N>
  void offer_products() const {
    choice.offer<in<N, N>, in<N, N>, out<N, N>>(PIVLET_CALL(multiply));
    choice.offer<in<N, 1>, in<1, N>, out<N, N>>(PIVLET_CALL(multiply));
  }

  template <class A, class X, class Call, class Vjp>
  void offer_with_gradient(const char* name, Call call, const char* vjp_name, Vjp vjp) const {
    choice.offer<A, X>(name, call);
    choice.offer<A, typename X::as_input, typename A::as_output>(vjp_name, vjp);
  }

  template <class A, class B, class X, class Call, class Vjp>
  void offer_with_gradient(const char* name, Call call, const char* vjp_name, Vjp vjp) const {
    choice.offer<A, B, X>(name, call);
    choice.offer<A, B, typename X::as_input, typename A::as_output, typename B::as_output>(vjp_name,
                                                                                           vjp);
  }
};

}  // namespace pivlet_torch
