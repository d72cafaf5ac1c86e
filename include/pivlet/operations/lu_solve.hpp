// The solve from given factors, as the drivers see it.
#pragma once

#include "pivlet/careful/substitute.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/given_check.hpp"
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
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::substitution_scratch<V>(shapes);
    return careful::factored_solve_scratch<V>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    auto entries = read_factors(scope);
    auto solver = solver_for(scope, entries.view());
    const auto are_valid = solver.read_pivots(pivots);
    return lu::substitute_sides<Mode != mode::unchecked, b>(
        scope, solver, both(are_valid, solver.has_usable_diagonal()), x);
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status unchecked_failure(Scope scope) {
    auto solver = solver_for(scope, read_factors(scope));
    return solver.read_pivots(pivots) ? status::singular : status::invalid_argument;
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    return careful::solve_with_factors<b, true>(
        scope, read_factors(scope), lu::stage::unit, x, finished_sides,
        [](auto& solver) { return solver.read_pivots(pivots); });
  }

 private:
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read_factors(const Scope& scope) {
    return scope.read_square(factors, scope.options().transposed != transposition::none);
  }

  template <class Scope, class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static lu::substitution<Scope, Matrix, true> solver_for(
      Scope& scope, Matrix entries) {
    return {scope, entries, lu::stage::unit, lu::stage::stored};
  }
};

}  // namespace pivlet::PIVLET_DETAIL
