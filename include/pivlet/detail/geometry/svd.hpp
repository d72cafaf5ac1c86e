// The singular value decomposition of 2x2 and 3x3 matrices, with no iteration.
//
// One rotation makes a 2x2 matrix symmetric, and a Jacobi rotation diagonalises it, as in
// Kogbetliantz's method. For 3x3, A^T A gives the vectors u and v of the largest singular value,
// the only ones that squaring does not spoil. The others come from the 2x2 block of A itself
// between the planes orthogonal to v and to u.
#pragma once

#include "pivlet/detail/geometry/symmetric_eigen.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// A matrix as `u diag(leading, block) v^T`, with rotations `u` and `v`.
template <class V, int Order>
struct deflation;

template <class V>
struct deflation<V, 2> {
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit deflation(const square_matrix<V, 2>& a) : block(a) {}

  square_matrix<V, 2> block;
};

template <class V>
struct deflation<V, 3> {
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit deflation(const square_matrix<V, 3>& a) {
    // Negated, so that the largest comes first, and of equal ones the x axis.
    square_matrix<V, 3> gram = product_of<true>(a, a);
    for_indices<9>([&](int k) PIVLET_INLINE_LAMBDA { gram.elements[k] = -gram.elements[k]; });
    const square_matrix<V, 3> axes = eigensystem_of(mirrored_lower(gram)).vectors;
    v = frame_along(trimmed_to_unit(vector<V, 3>{axes(0, 0), axes(1, 0), axes(2, 0)}));

    const square_matrix<V, 3> images = product_of(a, v);
    u = frame_along(unit_vector_or_x(vector<V, 3>{images(0, 0), images(1, 0), images(2, 0)}));
    const square_matrix<V, 3> split = product_of<true>(u, images);
    leading = split(0, 0);
    block = {split(1, 1), split(1, 2), split(2, 1), split(2, 2)};
  }

  square_matrix<V, 3> u;
  V leading;
  square_matrix<V, 2> block;
  square_matrix<V, 3> v;
};

/// (a00 + a11, a10 - a01). Its direction is the nearest rotation's first column, and its length is
/// the sum of the signed singular values.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 2> conformal_part(const square_matrix<V, 2>& a) {
  return {opaque(a(0, 0) + a(1, 1)), opaque(a(1, 0) - a(0, 1))};
}

/// `u diag(s) v^T`, where `u` and `v` are rotations, and only the last value may be negative.
template <class V, int Order>
struct singular_system {
  square_matrix<V, Order> u;
  vector<V, Order> s;
  square_matrix<V, Order> v;
};

/// For the `scaled` part of a `normalized_matrix`.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE singular_system<V, 2> singular_system_of(
    const deflation<V, 2>& a) {
  square_matrix<V, 2> u = frame_along(unit_vector_or_x(conformal_part(a.block)));
  const square_matrix<V, 2> stretch = product_of<true>(u, a.block);
  const plane_diagonal<V> plane = diagonalize_plane(stretch(0, 0), stretch(1, 0), stretch(1, 1));

  const auto swaps = plane.values[0] < plane.values[1];
  const vector<V, 2> turn{select(swaps, -plane.turn[1], plane.turn[0]),
                          select(swaps, plane.turn[0], plane.turn[1])};
  turn_last_columns(u, turn);
  // The values' sum is not negative, so only rounding can make the second the larger in size.
  const V first = select(swaps, plane.values[1], plane.values[0]);
  const V second = larger(select(swaps, plane.values[0], plane.values[1]), -first);
  return {frame_along(trimmed_to_unit(vector<V, 2>{u(0, 0), u(1, 0)})),
          {first, second},
          frame_along(turn)};
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE singular_system<V, 3> singular_system_of(
    const deflation<V, 3>& a) {
  const normalized_matrix<V, 2> block(a.block);
  const singular_system<V, 2> plane = singular_system_of(deflation<V, 2>(block.scaled));
  const vector<V, 2> rest = rescaled(plane.s, block.unit);
  singular_system<V, 3> found{a.u, {larger(a.leading, rest[0]), rest[0], rest[1]}, a.v};
  turn_last_columns(found.u, vector<V, 2>{plane.u(0, 0), plane.u(1, 0)});
  turn_last_columns(found.v, vector<V, 2>{plane.v(0, 0), plane.v(1, 0)});
  return found;
}

template <int Order, bool IsSigned>
struct svd_formula {
  static constexpr const char* names[] = {"a", "u", "s", "v"};
  static constexpr fallback on_failure = fallback::fill;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const square_matrix<V, Order>& a,
                                                           square_matrix<V, Order>& u,
                                                           vector<V, Order>& s,
                                                           square_matrix<V, Order>& v) {
    const normalized_matrix<V, Order> given(a);
    const singular_system<V, Order> found = singular_system_of(deflation<V, Order>(given.scaled));
    u = found.u;
    s = rescaled(found.s, given.unit);
    v = found.v;
    if constexpr (!IsSigned) {
      constexpr int last = Order - 1;
      const auto is_mirror = found.s[last] < constant<V>(0);
      s[last] = magnitude(s[last]);
      for_indices<Order>([&](int i) PIVLET_INLINE_LAMBDA {
        u(i, last) = select(is_mirror, -u(i, last), u(i, last));
      });
    }
    return given.found;
  }
};

template <int Order>
struct singular_values_formula : svd_formula<Order, false> {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const square_matrix<V, Order>& a,
                                                           vector<V, Order>& s) {
    singular_system<V, Order> unused;
    return svd_formula<Order, false>::apply(a, unused.u, s, unused.v);
  }
};

template <int Order>
struct right_vectors_formula : svd_formula<Order, false> {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const square_matrix<V, Order>& a,
                                                           vector<V, Order>& s,
                                                           square_matrix<V, Order>& v) {
    square_matrix<V, Order> unused;
    return svd_formula<Order, false>::apply(a, unused, s, v);
  }
};

template <int Order, bool IsSigned>
struct svd_vjp_formula {
  static constexpr const char* names[] = {"a", "s_gradients", "a_gradients"};
  static constexpr fallback on_failure = fallback::zero_if_no_result;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const square_matrix<V, Order>& a,
                                                           const vector<V, Order>& s_gradient,
                                                           square_matrix<V, Order>& a_gradient) {
    singular_system<V, Order> found;
    verdict<V> outcome = svd_formula<Order, IsSigned>::apply(a, found.u, found.s, found.v);
    outcome.require(has_finite_entries(found.s), status::singular);
    a_gradient = times_transpose(with_scaled_columns(found.u, s_gradient), found.v);
    return outcome;
  }
};

PIVLET_NAMESPACE_END
