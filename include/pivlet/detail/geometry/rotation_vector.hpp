// A rotation vector w, whose length is the angle about it, and the matrices that go with it.
//
// The exponential's left Jacobian J has exp(w + d) = exp(J d) exp(w) to first order, so J d is the
// small further turn of geometry/rotation.hpp. See Barfoot, State Estimation for Robotics (2017),
// section 7.1, and Sola, Deray and Atchuthan, A micro Lie theory (2018).
#pragma once

#include "pivlet/detail/geometry/angle_series.hpp"
#include "pivlet/detail/geometry/rotation.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V dot_of(const vector<V, 3>& a, const vector<V, 3>& b) {
  return sum_of_products(a.elements, b.elements);
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> cross_of(const vector<V, 3>& a,
                                                       const vector<V, 3>& b) {
  return {multiply_subtract(a[2], b[1], a[1] * b[2]), multiply_subtract(a[0], b[2], a[2] * b[0]),
          multiply_subtract(a[1], b[0], a[0] * b[1])};
}

/// Adds `factor` times the matrix that takes v to w x v.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void add_cross_matrix(matrix<V, 3, 3>& m, V factor,
                                                       const vector<V, 3>& w) {
  for_indices<3>([&](int k) PIVLET_INLINE_LAMBDA {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    m(j, i) = multiply_add(factor, w[k], m(j, i));
    m(i, j) = multiply_subtract(factor, w[k], m(i, j));
  });
}

/// The matrix `same` I + `across` [w]x + `along` w w^T.
template <class V>
struct axial_terms {
  V same;
  V across;
  V along;

  PIVLET_HOST_DEVICE PIVLET_INLINE matrix<V, 3, 3> at(const vector<V, 3>& w) const {
    matrix<V, 3, 3> made;
    for_entries<3, 3>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      const V scaled = opaque(along * w[least(i, j)]);
      made(i, j) = i == j ? multiply_add(scaled, w[i], same) : scaled * w[most(i, j)];
    });
    add_cross_matrix(made, across, w);
    return made;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> times(const vector<V, 3>& w,
                                                      const vector<V, 3>& v) const {
    // Scaled first, so that nothing overflows long before the result does.
    const vector<V, 3> turned = cross_of(rescaled(w, across), v);
    const V share = dot_of(rescaled(w, along), v);
    vector<V, 3> product;
    for_indices<3>([&](int i) PIVLET_INLINE_LAMBDA {
      product[i] = multiply_add(share, w[i], multiply_add(same, v[i], turned[i]));
    });
    return product;
  }
};

/// Such a matrix as a function of w. The `slopes` are its terms' derivatives by |w|^2.
template <class V>
struct axial_function {
  vector<V, 3> w;
  axial_terms<V> terms;
  axial_terms<V> slopes;

  PIVLET_HOST_DEVICE PIVLET_INLINE matrix<V, 3, 3> value() const { return terms.at(w); }
  PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> times(const vector<V, 3>& v) const {
    return terms.times(w, v);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE vector<V, 3> transposed_times(const vector<V, 3>& v) const {
    return axial_terms<V>{terms.same, -terms.across, terms.along}.times(w, v);
  }

  /// Its derivative as w moves along `d`.
  PIVLET_HOST_DEVICE PIVLET_INLINE matrix<V, 3, 3> derivative(const vector<V, 3>& d) const {
    const V rate = dot_of(w, d) * constant<V>(2);
    matrix<V, 3, 3> made =
        axial_terms<V>{rate * slopes.same, rate * slopes.across, rate * slopes.along}.at(w);
    for_entries<3, 3>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      made(i, j) = multiply_add(terms.along, multiply_add(d[i], w[j], w[i] * d[j]), made(i, j));
    });
    add_cross_matrix(made, terms.across, d);
    return made;
  }

  /// Adds the gradient by w of `g . times(v)`.
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_gradient(vector<V, 3>& gradient, const vector<V, 3>& g,
                                                     const vector<V, 3>& v) const {
    const V by_length = dot_of(g, slopes.times(w, v)) * constant<V>(2);
    const vector<V, 3> turned = cross_of(v, g);
    for_indices<3>([&](int i) PIVLET_INLINE_LAMBDA {
      const V by_axis = multiply_add(g[i], dot_of(w, v), v[i] * dot_of(w, g));
      gradient[i] = multiply_add(
          by_length, w[i],
          multiply_add(terms.across, turned[i], multiply_add(terms.along, by_axis, gradient[i])));
    });
  }
};

template <class V>
class rotation_vector {
 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit rotation_vector(const vector<V, 3>& w)
      : w_(w), z_(opaque(dot_of(w, w) * constant<V>(0.25))), of_half_(stumpff<V>::at(z_)) {}

  /// The logarithm of a unit quaternion, with an angle of at most pi.
  PIVLET_HOST_DEVICE PIVLET_INLINE static vector<V, 3> of(const quaternion_of<V>& q) {
    const V ratio = with_sign_of(angle_over_sine(magnitude(q.w())) * constant<V>(2), q.w());
    return rescaled(vector<V, 3>{q.x(), q.y(), q.z()}, ratio);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE verdict<V> verify() const {
    verdict<V> found;
    found.require(is_smaller(z_, V(+stumpff<V>::largest_known)), status::ill_conditioned);
    return found;
  }

  /// J is singular at each whole turn, where sin h is zero. This keeps its inverse's errors to 1%.
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict<V> verify_inverse() const {
    verdict<V> found = verify();
    found.require(is_smaller(V(1024 * real_traits<scalar_of<V>>::unit_roundoff), of_half_.c[1]),
                  status::ill_conditioned);
    return found;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE quaternion_of<V> to_quaternion() const {
    const vector<V, 3> v = rescaled(w_, of_half_.c[1] * constant<V>(0.5));
    return {of_half_.c[0], v[0], v[1], v[2]};
  }

  /// J = c_1 I + c_2 [w]x + c_3 w w^T, at the whole angle.
  PIVLET_HOST_DEVICE PIVLET_INLINE axial_function<V> jacobian() const {
    const stumpff<V> whole = of_half_.doubled(z_);
    const auto slope = [&](int k) PIVLET_INLINE_LAMBDA {
      return multiply_add(constant<V>(k), whole.c[k + 2], -whole.c[k + 1]) * constant<V>(0.5);
    };
    return {w_, {whole.c[1], whole.c[2], whole.c[3]}, {slope(1), slope(2), slope(3)}};
  }

  /// J^-1 = h cot h I - [w]x / 2 + (1 - h cot h) w w^T / |w|^2, where h is half the angle.
  PIVLET_HOST_DEVICE PIVLET_INLINE axial_function<V> inverse_jacobian() const {
    const V* c = of_half_.c;
    const V over_sine = opaque(reciprocal_of_normal(c[1]));
    const V excess = opaque(opaque(c[2] - c[3]) * over_sine);
    const V bend = multiply_add(opaque(c[4] - c[5]), constant<V>(3), -c[3]);
    const V along = excess * constant<V>(0.25);
    const V along_slope = multiply_add(bend, over_sine, excess * excess) * constant<V>(1.0 / 32);
    return {w_,
            {c[0] * over_sine, constant<V>(-0.5), along},
            {multiply_add(z_ * constant<V>(-4), along_slope, -along), constant<V>(0), along_slope}};
  }

 private:
  vector<V, 3> w_;
  V z_;  // The square of half the angle.
  stumpff<V> of_half_;
};

PIVLET_NAMESPACE_END
