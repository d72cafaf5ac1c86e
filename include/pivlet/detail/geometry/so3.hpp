// The exponential and logarithm of rotations, with their Jacobians and gradients.
#pragma once

#include "pivlet/detail/geometry/rotation_vector.hpp"
#include "pivlet/detail/geometry/to_quaternion.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

template <class V, bool IsQuaternion>
using rotation_as = std::conditional_t<IsQuaternion, quaternion_of<V>, matrix<V, 3, 3>>;

/// A rotation in either form, as a unit quaternion and as a rotation vector.
template <class V>
struct rotation_logarithm {
  verdict<V> found;
  quaternion_of<V> unit;
  V scale = constant<V>(1);  // Of the unit quaternion, over the given one.

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit rotation_logarithm(const matrix<V, 3, 3>& r)
      : found(quaternion_search<V>::verify(r)), unit(quaternion_search<V>(r).unit()) {}
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit rotation_logarithm(const quaternion_of<V>& q) {
    const auto given = direction_of(q);
    found = given.found;
    unit = unit_quaternion(given.scaled);
    scale = reciprocal_length(given.scaled) * given.scale;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> value() const {
    return rotation_vector<V>::of(unit);
  }

  /// Each sets the rotation's gradient from its torque. A matrix's is [torque]x R / 2, as for its
  /// nearest rotation.
  PIVLET_HOST_DEVICE PIVLET_INLINE void set_gradient(matrix<V, 3, 3>& gradient,
                                                     const vector<V, 3>& torque) const {
    const matrix<V, 3, 3> r = rotation_of(unit);
    for_indices<3>([&](int j) PIVLET_INLINE_LAMBDA {
      gradient.set_column(j, cross_of(rescaled(torque, constant<V>(0.5)), axis_of(r, j)));
    });
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void set_gradient(quaternion_of<V>& gradient,
                                                     const vector<V, 3>& torque) const {
    gradient = rescaled(gradient_from_torque(unit, torque), scale);
  }
};

template <bool IsQuaternion>
struct so3_exp_formula {
  static constexpr const char* names[] = {"rotation_vectors", "rotations"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const vector<V, 3>& w,
                                                           rotation_as<V, IsQuaternion>& rotation) {
    const rotation_vector<V> turn(w);
    if constexpr (IsQuaternion) {
      rotation = unit_quaternion(turn.to_quaternion());
    } else {
      rotation = rotation_of(turn.to_quaternion());
    }
    return turn.verify();
  }
};

template <bool IsQuaternion>
struct so3_exp_vjp_formula {
  static constexpr const char* names[] = {"rotation_vectors", "rotation_gradients", "gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const vector<V, 3>& w, const rotation_as<V, IsQuaternion>& rotation_gradient,
      vector<V, 3>& gradient) {
    const rotation_vector<V> turn(w);
    vector<V, 3> torque;
    if constexpr (IsQuaternion) {
      const quaternion_of<V> twice =
          hamilton_product(rotation_gradient, conjugate_quaternion(turn.to_quaternion()));
      torque = rescaled(vector<V, 3>{twice.x(), twice.y(), twice.z()}, constant<V>(0.5));
    } else {
      torque = torque_on(rotation_of(turn.to_quaternion()), rotation_gradient);
    }
    gradient = turn.jacobian().transposed_times(torque);
    return turn.verify();
  }
};

template <bool IsQuaternion>
struct so3_log_formula {
  static constexpr const char* names[] = {"rotations", "rotation_vectors"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const rotation_as<V, IsQuaternion>& rotation, vector<V, 3>& w) {
    const rotation_logarithm<V> logarithm(rotation);
    w = logarithm.value();
    return logarithm.found;
  }
};

template <bool IsQuaternion>
struct so3_log_vjp_formula {
  static constexpr const char* names[] = {"rotations", "rotation_vector_gradients", "gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const rotation_as<V, IsQuaternion>& rotation, const vector<V, 3>& w_gradient,
      rotation_as<V, IsQuaternion>& gradient) {
    const rotation_logarithm<V> logarithm(rotation);
    logarithm.set_gradient(
        gradient,
        rotation_vector<V>(logarithm.value()).inverse_jacobian().transposed_times(w_gradient));
    return logarithm.found;
  }
};

template <bool IsInverse>
struct so3_jacobian_formula {
  static constexpr const char* names[] = {"rotation_vectors", "jacobians"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const vector<V, 3>& w,
                                                           matrix<V, 3, 3>& jacobian) {
    const rotation_vector<V> turn(w);
    jacobian = (IsInverse ? turn.inverse_jacobian() : turn.jacobian()).value();
    return IsInverse ? turn.verify_inverse() : turn.verify();
  }
};

PIVLET_NAMESPACE_END
