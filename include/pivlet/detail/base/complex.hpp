// Arithmetic that algorithms use on real and complex values alike, of scalars or of SIMD packs.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// A real constant, as a value of type `V`.
template <class V, class Number>
PIVLET_HOST_DEVICE PIVLET_INLINE V constant(Number number) {
  using R = part_of<V>;
  if constexpr (is_complex<V>) {
    return {constant<R>(number), constant<R>(0)};
  } else {
    return R(static_cast<scalar_of<R>>(number));
  }
}

/// `c - a b`. The order of the roundings is fixed, so that every kernel gives the same bits.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V multiply_subtract(V a, V b, V c) {
  if constexpr (is_complex<V>) {
    return {multiply_add(a.im, b.im, multiply_add(-a.re, b.re, c.re)),
            multiply_add(a.im, -b.re, multiply_add(-a.re, b.im, c.im))};
  } else {
    return multiply_add(-a, b, c);
  }
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> operator+(complex_number<R> a,
                                                             complex_number<R> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> operator-(complex_number<R> a) {
  return {-a.re, -a.im};
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> operator*(complex_number<R> a, R b) {
  return {a.re * b, a.im * b};
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> operator*(complex_number<R> a,
                                                             complex_number<R> b) {
  return {multiply_add(a.re, b.re, -(a.im * b.im)), multiply_add(a.re, b.im, a.im * b.re)};
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> operator/(complex_number<R> a, R b) {
  return {a.re / b, a.im / b};
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE bool operator==(complex_number<R> a, complex_number<R> b) {
  return a.re == b.re && a.im == b.im;
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<R> select(mask_of<R> mask, complex_number<R> if_set,
                                                          complex_number<R> if_clear) {
  return {select(mask, if_set.re, if_clear.re), select(mask, if_set.im, if_clear.im)};
}

/// |re| + |im|, as in LAPACK: within a factor of 1.5 of the modulus, and never below it.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R magnitude(complex_number<R> value) {
  return magnitude(value.re) + magnitude(value.im);
}

/// `sum` + |value|^2.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> add_squared_modulus(V value, part_of<V> sum) {
  if constexpr (is_complex<V>) {
    return multiply_add(value.re, value.re, multiply_add(value.im, value.im, sum));
  } else {
    return multiply_add(value, value, sum);
  }
}

/// The magnitude of the larger part, which cannot overflow, and passes on a NaN.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> larger_part(V value) {
  if constexpr (is_complex<V>) {
    return larger_magnitude(value.re, value.im);
  } else {
    return magnitude(value);
  }
}

/// A key that orders candidates for a pivot as their magnitudes do, but cannot overflow.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> pivot_merit(V value) {
  if constexpr (is_complex<V>) {
    const auto half = constant<part_of<V>>(0.5);
    const auto mean = opaque(magnitude(value.re) * half) + opaque(magnitude(value.im) * half);
    return select(is_zero(mean), larger_part(value), mean);
  } else {
    return magnitude(value);
  }
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V conjugate(V value) {
  if constexpr (is_complex<V>) value.im = -value.im;
  return value;
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> real_part(V value) {
  if constexpr (is_complex<V>) {
    return value.re;
  } else {
    return value;
  }
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V from_real(part_of<V> value) {
  if constexpr (is_complex<V>) {
    return {value, constant<part_of<V>>(0)};
  } else {
    return value;
  }
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_zero(complex_number<R> value) {
  return both(is_zero(value.re), is_zero(value.im));
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE bool is_finite(complex_number<R> value) {
  return is_finite(value.re) && is_finite(value.im);
}

/// The largest power of two not above the larger part, kept where its reciprocal is normal too.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> unit_of(V value) {
  using R = part_of<V>;
  using T = scalar_of<R>;
  const R power =
      larger(power_of_two_below(larger_part(value)), R(T{real_traits<T>::smallest_normal}));
  const R ceiling(1 / real_traits<T>::smallest_normal);
  return select(is_smaller(power, ceiling), power, ceiling);
}

/// Divides by one number, through its reciprocal. Nothing overflows unless the quotient does,
/// however large or small the number is.
template <class V>
class divisor {
  using R = part_of<V>;
  using T = scalar_of<R>;

 public:
  divisor() = default;
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit divisor(V value) {
    constexpr T lift = 1 / real_traits<T>::unit_roundoff / real_traits<T>::unit_roundoff;
    const R size = larger_part(value);
    scale_ = select(size < R(T{real_traits<T>::smallest_safe}), R(T{lift}),
                    select(size > R(1 / real_traits<T>::smallest_safe), R(T{1} / 16), R(T{1})));
    const V moderate = opaque(value * scale_);
    if constexpr (is_complex<V>) {
      const R shrink = reciprocal_of_power(unit_of(moderate));
      const V near_one = opaque(moderate * shrink);
      const R square = multiply_add(near_one.re, near_one.re, near_one.im * near_one.im);
      reciprocal_ = opaque(opaque(conjugate(near_one) * reciprocal_of_normal(square)) * shrink);
    } else {
      reciprocal_ = opaque(reciprocal_of_normal(moderate));
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V divide(V dividend) const {
    return opaque(dividend * scale_) * reciprocal_;
  }

  /// The two factors that `divide` multiplies by, in turn.
  PIVLET_HOST_DEVICE PIVLET_INLINE R scale() const { return scale_; }
  PIVLET_HOST_DEVICE PIVLET_INLINE V reciprocal() const { return reciprocal_; }

 private:
  V reciprocal_;
  R scale_;
};

/// The number of magnitude 1 that points the same way; 1 for zero.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V direction(V value) {
  if constexpr (is_complex<V>) {
    const V moderate = opaque(value * reciprocal_of_power(unit_of(value)));
    const auto size = magnitude(moderate);
    return select(is_zero(size), constant<V>(1), moderate * reciprocal_of_normal(size));
  } else {
    return with_sign_of(constant<V>(1), value);
  }
}

PIVLET_NAMESPACE_END
