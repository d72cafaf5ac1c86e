// Part of a warp, or a whole block, as a team. context/solo_team.hpp says what the members mean.
//
// Its size and kind are run-time values, so that one compiled routine serves every team and order.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// For a whole warp: that lane's value.
template <class V>
__device__ PIVLET_INLINE V from_lane(int lane, V value) {
  if constexpr (is_complex<V>) {
    return {from_lane(lane, value.re), from_lane(lane, value.im)};
  } else {
    return subwarp<warp_size>::from(lane, value);
  }
}

class team {
 public:
  template <class V>
  static constexpr bool has_strips = false;
  static constexpr bool is_parallel = true;

  /// Shared memory in which a block's warps combine their values.
  struct storage {
    std::int64_t of_warp[1024 / warp_size];
  };

  /// The `size` neighbouring lanes around this thread. `size` is a power of two.
  __device__ static team of_subwarp(int size) {
    const int lane = rank_in_block() % warp_size;
    const int rank = lane & (size - 1);
    return {rank, size, lanes_below(size) << (lane - rank), nullptr};
  }

  __device__ static team of_block(storage& meeting) {
    const int rank = rank_in_block();
    const auto size = static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
    return {rank, size, lanes_below(size - rank / warp_size * warp_size), &meeting};
  }

  __device__ PIVLET_INLINE index_range share(int first, int last) const {
    return {first + rank_, last, size_};
  }

  template <class Visit>
  __device__ PIVLET_INLINE void for_each_entry(int rows, int columns, Visit visit) const {
    for_each_column(columns, [&](int j, int top, int down) {
      PIVLET_ROLLED
      for (int i = top; i < rows; i += down) visit(i, j);
    });
  }

  /// Sets each entry of a square `target` to `map(entry, i, j)` of the `source`, which may be the
  /// same. Neighbours take neighbouring columns, or rows if `by_columns`.
  template <class Source, class Target, class Map>
  __device__ PIVLET_INLINE void map_square(Source source, Target target, int n, bool by_columns,
                                           Map map) const {
    map_out_of_line(*this, by_columns ? source.transposed() : source,
                    by_columns ? target.transposed() : target, n, [=](auto entry, int i, int j) {
                      return map(entry, by_columns ? j : i, by_columns ? i : j);
                    });
  }

  __device__ PIVLET_INLINE int size() const { return size_; }
  __device__ PIVLET_INLINE bool is_leader() const { return rank_ == 0; }

  __device__ PIVLET_INLINE void sync() const {
    if (meeting_ == nullptr) {
      __syncwarp(lanes_);
    } else {
      __syncthreads();
    }
  }

  __device__ PIVLET_INLINE bool any(bool condition) const {
    return (meeting_ == nullptr ? __any_sync(lanes_, condition) : __syncthreads_or(condition)) != 0;
  }

  __device__ PIVLET_INLINE std::int64_t largest(std::int64_t value) const {
    return find_largest(rank_, size_, lanes_, meeting_, value);
  }

  __device__ PIVLET_INLINE int rank() const { return rank_; }
  /// How many members are in whole warps. They come first.
  __device__ PIVLET_INLINE int in_whole_warps() const { return size_ & -warp_size; }

  template <class A, class V>
  __device__ PIVLET_INLINE void apply(const product_update<A, V>& update) const {
    apply_out_of_line(*this, update);
  }

 private:
  __device__ team(int rank, int size, unsigned lanes, storage* meeting)
      : rank_(rank), size_(size), lanes_(lanes), meeting_(meeting) {}

  /// Calls `visit(j, top, down)` for this member's columns, in which it takes every `down`th row
  /// from `top` on. Staying in one column lets its addresses step evenly.
  template <class Visit>
  __device__ PIVLET_INLINE void for_each_column(int columns, Visit visit) const {
    if (columns == 0) return;
    const auto across = static_cast<unsigned>(least(columns, size_));
    const auto down = static_cast<int>(static_cast<unsigned>(size_) / across);
    const auto top = static_cast<int>(static_cast<unsigned>(rank_) / across);
    if (top >= down) return;
    PIVLET_ROLLED
    for (int j = rank_ - top * static_cast<int>(across); j < columns; j += size_)
      visit(j, top, down);
  }

  __device__ static int rank_in_block() {
    return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
  }
  __device__ static unsigned lanes_below(int count) {
    return count >= warp_size ? whole_warp : (1U << count) - 1;
  }

  __device__ PIVLET_OUT_OF_LINE static std::int64_t find_largest(int rank, int size, unsigned lanes,
                                                                 storage* meeting,
                                                                 std::int64_t value) {
    team(rank, size, lanes, meeting).sync();
    if (has_warp_reduction && lanes == whole_warp) {
      value = largest_in_warp(value);
    } else {
      // Each round doubles the run of lanes that a value covers. A block's last warp may be short.
      const int count = __popc(lanes);
      const int first = __ffs(static_cast<int>(lanes)) - 1;
      const int place = rank % warp_size;
      PIVLET_ROLLED
      for (int distance = 1; distance < count; distance *= 2) {
        const int other = place + distance - (place + distance >= count ? count : 0);
        keep_largest(value, __shfl_sync(lanes, value, first + other));
      }
    }
    if (meeting == nullptr) return value;

    const auto last_warp = static_cast<unsigned>(size - 1) / warp_size;
    const unsigned place = static_cast<unsigned>(rank) % warp_size;
    if (place == 0) meeting->of_warp[static_cast<unsigned>(rank) / warp_size] = value;
    __syncthreads();
    if (has_warp_reduction && lanes == whole_warp)
      return largest_in_warp(meeting->of_warp[least(place, last_warp)]);
    PIVLET_ROLLED
    for (unsigned warp = 0; warp <= last_warp; ++warp) keep_largest(value, meeting->of_warp[warp]);
    return value;
  }

  /// Taking a few rows at once keeps several loads in flight, and shares their overhead.
  template <class Source, class Target, class Map>
  __device__ PIVLET_OUT_OF_LINE static void map_out_of_line(const team members, const Source source,
                                                            const Target target, int n,
                                                            const Map map) {
    members.for_each_column(n, [&](int j, int i, int down) {
      auto* from = ptx::pinned(&source(i, j));
      auto* to = ptx::pinned(&target(i, j));
      const auto map_rows = [&](auto few) {
        constexpr int count = decltype(few)::value;
        PIVLET_ROLLED
        for (; i + (count - 1) * down < n; i += count * down) {
          decltype(map(load(from), i, j)) values[count];
#pragma unroll
          for (int p = 0; p < count; ++p, from = ptx::pinned(from + down * source.row_stride))
            values[p] = map(load(from), i + p * down, j);
#pragma unroll
          for (int p = 0; p < count; ++p, to = ptx::pinned(to + down * target.row_stride))
            store(to, values[p]);
        }
      };
      map_rows(std::integral_constant<int, 4>{});
      map_rows(std::integral_constant<int, 1>{});
    });
  }

  template <class A, class V>
  __device__ PIVLET_OUT_OF_LINE static void apply_out_of_line(const team members,
                                                              const product_update<A, V> update) {
    constexpr int patch = sizeof(V) <= 8 ? 4 : 2;
    const int down = (update.rows + patch - 1) / patch;
    const int across = (update.columns + patch - 1) / patch;
    // A comparison matrix only ever meets one column, so its patches are not compiled.
    constexpr bool may_patch = std::is_same_v<decltype(source_of(update.a)), A>;
    if (!may_patch || update.rows < patch || update.columns < patch ||
        8 * down * across < members.size_) {
      members.for_each_entry(update.rows, update.columns,
                             [&](int i, int j) { update.apply_at(i, j); });
    } else {
      members.for_each_entry(
          down, across, [&](int i, int j) { apply_to_patch<patch>(update, i, j, down, across); });
    }
  }

  /// Keeps `Patch` by `Patch` sums in registers, so that each value loaded is used `Patch` times.
  /// They are `down` and `across` apart, so that neighbouring threads take neighbouring columns.
  template <int Patch, class A, class V>
  __device__ PIVLET_INLINE static void apply_to_patch(const product_update<A, V>& update,
                                                      int first_row, int first_column, int down,
                                                      int across) {
    // Past the edge, a thread repeats its first row or column, and stores the same value again.
    int rows[std::size_t{Patch}];
    int columns[std::size_t{Patch}];
    V sums[std::size_t{Patch}][std::size_t{Patch}];
#pragma unroll
    for (int p = 0; p < Patch; ++p) {
      rows[p] = first_row + (first_row + p * down < update.rows ? p * down : 0);
      columns[p] = first_column + (first_column + p * across < update.columns ? p * across : 0);
    }
    const auto for_each_sum = [&](auto visit) {
#pragma unroll
      for (int p = 0; p < Patch * Patch; ++p) visit(p / Patch, p % Patch);
    };

    for_each_sum([&](int p, int q) { sums[p][q] = (&update.c(rows[p]))[columns[q]]; });
    PIVLET_ROLLED
    for (int k = 0; k < update.depth; ++k) {
      const V* b_row = &update.b(k);
      for_each_sum([&](int p, int q) {
        sums[p][q] = multiply_subtract(update.a.get(rows[p], k), b_row[columns[q]], sums[p][q]);
      });
    }
    for_each_sum([&](int p, int q) { (&update.c(rows[p]))[columns[q]] = sums[p][q]; });
  }

  int rank_;
  int size_;
  unsigned lanes_;    // Of this warp's members.
  storage* meeting_;  // Null for a subwarp.
};

PIVLET_NAMESPACE_END

#endif
