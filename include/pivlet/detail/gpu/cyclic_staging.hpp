// The staging buffer for `cyclic` operands that fill a subwarp's capacity: of L lanes, lane i mod L
// takes row i. A line is a row or a column, whichever is contiguous in memory. Lanes can read along
// the lines or across them without a bank conflict.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/gpu/pivot_columns.hpp"
#include "pivlet/detail/gpu/staging_layout.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Has the members of `full_staging`, for a square matrix or a vector, which is a single line.
template <class T, class Kernel, class Shape>
class cyclic_staging {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int columns = columns_for<Shape, fixed_extent<capacity>>::capacity;
  using members = subwarp<Kernel::lanes>;
  using wide_piece = piece<T, widest_piece<T>>;
  using lines = share_layout<T, capacity>;

  struct layout {
    static constexpr unsigned item_pieces = capacity * columns / lines::wide;
    static constexpr unsigned piece_count = Kernel::matrices_per_warp * item_pieces;
    static constexpr unsigned size = columns == 1 ? item_pieces : lines::place(item_pieces);
    /// Eight lanes read at once, which is two subwarps of four. If a subwarp's own lines have gaps,
    /// the next subwarp must start exactly one access further along the banks.
    static constexpr bool is_interlaced =
        columns > 1 && Kernel::lanes == 4 && lines::has_gaps&& lines::shares_per_run < 4;
    static constexpr unsigned slack =
        is_interlaced ? (Kernel::lanes / lines::wide - size) % pieces_per_round : 0;
    using items = subwarp_places<T, Kernel, size + slack>;

    PIVLET_HOST_DEVICE static constexpr unsigned place(unsigned piece) {
      const unsigned within = piece % item_pieces;
      return items::start_of(piece / item_pieces) + (columns == 1 ? within : lines::place(within));
    }
  };

 public:
  using lane_share = local_matrix<T, fixed_extent<lane_rows>, fixed_extent<columns>>;
  using lane_column = local_matrix<T, fixed_extent<lane_rows>, fixed_extent<1>>;

  __device__ PIVLET_INLINE static int input_row(int r) {
    return r * Kernel::lanes + members::rank();
  }

  __device__ PIVLET_INLINE void start_load_run(const operand& batch, warp_slice slice) {
    const auto* source = lane_piece<const wide_piece, T, capacity * columns>(batch, slice);
    for_each_piece<layout>(pieces_, [&](wide_piece& staged, unsigned start) {
      ptx::start_copy(&staged, source + start);
    });
  }

  __device__ PIVLET_INLINE void store_run(const operand& batch, warp_slice slice) {
    auto* target = lane_piece<wide_piece, T, capacity * columns>(batch, slice);
    for_each_piece<layout>(
        pieces_, [&](const wide_piece& staged, unsigned start) { target[start] = staged; });
  }

  template <class Move>
  __device__ PIVLET_INLINE void for_each_element(const operand& batch, warp_slice slice,
                                                 Move move) {
    slice.order = capacity;
    for_each_line<T, Kernel, Shape>(batch, slice, move, [&](int index) { return line(index); });
  }

  __device__ PIVLET_INLINE lane_share read(const operand& batch, warp_slice slice) {
    if constexpr (columns > 1) {
      if (!is_staged_by_columns(batch)) return read_mirrored(slice);
    }
    lane_share values({}, {});
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
#pragma unroll
      for (int j = 0; j < columns; ++j) values(r, j) = line(j)[input_row(r)];
    }
    return values;
  }

  __device__ PIVLET_INLINE void write(const lane_share& values, const operand& /*batch*/,
                                      warp_slice /*slice*/) {
    static_assert(columns == 1);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) line(0)[input_row(r)] = values(r);
  }

  __device__ PIVLET_INLINE lane_column read_diagonal(warp_slice /*slice*/) {
    lane_column values({}, {});
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) values(r) = own_line(r)[input_row(r)];
    return values;
  }

  /// Copies the lower triangle over the upper one, and zeroes the diagonal.
  __device__ PIVLET_INLINE void mirror(const operand& batch, warp_slice slice) {
    if (is_staged_by_columns(batch)) {
      mirror_lines<true>(slice);
    } else {
      mirror_lines<false>(slice);
    }
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) own_line(r)[input_row(r)] = T{0};
  }

  /// This lane's lines, which are its rows once the matrix is symmetric.
  __device__ PIVLET_INLINE lane_share read_mirrored(warp_slice /*slice*/) {
    lane_share values({}, {});
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) read_pieces<columns>(own_line(r), &values(r, 0));
    return values;
  }

 private:
  __device__ PIVLET_INLINE T* line(int index) {
    const unsigned start = layout::items::start_of(static_cast<unsigned>(members::index_in_warp()));
    return reinterpret_cast<T*>(pieces_ + start) + lines::offset(static_cast<unsigned>(index));
  }
  __device__ PIVLET_INLINE T* own_line(int r) {
    static_assert(!lines::has_gaps || Kernel::lanes % lines::shares_per_run == 0);
    return line(members::rank()) + lines::offset(static_cast<unsigned>(r * Kernel::lanes));
  }

  /// Transposes half of the matrix: each line's entries before the diagonal or, with `FromEnd`,
  /// after it.
  template <bool FromEnd>
  __device__ PIVLET_INLINE void mirror_lines(warp_slice slice) {
    const lane_share values = read_mirrored(slice);
    const rank_tests<members> rank{};
    __syncwarp();
#pragma unroll
    for (int j = 0; j < capacity; ++j) {
      const int slot = j / Kernel::lanes;
      const int owner = j % Kernel::lanes;
      const unsigned is_given = FromEnd ? rank.is_below(owner) : rank.is_above(owner);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        const T entry[] = {values(r, j)};
        if (FromEnd ? r <= slot : r >= slot)
          ptx::store_if(r != slot ? 1U : is_given, line(j) + input_row(r), entry);
      }
    }
  }

  wide_piece pieces_[layout::items::end];
};

PIVLET_NAMESPACE_END

#endif
