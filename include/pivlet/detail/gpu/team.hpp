// Part of a warp, or a whole block, as a team. context/solo_team.hpp says what the members mean.
//
// Its size and kind are run-time values, so that one compiled routine serves every team and order.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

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
    if (columns == 0) return;
    const int row_step = size_ / columns;
    const int column_step = size_ % columns;
    int j = rank_ % columns;
    PIVLET_ROLLED
    for (int i = rank_ / columns; i < rows;) {
      visit(i, j);
      const bool wraps = j + column_step >= columns;
      i += row_step + (wraps ? 1 : 0);
      j += column_step - (wraps ? columns : 0);
    }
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

  /// A team's front is its first warp, if that is whole. Values pass there by shuffles, with no
  /// `sync`.
  static constexpr int front_size = warp_size;
  __device__ PIVLET_INLINE bool has_front() const { return size_ >= front_size; }
  __device__ PIVLET_INLINE int rank() const { return rank_; }

  /// For the whole front: the value of the member with that rank.
  template <class V>
  __device__ PIVLET_INLINE static V from_front(int owner, V value) {
    if constexpr (is_complex<V>) {
      return {from_front(owner, value.re), from_front(owner, value.im)};
    } else {
      return subwarp<warp_size>::from(owner, value);
    }
  }

  template <class A, class V>
  __device__ PIVLET_INLINE void apply(const product_update<A, V>& update) const {
    apply_out_of_line(*this, update);
  }

 private:
  __device__ team(int rank, int size, unsigned lanes, storage* meeting)
      : rank_(rank), size_(size), lanes_(lanes), meeting_(meeting) {}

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

  template <class A, class V>
  __device__ PIVLET_OUT_OF_LINE static void apply_out_of_line(const team members,
                                                              const product_update<A, V> update) {
    constexpr int patch = sizeof(V) <= 8 ? 4 : 2;
    const int down = (update.rows + patch - 1) / patch;
    const int across = (update.columns + patch - 1) / patch;
    if (update.rows < patch || update.columns < patch || 2 * down * across < members.size_) {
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
