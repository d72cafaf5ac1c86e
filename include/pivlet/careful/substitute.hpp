// What becomes of a solve from given factors that the check did not accept. It cannot do better
// than the factors allow, so this mostly finds out what went wrong.
#pragma once

#include "pivlet/careful/analyse.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

/// A team's scope, with its arithmetic in double.
template <class Scope>
struct widened_scope : Scope {
  using value = widened<typename Scope::value>;
  using real = double;
};

/// Stores the best that the factors give, unless that is nothing. `solver` is a `lu::substitution`
/// with the `entries`, and the right-hand sides are at `Source`. It is `ok` only if they all keep
/// their digits, and are less sensitive than `limit`.
template <int Source, class Scope, class Solver, class Matrix>
PIVLET_HOST_DEVICE status substitute_regardless(const Scope& scope, Solver& solver, Matrix entries,
                                                int target, int finished_sides, double limit = 0) {
  using S = typename Scope::stored;
  const int n = scope.order();
  const auto sides = scope.read_sides(Source, finished_sides);
  if (!all_finite(scope, n, n, [&](int i, int j) { return entries.get(i, j); }) ||
      !all_finite(scope, n, scope.columns() - finished_sides,
                  [&](int i, int j) { return sides.get(i, j); })) {
    return status::non_finite;
  }
  const auto result = [&](int i, int side) {
    return rounded_to<S>(opaque(convert<computed_as<S>>(solver.solution(i, side))));
  };
  bool is_accurate = true;
  const auto solve = [&](auto group, int width, bool /*wanted*/) {
    const auto found = solver.run(group, width);
    is_accurate = is_accurate && found.keeps_digits && is_smaller(double{found.sensitivity}, limit);
    solver.report_condition();
    bool underflows = false;
    scope.for_each(0, width, [&](int side) {
      underflows =
          underflows || (is_zero(largest_in_turn(
                             scope, n, [&](int i) { return larger_part(result(i, side)); })) &&
                         !is_zero(largest_in_turn(
                             scope, n, [&](int i) { return larger_part(group.get(i, side)); })));
    });
    return scope.all(!underflows) && all_finite(scope, n, width, result);
  };
  const bool is_stored =
      lu::solve_sides<lu::stored_sides<Source>>(scope, finished_sides, solver.has_usable_diagonal(),
                                                target, solve, result)
          .accepted;
  return !is_stored ? status::singular : is_accurate ? status::ok : status::ill_conditioned;
}

}  // namespace pivlet::PIVLET_DETAIL::careful
