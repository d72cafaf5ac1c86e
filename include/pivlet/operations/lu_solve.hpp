// The solve from given factors, as the drivers see it.
#pragma once

#include "pivlet/careful/substitute.hpp"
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
    return lu::substitute_sides<checked, b>(scope, solver,
                                            both(are_valid, solver.has_usable_diagonal()), x,
                                            lu::sensitivity_limit<S>());
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status unchecked_failure(Scope scope) {
    auto solver = solver_for<false>(scope, read_factors(scope));
    return solver.read_pivots(pivots) ? status::singular : status::invalid_argument;
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int finished_sides) {
    auto solver = solver_for<true>(scope, read_factors(scope));
    return solver.read_pivots(pivots)
               ? careful::substitute_regardless<b>(scope, solver, scope.read_square(factors), x,
                                                   finished_sides)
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
};

}  // namespace pivlet::PIVLET_DETAIL
