// One operand of a warp's matrices in shared memory, between the caller's layout and the lanes'
// registers. All loads and stores of the tuned kernels are here.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/group/lanes.hpp"

namespace pivlet::detail::device {

/// The matrices of a batch that one warp works on.
struct warp_slice {
  std::int64_t first;
  int count;
  int order;
};

/// The matrices lie one after another, row-major, so each lane's rows are one contiguous share.
/// A matrix below the kernel's capacity sits in the last rows and columns, after zeros.
template <class T, class Kernel, class Shape>
class stage {
  using full_order = fixed_extent<Kernel::capacity>;
  using members = group::lanes<Kernel::lanes>;
  static constexpr int columns = columns_for<Shape, full_order>::capacity;
  static constexpr int wide = group::widest_piece<T>;
  using wide_piece = group::piece<T, wide>;

  static constexpr int share_size = Kernel::rows_per_lane * columns;
  static constexpr int piece_count = group::warp_size * share_size / wide;

  // Eight lanes access 16 bytes each at once, without conflict only if they cover all the banks.
  // Shares of an even number of pieces do so with a gap of one piece whenever the banks come round.
  static constexpr bool has_gaps = share_size % (2 * wide) == 0;
  static constexpr int pieces_per_run = has_gaps ? std::lcm(share_size / wide, 8) : piece_count;
  static constexpr int shares_per_run = pieces_per_run * wide / share_size;
  static constexpr int stored_pieces = piece_count + (piece_count - 1) / pieces_per_run;

 public:
  using lane_share = T[std::size_t{share_size}];
  using thread_tile = tile_for<T, Shape, full_order>;

  /// Starts copying the warp's matrices in.
  __device__ PIVLET_INLINE void start_load(const strided_batch<const T>& batch, warp_slice slice) {
    if (PIVLET_UNLIKELY(!moves_in_pieces(batch, slice))) {
      start_gather(batch, slice);
      return;
    }
    const auto* source = reinterpret_cast<const wide_piece*>(run_of(batch, slice));
    for_each_piece(
        [&](wide_piece& staged, unsigned index) { ptx::start_copy(&staged, source + index); });
  }

  /// Copies out the matrices whose lanes say `is_final`.
  __device__ PIVLET_INLINE void store(const strided_batch<T>& batch, warp_slice slice,
                                      bool is_final, bool all_are_final) {
    if (PIVLET_UNLIKELY(!all_are_final || !moves_in_pieces(batch, slice))) {
      scatter(batch, slice, is_final);
      return;
    }
    auto* target = reinterpret_cast<wide_piece*>(run_of(batch, slice));
    for_each_piece([&](const wide_piece& staged, unsigned index) { target[index] = staged; });
  }

  /// This lane's rows.
  __device__ PIVLET_INLINE T* share() { return share_of(group::lane_in_warp()); }

  /// With a thread per matrix: that matrix.
  __device__ PIVLET_INLINE thread_tile read(const strided_batch<const T>& batch, warp_slice slice) {
    thread_tile values({}, {});
    group::read_pieces<group::piece_dividing<T, share_size>>(share(), values.elements, 0,
                                                             share_size);
    if (is_staged_by_columns(batch, slice)) transpose_square(values);
    return values;
  }

  /// With a thread per matrix: sets that matrix, for `store`.
  __device__ PIVLET_INLINE void write(thread_tile values, const strided_batch<T>& batch,
                                      warp_slice slice, bool all_are_final) {
    if (all_are_final && is_staged_by_columns(batch, slice)) transpose_square(values);
    write_share(values.elements);
  }

  /// Sets this lane's rows, for `store`.
  __device__ PIVLET_INLINE void write_share(const T* values) {
    group::write_pieces<group::piece_dividing<T, share_size>>(share(), values, 0, share_size);
  }

 private:
  __device__ PIVLET_INLINE T* share_of(int lane) {
    const auto index = static_cast<unsigned>(lane);
    return reinterpret_cast<T*>(pieces_) + index * share_size +
           (has_gaps ? index / shares_per_run * wide : 0);
  }

  /// Whether the warp's matrices are one aligned run of memory, which is staged as it lies. A
  /// thread can transpose its own matrix in registers; a group needs rows.
  template <class Element>
  __device__ PIVLET_INLINE static bool moves_in_pieces(const strided_batch<Element>& batch,
                                                       warp_slice slice) {
    const bool suits_lanes = Kernel::lanes == 1 || (slice.order == Kernel::capacity &&
                                                    batch.item_packing == packing::by_rows);
    return batch.is_one_aligned_run && slice.count == Kernel::matrices_per_warp && suits_lanes;
  }

  template <class Element>
  __device__ PIVLET_INLINE static bool is_staged_by_columns(const strided_batch<Element>& batch,
                                                            warp_slice slice) {
    return columns > 1 && batch.item_packing == packing::by_columns &&
           moves_in_pieces(batch, slice);
  }

  template <class Element>
  __device__ PIVLET_INLINE static Element* run_of(const strided_batch<Element>& batch,
                                                  warp_slice slice) {
    return batch.elements() + slice.first * (Kernel::capacity * columns);
  }

  /// Neighbouring lanes take neighbouring pieces, so that global accesses coalesce.
  template <class Move>
  __device__ PIVLET_INLINE void for_each_piece(Move move) {
    const auto lane = static_cast<unsigned>(group::lane_in_warp());
#pragma unroll
    for (unsigned start = 0; start < piece_count; start += group::warp_size) {
      const unsigned index = start + lane;
      if (start + group::warp_size <= piece_count || index < piece_count) {
        move(pieces_[index + (has_gaps ? index / pieces_per_run : 0)], index);
      }
    }
  }

  /// Visits the elements of this lane's matrix. A group's lanes take neighbours along whichever
  /// axis has the shorter stride, so that their accesses share sectors.
  template <class Element, class Move>
  __device__ PIVLET_INLINE void for_each_element(const strided_batch<Element>& batch,
                                                 warp_slice slice, Move move) {
    const int rows = slice.order;
    const int used_columns = Shape::columns(slice.order);
    const int first_lane = members::index_in_warp() * Kernel::lanes;
    const auto row_start = [&](int i) {
      const auto row = static_cast<unsigned>(Kernel::capacity - rows + i);
      return share_of(first_lane + static_cast<int>(row / Kernel::rows_per_lane)) +
             row % Kernel::rows_per_lane * columns + (columns - used_columns);
    };
    const strided_matrix<Element> item = batch[slice.first + members::index_in_warp()];

    if (columns > 1 && llabs(item.column_stride) < llabs(item.row_stride)) {
      for (int i = 0; i < rows; ++i) {
        T* staged = row_start(i);
#pragma unroll
        for (int start = 0; start < columns; start += Kernel::lanes) {
          const int j = start + members::rank();
          if (j < used_columns) move(staged[j], item(i, j));
        }
      }
    } else {
      for (int i = members::rank(); i < rows; i += Kernel::lanes) {
        T* staged = row_start(i);
        Element* element = &item(i, 0);
        for (int j = 0; j < used_columns; ++j, element += item.column_stride)
          move(staged[j], *element);
      }
    }
  }

  // Any layout, alignment and order, and the batch's tail. Out of line to keep the usual path
  // short.

  __device__ PIVLET_OUT_OF_LINE void start_gather(const strided_batch<const T>& in_parameters,
                                                  warp_slice slice) {
    const strided_batch<const T> batch = in_parameters;
    if (slice.order < Kernel::capacity || slice.count < Kernel::matrices_per_warp) {
      for_each_piece([](wide_piece& staged, unsigned /*index*/) { staged = {}; });
      __syncwarp();
    }
    if (members::index_in_warp() < slice.count) {
      for_each_element(batch, slice,
                       [](T& staged, const T& element) { ptx::start_copy(&staged, &element); });
    }
  }

  __device__ PIVLET_OUT_OF_LINE void scatter(const strided_batch<T>& in_parameters,
                                             warp_slice slice, bool is_final) {
    const strided_batch<T> batch = in_parameters;
    if (is_final)
      for_each_element(batch, slice, [](const T& staged, T& element) { element = staged; });
  }

  wide_piece pieces_[std::size_t{stored_pieces}];
};

}  // namespace pivlet::detail::device

#endif
