// The element types: how each is stored, what it is computed in, and the moves between the two.
// Callers' complex and 16-bit types are recognised without their headers, and never operated on.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/scalar.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

PIVLET_NAMESPACE_BEGIN(detail)

/// `Part` is a scalar or a SIMD pack.
template <class Part>
struct complex_number {
  Part re;
  Part im;
};

struct float16 {
  std::uint16_t bits;
};

struct bfloat16 {
  std::uint16_t bits;
};

template <class T, class = void>
struct storage_of {
  using type = std::conditional_t<is_real<T>, T, void>;
};
template <>
struct storage_of<__half> {
  using type = float16;
};
template <>
struct storage_of<__nv_bfloat16> {
  using type = bfloat16;
};
// An Eigen vector of two has these members as well, but its `real()` is no number.
template <class T>
struct storage_of<
    T, std::void_t<typename T::value_type,
                   decltype(std::declval<typename T::value_type&>() = std::declval<T>().real()),
                   decltype(std::declval<T>().imag())>> {
  using part = typename T::value_type;
  using type = std::conditional_t<is_real<part> && sizeof(T) == 2 * sizeof(part),
                                  complex_number<part>, void>;
};
// cuComplex and cuDoubleComplex, which are float2 and double2. To declare those names would clash
// with other libraries' own, so they are known by the functions of <cuComplex.h> that return them.
template <class T>
struct storage_of<T, std::enable_if_t<std::is_same_v<decltype(T::x), float> &&
                                      std::is_same_v<decltype(cuConjf(std::declval<T>())), T>>> {
  using type = complex_number<float>;
};
template <class T>
struct storage_of<T, std::enable_if_t<std::is_same_v<decltype(T::x), double> &&
                                      std::is_same_v<decltype(cuConj(std::declval<T>())), T>>> {
  using type = complex_number<double>;
};

/// Our type with the layout of the caller's `T`, or void if `T` is not an element type.
template <class T>
using stored_as = typename storage_of<std::remove_cv_t<T>>::type;

template <class V>
struct value_traits {
  using part = V;
  template <class Other>
  using with_part = Other;
};
template <class Part>
struct value_traits<complex_number<Part>> {
  using part = Part;
  template <class Other>
  using with_part = complex_number<Other>;
};

template <class V>
using part_of = typename value_traits<V>::part;
/// Real or complex as `V` is, but made of `Part`.
template <class V, class Part>
using with_part = typename value_traits<V>::template with_part<Part>;
template <class V>
inline constexpr bool is_complex = !std::is_same_v<V, part_of<V>>;

/// The precision and range of the stored type `S`.
template <class S>
struct storage_traits {
  using computed = S;
  using real = part_of<S>;
  static constexpr real unit_roundoff = real_traits<real>::unit_roundoff;
  static constexpr real smallest_normal = real_traits<real>::smallest_normal;
  static constexpr real largest = real_traits<real>::largest;
  /// The most that an underflow loses, even where subnormal numbers are flushed.
  static constexpr real underflow_error = smallest_normal;
};
template <>
struct storage_traits<float16> : storage_traits<float> {
  static constexpr float unit_roundoff = 0x1p-11F;
  static constexpr float smallest_normal = 0x1p-14F;
  static constexpr float largest = 65504;
  static constexpr float underflow_error = 0x1p-25F;
};
template <>
struct storage_traits<bfloat16> : storage_traits<float> {
  static constexpr float unit_roundoff = 0x1p-8F;
  static constexpr float largest = 0x1.fep127F;
};

template <class S>
using computed_as = typename storage_traits<S>::computed;
template <class S>
using real_for = typename storage_traits<S>::real;
template <class S>
inline constexpr bool is_narrow = !std::is_same_v<S, computed_as<S>>;

/// Rounds to nearest, and ties to even.
PIVLET_HOST_DEVICE PIVLET_INLINE std::uint32_t shift_rounding(std::uint32_t bits, int shift) {
  return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

// A caller's object is reached through pointers to its parts, which may alias it.

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V load(const V* element) {
  return *element;
}

template <class Part>
PIVLET_HOST_DEVICE PIVLET_INLINE complex_number<Part> load(const complex_number<Part>* element) {
  const auto* parts = reinterpret_cast<const Part*>(element);
  return {parts[0], parts[1]};
}

PIVLET_HOST_DEVICE PIVLET_INLINE float load(const float16* element) {
  const std::uint16_t bits = *reinterpret_cast<const std::uint16_t*>(element);
#if defined(__CUDA_ARCH__)
  return ptx::from_half(bits);
#else
  const std::uint32_t size = bits & 0x7fffU;
  const std::uint32_t rebias = size >= 0x7c00 ? 0x70000000 : 0x38000000;
  const auto wide = size < 0x400 ? bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F)
                                 : (size << 13) + rebias;
  return opaque(bit_cast<float>(wide | (bits & 0x8000U) << 16));
#endif
}

PIVLET_HOST_DEVICE PIVLET_INLINE float load(const bfloat16* element) {
  return opaque(
      bit_cast<float>(std::uint32_t{*reinterpret_cast<const std::uint16_t*>(element)} << 16));
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void store(V* element, V value) {
  *element = value;
}

template <class Part>
PIVLET_HOST_DEVICE PIVLET_INLINE void store(complex_number<Part>* element,
                                            complex_number<Part> value) {
  auto* parts = reinterpret_cast<Part*>(element);
  parts[0] = value.re;
  parts[1] = value.im;
}

PIVLET_HOST_DEVICE PIVLET_INLINE void store(float16* element, float value) {
#if defined(__CUDA_ARCH__)
  *reinterpret_cast<std::uint16_t*>(element) = ptx::to_half(value);
#else
  const auto bits = static_cast<std::uint32_t>(bits_of(value));
  const std::uint32_t size = bits & 0x7fffffff;
  std::uint32_t narrow = 0x7e00;  // NaN.
  if (size < 0x38800000) {        // Subnormal as a half.
    narrow =
        shift_rounding((size & 0x7fffff) | 0x800000, least(126 - static_cast<int>(size >> 23), 25));
  } else if (size <= 0x7f800000) {
    narrow = least(shift_rounding(size - 0x38000000, 13), 0x7c00U);
  }
  *reinterpret_cast<std::uint16_t*>(element) =
      static_cast<std::uint16_t>(narrow | (bits >> 16 & 0x8000));
#endif
}

PIVLET_HOST_DEVICE PIVLET_INLINE void store(bfloat16* element, float value) {
  const auto bits = static_cast<std::uint32_t>(bits_of(value));
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  *reinterpret_cast<std::uint16_t*>(element) =
      static_cast<std::uint16_t>(is_nan ? 0x7fc0 : shift_rounding(bits, 16));
}

/// Algorithms hold a pivot as a real number, so that a SIMD lane can compare it.
template <class T, std::enable_if_t<is_real<T>, int> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE void store(int* element, T value) {
  *element = static_cast<int>(value);
}

/// What `value` reads back as, once stored as an `S`.
template <class S>
PIVLET_HOST_DEVICE PIVLET_INLINE computed_as<S> rounded_to(computed_as<S> value) {
  S element;
  store(&element, value);
  return load(&element);
}

/// Changes the type of the parts.
template <class To, class From>
PIVLET_HOST_DEVICE PIVLET_INLINE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_complex<From>) {
    return {static_cast<part_of<To>>(value.re), static_cast<part_of<To>>(value.im)};
  } else {
    return static_cast<To>(value);
  }
}

PIVLET_NAMESPACE_END
