// The solve from a given Cholesky factor, as the drivers see it.
#pragma once

#include "pivlet/careful/substitute.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/solve.hpp"
#include "pivlet/lu/given_factors.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

/// Read as a Hermitian matrix, the factor is L and L^H in one square, like the two of an LU.
struct cholesky_solve_operation : operation_defaults {
  enum { factor, b, x };
  using roles = role_list<input<form::symmetric>, input<form::sides>, output<form::sides, b>>;
  static constexpr const char* names[] = {"factor", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::triangle;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return shapes.square<V>() + shapes.block<V>();
    return shapes.square<widened<V>>() + lu::given_factors_scratch<widened<V>, true>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    auto entries = scope.template square<typename Scope::value>();
    scope.read_hermitian(factor, entries);
    const auto usable = lu::has_nonzero_diagonal(scope, entries.view());
    if constexpr (Mode == mode::unchecked) {
      return llt::substitute_unchecked<b>(scope, entries.view(), usable, x);
    } else {
      auto solver = solver_for(scope, entries.view());
      return lu::substitute_sides<true, b>(scope, solver, usable, x,
                                           lu::sensitivity_limit<typename Scope::stored>());
    }
  }

  /// In double, where no scaling of a float matrix can make the estimate overflow.
  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    careful::widened_scope<Scope> wide{scope};
    const auto entries = wide.template square<widened<typename Scope::value>>();
    wide.read_hermitian(factor, entries);
    auto solver = solver_for(wide, entries);
    return careful::substitute_regardless<b>(
        scope, solver, entries, x, finished_sides,
        double{lu::sensitivity_limit<typename Scope::stored>()});
  }

 private:
  template <class Scope, class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static lu::substitution<Scope, Matrix, true, false> solver_for(
      Scope& scope, Matrix entries) {
    return {scope, entries, lu::stage::stored, lu::stage::stored};
  }
};

}  // namespace pivlet::PIVLET_DETAIL
