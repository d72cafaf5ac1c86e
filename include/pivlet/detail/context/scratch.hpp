// The shapes and sizes of a team's scratch memory. Every size grows with the order and with the
// number of right-hand sides, so memory for the largest problem serves all smaller ones.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/call/shapes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// In bytes. `wide` holds whole matrices, and `narrow` the vectors and panels. They are kept apart
/// so that the narrow part can stay in shared memory when the wide one no longer fits.
struct scratch_size {
  std::size_t narrow = 0;
  std::size_t wide = 0;

  PIVLET_HOST_DEVICE constexpr std::size_t total() const { return narrow + wide; }

  /// For two things that are needed at once.
  PIVLET_HOST_DEVICE constexpr scratch_size operator+(scratch_size other) const {
    return {narrow + other.narrow, wide + other.wide};
  }
  PIVLET_HOST_DEVICE constexpr scratch_size operator*(std::size_t count) const {
    return {narrow * count, wide * count};
  }
  /// For two things that are needed in turn.
  PIVLET_HOST_DEVICE constexpr scratch_size operator|(scratch_size other) const {
    return {most(narrow, other.narrow), most(wide, other.wide)};
  }
};

/// The next free bytes of each part.
struct scratch_memory {
  char* narrow;
  char* wide;

  /// Both parts in one allocation, the narrow one first.
  PIVLET_HOST_DEVICE static scratch_memory at(void* start, scratch_size size) {
    return {static_cast<char*>(start), static_cast<char*>(start) + size.narrow};
  }
};

inline constexpr std::size_t scratch_alignment = 16;

template <class V>
PIVLET_HOST_DEVICE constexpr std::size_t bytes_for(int count) {
  return (static_cast<std::size_t>(count) * sizeof(V) + scratch_alignment - 1) / scratch_alignment *
         scratch_alignment;
}

/// Scratch memory on the stack or in shared memory.
template <std::size_t Bytes>
struct alignas(scratch_alignment) scratch_storage {
  unsigned char bytes[most<std::size_t>(Bytes, 1)];
};

/// The distance between rows. It is odd, so that a column's entries fall in different banks, or in
/// different sets of a cache.
PIVLET_HOST_DEVICE constexpr int pitch_for(int columns) { return columns | 1; }

/// For `shape::lines`, it is an odd number of 16-byte pieces.
template <class V, class Shape>
PIVLET_HOST_DEVICE constexpr int pitch_of(int columns) {
  constexpr int step = Shape::is_in_pieces ? most(16 / int{sizeof(V)}, 1) : 1;
  return pitch_for((columns + step - 1) / step) * step;
}

/// Up to this order, a CPU's scratch memory is on the stack, and is laid out as a GPU's is.
inline constexpr int largest_compact_order = 32;

/// Above that order, a CPU aligns rows to this, which is a cache line and the widest SIMD register.
inline constexpr int line_bytes = 64;

/// The pitch there: an odd number of cache lines, so that rows fall in different sets.
template <class V>
PIVLET_HOST_DEVICE constexpr int padded_pitch_for(int columns) {
  constexpr int per_line = line_bytes / int{sizeof(V)};
  return ((columns + per_line - 1) / per_line | 1) * per_line;
}

/// The right-hand sides that a team solves at once: up to a cache line of each row.
template <class V>
PIVLET_HOST_DEVICE constexpr int rhs_at_once(int order, int columns) {
  return most(least(least(order, columns), 64 / int{sizeof(V)}), 1);
}

/// The columns that a team factors between two updates of the rest of the matrix.
template <class V>
PIVLET_HOST_DEVICE constexpr int panel_width(int order) {
  return least(order, order > 32 && sizeof(V) <= 4 ? 16 : 8);
}

/// The partial sums of `sum_over`.
inline constexpr int sum_strands = 32;

/// Whether an array grows with the square of the size.
template <class Shape>
inline constexpr bool is_wide = Shape::row_extent < 0 && Shape::column_extent < 0 &&
                                Shape::row_extent != dim::k&& Shape::column_extent != dim::k;

/// The sizes of the arrays that `team_context` hands out.
struct scratch_shapes {
  int rows;                // m.
  int order;               // n.
  int rhs_count;           // From `rhs_at_once`.
  bool is_padded = false;  // For a CPU's SIMD passes.
  bool is_lean = false;    // For a `lean_team`.
  int fixed_order = 0;     // The order that it pads to, or 0.

  template <class V, class Shape>
  PIVLET_HOST_DEVICE constexpr scratch_size array() const {
    const extents given{rows, order, rhs_count};
    const std::size_t bytes =
        bytes_for<V>(given.value_of(Shape::row_extent) *
                     pitch_of<V, Shape>(given.value_of(Shape::column_extent)));
    return is_wide<Shape> ? scratch_size{0, bytes} : scratch_size{bytes, 0};
  }
  /// For `sum_over`.
  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size sum() const {
    return array<V, shape::vector<sum_strands>>();
  }

  template <class V>
  PIVLET_HOST_DEVICE constexpr int pitch() const {
    return is_padded ? padded_pitch_for<V>(order) : pitch_for(order);
  }
  /// Room to align an array.
  PIVLET_HOST_DEVICE constexpr std::size_t slack() const { return is_padded ? line_bytes : 0; }

  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size square() const {
    return {0, bytes_for<V>(order * pitch<V>()) + slack()};
  }
  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size column(std::size_t count = 1) const {
    return {count * bytes_for<V>(order), 0};
  }
  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size rhs_panel() const {
    return {bytes_for<V>(order * pitch_for(rhs_count)) + slack(), 0};
  }
  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size per_rhs() const {
    return {bytes_for<V>(rhs_count), 0};
  }
  template <class V>
  PIVLET_HOST_DEVICE constexpr scratch_size panel() const {
    return {bytes_for<V>(panel_width<V>(order) * pitch<V>()) + slack(), 0};
  }
};

PIVLET_NAMESPACE_END
