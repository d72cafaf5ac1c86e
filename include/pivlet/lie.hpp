// The exponentials and logarithms of SO(3) and SE(3). A rotation vector w turns by |w| radians
// about w. A twist is (v, w), with the translational part first, as in Sophus. For a batch:
//
//     pivlet::se3_exp(pivlet::gpu{stream}, twists, poses, statuses).throw_if_failed();
//
// Every result is finite: a failure gives the identity, or a zero vector or gradient. An angle so
// large that rounding may have moved it by 0.01 is `ill_conditioned`.
#pragma once

#include "pivlet/detail/geometry/se3.hpp"
#include "pivlet/detail/geometry/so3.hpp"
#include "pivlet/detail/kernel/formula.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// The 3x3 rotation matrix or, with an `Order`, the unit quaternion. A batch takes either view.
///
///     auto [rotation, status] = pivlet::so3_exp(angular_velocity * dt);
///     auto [q, status] = pivlet::so3_exp<pivlet::xyzw>(w);
template <class Order = void, class RotationVector, class... Options,
          detail::if_value<RotationVector> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_exp(const RotationVector& rotation_vector,
                                              Options... options) {
  return detail::apply_to_values<detail::geometry::so3_exp_formula<!std::is_void_v<Order>>, Order>(
      rotation_vector, options...);
}

template <class Where, class RotationVectors, class Rotations,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_exp(Where where, const RotationVectors& rotation_vectors, const Rotations& rotations,
              const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::so3_exp_formula<detail::holds_quaternions<Rotations>>>(
      where, rotation_vectors, rotations, statuses, options...);
}

///     auto [w_gradient, status] = pivlet::so3_exp_vjp(w, rotation_gradient);
template <class RotationVector, class RotationGradient, class... Options,
          detail::if_value<RotationVector> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_exp_vjp(const RotationVector& rotation_vector,
                                                  const RotationGradient& rotation_gradient,
                                                  Options... options) {
  return detail::apply_to_values<
      detail::geometry::so3_exp_vjp_formula<detail::holds_quaternions<RotationGradient>>>(
      rotation_vector, rotation_gradient, options...);
}

template <class Where, class RotationVectors, class RotationGradients, class Gradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_exp_vjp(Where where, const RotationVectors& rotation_vectors,
                  const RotationGradients& rotation_gradients, const Gradients& gradients,
                  const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::so3_exp_vjp_formula<detail::holds_quaternions<RotationGradients>>>(
      where, rotation_vectors, rotation_gradients, gradients, statuses, options...);
}

/// The rotation vector of a 3x3 rotation, or of a quaternion of any length. Its angle is at most
/// pi. A matrix that `to_quaternion` refuses is `wrong_kind`.
///
///     auto [w, status] = pivlet::so3_log(measured.transposed() * predicted);
template <class Rotation, class... Options, detail::if_value<Rotation> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_log(const Rotation& rotation, Options... options) {
  return detail::apply_to_values<
      detail::geometry::so3_log_formula<detail::holds_quaternions<Rotation>>>(rotation, options...);
}

template <class Where, class Rotations, class RotationVectors,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_log(Where where, const Rotations& rotations, const RotationVectors& rotation_vectors,
              const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::so3_log_formula<detail::holds_quaternions<Rotations>>>(
      where, rotations, rotation_vectors, statuses, options...);
}

///     auto [rotation_gradient, status] = pivlet::so3_log_vjp(rotation, w_gradient);
template <class Rotation, class RotationVectorGradient, class... Options,
          detail::if_value<Rotation> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_log_vjp(
    const Rotation& rotation, const RotationVectorGradient& rotation_vector_gradient,
    Options... options) {
  return detail::apply_to_values<
      detail::geometry::so3_log_vjp_formula<detail::holds_quaternions<Rotation>>>(
      rotation, rotation_vector_gradient, options...);
}

template <class Where, class Rotations, class RotationVectorGradients, class Gradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_log_vjp(Where where, const Rotations& rotations,
                  const RotationVectorGradients& rotation_vector_gradients,
                  const Gradients& gradients, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::so3_log_vjp_formula<detail::holds_quaternions<Rotations>>>(
      where, rotations, rotation_vector_gradients, gradients, statuses, options...);
}

/// The 3x3 J with exp(w + d) = exp(J d) exp(w), to first order. The right Jacobian is J at -w.
///
///     auto [jacobian, status] = pivlet::so3_left_jacobian(w);
template <class RotationVector, class... Options, detail::if_value<RotationVector> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_left_jacobian(const RotationVector& rotation_vector,
                                                        Options... options) {
  return detail::apply_to_values<detail::geometry::so3_jacobian_formula<false>>(rotation_vector,
                                                                                options...);
}

template <class Where, class RotationVectors, class Jacobians,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_left_jacobian(Where where, const RotationVectors& rotation_vectors,
                        const Jacobians& jacobians, const Statuses& statuses = {},
                        Options... options) {
  return detail::apply_to_batch<detail::geometry::so3_jacobian_formula<false>>(
      where, rotation_vectors, jacobians, statuses, options...);
}

/// Its inverse, which is the logarithm's Jacobian: log(exp(d) exp(w)) = w + J^-1 d. It is
/// `ill_conditioned` near a whole turn, where there is none.
template <class RotationVector, class... Options, detail::if_value<RotationVector> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto so3_left_jacobian_inverse(
    const RotationVector& rotation_vector, Options... options) {
  return detail::apply_to_values<detail::geometry::so3_jacobian_formula<true>>(rotation_vector,
                                                                               options...);
}

template <class Where, class RotationVectors, class Jacobians,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error so3_left_jacobian_inverse(Where where, const RotationVectors& rotation_vectors,
                                const Jacobians& jacobians, const Statuses& statuses = {},
                                Options... options) {
  return detail::apply_to_batch<detail::geometry::so3_jacobian_formula<true>>(
      where, rotation_vectors, jacobians, statuses, options...);
}

/// The pose of a twist: 4x4, or 3x4 with `Rows`. A batch takes either view.
///
///     cam_to_world = pivlet::se3_exp(step).value * cam_to_world;
template <int Rows = 4, class Twist, class... Options, detail::if_value<Twist> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_exp(const Twist& twist, Options... options) {
  static_assert(Rows == 3 || Rows == 4, "pivlet: a pose has 3 or 4 rows");
  return detail::apply_to_values<
      detail::geometry::se3_exp_formula<detail::pose_rows<matrix<float, Rows, 4>>>>(twist,
                                                                                    options...);
}

template <class Where, class Twists, class Poses, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error se3_exp(Where where, const Twists& twists, const Poses& poses, const Statuses& statuses = {},
              Options... options) {
  return detail::apply_to_batch<detail::geometry::se3_exp_formula<detail::pose_rows<Poses>>>(
      where, twists, poses, statuses, options...);
}

///     auto [twist_gradient, status] = pivlet::se3_exp_vjp(twist, pose_gradient);
template <class Twist, class PoseGradient, class... Options, detail::if_value<Twist> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_exp_vjp(const Twist& twist,
                                                  const PoseGradient& pose_gradient,
                                                  Options... options) {
  return detail::apply_to_values<
      detail::geometry::se3_exp_vjp_formula<detail::pose_rows<PoseGradient>>>(twist, pose_gradient,
                                                                              options...);
}

template <class Where, class Twists, class PoseGradients, class Gradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error se3_exp_vjp(Where where, const Twists& twists, const PoseGradients& pose_gradients,
                  const Gradients& gradients, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::se3_exp_vjp_formula<detail::pose_rows<PoseGradients>>>(
      where, twists, pose_gradients, gradients, statuses, options...);
}

/// The twist of a 3x4 or 4x4 pose. One that is not rigid is `wrong_kind`.
///
///     auto [twist, status] = pivlet::se3_log(relative_pose);
template <class Pose, class... Options, detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_log(const Pose& pose, Options... options) {
  return detail::apply_to_values<detail::geometry::se3_log_formula<detail::pose_rows<Pose>>>(
      pose, options...);
}

template <class Where, class Poses, class Twists, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error se3_log(Where where, const Poses& poses, const Twists& twists, const Statuses& statuses = {},
              Options... options) {
  return detail::apply_to_batch<detail::geometry::se3_log_formula<detail::pose_rows<Poses>>>(
      where, poses, twists, statuses, options...);
}

///     auto [pose_gradient, status] = pivlet::se3_log_vjp(pose, twist_gradient);
template <class Pose, class TwistGradient, class... Options, detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_log_vjp(const Pose& pose,
                                                  const TwistGradient& twist_gradient,
                                                  Options... options) {
  return detail::apply_to_values<detail::geometry::se3_log_vjp_formula<detail::pose_rows<Pose>>>(
      pose, twist_gradient, options...);
}

template <class Where, class Poses, class TwistGradients, class Gradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error se3_log_vjp(Where where, const Poses& poses, const TwistGradients& twist_gradients,
                  const Gradients& gradients, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::se3_log_vjp_formula<detail::pose_rows<Poses>>>(
      where, poses, twist_gradients, gradients, statuses, options...);
}

/// The 6x6 twin of `so3_left_jacobian`.
template <class Twist, class... Options, detail::if_value<Twist> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_left_jacobian(const Twist& twist, Options... options) {
  return detail::apply_to_values<detail::geometry::se3_jacobian_formula<false>>(twist, options...);
}

template <class Where, class Twists, class Jacobians, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error se3_left_jacobian(Where where, const Twists& twists, const Jacobians& jacobians,
                        const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::se3_jacobian_formula<false>>(
      where, twists, jacobians, statuses, options...);
}

/// The 6x6 twin of `so3_left_jacobian_inverse`.
template <class Twist, class... Options, detail::if_value<Twist> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto se3_left_jacobian_inverse(const Twist& twist,
                                                                Options... options) {
  return detail::apply_to_values<detail::geometry::se3_jacobian_formula<true>>(twist, options...);
}

template <class Where, class Twists, class Jacobians, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error se3_left_jacobian_inverse(Where where, const Twists& twists, const Jacobians& jacobians,
                                const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::se3_jacobian_formula<true>>(
      where, twists, jacobians, statuses, options...);
}

PIVLET_API_END
