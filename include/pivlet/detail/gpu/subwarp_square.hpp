// A subwarp's square matrix in shared memory. Of L lanes, lane i mod L takes row i, or column i.
//
// A matrix below the capacity sits in the last rows and columns, so that the longest steps of a
// factorisation are skipped. The padding before it is zero, except perhaps on the diagonal.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// All the lanes that keep in step must call everything here together.
template <class V, int Lanes, int LaneRows, bool IsAlone = false>
struct subwarp_square {
  using value = V;
  using members = subwarp<Lanes, IsAlone>;
  static constexpr int lanes = Lanes;
  static constexpr int lane_rows = LaneRows;
  static constexpr int capacity = Lanes * LaneRows;
  static constexpr int wide = widest_piece<V>;
  /// The distance between rows. Eight lanes read a piece each at once, and then cover all the
  /// banks; with rows of two pieces, the next subwarp fills the gaps.
  static constexpr int pitch = capacity == 2 * wide && Lanes == 4 ? capacity : capacity + wide;
  static constexpr int size = capacity * pitch;
  static_assert(capacity <= warp_size && capacity % wide == 0);

  /// This lane's rows or columns, in registers.
  using lines = V[std::size_t{LaneRows}][std::size_t{capacity}];

  __device__ PIVLET_INLINE static int own(int r) { return r * Lanes + members::rank(); }

  /// Whether this lane's row `r` has column `j` in the region. Only near the diagonal does that
  /// take a test.
  template <region Part>
  __device__ PIVLET_INLINE static bool has(const rank_tests<members>& rank, int r, int j) {
    if (Part == region::whole || (Part == region::below_diagonal ? j / Lanes < r : j / Lanes > r))
      return true;
    return j / Lanes == r && (Part == region::below_diagonal ? rank.is_above(j % Lanes)
                                                             : rank.is_below(j % Lanes)) != 0;
  }

  /// Reads a row if `step` is 1, and a column if it is the pitch.
  __device__ PIVLET_INLINE static void read_line(const V* start, int step, V* entries) {
    if (step == 1) return read_pieces<capacity>(start, entries);
#pragma unroll
    for (int j = 0; j < capacity; ++j) read_pieces<1>(start + j * pitch, entries + j);
  }
  __device__ PIVLET_INLINE static void write_line(V* start, int step, const V* entries) {
    if (step == 1) return write_pieces<capacity>(start, entries);
#pragma unroll
    for (int j = 0; j < capacity; ++j) write_pieces<1>(start + j * pitch, entries + j);
  }

  __device__ PIVLET_INLINE static void read_rows(const V* square, lines& rows) {
#pragma unroll
    for (int r = 0; r < LaneRows; ++r) read_line(square + own(r) * pitch, 1, rows[r]);
  }

  /// The piece of a row that holds `column`, which is a constant.
  __device__ PIVLET_INLINE static piece<V, wide> piece_of(const V* square, int row, int column) {
    return *reinterpret_cast<const piece<V, wide>*>(square + row * pitch + column / wide * wide);
  }

  /// Puts ones on the padding's diagonal, so that a factorisation can pass through it.
  __device__ PIVLET_INLINE static void pad_with_identity(V* square, int padding) {
#pragma unroll
    for (int r = 0; r < LaneRows; ++r) {
      if (own(r) < padding) square[own(r) * (pitch + 1)] = constant<V>(1);
    }
  }

  /// Whether step `k` may be skipped, if `skipped` rows are padding in the whole warp. Only the
  /// first half is tested: a smaller matrix has a smaller kernel.
  __device__ PIVLET_INLINE static bool skips(int k, int skipped) {
    return k < capacity / 2 - 1 && k < skipped;
  }

  /// Transposes the `whole` square, or copies the conjugate of one triangle over the other. Starts
  /// and ends with a `sync`.
  __device__ PIVLET_OUT_OF_LINE static void reflect(V* generic, region part) {
    V* const square = ptx::computed_once(generic);
    lines rows;
    members::sync();
    read_rows(square, rows);
    members::sync();
#pragma unroll
    for (int r = 0; r < LaneRows; ++r) {
      // As tests of one word's bits, the assembler sets seven predicates in one instruction.
      const unsigned moved =
          ptx::computed_once(part == region::whole            ? ~0U
                             : part == region::below_diagonal ? (1U << own(r)) - 1
                                                              : ~1U << own(r));
#pragma unroll
      for (int j = 0; j < capacity; ++j) {
        const V entry = part == region::whole ? rows[r][j] : conjugate_exactly(rows[r][j]);
        store_piece_if(moved & 1U << j, square + j * pitch + own(r), piece<V, 1>{{entry}});
      }
    }
    members::sync();
  }
};

PIVLET_NAMESPACE_END

#endif
