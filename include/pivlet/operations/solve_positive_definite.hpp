// The positive definite solve, as the drivers see it.
#pragma once

#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/solve.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/tuned/solve_positive_definite.hpp"

namespace pivlet::PIVLET_DETAIL {

struct solve_positive_definite_operation : positive_definite_defaults {
  enum { a, b, x };
  using roles = role_list<input<form::symmetric>, input<form::sides>, output<form::sides, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options =
      positive_definite_defaults::options | option::backward_error | option::refine;

  template <class T, bool Checked, int Columns>
  using tuned = std::conditional_t<Columns == 1, tuned_solve_positive_definite<T, Checked>, void>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return shapes.square<V>() + shapes.block<V>();
    return llt::checked_solve_scratch<V>(shapes) | careful::workspace_size<V>(shapes.order);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      auto entries = scope.template square<typename Scope::value>();
      scope.read_hermitian(a, entries);
      return llt::substitute_unchecked<b>(scope, entries.view(), llt::factor(scope, entries.view()),
                                          x);
    } else {
      if constexpr (Scope::is_team) {
        if (scope.options().has(option::refine)) return {false};  // The careful path refines.
      }
      llt::checked_solver<Scope> solver(scope);
      return solver.solve(lu::stored_sides<b>{}, solver.prepare(a), x);
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    const auto& chosen = scope.options();
    if (chosen.wants_condition()) {
      Scope for_report = scope;
      llt::scaled_factor<Scope> found(for_report);
      careful::factor_in(for_report, a, found);
    }
    return careful::solve_positive_definite(
        scope.members(), scope.remaining_memory(), scope.order(), scope.hermitian(a),
        {scope.read_sides(b, finished_sides), scope.columns() - finished_sides},
        scope.operand(x).from(0, finished_sides),
        careful::requests{chosen.has(option::refine), false, chosen.has(option::backward_error),
                          &scope.found(), finished_sides});
  }
};

}  // namespace pivlet::PIVLET_DETAIL
