// Who runs the careful path. It is written for a team that shares a workspace: one thread here,
// or a warp (group/warp_team.hpp). A sum is never split between members, so the team's size
// changes no digit.
#pragma once

#include <cstdint>

#include "pivlet/core/config.hpp"

namespace pivlet::detail::careful {

/// The indices `first`, `first + Step`, ... below `last`, for a range-based `for`.
template <int Step>
struct index_range {
  struct iterator {
    int index;

    PIVLET_HOST_DEVICE int operator*() const { return index; }
    PIVLET_HOST_DEVICE void operator++() { index += Step; }
    PIVLET_HOST_DEVICE bool operator!=(iterator end) const { return index < end.index; }
  };

  int first;
  int last;

  PIVLET_HOST_DEVICE iterator begin() const { return {first}; }
  PIVLET_HOST_DEVICE iterator end() const { return {last}; }
};

struct solo_team {
  /// This member's share of the indices below `count`: always the same ones.
  PIVLET_HOST_DEVICE static index_range<1> share(int count) { return {0, count}; }
  PIVLET_HOST_DEVICE static bool is_leader() { return true; }

  /// Waits for all members, and makes their writes visible.
  PIVLET_HOST_DEVICE static void sync() {}

  /// The largest of the members' values. Also a `sync`.
  PIVLET_HOST_DEVICE static std::int64_t largest(std::int64_t value) { return value; }
};

/// Whether any member's condition holds. Also a `sync`.
template <class Team>
PIVLET_HOST_DEVICE bool anywhere(bool condition) {
  return Team::largest(condition ? 1 : 0) != 0;
}

PIVLET_HOST_DEVICE inline void keep_largest(std::int64_t& largest, std::int64_t value) {
  largest = value > largest ? value : largest;
}

}  // namespace pivlet::detail::careful
