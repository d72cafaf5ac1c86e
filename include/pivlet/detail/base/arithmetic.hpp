// The operations that thread-level algorithms are written in, for scalars. base/pack.hpp has the
// same ones for SIMD packs, so one algorithm serves a GPU thread and a CPU's SIMD lanes.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/scalar.hpp"

#if defined(__FMA__) || defined(__AVX512F__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
#define PIVLET_HOST_HAS_FMA
#endif

PIVLET_NAMESPACE_BEGIN(detail)

/// A scalar is a pack of one lane. base/pack.hpp specialises this.
template <class V>
struct lane_traits {
  using scalar = V;
  using mask = bool;
  static constexpr int lanes = 1;
};

template <class V>
using scalar_of = typename lane_traits<V>::scalar;
template <class V>
using mask_of = typename lane_traits<V>::mask;

/// The bits of a scalar or of a pack, as unsigned integers.
template <class R, class = void>
struct words_of {
  using type = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
};
template <class R>
struct words_of<R, std::void_t<typename R::words>> {
  using type = typename R::words;
};

template <class T>
using if_real = std::enable_if_t<is_real<T>, T>;

/// `a b + c`. Spelled out, so that every compiled copy of an algorithm rounds alike.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> multiply_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(PIVLET_HOST_HAS_FMA)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// Does nothing to a scalar. For a pack, it puts the value in a register at this point: GCC would
/// otherwise delay computing it and hold its inputs meanwhile, or load it again for each use.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> computed_here(T value) {
  return value;
}

template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> magnitude(T value) {
  return std::fabs(value);
}

template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> with_sign_of(T value, T sign) {
  return std::copysign(value, sign);
}

/// May drop a NaN, so nothing may rely on it to pass one on.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> larger(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}

template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> select(bool mask, T if_set, T if_clear) {
  return mask ? if_set : if_clear;
}

PIVLET_HOST_DEVICE PIVLET_INLINE bool any(bool mask) { return mask; }

/// `1 / value` to rounding, if both are normal numbers; otherwise anything. It spares the GPU the
/// branch and the subroutine of a full division.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> reciprocal_of_normal(T value) {
#if defined(__CUDA_ARCH__)
  const T guess = ptx::approximate_reciprocal(value);
  T shortfall = multiply_add(-value, guess, T{1});
  // A cubic step takes double's guess from 20 bits to 60; Newton's is enough for float.
  if constexpr (std::is_same_v<T, double>)
    shortfall = multiply_add(shortfall, shortfall, shortfall);
  return multiply_add(guess, shortfall, guess);
#else
  return T{1} / value;
#endif
}

/// The same for any normal number, however large.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> reciprocal(T value) {
#if defined(__CUDA_ARCH__)
  const T shrink = magnitude(value) > T{1} ? T{0.25} : T{1};
  return reciprocal_of_normal(value * shrink) * shrink;
#else
  return T{1} / value;
#endif
}

/// Right to two units in the last place, whatever the compiler's flags.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> square_root(T value) {
  return std::sqrt(value);
}

/// `1 / sqrt(value)` for a normal number, to a few units in the last place.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V rough_reciprocal_root(V value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<V, float>) {
    return ptx::approximate_reciprocal_root(value);
  } else {
    return rsqrt(value);
  }
#else
  return opaque(reciprocal_of_normal(opaque(square_root(value))));
#endif
}

/// The largest power of two not above the magnitude; 0 for subnormals, and infinity for NaN.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> power_of_two_below(T value) {
  return opaque(bit_cast<T>(bits_of(value) & real_traits<T>::exponent_mask));
}

/// The exact reciprocal of a power of two. It is 0 for the largest power, that power for 0, and
/// not finite for infinity.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> reciprocal_of_power(T power) {
  return opaque(bit_cast<T>(real_traits<T>::largest_power_bits - bits_of(power)));
}

/// False for NaN and infinity, under -ffast-math too, and for numbers whose reciprocals are
/// nearly subnormal.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_far_from_overflow(V value) {
  using T = scalar_of<V>;
  return power_of_two_below(value) < V(T{0.25} / real_traits<T>::smallest_normal);
}

/// False for zero and subnormals, whose reciprocals overflow. True for NaN.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_usable_divisor(V value) {
  return power_of_two_below(value) > V(scalar_of<V>{0});
}

/// False where arithmetic takes subnormal operands for zero. Only a trial can tell: linking with
/// -ffast-math sets that mode for the whole process, and no macro shows nvcc's -ftz.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE bool reads_subnormals() {
#if defined(__CUDA_ARCH__)
  return std::is_same_v<T, double> || bit_cast<float>(ptx::computed_once(1U)) > 0;
#else
  const volatile T smallest = bit_cast<T>(typename real_traits<T>::bits{1});
  const volatile T twice = smallest + smallest;  // A CPU can flush results alone.
  return twice > 0;
#endif
}

// These three compare bits, so NaN counts as larger than infinity whatever the compiler's flags.

template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> larger_magnitude(T a, T b) {
  return opaque(bit_cast<T>(most(magnitude_bits(a), magnitude_bits(b))));
}

template <class T, class = if_real<T>>
PIVLET_HOST_DEVICE PIVLET_INLINE bool is_smaller(T a, T b) {
  return magnitude_bits(a) < magnitude_bits(b);
}

template <class T, class = if_real<T>>
PIVLET_HOST_DEVICE PIVLET_INLINE bool is_zero(T value) {
  return magnitude_bits(value) == 0;
}

/// The exponent of a normal power of two.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> logarithm_of_power(T power) {
  return static_cast<T>(static_cast<int>(bits_of(power) >> real_traits<T>::mantissa_bits) -
                        real_traits<T>::exponent_bias);
}

/// 2 to the whole number nearest `exponent`, which must give a normal number. Added to
/// 2^mantissa_bits, that number is the sum's last bits.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> power_of_two(T exponent) {
  using traits = real_traits<T>;
  constexpr auto whole = static_cast<T>(typename traits::bits{1} << traits::mantissa_bits);
  return bit_cast<T>(bits_of(opaque(opaque(exponent) + (whole + traits::exponent_bias)))
                     << traits::mantissa_bits);
}

/// A function of scalars, applied in each lane.
template <class T, class Function>
PIVLET_HOST_DEVICE PIVLET_INLINE if_real<T> in_each_lane(T value, Function function) {
  return function(value);
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE scalar_of<V> lane_of(const V& value, [[maybe_unused]] int lane) {
  if constexpr (lane_traits<V>::lanes == 1) {
    return value;
  } else {
    return value.lanes[lane];
  }
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void set_lane(V& value, [[maybe_unused]] int lane,
                                               scalar_of<V> given) {
  if constexpr (lane_traits<V>::lanes == 1) {
    value = given;
  } else {
    value.lanes[lane] = given;
  }
}

/// Both masks; for scalars without the branch of `&&`.
template <class Mask>
PIVLET_HOST_DEVICE PIVLET_INLINE Mask both(Mask a, Mask b) {
  return static_cast<Mask>(a & b);
}

template <class Mask>
PIVLET_HOST_DEVICE PIVLET_INLINE Mask either(Mask a, Mask b) {
  return static_cast<Mask>(a | b);
}

PIVLET_NAMESPACE_END
