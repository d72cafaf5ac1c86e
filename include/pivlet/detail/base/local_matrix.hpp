// A small matrix in registers or on the stack, and the extents that its loops run over.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// An extent known at compile time. Loops over it unroll, and its arrays can live in registers.
template <int Value>
struct fixed_extent {
  static constexpr bool is_fixed = true;
  static constexpr int capacity = Value;
  static constexpr int unroll_factor = 64;  // More than any such loop's length: unrolls it fully.

  PIVLET_HOST_DEVICE static constexpr fixed_extent of(int /*value*/) { return {}; }
  PIVLET_HOST_DEVICE PIVLET_INLINE constexpr operator int() const noexcept { return Value; }
};

/// An extent of at most `Capacity`. Loops over it stay loops, and its arrays live in memory.
template <int Capacity>
struct bounded_extent {
  static constexpr bool is_fixed = false;
  static constexpr int capacity = Capacity;
  static constexpr int unroll_factor = 1;

  int value;

  /// Hides the value, or a constant's loops would be unrolled after all.
  PIVLET_HOST_DEVICE PIVLET_INLINE static bounded_extent of(int extent) {
#if defined(__GNUC__) || defined(__CUDA_ARCH__)
    asm("" : "+r"(extent));
#endif
    return {extent};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE static bounded_extent with(int extent) { return of(extent); }
  PIVLET_HOST_DEVICE PIVLET_INLINE constexpr operator int() const noexcept { return value; }
};

/// Unrolled code grows with the cube of the order, and above this no longer fits in registers.
inline constexpr int largest_unrolled_order = 8;

/// The limit for a call by value that computes in `V`. A GPU thread has registers for more, and
/// pays dearly for a stack.
template <class V>
inline constexpr int largest_unrolled_by_value =
#if defined(__CUDA_ARCH__)
    sizeof(V) == 4   ? 12
    : sizeof(V) == 8 ? 8
                     : 5;
#else
    sizeof(V) <= 8 ? largest_unrolled_order : 4;
#endif

/// Calls `visit(i)` from `first` to `last`, exclusive. It is unrolled fully if `Extent` is fixed,
/// and otherwise not at all.
template <class Extent, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_from(int first, int last, Visit visit) {
  if constexpr (Extent::is_fixed) {
    PIVLET_UNROLL(Extent)
#if defined(__clang__) && !defined(__CUDA_ARCH__)
    // Clang unrolls inner loops first, while their bounds are still unknown, and may then give up.
    for (int i = 0; i < Extent::capacity; ++i) {
      if (first <= i && i < last) visit(i);
    }
#else
    PIVLET_FOR_FROM (i, first, last) visit(i);
#endif
  } else {
    PIVLET_ROLLED
    for (int i = first; i < last; ++i) visit(i);
  }
}

template <int Count, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_of(Visit visit) {
  for_each_from<fixed_extent<Count>>(0, Count, visit);
}

/// A matrix of scalars or of SIMD packs, with its rows packed. It starts uninitialised.
template <class V, class Rows, class Columns>
struct local_matrix {
  using value_type = V;

  Rows rows;
  Columns columns;
  V elements[std::size_t{Rows::capacity} * Columns::capacity];

  local_matrix() = default;
  PIVLET_HOST_DEVICE PIVLET_INLINE local_matrix(Rows row_count, Columns column_count)
      : rows(row_count), columns(column_count) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE V& operator()(int row, int column = 0) {
    return elements[row * columns + column];
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE const V& operator()(int row, int column = 0) const {
    return elements[row * columns + column];
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE array_view<V> view() { return {elements, columns, 1}; }
};

/// Copies an element at a time, so that a matrix with fixed extents can stay in registers.
template <class V, class Rows, class Columns>
PIVLET_INLINE void copy_local(const local_matrix<V, Rows, Columns>& from,
                              local_matrix<V, Rows, Columns>& to) {
  const int rows = from.rows;
  const int columns = from.columns;
  PIVLET_UNROLL(Rows)
  for (int i = 0; i < rows; ++i) {
    PIVLET_UNROLL(Columns)
    for (int j = 0; j < columns; ++j) to(i, j) = from(i, j);
  }
}

/// Reorders the elements from row-major to column-major or, with `Back`, the other way.
template <bool Back, class V, int Rows, int Columns>
PIVLET_HOST_DEVICE PIVLET_INLINE void reorder_by_columns(
    local_matrix<V, fixed_extent<Rows>, fixed_extent<Columns>>& values) {
  using extent [[maybe_unused]] = fixed_extent<Rows>;
  if constexpr (Rows == Columns) {
    PIVLET_UNROLL(extent)
    for (int i = 1; i < Rows; ++i) {
      PIVLET_UNROLL(extent)
      for (int j = 0; j < i; ++j) {
        const V below = values(i, j);
        values(i, j) = values(j, i);
        values(j, i) = below;
      }
    }
  } else if constexpr (Rows > 1 && Columns > 1) {
    const auto before = values;
    PIVLET_UNROLL(extent)
    for (int i = 0; i < Rows; ++i) {
      PIVLET_UNROLL(extent)
      for (int j = 0; j < Columns; ++j) {
        values.elements[Back ? i * Columns + j : j * Rows + i] =
            before.elements[Back ? j * Rows + i : i * Columns + j];
      }
    }
  }
}

PIVLET_NAMESPACE_END
