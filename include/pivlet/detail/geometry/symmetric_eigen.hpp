// Eigenvalues and eigenvectors of symmetric 2x2 and 3x3 matrices, with no iteration.
//
// One plane rotation diagonalises a 2x2 matrix. Of three eigenvalues, the one furthest from their
// mean is at least half their spread from both others. So the characteristic cubic gives it
// accurately, and its vector too, however close the other two are. They then come from the 2x2
// problem orthogonal to that vector; the cubic would lose half of their digits. The plan is that of
// Scherzinger and Dohrmann, "A robust algorithm for finding the eigenvalues and eigenvectors of 3x3
// symmetric matrices" (2008).
#pragma once

#include "pivlet/detail/geometry/frames.hpp"
#include "pivlet/detail/geometry/symmetric.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

template <class V>
struct plane_diagonal {
  vector<V, 2> values;
  vector<V, 2> turn;  ///< The first value's vector, within 45 degrees of +x.
};

/// Jacobi's rotation for (p q; q r), whose squares must not overflow (Golub and Van Loan, Matrix
/// Computations, the symmetric Schur decomposition).
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE plane_diagonal<V> diagonalize_plane(V p, V q, V r) {
  const V half_gap = opaque(opaque(p - r) * constant<V>(0.5));
  // The floor avoids 0 / 0. It matters only to a matrix that is as good as diagonal already.
  const V radius = square_root(larger(multiply_add(half_gap, half_gap, q * q),
                                      constant<V>(real_traits<scalar_of<V>>::smallest_safe)));
  const V adjacent = opaque(magnitude(half_gap) + opaque(radius));
  const V opposite = opaque(q * with_sign_of(constant<V>(1), half_gap));
  const V tangent = opaque(opposite * opaque(reciprocal_of_normal(adjacent)));
  return {{opaque(multiply_add(tangent, q, p)), opaque(multiply_subtract(tangent, q, r))},
          unit_vector(vector<V, 2>{adjacent, opposite})};
}

/// The largest root of x^3 - 3x = r, which is 2 cos(acos(r / 2) / 3), for r from 0 to 2.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V largest_cubic_root(V r) {
  // A polynomial that interpolates it at the Chebyshev points, and is within 4e-9.
  constexpr double coefficients[] = {-2.3660485959e-06, 2.7575889808e-05,  -1.540528529e-04,
                                     5.8645816704e-04,  -1.8884094012e-03, 6.1510742012e-03,
                                     -2.4052220727e-02, 1.6666637114e-01,  1.7320508112};
  V x = constant<V>(coefficients[0]);
  for_indices<8>([&](int k) PIVLET_INLINE_LAMBDA {
    x = multiply_add(x, r, constant<V>(coefficients[k + 1]));
  });
  if constexpr (std::is_same_v<scalar_of<V>, double>) {  // Newton's step squares that error.
    const V excess = opaque(multiply_add(multiply_add(x, x, constant<V>(-3)), x, -r));
    const V slope = multiply_add(x * constant<V>(3), x, constant<V>(-3));
    x = multiply_subtract(excess, reciprocal_of_normal(slope), x);
  }
  return opaque(x);
}

/// The unit eigenvector of the eigenvalue furthest from the mean, from the lower triangle.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> most_isolated_axis(const square_matrix<V, 3>& a) {
  // Subtracts the diagonal's mean. Built from differences, the result's trace is small even
  // relative to the result.
  const V third = constant<V>(1.0 / 3);
  const V x_over_y = opaque(a(0, 0) - a(1, 1));
  const V x_over_z = opaque(a(0, 0) - a(2, 2));
  const V y_over_z = opaque(a(1, 1) - a(2, 2));
  vector<V, 3> on{(x_over_y + x_over_z) * third, (y_over_z - x_over_y) * third,
                  (x_over_z + y_over_z) * -third};
  vector<V, 3> off{a(2, 1), a(2, 0), a(1, 0)};  // Each is opposite its entry of `on`.

  // In these units the cubic is x^3 - 3x = determinant. The floor matters only to a multiple of
  // the identity, give or take far less than a rounding, for which any axis will do.
  const V spread = multiply_add(sum_of_products(on.elements, on.elements), constant<V>(1.0 / 6),
                                sum_of_products(off.elements, off.elements) * third);
  const V shrink =
      rough_reciprocal_root(larger(spread, constant<V>(real_traits<scalar_of<V>>::smallest_safe)));
  on = rescaled(on, shrink);
  off = rescaled(off, shrink);
  const auto cofactor_on = [&](int i) PIVLET_INLINE_LAMBDA {
    return multiply_subtract(off[i], off[i], on[(i + 1) % 3] * on[(i + 2) % 3]);
  };
  const auto cofactor_off = [&](int i) PIVLET_INLINE_LAMBDA {
    return multiply_subtract(on[i], off[i], off[(i + 1) % 3] * off[(i + 2) % 3]);
  };
  const V determinant =
      sum_of_products({on[0], off[2], off[1]}, {cofactor_on(0), cofactor_off(2), cofactor_off(1)});
  const V value = with_sign_of(largest_cubic_root(magnitude(determinant)), determinant);

  // With that eigenvalue subtracted, the adjugate is 6 to 9 times v v^T. Take its largest column.
  for_indices<3>([&](int i) PIVLET_INLINE_LAMBDA { on[i] = opaque(on[i] - value); });
  const V xx = cofactor_on(0);
  const V yy = cofactor_on(1);
  const V zz = cofactor_on(2);
  const V yz = cofactor_off(0);
  const V xz = cofactor_off(1);
  const V xy = cofactor_off(2);
  const auto is_y = yy > xx;
  const auto is_z = zz > larger(xx, yy);
  return unit_vector(vector<V, 3>{select(is_z, xz, select(is_y, xy, xx)),
                                  select(is_z, yz, select(is_y, yy, xy)),
                                  select(is_z, zz, select(is_y, yz, xz))});
}

template <class V, int Order>
struct eigensystem {
  vector<V, Order> values;
  square_matrix<V, Order> vectors;  ///< A rotation.

  /// Sorts values `j` and `j + 1`. A swap negates one vector, so that the vectors stay a rotation.
  PIVLET_HOST_DEVICE PIVLET_INLINE void order_pair(int j) {
    const V first = values[j];
    const auto swaps = values[j + 1] < first;
    values[j] = select(swaps, values[j + 1], first);
    values[j + 1] = select(swaps, first, values[j + 1]);
    for_indices<Order>([&](int i) PIVLET_INLINE_LAMBDA {
      const V entry = vectors(i, j);
      vectors(i, j) = select(swaps, vectors(i, j + 1), entry);
      vectors(i, j + 1) = select(swaps, -entry, vectors(i, j + 1));
    });
  }
};

/// In ascending order, for a symmetric matrix whose squares do not overflow.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE eigensystem<V, 2> eigensystem_of(const square_matrix<V, 2>& a) {
  const plane_diagonal<V> plane = diagonalize_plane(a(0, 0), a(1, 0), a(1, 1));
  eigensystem<V, 2> found{plane.values, frame_along(plane.turn)};
  found.order_pair(0);
  return found;
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE eigensystem<V, 3> eigensystem_of(const square_matrix<V, 3>& a) {
  const square_matrix<V, 3> frame = frame_along(most_isolated_axis(a));
  const square_matrix<V, 3> split = product_of<true>(frame, product_of(a, frame));
  const plane_diagonal<V> plane = diagonalize_plane(split(1, 1), split(2, 1), split(2, 2));
  eigensystem<V, 3> found{{split(0, 0), plane.values[0], plane.values[1]}, frame};
  turn_last_columns(found.vectors, plane.turn);
  found.order_pair(1);
  found.order_pair(0);
  found.order_pair(1);
  return found;
}

/// What the call and its gradient share: they read a lower triangle, or a packed matrix.
template <int Order, bool IsPacked>
struct symmetric_input {
  using storage = symmetric_storage<Order, IsPacked>;
  template <class V>
  using stored = typename storage::template of<V>;

  static constexpr bool checks_inputs = true;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static normalized_matrix<V, Order> read(const stored<V>& a) {
    square_matrix<V, Order> full;
    if constexpr (IsPacked) {
      full = storage::template read<V>(a);
    } else {
      full = mirrored_lower(a);
    }
    normalized_matrix<V, Order> input(full);
    input.found.insist(has_finite_entries(full), status::non_finite);
    return input;
  }
};

template <int Order, bool IsPacked>
struct symmetric_eigen_formula : symmetric_input<Order, IsPacked> {
  using input = symmetric_input<Order, IsPacked>;
  static constexpr const char* names[] = {"a", "values", "vectors"};
  static constexpr fallback on_failure = fallback::fill;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const typename input::template stored<V>& a, vector<V, Order>& values,
      square_matrix<V, Order>& vectors) {
    const normalized_matrix<V, Order> given = input::template read<V>(a);
    const eigensystem<V, Order> found = eigensystem_of(given.scaled);
    values = rescaled(found.values, given.unit);
    vectors = found.vectors;
    return given.found;
  }
};

template <int Order, bool IsPacked>
struct eigenvalues_formula : symmetric_eigen_formula<Order, IsPacked> {
  using whole = symmetric_eigen_formula<Order, IsPacked>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const typename whole::template stored<V>& a, vector<V, Order>& values) {
    square_matrix<V, Order> unused;
    return whole::template apply<V>(a, values, unused);
  }
};

template <int Order, bool IsPacked>
struct symmetric_eigen_vjp_formula : symmetric_input<Order, IsPacked> {
  using input = symmetric_input<Order, IsPacked>;
  static constexpr const char* names[] = {"a", "value_gradients", "a_gradients"};
  static constexpr fallback on_failure = fallback::zero_if_no_result;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const typename input::template stored<V>& a, const vector<V, Order>& values_gradient,
      typename input::template stored<V>& a_gradient) {
    const normalized_matrix<V, Order> given = input::template read<V>(a);
    const eigensystem<V, Order> found = eigensystem_of(given.scaled);
    a_gradient = input::storage::template write_gradient<V>(
        times_transpose(with_scaled_columns(found.vectors, values_gradient), found.vectors));
    verdict<V> outcome = given.found;
    outcome.require(has_finite_entries(rescaled(found.values, given.unit)), status::singular);
    outcome.insist(has_finite_entries(values_gradient), status::non_finite);
    return outcome;
  }
};

PIVLET_NAMESPACE_END
