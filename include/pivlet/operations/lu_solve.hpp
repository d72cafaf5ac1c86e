// The solve from given factors, as the drivers see it. It has no careful path, since it cannot do
// better than the factors allow; its recovery only finds out what went wrong.
#pragma once

#include "pivlet/careful/analyse.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/given_factors.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct lu_solve_operation : operation_defaults {
  enum { factors, pivots, b, x };
  using roles = role_list<input<form::square>, input<form::pivots>, input<form::sides>,
                          output<form::sides, b>>;
  static constexpr const char* names[] = {"lu", "pivots", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::transposition;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return lu::given_factors_scratch<computed_as<S>, Mode != mode::unchecked>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    using S = typename Scope::stored;
    constexpr bool checked = Mode != mode::unchecked;
    auto entries = read_factors(scope);
    auto solver = solver_for<checked>(scope, entries.view());
    const auto are_valid = solver.read_pivots(pivots);
    return lu::substitute_sides<checked, b>(
        scope, solver, both(are_valid, solver.has_usable_diagonal()), x, sensitivity_limit<S>());
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status unchecked_failure(Scope scope) {
    auto solver = solver_for<false>(scope, read_factors(scope));
    return solver.read_pivots(pivots) ? status::singular : status::invalid_argument;
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int finished_sides) {
    auto solver = solver_for<true>(scope, read_factors(scope));
    return solver.read_pivots(pivots) ? solve_regardless(scope, solver, finished_sides)
                                      : status::invalid_argument;
  }

 private:
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read_factors(const Scope& scope) {
    return scope.read_square(factors, scope.options().transposed != transposition::none);
  }

  template <bool Checked, class Scope, class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static lu::substitution<Scope, Matrix, Checked, true> solver_for(
      Scope& scope, Matrix entries) {
    return {scope, entries, lu::stage::unit, lu::stage::stored};
  }

  /// Stores the best that the factors give, unless that is nothing.
  template <class Scope, class Solver>
  PIVLET_HOST_DEVICE static status solve_regardless(const Scope& scope, Solver& solver,
                                                    int finished_sides) {
    using S = typename Scope::stored;
    const auto entries = scope.read_square(factors);
    const int n = scope.order();
    const auto sides = scope.read_sides(b, finished_sides);
    if (!careful::all_finite(scope, n, n, [&](int i, int j) { return entries.get(i, j); }) ||
        !careful::all_finite(scope, n, scope.columns() - finished_sides,
                             [&](int i, int j) { return sides.get(i, j); })) {
      return status::non_finite;
    }
    const auto result = [&](int i, int side) { return rounded_to<S>(solver.solution(i, side)); };
    const auto solve = [&](auto group, int width, bool /*wanted*/) {
      solver.run(group, width);
      solver.report_condition();
      bool underflows = false;
      scope.for_each(0, width, [&](int side) {
        underflows =
            underflows || (is_zero(largest_in_turn(
                               scope, n, [&](int i) { return larger_part(result(i, side)); })) &&
                           !is_zero(largest_in_turn(
                               scope, n, [&](int i) { return larger_part(group.get(i, side)); })));
      });
      return scope.all(!underflows) && careful::all_finite(scope, n, width, result);
    };
    const bool is_stored =
        lu::solve_sides<lu::stored_sides<b>>(scope, finished_sides, solver.has_usable_diagonal(), x,
                                             solve, result)
            .accepted;
    return is_stored ? status::ill_conditioned : status::singular;
  }

  /// The factors carry the roundings of a whole elimination, so one rounding of each may move x by
  /// no more than 1/64. Narrow factors were computed in float, and carry just the last.
  template <class S>
  PIVLET_HOST_DEVICE static constexpr real_for<S> sensitivity_limit() {
    return 1 / (storage_traits<S>::unit_roundoff * (is_narrow<S> ? 24 : 64));
  }
};

}  // namespace pivlet::PIVLET_DETAIL
