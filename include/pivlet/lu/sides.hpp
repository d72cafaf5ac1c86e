// Where right-hand sides come from and go, and the loop that takes them a few at a time.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/scope/scope.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

/// The operand at `Position`.
template <int Position>
struct stored_sides {
  static constexpr bool is_identity = false;

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read(const Scope& scope, int first) {
    return scope.read_sides(Position, first);
  }
};

/// An operand that is chosen at run time, so that two solves can share their code.
struct chosen_sides {
  static constexpr bool is_identity = false;
  int position;

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read(const Scope& scope, int first) const {
    return scope.read_sides(position, first);
  }
};

/// For an inverse.
struct identity_sides {
  static constexpr bool is_identity = true;

  template <class V>
  struct columns {
    int first;

    PIVLET_HOST_DEVICE PIVLET_INLINE V get(int row, int side) const {
      return constant<V>(row == first + side ? 1 : 0);
    }
    PIVLET_HOST_DEVICE PIVLET_INLINE columns view() const { return *this; }
  };

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static columns<typename Scope::value> read(
      const Scope& /*scope*/, int first) {
    return {first};
  }
};

/// Calls `solve(b, width, wanted)` for each group of right-hand sides from `first` on, and stores
/// `solution(i, side)` in the operand at `target` until one is not accepted. A `target` that is no
/// position is called with `(accepted, solution, first)`, and returns what it accepts in turn.
template <class Sides, class Scope, class Target, class Solve, class Solution>
PIVLET_HOST_DEVICE PIVLET_INLINE outcome<typename Scope::real> solve_sides(
    const Scope& scope, int first, typename Scope::mask wanted, Target target, Solve solve,
    Solution solution, Sides sides = {}) {
  using R = typename Scope::real;
  outcome<R> progress{wanted, constant<R>(first)};
  PIVLET_ROLLED
  for (; first < scope.columns() && any(progress.accepted); first += scope.sides_at_once()) {
    const int width = scope.sides_from(first);
    auto b = sides.read(scope, first);
    progress.accepted = both(progress.accepted, solve(b.view(), width, progress.accepted));
    if constexpr (std::is_convertible_v<Target, int>) {
      scope.template write<form::sides>(target, progress.accepted, solution, first);
    } else {
      progress.accepted = target(progress.accepted, solution, first);
    }
    progress.finished_sides =
        select(progress.accepted, constant<R>(first + width), progress.finished_sides);
  }
  return progress;
}

}  // namespace pivlet::PIVLET_DETAIL::lu
