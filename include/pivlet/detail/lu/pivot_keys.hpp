// Ranks the candidates for a pivot, so that one integer maximum over the lanes finds it.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A row is open until it has been a pivot row; its tag says which, and its key adds its entry's
/// leading bits. Keys order the open rows by magnitude, to 13 bits or more, and then by index, all
/// above the closed ones. So exactly one row has the largest key, even among zeros or NaNs.
template <unsigned Rows>
struct pivot_keys {
  static_assert((Rows & (Rows - 1)) == 0 && Rows <= 128);

  __device__ PIVLET_INLINE static unsigned open_tag(int row) {
    return open_flag | (Rows - 1 - static_cast<unsigned>(row));
  }

  /// The tag of a row that was closed at that step.
  __device__ PIVLET_INLINE static unsigned closed_tag(int step) {
    return static_cast<unsigned>(step);
  }
  __device__ PIVLET_INLINE static int step_of(unsigned tag) { return static_cast<int>(tag); }

  /// Unlike `closed_tag`, this keeps the row's index.
  __device__ PIVLET_INLINE static unsigned closed(unsigned tag) { return tag & ~open_flag; }
  __device__ PIVLET_INLINE static bool is_open(unsigned tag) { return tag >= open_flag; }

  /// The row's index, from its tag or its key.
  __device__ PIVLET_INLINE static int row_of(unsigned key) {
    return static_cast<int>(~key & (Rows - 1));
  }

  template <class T>
  __device__ PIVLET_INLINE static unsigned of(T entry, unsigned tag) {
    const auto high_word = static_cast<unsigned>(bits_of(entry) >> (8 * sizeof(T) - 32));
    return (high_word & (open_flag - Rows)) | tag;
  }

  /// The same, but even the smallest subnormal number beats a zero.
  template <class T>
  __device__ PIVLET_INLINE static unsigned of_any_size(T entry, unsigned tag) {
    return of(entry, entry != 0 ? tag | Rows : tag);
  }

  /// Whether a key is below `best`, and may have the same leading bits.
  __device__ PIVLET_INLINE static bool is_just_below(unsigned key, unsigned best) {
    return best - 1 - key < Rows - 1;
  }

  /// A second key, for the rows whose `key` has the leading bits of `best`; zero for the others. It
  /// orders a float exactly, and a double to about 40 bits, but never so that zero wins.
  template <class T>
  __device__ PIVLET_INLINE static unsigned of_trailing_bits(T entry, unsigned key, unsigned best) {
    const auto bits = static_cast<std::uint64_t>(magnitude_bits(entry));
    const auto trailing =
        static_cast<unsigned>(sizeof(T) == 4 ? bits % Rows * Rows : bits / (2 * Rows)) &
        (open_flag - Rows);
    return (key ^ best) < Rows
               ? most(trailing, bits != 0 && sizeof(T) == 8 ? Rows : 0) | open_flag | key % Rows
               : 0;
  }

  __device__ PIVLET_INLINE static unsigned with_row_of(unsigned key, unsigned other) {
    return key / Rows * Rows | other % Rows;
  }

 private:
  static constexpr unsigned open_flag = 0x80000000;
};

PIVLET_NAMESPACE_END

#endif
