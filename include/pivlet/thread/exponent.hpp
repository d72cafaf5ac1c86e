// Exact scaling by powers of two, with exponents beyond the range of a double.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/scalar.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL {

/// Stands for the exponent of zero: far below any sum of real exponents, yet safe to add to.
inline constexpr int no_exponent = -(1 << 28);

PIVLET_HOST_DEVICE inline bool is_no_exponent(std::int64_t sum) { return sum < no_exponent / 2; }

/// floor(log2 |value|), for a finite value.
PIVLET_HOST_DEVICE inline int exponent_of(double value) {
  using traits = real_traits<double>;
  const std::int64_t bits = magnitude_bits(value);
  const auto field = static_cast<int>(bits >> traits::mantissa_bits);
  if (field != 0) return field - traits::exponent_bias;
  if (bits == 0) return no_exponent;
  // A subnormal's bits count its multiples of 2^-1074.
  return static_cast<int>(bits_of(static_cast<double>(bits)) >> traits::mantissa_bits) -
         traits::exponent_bias - 1074;
}

PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE inline double times_extreme_power(double value,
                                                                        int exponent) {
  return std::ldexp(value, exponent);
}

PIVLET_HOST_DEVICE inline double times_power_of_two(double value, int exponent) {
  using traits = real_traits<double>;
  if (PIVLET_UNLIKELY(exponent <= -traits::exponent_bias || exponent > traits::exponent_bias)) {
    return times_extreme_power(value, exponent);
  }
  const std::int64_t power = std::int64_t{exponent + traits::exponent_bias}
                             << traits::mantissa_bits;
  return opaque(opaque(value) * bit_cast<double>(power));
}

/// Of the larger part.
PIVLET_HOST_DEVICE inline int exponent_of(complex_number<double> value) {
  return exponent_of(larger_part(value));
}

PIVLET_HOST_DEVICE inline complex_number<double> times_power_of_two(complex_number<double> value,
                                                                    int exponent) {
  return {times_power_of_two(value.re, exponent), times_power_of_two(value.im, exponent)};
}

/// The double or complex double that holds any `V`.
template <class V>
using widened = with_part<V, double>;

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE widened<V> widen(V value) {
  return convert<widened<V>>(value);
}

}  // namespace pivlet::PIVLET_DETAIL
