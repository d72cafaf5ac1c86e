// The exponential and logarithm of rigid poses, with their Jacobians and gradients. The twist (v,
// w) gives the pose [exp(w), J v], where J is the left Jacobian at w.
#pragma once

#include "pivlet/detail/geometry/kinds.hpp"
#include "pivlet/detail/geometry/so3.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

template <class V>
struct twist_parts {
  vector<V, 3> v;
  vector<V, 3> w;

  PIVLET_HOST_DEVICE PIVLET_INLINE static twist_parts of(const vector<V, 6>& twist) {
    return {{twist[0], twist[1], twist[2]}, {twist[3], twist[4], twist[5]}};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 6> joined() const {
    return {v[0], v[1], v[2], w[0], w[1], w[2]};
  }
};

/// A pose without its last row, or the gradient of one.
template <class V>
struct pose_parts {
  matrix<V, 3, 3> rotation;
  vector<V, 3> translation;

  template <int Rows>
  PIVLET_HOST_DEVICE PIVLET_INLINE static pose_parts of(const matrix<V, Rows, 4>& pose) {
    return {pose.template block<3, 3>(0, 0), {pose(0, 3), pose(1, 3), pose(2, 3)}};
  }
  template <int Rows>
  PIVLET_HOST_DEVICE PIVLET_INLINE void write_to(matrix<V, Rows, 4>& pose) const {
    pose.set_block(0, 0, rotation);
    pose.set_block(0, 3, translation);
  }
};

template <int Rows>
struct se3_exp_formula {
  static constexpr const char* names[] = {"twists", "poses"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const vector<V, 6>& twist,
                                                           matrix<V, Rows, 4>& pose) {
    const auto parts = twist_parts<V>::of(twist);
    const rotation_vector<V> turn(parts.w);
    pose_parts<V>{rotation_of(turn.to_quaternion()), turn.jacobian().times(parts.v)}.write_to(pose);
    write_fixed_entries<affine_kind>(pose);
    return turn.verify();
  }
};

template <int Rows>
struct se3_exp_vjp_formula {
  static constexpr const char* names[] = {"twists", "pose_gradients", "gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const vector<V, 6>& twist,
                                                           const matrix<V, Rows, 4>& pose_gradient,
                                                           vector<V, 6>& gradient) {
    const auto parts = twist_parts<V>::of(twist);
    const auto given = pose_parts<V>::of(pose_gradient);
    const rotation_vector<V> turn(parts.w);
    const axial_function<V> jacobian = turn.jacobian();
    twist_parts<V> by{
        jacobian.transposed_times(given.translation),
        jacobian.transposed_times(torque_on(rotation_of(turn.to_quaternion()), given.rotation))};
    jacobian.add_gradient(by.w, given.translation, parts.v);
    gradient = by.joined();
    verdict<V> found = turn.verify();
    found.require(has_finite_entries(jacobian.times(parts.v)), status::singular);
    return found;
  }
};

template <int Rows>
struct se3_log_formula {
  static constexpr const char* names[] = {"poses", "twists"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, 4>& pose,
                                                           vector<V, 6>& twist) {
    const auto parts = pose_parts<V>::of(pose);
    rotation_logarithm<V> logarithm(parts.rotation);
    const vector<V, 3> w = logarithm.value();
    axial_function<V> inverse = rotation_vector<V>(w).inverse_jacobian();
    // Near a half turn, h cot h from the quaternion is more accurate than from the rounded angle.
    inverse.terms.same = logarithm.unit.w() * angle_over_sine(magnitude(logarithm.unit.w()));
    twist = twist_parts<V>{inverse.times(parts.translation), w}.joined();
    logarithm.found.require(is_of_kind<affine_kind>(pose), status::wrong_kind);
    return logarithm.found;
  }
};

template <int Rows>
struct se3_log_vjp_formula {
  static constexpr const char* names[] = {"poses", "twist_gradients", "gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, 4>& pose,
                                                           const vector<V, 6>& twist_gradient,
                                                           matrix<V, Rows, 4>& gradient) {
    vector<V, 6> twist;
    verdict<V> found = se3_log_formula<Rows>::apply(pose, twist);
    found.require(has_finite_entries(twist), status::singular);

    const auto parts = pose_parts<V>::of(pose);
    auto given = twist_parts<V>::of(twist_gradient);
    const axial_function<V> inverse =
        rotation_vector<V>(twist_parts<V>::of(twist).w).inverse_jacobian();
    inverse.add_gradient(given.w, given.v, parts.translation);
    pose_parts<V> by{{}, inverse.transposed_times(given.v)};
    rotation_logarithm<V>(parts.rotation)
        .set_gradient(by.rotation, inverse.transposed_times(given.w));
    by.write_to(gradient);
    clear_fixed_entries<affine_kind>(gradient);
    return found;
  }
};

/// [F, Q; 0, F], where F is the rotation's own Jacobian or its inverse. A function of a block
/// triangular matrix has its derivative above the diagonal, so Q is that of F along v.
template <bool IsInverse>
struct se3_jacobian_formula {
  static constexpr const char* names[] = {"twists", "jacobians"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const vector<V, 6>& twist,
                                                           matrix<V, 6, 6>& jacobian) {
    const auto parts = twist_parts<V>::of(twist);
    const rotation_vector<V> turn(parts.w);
    const axial_function<V> of_rotation = IsInverse ? turn.inverse_jacobian() : turn.jacobian();
    jacobian = {};
    jacobian.set_block(0, 0, of_rotation.value());
    jacobian.set_block(3, 3, of_rotation.value());
    jacobian.set_block(0, 3, of_rotation.derivative(parts.v));
    return IsInverse ? turn.verify_inverse() : turn.verify();
  }
};

PIVLET_NAMESPACE_END
