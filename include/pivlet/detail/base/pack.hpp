// A SIMD register's worth of scalars, with the operations of base/arithmetic.hpp. It is built on
// the vector types of GCC and Clang, which map to SSE2, AVX, AVX-512 and NEON.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"

// A CUDA compiler's device pass has no vector types, and never runs a CPU batch.
#if defined(PIVLET_NO_SIMD) || !defined(__GNUC__) || defined(__CUDA_ARCH__)
#define PIVLET_SIMD_BYTES 0
#elif defined(__AVX512F__)
#define PIVLET_SIMD_BYTES 64
#elif defined(__AVX__)
#define PIVLET_SIMD_BYTES 32
#elif defined(__SSE2__) || (defined(__aarch64__) && defined(__ARM_NEON))
#define PIVLET_SIMD_BYTES 16
#else
#define PIVLET_SIMD_BYTES 0
#endif

PIVLET_NAMESPACE_BEGIN(detail)

inline bool is_set(bool mask, int /*lane*/) { return mask; }
inline bool all(bool mask) { return mask; }

#if PIVLET_SIMD_BYTES == 0

/// What a CPU batch computes with: one matrix in each lane.
template <class T>
using widest_pack = T;

#else

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int simd_registers = 32;
#else
inline constexpr int simd_registers = 16;
#endif

template <class T, int Bytes>
struct simd_register {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T type __attribute__((vector_size(Bytes)));
};

/// Each lane is all ones or all zeros.
template <class T, int Bytes>
struct pack_mask {
  using native = typename simd_register<typename real_traits<T>::bits, Bytes>::type;

  native lanes;

  PIVLET_INLINE explicit pack_mask(native values) : lanes(values) {
#if defined(__SSE2__) && !defined(__SSE4_2__) && !defined(__clang__)
    // If GCC 12 sees that this is a comparison's result, it may turn a later `select` into one
    // that needs a 64-bit integer comparison, which SSE2 lacks, and then it crashes.
    if constexpr (sizeof(T) == 8) __asm__("" : "+x"(lanes));
#endif
  }
  PIVLET_INLINE explicit pack_mask(bool value) : lanes(value ? ~native{} : native{}) {}

  friend PIVLET_INLINE pack_mask operator&(pack_mask a, pack_mask b) {
    return pack_mask(a.lanes & b.lanes);
  }
  friend PIVLET_INLINE pack_mask operator|(pack_mask a, pack_mask b) {
    return pack_mask(a.lanes | b.lanes);
  }
  friend PIVLET_INLINE pack_mask operator!(pack_mask a) { return pack_mask(~a.lanes); }
  friend PIVLET_INLINE bool is_set(pack_mask mask, int lane) { return mask.lanes[lane] != 0; }

  friend PIVLET_INLINE bool any(pack_mask mask) {
#if PIVLET_SIMD_BYTES == 32
    using octet = typename simd_register<float, 32>::type;
    return __builtin_ia32_movmskps256(octet(mask.lanes)) != 0;
#elif PIVLET_SIMD_BYTES == 64 && !defined(__clang__)
    const auto words = typename simd_register<int, 64>::type(mask.lanes);
    return __builtin_ia32_ptestmd512(words, words, 0xffff) != 0;
#else
    using piece = typename simd_register<std::uint64_t, 16>::type;
    piece folded{};
    for (std::size_t offset = 0; offset < sizeof(native); offset += sizeof(piece)) {
      piece next;
      std::memcpy(&next, reinterpret_cast<const char*>(&mask.lanes) + offset, sizeof next);
      folded |= next;
    }
    return (folded[0] | folded[1]) != 0;
#endif
  }
  friend PIVLET_INLINE bool all(pack_mask mask) {
#if PIVLET_SIMD_BYTES == 32
    using octet = typename simd_register<float, 32>::type;
    return __builtin_ia32_movmskps256(octet(mask.lanes)) == 0xff;
#else
    return !any(!mask);
#endif
  }
};

template <class T, int Bytes>
struct pack {
  using native = typename simd_register<T, Bytes>::type;
  using mask = pack_mask<T, Bytes>;
  using traits = real_traits<T>;
  using bits = typename mask::native;
  using words = typename simd_register<std::make_unsigned_t<typename traits::bits>, Bytes>::type;

  native lanes;

  pack() = default;
  PIVLET_INLINE explicit pack(native values) : lanes(values) {}
  PIVLET_INLINE explicit pack(T value) : lanes(value - native{}) {}

  friend PIVLET_INLINE pack operator+(pack a, pack b) { return pack(a.lanes + b.lanes); }
  friend PIVLET_INLINE pack operator-(pack a, pack b) { return pack(a.lanes - b.lanes); }
  friend PIVLET_INLINE pack operator*(pack a, pack b) { return pack(a.lanes * b.lanes); }
  friend PIVLET_INLINE pack operator-(pack a) { return pack(-a.lanes); }
  friend PIVLET_INLINE mask operator<(pack a, pack b) { return mask(bits(a.lanes < b.lanes)); }
  friend PIVLET_INLINE mask operator>(pack a, pack b) { return b < a; }
  friend PIVLET_INLINE mask operator==(pack a, pack b) { return mask(bits(a.lanes == b.lanes)); }

  friend PIVLET_INLINE pack multiply_add(pack a, pack b, pack c) {
    return pack(fused(a.lanes, b.lanes, c.lanes));
  }
  friend PIVLET_INLINE pack multiply_subtract(pack a, pack b, pack c) {
#if PIVLET_SIMD_BYTES == 32 && defined(__FMA__) && !defined(__clang__) && __GNUC__ >= 9
    // Given a negation with several uses, GCC spends an instruction and a register on it.
    if constexpr (sizeof(T) == 4) {
      return pack(__builtin_ia32_vfnmaddps256(a.lanes, b.lanes, c.lanes));
    } else {
      return pack(__builtin_ia32_vfnmaddpd256(a.lanes, b.lanes, c.lanes));
    }
#else
    return multiply_add(-a, b, c);
#endif
  }
  friend PIVLET_INLINE pack computed_here(pack value) {
#if defined(__x86_64__) && !defined(__clang__)
    __asm__ volatile("" : "+v"(value.lanes));
#endif
    return value;
  }
  friend PIVLET_INLINE pack magnitude(pack value) {
    return from_bits(value.to_bits() & traits::magnitude_mask);
  }
  friend PIVLET_INLINE pack with_sign_of(pack value, pack sign) {
    return from_bits(magnitude(value).to_bits() | (sign.to_bits() & ~traits::magnitude_mask));
  }
  friend PIVLET_INLINE pack larger(pack a, pack b) {
    return pack(a.lanes > b.lanes ? a.lanes : b.lanes);
  }
  friend PIVLET_INLINE pack select(mask choice, pack if_set, pack if_clear) {
#if PIVLET_SIMD_BYTES == 32
    // For `?:`, a compiler would compare the mask with zero again, unless it saw it being made.
    if constexpr (sizeof(T) == 4) {
      return pack(__builtin_ia32_blendvps256(if_clear.lanes, if_set.lanes, native(choice.lanes)));
    } else {
      return pack(__builtin_ia32_blendvpd256(if_clear.lanes, if_set.lanes, native(choice.lanes)));
    }
#elif defined(__SSE4_2__)
    return pack(choice.lanes ? if_set.lanes : if_clear.lanes);
#else
    // Without a blend instruction, GCC would take the line above apart into scalars.
    return from_bits((choice.lanes & if_set.to_bits()) | (~choice.lanes & if_clear.to_bits()));
#endif
  }
  friend PIVLET_INLINE pack reciprocal(pack value) {
#if defined(PIVLET_HOST_HAS_LOOSE_MATH) && defined(__SSE2__)
    // The compiler would refine an estimate, which for 1 is not exactly 1.
    if constexpr (sizeof(T) == 4) {
      pack quotient(T{1});
#if defined(__AVX__)
      __asm__("vdivps {%1, %0, %0|%0, %0, %1}" : "+v"(quotient.lanes) : "v"(value.lanes));
#else
      __asm__("divps {%1, %0|%0, %1}" : "+x"(quotient.lanes) : "x"(value.lanes));
#endif
      return quotient;
    }
#endif
    return pack(T{1} / value.lanes);
  }
  friend PIVLET_INLINE pack reciprocal_of_normal(pack value) { return reciprocal(value); }
  friend PIVLET_INLINE pack square_root(pack value) {
#if defined(__SSE2__)
    // A loop over std::sqrt would stay a loop for the sake of errno, or under -ffast-math become an
    // estimate.
#if defined(__AVX__)
    if constexpr (sizeof(T) == 4) __asm__("vsqrtps %0, %0" : "+v"(value.lanes));
    if constexpr (sizeof(T) == 8) __asm__("vsqrtpd %0, %0" : "+v"(value.lanes));
#else
    if constexpr (sizeof(T) == 4) __asm__("sqrtps %0, %0" : "+x"(value.lanes));
    if constexpr (sizeof(T) == 8) __asm__("sqrtpd %0, %0" : "+x"(value.lanes));
#endif
    return value;
#else
    return in_each_lane(value, [](T lane) { return std::sqrt(lane); });
#endif
  }
  friend PIVLET_INLINE pack power_of_two_below(pack value) {
    return opaque(from_bits(opaque(value).to_bits() & traits::exponent_mask));
  }
  friend PIVLET_INLINE pack reciprocal_of_power(pack power) {
    return opaque(from_bits(traits::largest_power_bits - power.to_bits()));
  }

  friend PIVLET_INLINE pack larger_magnitude(pack a, pack b) {
    if constexpr (sizeof(T) == 4) {  // For 64-bit integers, most processors have no maximum.
      const bits first = a.magnitude_bits();
      const bits second = b.magnitude_bits();
      return opaque(from_bits(first < second ? second : first));
    } else {
      return opaque(magnitude(select(is_smaller(a, b), b, a)));
    }
  }
  friend PIVLET_INLINE mask is_smaller(pack a, pack b) {
    return mask(bits(a.magnitude_bits() < b.magnitude_bits()));
  }
  friend PIVLET_INLINE mask is_zero(pack value) { return mask(bits(value.magnitude_bits() == 0)); }
  friend PIVLET_INLINE pack logarithm_of_power(pack power) {
    // Converts the exponent field without an integer conversion: placed in the mantissa of
    // 2^mantissa_bits, it adds its value to that number.
    constexpr auto whole = static_cast<T>(typename traits::bits{1} << traits::mantissa_bits);
    const pack sum = from_bits((power.to_bits() >> traits::mantissa_bits) | pack(whole).to_bits());
    return opaque(sum - pack(whole + traits::exponent_bias));
  }
  friend PIVLET_INLINE pack power_of_two(pack exponent) {
    constexpr auto whole = static_cast<T>(typename traits::bits{1} << traits::mantissa_bits);
    const pack sum = opaque(opaque(exponent) + pack(whole + traits::exponent_bias));
    return pack(native(words(sum.lanes) << traits::mantissa_bits));
  }
  template <class Function>
  friend PIVLET_INLINE pack in_each_lane(pack value, Function function) {
    for (int lane = 0; lane < Bytes / int{sizeof(T)}; ++lane) {
      value.lanes[lane] = function(T{value.lanes[lane]});
    }
    return value;
  }

 private:
  [[nodiscard]] PIVLET_INLINE bits to_bits() const { return bits(lanes); }
  [[nodiscard]] PIVLET_INLINE bits magnitude_bits() const {
    return opaque(*this).to_bits() & traits::magnitude_mask;
  }
  static PIVLET_INLINE pack from_bits(bits values) { return pack(native(values)); }

  /// Fused wherever the scalar `multiply_add` is, so that a lane gets the by-value call's bits.
  static PIVLET_INLINE native fused(native a, native b, native c) {
#if PIVLET_SIMD_BYTES == 64 && !defined(__clang__)
    constexpr int current_rounding = 4;
    if constexpr (sizeof(T) == 4) {
      return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, current_rounding);
    } else {
      return __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, current_rounding);
    }
#elif PIVLET_SIMD_BYTES == 32 && defined(__FMA__) && !defined(__clang__)
    if constexpr (sizeof(T) == 4) {
      return __builtin_ia32_vfmaddps256(a, b, c);
    } else {
      return __builtin_ia32_vfmaddpd256(a, b, c);
    }
#elif defined(__aarch64__) && !defined(__clang__) && !defined(PIVLET_READ_BY_NVCC)
    if constexpr (sizeof(T) == 4) {
      return __builtin_aarch64_fmav4sf(a, b, c);
    } else {
      return __builtin_aarch64_fmav2df(a, b, c);
    }
#else
    return a * b + c;  // Clang fuses within one expression.
#endif
  }
};

template <class T, int Bytes>
struct lane_traits<pack<T, Bytes>> {
  using scalar = T;
  using mask = pack_mask<T, Bytes>;
  static constexpr int lanes = Bytes / int{sizeof(T)};
};

/// What a CPU batch computes with: one matrix in each lane.
template <class T>
using widest_pack = pack<T, PIVLET_SIMD_BYTES>;

#endif

PIVLET_NAMESPACE_END
