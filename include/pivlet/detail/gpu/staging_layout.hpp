// Where a warp's matrices lie, in a batch and in shared memory. Offsets count elements, and places
// count 16-byte pieces.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The matrices of a batch that one warp works on.
struct warp_slice {
  std::int64_t first;
  int count;
  int order;
};

/// A matrix is copied along its shorter stride. `run_in_warps` sets `item_packing` to say which.
__device__ PIVLET_INLINE bool is_staged_by_columns(const operand& batch) {
  return batch.item_packing == packing::by_columns;
}

/// Calls `move(staged, element)` over this subwarp's matrix, a line at a time. A line is a row or a
/// column, and goes to `start_of(line)`. Neighbouring lanes take neighbouring elements, to
/// coalesce.
template <class T, class Kernel, class Shape, class Move, class Start>
__device__ PIVLET_INLINE void for_each_line(const operand& batch, warp_slice slice, Move move,
                                            Start start_of) {
  using members = subwarp<Kernel::lanes>;
  using full_order = fixed_extent<Kernel::capacity>;
  constexpr int most_rows = rows_for<Shape, full_order>::capacity;
  constexpr int most_columns = columns_for<Shape, full_order>::capacity;
  // A fixed extent, such as a count of right-hand sides, may be under the order.
  constexpr int shortest_line = least(least(+Kernel::smallest_order, most_rows),
                                      most_columns == 1 ? most_rows : most_columns);
  const bool along_columns = most_columns == 1 || is_staged_by_columns(batch);
  const int rows = Shape::rows(slice.order);
  const int columns = Shape::columns(slice.order);
  const int length = along_columns ? rows : columns;

  const strided_matrix<T> item = batch.at<T>(slice.first + members::index_in_warp());
  const auto lines = along_columns ? item.transposed() : item;
  T* own = &lines(0, members::rank());
  PIVLET_ROLLED
  for (int line = 0; line < (along_columns ? columns : rows); ++line, own += lines.row_stride) {
    auto* staged = start_of(line) + members::rank();
#pragma unroll
    for (int start = 0; start < most(most_rows, most_columns); start += Kernel::lanes) {
      if (start + Kernel::lanes <= shortest_line || start + members::rank() < length)
        move(staged[start], own[start * lines.column_stride]);
    }
  }
}

/// A layout in which each lane has a share of `Size` contiguous elements.
///
/// Eight lanes access 16 bytes each at once, without conflict only if they cover all the banks.
/// Shares of an odd number of pieces do. Others need a gap of one piece after each run of shares
/// that ends on a multiple of 128 bytes.
template <class T, int Size>
struct share_layout {
  static constexpr unsigned wide = widest_piece<T>;
  static constexpr unsigned size = Size;
  static constexpr unsigned piece_count = warp_size * size / wide;
  static constexpr bool has_gaps = size % (2 * wide) == 0;
  static constexpr unsigned pieces_per_run =
      has_gaps ? size / wide * 8 / greatest_common_divisor(size / wide, 8U) : piece_count;
  static constexpr unsigned shares_per_run = pieces_per_run * wide / size;

  PIVLET_HOST_DEVICE static constexpr unsigned offset(unsigned lane) {
    return lane * size + (has_gaps ? lane / shares_per_run * wide : 0);
  }
  PIVLET_HOST_DEVICE static constexpr unsigned place(unsigned piece) {
    return piece + (has_gaps ? piece / pieces_per_run : 0);
  }
};

/// Column-major matrices. Each starts where its lanes' shares of a vector would, modulo the banks,
/// so that reading a column is as free of conflicts as reading a vector.
template <class T, class Kernel>
struct column_layout {
  using vector = share_layout<T, Kernel::rows_per_lane>;
  static constexpr unsigned lanes = Kernel::lanes;
  static constexpr unsigned matrix_size = Kernel::capacity * Kernel::capacity;
  static constexpr unsigned piece_count = Kernel::matrices_per_warp * matrix_size / vector::wide;

  /// Of the lane's rows in the first column.
  PIVLET_HOST_DEVICE static constexpr unsigned offset(unsigned lane) {
    return lane / lanes * matrix_size + vector::offset(lane);
  }
  PIVLET_HOST_DEVICE static constexpr unsigned place(unsigned piece) {
    return piece + vector::offset(piece / (matrix_size / vector::wide) * lanes) / vector::wide;
  }
};

/// Whether a lane's pieces, 32 apart, are at constant distances from its first.
template <class Layout>
inline constexpr bool has_regular_places = [] {
  for (unsigned piece = 0; piece < Layout::piece_count; ++piece) {
    const unsigned lane = piece % warp_size;
    if (Layout::place(piece) != Layout::place(piece - lane) + Layout::place(lane)) return false;
  }
  return true;
}();

/// This lane's first piece of a run of items of `Size` elements.
template <class Piece, class T, int Size>
__device__ PIVLET_INLINE Piece* lane_piece(const operand& batch, warp_slice slice) {
  return reinterpret_cast<Piece*>(batch.elements<T>() + slice.first * Size) + lane_in_warp();
}

/// Calls `move(staged, start)` for the pieces that are `start` after this lane's first.
/// Neighbouring lanes take neighbouring pieces, so that global accesses coalesce.
template <class Layout, class Piece, class Move>
__device__ PIVLET_INLINE void for_each_piece(Piece* pieces, Move move) {
  constexpr unsigned last_piece = Layout::piece_count - 1;
  const auto lane = static_cast<unsigned>(lane_in_warp());
#pragma unroll
  for (unsigned start = 0; start <= last_piece; start += warp_size) {
    if (start + warp_size - 1 > last_piece && start + lane > last_piece) continue;
    Piece* staged = has_regular_places<Layout> ? pieces + Layout::place(lane) + Layout::place(start)
                                               : pieces + Layout::place(start + lane);
    move(*staged, start);
  }
}

PIVLET_NAMESPACE_END

#endif
