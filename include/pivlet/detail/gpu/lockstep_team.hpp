// Part of a warp as a team that keeps in step with the warp's other teams, as SIMD lanes do. Its
// `sync` is then the whole warp's, which is nearly free. context/solo_team.hpp says what the
// members mean.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/team_context.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

class lockstep_team {
 public:
  template <class V>
  static constexpr bool has_strips = false;
  static constexpr bool is_parallel = true;

  /// `size` is a power of two.
  __device__ PIVLET_INLINE explicit lockstep_team(int size)
      : rank_(lane_in_warp() & (size - 1)), size_(size) {}

  __device__ PIVLET_INLINE int rank() const { return rank_; }
  __device__ PIVLET_INLINE int size() const { return size_; }
  __device__ PIVLET_INLINE bool is_leader() const { return rank_ == 0; }
  __device__ PIVLET_INLINE index_range share(int first, int last) const {
    return {first + rank_, last, size_};
  }

  template <class Visit>
  __device__ PIVLET_INLINE void for_each_entry(int rows, int columns, Visit visit) const {
    if (columns == 0) return;
    const auto width = static_cast<unsigned>(columns);
    const auto down = static_cast<int>(static_cast<unsigned>(size_) / width);
    const int across = size_ - down * columns;
    auto i = static_cast<int>(static_cast<unsigned>(rank_) / width);
    int j = rank_ - i * columns;
    PIVLET_ROLLED
    while (i < rows) {
      visit(i, j);
      j += across;
      i += j < columns ? down : down + 1;
      j -= j < columns ? 0 : columns;
    }
  }

  /// The same for rows that are at least as long as the team. Each member goes down its own
  /// columns, so an address costs one addition.
  template <class Visit>
  __device__ PIVLET_INLINE void for_each_step(int rows, int columns, Visit visit) const {
    PIVLET_ROLLED
    for (int j = rank_; j < columns; j += size_) {
#pragma unroll 4
      for (int i = 0; i < rows; ++i) visit(i, j);
    }
  }

  __device__ PIVLET_INLINE static void sync() { __syncwarp(); }
  __device__ PIVLET_INLINE static bool any_in_warp(bool condition) {
    return __any_sync(whole_warp, condition) != 0;
  }

  /// That member's value.
  template <class T>
  __device__ PIVLET_INLINE T from(int member, T value) const {
    return __shfl_sync(whole_warp, value, member, size_);
  }

  __device__ PIVLET_INLINE std::int64_t largest(std::int64_t value) const {
    sync();
    for (int distance = 1; distance < size_; distance *= 2)
      keep_largest(value, __shfl_xor_sync(whole_warp, value, distance));
    return value;
  }

 private:
  int rank_;
  int size_;
};

/// A team past the batch's end repeats the last matrix, and stores nothing.
template <class Routine>
struct lockstep_context : context_for<Routine, lockstep_team> {
  bool is_present;

  template <class Shape, class Entry>
  __device__ PIVLET_INLINE void write(int position, bool wanted, Entry entry, int first = 0) const {
    context_for<Routine, lockstep_team>::template write<Shape>(position, wanted && is_present,
                                                               entry, first);
  }
};

PIVLET_NAMESPACE_END

PIVLET_NAMESPACE_BEGIN(detail)

template <>
inline constexpr bool walks_by_steps<device::lockstep_team> = true;
template <class Routine>
inline constexpr bool is_lockstep<device::lockstep_context<Routine>> = true;

PIVLET_NAMESPACE_END

#endif
