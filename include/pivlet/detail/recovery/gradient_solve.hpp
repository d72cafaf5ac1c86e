// The careful solve for a gradient, which must find pivots wherever the forward call did.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/recovery/solve.hpp"
#include "pivlet/detail/recovery/workspace.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Up to this order, the fused kernels pad a doubtful matrix and pivot completely. Rounding may
/// then leave a singular matrix with nonzero pivots, which the teams' rook pivoting does not find.
inline constexpr int largest_padded_order = 4;

template <class T>
PIVLET_HOST_DEVICE constexpr scratch_size gradient_solve_scratch(int order) {
  return careful::workspace_size<T>(order) |
         careful::lean_workspace_size(order, largest_padded_order, 1);
}

/// As `careful::solve`, but tries both ways to pivot, so `x` must not be `b`.
template <class Team, class A, class T, class X, class Requests>
PIVLET_HOST_DEVICE status gradient_solve(Team team, void* memory, int order, A a,
                                         careful::right_hand_sides<T> b, X x, Requests asked) {
  const status verdict = careful::solve(team, memory, order, a, b, x, asked);
  if (verdict != status::singular || order > largest_padded_order) return verdict;
  team.sync();
  // So small a matrix needs one thread, which then tells the others.
  using one_thread = lean_team<solo_team, largest_padded_order, 1>;
  const status retried =
      team.is_leader() ? careful::solve(one_thread{}, memory, order, a, b, x, asked) : status::ok;
  return static_cast<status>(team.largest(static_cast<int>(retried)));
}

PIVLET_NAMESPACE_END
