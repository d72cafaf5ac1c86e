// The functions of a rotation's angle that exponentials and their Jacobians are made of.
//
// They are Stumpff's, c_k(z) = sum over j of (-z)^j / (2j + k)!, so that c_0(h^2) = cos h and
// c_1(h^2) = sin(h) / h. Their series need no root and have no special case at zero, and fast math
// cannot replace them with its coarse sines. See Danby, Fundamentals of Celestial Mechanics (1988),
// section 6.9, which also has the formulas for twice the angle.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/geometry/entries.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// c_0 to c_5 at one z. The derivative of c_k is (k c_{k+2} - c_{k+1}) / 2.
template <class V>
struct stumpff {
  using T = scalar_of<V>;

  /// The series are summed for z up to this, which is a rotation by 4 radians.
  static constexpr T largest_summed = 4;
  /// For a larger z, rounding may have moved the angle by a hundredth of a radian.
  static constexpr T largest_known =
      1 / (1024 * real_traits<T>::unit_roundoff) / (1024 * real_traits<T>::unit_roundoff);

  V c[6];

  /// It may be anything for z over `largest_known`.
  PIVLET_HOST_DEVICE PIVLET_INLINE static stumpff at(V z) {
    stumpff found = summed(z);
    const auto is_large = z > V(+largest_summed);
    if (PIVLET_UNLIKELY(any(is_large))) {
      const stumpff other = reduced(z);
      for_indices<6>([&](int k) PIVLET_INLINE_LAMBDA {
        found.c[k] = select(is_large, other.c[k], found.c[k]);
      });
    }
    return found;
  }

  /// The functions at 4z.
  PIVLET_HOST_DEVICE PIVLET_INLINE stumpff doubled(V z) const {
    const V sine_part = opaque(c[1] * c[1]);
    return {{multiply_add(z * constant<V>(-2), sine_part, constant<V>(1)), c[0] * c[1],
             sine_part * constant<V>(0.5), multiply_add(c[0], c[3], c[2]) * constant<V>(0.25),
             multiply_add(c[1], c[3], c[3]) * constant<V>(0.125),
             multiply_add(c[2], c[3], c[4] + c[5]) * constant<V>(0.0625)}};
  }

 private:
  PIVLET_HOST_DEVICE static constexpr double over_factorial(int k) {
    double factorial = 1;
    for (int i = 2; i <= k; ++i) factorial *= i;
    return 1 / factorial;
  }
  template <int K>
  static constexpr T first_term = static_cast<T>(over_factorial(K));

  /// c_K = 1 / K! - z c_{K+2}, down from a term that is under the roundoff.
  template <int K>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V series(V z) {
    if constexpr (K >= (sizeof(T) == 4 ? 14 : 24)) {
      return V(+first_term<K>);
    } else {
      return opaque(multiply_subtract(z, series<K + 2>(z), V(+first_term<K>)));
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE static stumpff summed(V z) {
    return {{series<0>(z), series<1>(z), series<2>(z), series<3>(z), series<4>(z), series<5>(z)}};
  }

  /// Takes whole multiples of pi from h, in parts whose products are exact (Cody and Waite).
  PIVLET_HOST_DEVICE PIVLET_INLINE static stumpff reduced(V z) {
    constexpr double pi = 3.14159265358979323846;
    constexpr double leading = 3.140625;
    constexpr double trailing = 9.67653589793238462643e-4;
    const auto rounded = [](V value) PIVLET_INLINE_LAMBDA {
      const V shift(T{0.75} / real_traits<T>::unit_roundoff);
      return opaque(opaque(opaque(value) + shift) - shift);
    };
    const V h = opaque(square_root(z));
    const V turns = rounded(h * constant<V>(1 / pi));
    const V rest = opaque(multiply_subtract(
        turns, constant<V>(trailing), opaque(multiply_subtract(turns, constant<V>(leading), h))));
    const V sign = select(rounded(turns * constant<V>(0.5)) * constant<V>(2) == turns,
                          constant<V>(1), constant<V>(-1));
    const V over_z = opaque(reciprocal_of_normal(z));
    stumpff found{{sign * series<0>(rest * rest),
                   sign * series<1>(rest * rest) * opaque(rest * opaque(reciprocal_of_normal(h)))}};
    for_indices<4>([&](int k) PIVLET_INLINE_LAMBDA {
      found.c[k + 2] = opaque(constant<V>(over_factorial(k)) - found.c[k]) * over_z;
    });
    return found;
  }
};

/// h / sin h, for an angle h from 0 to pi / 2 with this cosine. It is the same ratio for h / 2,
/// over that angle's cosine; and that is Euler's series for the arctangent, in sin^2(h / 4) <
/// 0.147.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V angle_over_sine(V cosine) {
  constexpr int terms = sizeof(scalar_of<V>) == 4 ? 8 : 18;
  const V one = constant<V>(1);
  const V one_half = constant<V>(0.5);
  const V square = opaque(multiply_add(cosine, one_half, one_half));
  // A Newton step takes out the errors of the root and the reciprocal, which fast math enlarges.
  V secant = opaque(reciprocal_of_normal(opaque(square_root(square))));
  secant = opaque(multiply_add(
      secant * one_half, opaque(multiply_subtract(opaque(square * secant), secant, one)), secant));
  const V y = opaque(multiply_subtract(opaque(square * secant), one_half, one_half));
  V sum = one;
  for_each_of<terms>([&](int step) PIVLET_INLINE_LAMBDA {
    const double n = 2.0 * (terms - step);
    sum = opaque(multiply_add(opaque(y * constant<V>(n / (n + 1))), sum, one));
  });
  return opaque(sum * secant);
}

PIVLET_NAMESPACE_END
