// The solve, as the drivers see it.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/solve.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/tuned/solve.hpp"

namespace pivlet::PIVLET_DETAIL {

struct solve_operation : operation_defaults {
  enum { a, b, x };
  using roles = role_list<input<form::square>, input<form::sides>, output<form::sides, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::of_accuracy;

  template <class T, bool Checked, int Columns>
  using tuned = tuned_solve<T, Checked, Columns>;
  static constexpr bool has_checked_blocks = true;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::unchecked_solve_scratch<V>(shapes);
    return lu::checked_solve_scratch<V, V>(shapes) |
           lu::checked_solve_scratch<V, with_part<V, float>>(shapes) |
           careful::workspace_size<V>(shapes.order);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(
      const Scope& scope) {
    using V = typename Scope::value;
    using sides = lu::stored_sides<b>;
    if constexpr (Mode == mode::unchecked) {
      return lu::solve_unchecked<sides>(scope, a, x);
    } else {
      auto matrix = scope.read_square(a);
      int first = 0;
      if constexpr (Mode == mode::mixed_precision) {
        const auto in_float =
            lu::solve_checked<with_part<V, float>, sides>(scope, matrix.view(), x);
        if (in_float.accepted) return in_float;
        first = static_cast<int>(in_float.finished_sides);
        scope.sync();
      }
      return lu::solve_checked<V, sides>(scope, matrix.view(), x, first);
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    return careful::solve_in(scope, scope.read_square(a), {scope.read_sides(b, 0), scope.columns()},
                             x, finished_sides);
  }
};

}  // namespace pivlet::PIVLET_DETAIL
