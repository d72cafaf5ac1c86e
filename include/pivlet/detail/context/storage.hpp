// The scratch memory that a routine needs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/context/lean_team.hpp"
#include "pivlet/detail/context/scratch.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// What a team needs for the attempt and the recovery, which use it in turn.
template <class Routine>
PIVLET_HOST_DEVICE constexpr scratch_size scratch_for(extents shape, bool padded = false) {
  using S = typename Routine::stored;
  return Routine::operation::template scratch<S, Routine::chosen_mode>(
      {shape.m, shape.n, rhs_at_once<computed_as<S>>(shape.size(), shape.k), padded});
}

/// Enough for any m and n up to `Size`, and any k.
template <class Routine, int Size>
inline constexpr std::size_t scratch_bytes = scratch_for<Routine>({Size, Size, Size}).total();

/// The same for a given `Team`, and for m up to `Rows` if that is not 0. A lean team only recovers,
/// and a CPU thread pads large arrays.
template <class Routine, class Team, int Size, int Rows = 0>
PIVLET_HOST_DEVICE constexpr scratch_size local_scratch() {
  using traits = team_traits<Team>;
  if constexpr (!traits::is_lean) {
    constexpr extents largest{Rows == 0 ? Size : Rows, Size, most(Rows, Size)};
#if defined(__CUDA_ARCH__)
    return scratch_for<Routine>(largest);
#else
    return scratch_for<Routine>(largest, Size > largest_compact_order);
#endif
  } else if constexpr (Routine::recovers) {
    return Routine::operation::template recovery_scratch<typename Routine::stored>(
        {Size, Size, traits::rhs_count, false, true, traits::padded_order});
  } else {
    return {};
  }
}

/// That memory, on the stack or in shared memory.
template <class Routine, class Team, int Size, int Rows = 0>
struct storage_for : scratch_storage<local_scratch<Routine, Team, Size, Rows>().total()> {
  PIVLET_HOST_DEVICE scratch_memory memory() {
    constexpr scratch_size size = local_scratch<Routine, Team, Size, Rows>();
    return scratch_memory::at(this->bytes, size);
  }
};

PIVLET_NAMESPACE_END
