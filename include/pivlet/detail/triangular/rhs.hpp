// Readers of right-hand sides, and the loop that solves and stores them a panel at a time.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/context/context.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Reads the operand at `Position`.
template <int Position>
struct stored_rhs {
  static constexpr bool is_identity = false;

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read(const Context& context, int first) {
    return context.read_rhs(Position, first);
  }
};

/// Reads an operand that is chosen at run time, so that two solves can share their code.
struct chosen_rhs {
  static constexpr bool is_identity = false;
  int position;

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read(const Context& context, int first) const {
    return context.read_rhs(position, first);
  }
};

/// Gives the columns of the identity, for an inverse.
struct identity_rhs {
  static constexpr bool is_identity = true;

  template <class V>
  struct columns {
    int first;
    PIVLET_HOST_DEVICE PIVLET_INLINE columns from(int /*row*/, int rhs) const {
      return {first + rhs};
    }
    PIVLET_HOST_DEVICE PIVLET_INLINE V get(int row, int rhs) const {
      return constant<V>(row == first + rhs ? 1 : 0);
    }
    PIVLET_HOST_DEVICE PIVLET_INLINE columns view() const { return *this; }
  };

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static columns<typename Context::value> read(
      const Context& /*context*/, int first) {
    return {first};
  }
};

/// For a team: a `target` for `solve_each_rhs` that keeps the solutions in a square.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE auto kept_in(const Context& context, array_view<V> square) {
  return [&context, square](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
    context.for_each_entry(context.order(), context.rhs_count_from(first),
                           [&](int i, int rhs)
                               PIVLET_INLINE_LAMBDA { square(i, first + rhs) = solution(i, rhs); });
    context.sync();
    return accepted;
  };
}

/// Calls `solve(b, width, wanted)` for each panel from column `start` on, and stores
/// `solution(i, rhs)` until a panel is not accepted. `target` is an output's position, or a
/// function of `(accepted, solution, first)` that takes the panel and returns where it accepts it.
template <class Reader, class Context, class Target, class Solve, class Solution>
PIVLET_HOST_DEVICE PIVLET_INLINE outcome<typename Context::real> solve_each_rhs(
    const Context& context, int start, typename Context::mask wanted, Target target, Solve solve,
    Solution solution, Reader reader = {}) {
  using R = typename Context::real;
  outcome<R> progress{wanted, constant<R>(start)};
  for_each_panel(context, start, [&](int first) PIVLET_INLINE_LAMBDA {
    if (!any(context, progress.accepted)) return false;
    const int width = context.rhs_count_from(first);
    auto b = reader.read(context, first);
    progress.accepted = both(progress.accepted, solve(b.view(), width, progress.accepted));
    if constexpr (std::is_convertible_v<Target, int>) {
      context.template write<shape::rhs>(target, progress.accepted, solution, first);
    } else {
      progress.accepted = target(progress.accepted, solution, first);
    }
    progress.finished_rhs =
        select(progress.accepted, constant<R>(first + width), progress.finished_rhs);
    return true;
  });
  return progress;
}

PIVLET_NAMESPACE_END
