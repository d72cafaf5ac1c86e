// A doubt mark in a right-hand side that its solution was to replace, where no status can hold one.
//
// No bit of b may be lost, so the mark is made of bits that few solutions use. A vector is *plain*
// if its first entry is finite, and the exponents of the next few are those of zero or of the
// middle half of the range. Only plain solutions are stored, so any other vector is a mark as it
// stands. A plain b has a spare bit in each of those exponents. They take the first entry's
// exponent, which is then set to infinity's.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// For one thread, and a vector of more than `carriers` entries.
template <class T>
class parked_rhs {
  using traits = real_traits<T>;
  using bits = typename traits::bits;
  static constexpr int carriers = 8 * int{sizeof(T)} - 1 - traits::mantissa_bits;
  static constexpr int spare_bit = 1 << (carriers - 1);
  static constexpr int offset = spare_bit / 2;

 public:
  /// Whether a plain vector may have this finite value in that row.
  __device__ PIVLET_INLINE static bool is_plain(int row, T value) {
    const int exponent = exponent_in(value);
    return row == 0 || row > carriers || exponent == 0 ||
           (offset < exponent && exponent < offset + spare_bit);
  }

  __device__ static bool is_marked(strided_matrix<T> x) {
    bool is_unusual = !is_finite(x(0));
    PIVLET_ROLLED
    for (int i = 1; i <= carriers; ++i) is_unusual = is_unusual || !is_plain(i, x(i));
    return is_unusual;
  }

  __device__ static void mark(strided_matrix<T> b) {
    // After a first entry that is not finite, the others no longer matter.
    const bool has_solution = is_finite(b(0));
    if (has_solution && is_marked(b)) return;
    PIVLET_ROLLED
    for (int i = 1; i <= carriers; ++i) {
      const int own = has_solution ? most(exponent_in(b(i)) - offset, 0) : 0;
      set_exponent(b(i), own + (exponent_in(b(0)) >> (i - 1) & 1) * spare_bit);
    }
    set_exponent(b(0), 2 * spare_bit - 1);
  }

  __device__ static void unmark(strided_matrix<T> b) {
    if (is_finite(b(0))) return;
    int first = 0;
    PIVLET_ROLLED
    for (int i = 1; i <= carriers; ++i) {
      first |= exponent_in(b(i)) / spare_bit << (i - 1);
      const int own = exponent_in(b(i)) % spare_bit;
      set_exponent(b(i), own == 0 ? 0 : own + offset);
    }
    set_exponent(b(0), first);
  }

 private:
  __device__ PIVLET_INLINE static int exponent_in(T value) {
    return static_cast<int>(magnitude_bits(value) >> traits::mantissa_bits);
  }
  __device__ PIVLET_INLINE static void set_exponent(T& value, int exponent) {
    value = bit_cast<T>((bits_of(value) & ~traits::exponent_mask) | bits{exponent}
                                                                        << traits::mantissa_bits);
  }
};

PIVLET_NAMESPACE_END

#endif
