// The inverse, as the drivers see it: a solve whose right-hand sides are the identity.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/inverse.hpp"
#include "pivlet/lu/solve.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/tuned/inverse.hpp"

namespace pivlet::PIVLET_DETAIL {

/// The output may be the input, so nothing is stored until the checks are done.
struct inverse_operation : operation_defaults {
  enum { a, inverses };
  using roles = role_list<input<form::square>, output<form::square, a>>;
  static constexpr const char* names[] = {"a", "inverses"};
  static constexpr unsigned options =
      option::of_every_operation | option::backward_error | option::refine;
  static constexpr bool solves_identity = true;

  template <class T, bool Checked, int Columns>
  using tuned = tuned_inverse<T, Checked>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::unchecked_solve_scratch<V>(shapes);
    return (shapes.square<V>() + lu::checked_solve_scratch<V, V>(shapes, true)) |
           (shapes.square<S>() + careful::workspace_size<V>(shapes.order));
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      return lu::solve_unchecked<lu::identity_sides>(scope, a, inverses);
    } else {
      auto x = scope.template square<typename Scope::value>();
      auto matrix = scope.read_square(a);
      const auto accepted = lu::invert_by_factors(scope, matrix.view(), x.view(), false);
      scope.template write<form::square>(
          inverses, accepted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return x(i, j); });
      return {accepted};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    const auto copy = scope.copy_square(a);
    return careful::solve_in(scope, copy,
                             careful::right_sides<typename Scope::stored>::identity(scope.order()),
                             inverses, 0);
  }
};

}  // namespace pivlet::PIVLET_DETAIL
