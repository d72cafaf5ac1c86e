// The solve from a given Cholesky factor, as the drivers see it.
#pragma once

#include "pivlet/careful/substitute.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/given_check.hpp"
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
    return shapes.square<V>() + (Mode == mode::unchecked
                                     ? lu::substitution_scratch<V>(shapes)
                                     : careful::factored_solve_scratch<V>(shapes));
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    auto entries = scope.template square<typename Scope::value>();
    scope.read_hermitian(factor, entries);
    lu::substitution<Scope, decltype(entries.view()), false> solver(
        scope, entries.view(), lu::stage::stored, lu::stage::stored);
    return lu::substitute_sides<Mode != mode::unchecked, b>(scope, solver,
                                                            solver.has_usable_diagonal(), x);
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int finished_sides) {
    const auto entries = scope.template square<typename Scope::value>();
    scope.read_hermitian(factor, entries);
    return careful::solve_with_factors<b, false>(scope, entries, lu::stage::stored, x,
                                                 finished_sides,
                                                 [](auto& /*solver*/) { return true; });
  }
};

}  // namespace pivlet::PIVLET_DETAIL
