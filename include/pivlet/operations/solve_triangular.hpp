// The triangular solve, as the drivers see it.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/given_check.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

/// The matrix that the options describe, with its zeros, for the careful path.
template <class S>
struct triangular_matrix {
  strided_matrix<const S> entries;
  bool is_lower;
  bool is_unit;
  bool is_conjugated;

  PIVLET_HOST_DEVICE computed_as<S> get(int i, int j) const {
    if (i == j ? is_unit : (j < i) != is_lower) return constant<computed_as<S>>(i == j ? 1 : 0);
    return is_conjugated ? conjugate(entries.get(i, j)) : entries.get(i, j);
  }
};

struct solve_triangular_operation : operation_defaults {
  enum { a, b, x };
  using roles = role_list<input<form::square>, input<form::sides>, output<form::sides, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options =
      option::of_every_operation | option::transposition | option::triangle | option::diagonal;
  static constexpr unsigned required_options = option::triangle;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::substitution_scratch<V>(shapes);
    return (lu::substitution_check_scratch<V>(shapes) + lu::with_inverse<V>(shapes, 0)) |
           careful::workspace_size<V>(shapes.order);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    const auto& chosen = scope.options();
    const bool is_lower = chosen.stored_triangle == triangle::lower;
    const lu::stage kind =
        chosen.stored_diagonal == diagonal::unit ? lu::stage::unit : lu::stage::stored;
    auto entries = scope.read_square(a, chosen.transposed != transposition::none);
    lu::substitution<Scope, decltype(entries.view()), false> solver(
        scope, entries.view(), is_lower ? kind : lu::stage::absent,
        is_lower ? lu::stage::absent : kind);
    return lu::substitute_sides<Mode != mode::unchecked, b>(scope, solver,
                                                            solver.has_usable_diagonal(), x);
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    const auto& chosen = scope.options();
    const bool is_transposed = chosen.transposed != transposition::none;
    const triangular_matrix<typename Scope::stored> matrix{
        scope.read_square(a, is_transposed),
        (chosen.stored_triangle == triangle::lower) != is_transposed,
        chosen.stored_diagonal == diagonal::unit,
        chosen.transposed == transposition::conjugate_transposed};
    return careful::solve_in(scope, matrix, {scope.read_sides(b, 0), scope.columns()}, x,
                             finished_sides);
  }
};

}  // namespace pivlet::PIVLET_DETAIL
