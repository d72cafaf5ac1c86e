// Orthonormal frames in two and three dimensions, as the columns of a rotation matrix.
#pragma once

#include "pivlet/detail/geometry/direction.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

template <class V, int Order>
using square_matrix = matrix<V, Order, Order>;

/// One Newton step towards unit length: v (1 + (1 - |v|^2) / 2). A nearly unit vector along an axis
/// becomes exactly 1.
template <class V, int Size>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, Size> trimmed_to_unit(vector<V, Size> v) {
  V shortfall = constant<V>(1);
  for_indices<Size>([&](int i) PIVLET_INLINE_LAMBDA {
    shortfall = opaque(multiply_subtract(v[i], v[i], shortfall));
  });
  const V growth = opaque(shortfall * constant<V>(0.5));
  for_indices<Size>(
      [&](int i) PIVLET_INLINE_LAMBDA { v[i] = opaque(multiply_add(opaque(v[i]), growth, v[i])); });
  return v;
}

/// `v / |v|`, for a vector whose squared length is a normal number.
template <class V, int Size>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, Size> unit_vector(const vector<V, Size>& v) {
  return trimmed_to_unit(
      rescaled(v, rough_reciprocal_root(sum_of_products(v.elements, v.elements))));
}

/// The same, but +x for a vector that is too short to have a direction.
template <class V, int Size>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, Size> unit_vector_or_x(vector<V, Size> v) {
  const V squared_length = sum_of_products(v.elements, v.elements);
  const auto is_short = squared_length < constant<V>(real_traits<scalar_of<V>>::smallest_safe);
  v[0] = select(is_short, constant<V>(1), v[0]);
  return trimmed_to_unit(
      rescaled(v, rough_reciprocal_root(select(is_short, constant<V>(1), squared_length))));
}

/// The rotation whose first column is this unit vector.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE square_matrix<V, 2> frame_along(const vector<V, 2>& axis) {
  return {axis[0], -axis[1], axis[1], axis[0]};
}

/// One such rotation in space. It is the Householder reflection between the axis and the further of
/// +x and -x, which cannot cancel, with its columns' signs put right. +x gives the identity.
/// Compare Duff et al., "Building an orthonormal basis, revisited" (2017).
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE square_matrix<V, 3> frame_along(const vector<V, 3>& axis) {
  const V one = constant<V>(1);
  const V x = axis[0];
  const V y = axis[1];
  const V z = axis[2];
  const V sign = with_sign_of(one, x);
  const V shrink = opaque(reciprocal_of_normal(opaque(one + magnitude(x))));
  const V y_share = y * shrink;
  const V mixed = -(y_share * z);
  // clang-format off
  return {x, -(sign * y),                        -z,
          y, multiply_subtract(y_share, y, one), sign * mixed,
          z, mixed,                              sign * multiply_subtract(z * shrink, z, one)};
  // clang-format on
}

/// Rotates the last two columns in their plane. `turn` is the angle's cosine and sine.
template <class V, int Order>
PIVLET_HOST_DEVICE PIVLET_INLINE void turn_last_columns(square_matrix<V, Order>& frame,
                                                        const vector<V, 2>& turn) {
  for_indices<Order>([&](int i) PIVLET_INLINE_LAMBDA {
    const V first = frame(i, Order - 2);
    const V second = frame(i, Order - 1);
    frame(i, Order - 2) = opaque(multiply_add(turn[0], first, turn[1] * second));
    frame(i, Order - 1) = opaque(multiply_subtract(turn[1], first, turn[0] * second));
  });
}

/// `a m`, or with `Transposes`, `a^T m`.
template <bool Transposes = false, class V, int Order>
PIVLET_HOST_DEVICE PIVLET_INLINE square_matrix<V, Order> product_of(
    const square_matrix<V, Order>& a, const square_matrix<V, Order>& m) {
  square_matrix<V, Order> product;
  for_entries<Order, Order>([&](int i, int j) PIVLET_INLINE_LAMBDA {
    product(i, j) = opaque(sum_products(
        Transposes ? down_column<Order>(a, i) : along_row<Order>(a, i), down_column<Order>(m, j)));
  });
  return product;
}

/// `m diag(factors)`
template <class V, int Order>
PIVLET_HOST_DEVICE PIVLET_INLINE square_matrix<V, Order> with_scaled_columns(
    square_matrix<V, Order> m, const vector<V, Order>& factors) {
  for_entries<Order, Order>([&](int i, int j)
                                PIVLET_INLINE_LAMBDA { m(i, j) = opaque(m(i, j) * factors[j]); });
  return m;
}

/// Copies the lower triangle over the upper.
template <class V, int Order>
PIVLET_HOST_DEVICE PIVLET_INLINE square_matrix<V, Order> mirrored_lower(square_matrix<V, Order> m) {
  for_entries<Order, Order>([&](int i, int j) PIVLET_INLINE_LAMBDA {
    if (i < j) m(i, j) = m(j, i);
  });
  return m;
}

/// A matrix in units that keep its squares in range: the largest entry is from 2 to 4, unless it
/// was subnormal or nearly so.
template <class V, int Order>
struct normalized_matrix {
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit normalized_matrix(const square_matrix<V, Order>& a) {
    const V smallest = constant<V>(real_traits<scalar_of<V>>::smallest_normal);
    const V largest = largest_component(a.elements);
    // Halved, because the largest power of two has no normal reciprocal.
    unit = larger(power_of_two_below(largest * constant<V>(0.5)), smallest);
    scaled = rescaled(a, reciprocal_of_power(unit));

    const auto is_tiny = largest < smallest;
    if (PIVLET_UNLIKELY(any(is_tiny))) {
      mask_of<V> is_all_zero(true);
      for_indices<Order * Order>([&](int k) PIVLET_INLINE_LAMBDA {
        is_all_zero = both(is_all_zero, is_zero(a.elements[k]));
      });
      found.require(either(!is_tiny, is_all_zero), status::ill_conditioned);
    }
  }

  square_matrix<V, Order> scaled;
  V unit;            ///< A power of two.
  verdict<V> found;  ///< A subnormal matrix has few digits, and fast math reads it as zero.
};

PIVLET_NAMESPACE_END
