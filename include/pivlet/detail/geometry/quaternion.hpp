// Formulas that take quaternions, and their gradients.
#pragma once

#include "pivlet/detail/call/mistake.hpp"
#include "pivlet/detail/geometry/rotation.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

struct normalize_formula {
  static constexpr mistake on_wrong_shape = mistake::normalize_vector;
  static constexpr const char* names[] = {"quaternions", "units"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           quaternion_of<V>& unit) {
    const auto turn = direction_of(q);
    unit = unit_quaternion(turn.scaled);
    return turn.found;
  }
};

struct normalize_vjp_formula {
  static constexpr const char* names[] = {"quaternions", "unit_gradients", "quaternion_gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           const quaternion_of<V>& unit_gradient,
                                                           quaternion_of<V>& q_gradient) {
    const auto turn = direction_of(q);
    q_gradient = rescaled(unit_quaternion_gradient(turn.scaled, unit_gradient), turn.scale);
    return turn.found;
  }
};

struct quaternion_multiply_formula {
  static constexpr const char* names[] = {"a", "b", "products"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& a,
                                                           const quaternion_of<V>& b,
                                                           quaternion_of<V>& product) {
    product = hamilton_product(a, b);
    verdict<V> found;
    found.require(is_usable_divisor(largest_component(product.elements)), status::singular);
    return found;
  }
};

struct quaternion_multiply_vjp_formula {
  static constexpr const char* names[] = {"a", "b", "product_gradients", "a_gradients",
                                          "b_gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& a,
                                                           const quaternion_of<V>& b,
                                                           const quaternion_of<V>& product_gradient,
                                                           quaternion_of<V>& a_gradient,
                                                           quaternion_of<V>& b_gradient) {
    quaternion_of<V> product;
    verdict<V> found = quaternion_multiply_formula::apply(a, b, product);
    found.require(has_finite_entries(product), status::singular);
    a_gradient = hamilton_product(product_gradient, conjugate_quaternion(b));
    b_gradient = hamilton_product(conjugate_quaternion(a), product_gradient);
    return found;
  }
};

struct to_rotation_formula {
  static constexpr const char* names[] = {"quaternions", "rotations"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           matrix<V, 3, 3>& rotation) {
    const auto turn = direction_of(q);
    rotation = rotation_of(turn.scaled);
    return turn.found;
  }
};

struct to_rotation_vjp_formula {
  static constexpr const char* names[] = {"quaternions", "rotation_gradients",
                                          "quaternion_gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           const matrix<V, 3, 3>& rotation_gradient,
                                                           quaternion_of<V>& q_gradient) {
    const auto turn = direction_of(q);
    q_gradient = gradient_from_torque(turn, torque_on(rotation_of(turn.scaled), rotation_gradient));
    return turn.found;
  }
};

/// Rotates by the quaternion's matrix, so that no partial sum is larger than the vector's length.
struct rotate_formula {
  static constexpr const char* names[] = {"quaternions", "vectors", "rotated"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           const vector<V, 3>& v,
                                                           vector<V, 3>& rotated) {
    const auto turn = direction_of(q);
    rotated = applied(rotation_of(turn.scaled), v);
    return turn.found;
  }
};

struct rotate_vjp_formula {
  static constexpr const char* names[] = {"quaternions", "vectors", "rotated_gradients",
                                          "quaternion_gradients", "vector_gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const quaternion_of<V>& q,
                                                           const vector<V, 3>& v,
                                                           const vector<V, 3>& rotated_gradient,
                                                           quaternion_of<V>& q_gradient,
                                                           vector<V, 3>& v_gradient) {
    auto turn = direction_of(q);
    const matrix<V, 3, 3> rotation = rotation_of(turn.scaled);
    const vector<V, 3> rotated = applied(rotation, v);
    turn.found.require(has_finite_entries(rotated), status::singular);

    vector<V, 3> torque{};
    add_torque(torque, rotated, rotated_gradient);
    q_gradient = gradient_from_torque(turn, torque);
    PIVLET_UNROLL(fixed_extent<3>)
    for (int j = 0; j < 3; ++j)
      v_gradient[j] = sum_of_products(axis_of(rotation, j).elements, rotated_gradient.elements);
    return turn.found;
  }
};

PIVLET_NAMESPACE_END
