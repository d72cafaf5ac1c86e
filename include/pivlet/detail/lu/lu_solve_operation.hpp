// The solve from given LU factors, as LAPACK's getrs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/shared_factors.hpp"
#include "pivlet/detail/recovery/given_factors.hpp"
#include "pivlet/detail/triangular/given_solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct lu_solve_operation : operation_defaults {
  enum { factors, pivots, b, x };
  using operands =
      operand_list<in<shape::square>, in<shape::pivots>, in<shape::rhs>, out<shape::rhs, b>>;
  static constexpr const char* names[] = {"lu", "pivots", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::transposition;

  static constexpr bool needs_more_registers = true;
  static constexpr int largest_unrolled_on_cpu = largest_unrolled_order;

  template <class Call>
  using kernels = general_kernels<Call, many_vectors_for<Call, lu::given_triangles<true>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return substitution_scratch<V>(shapes);
    return careful::factored_solve_scratch<V>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    auto entries = read_factors(context);
    auto solver = solver_for(context, entries.view());
    const auto are_valid = solver.read_pivots(pivots);
    return substitute_each_rhs<Mode != mode::unchecked, stored_rhs<b>>(
        context, solver, both(are_valid, solver.has_usable_diagonal()), x);
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool has_valid_operands(const Context& context) {
    return has_valid_pivots(context, pivots);
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int finished_rhs) {
    return careful::solve_with_factors<stored_rhs<b>, true>(
        context, read_factors(context), diagonal_kind::unit, x, finished_rhs,
        [](auto& solver) { return solver.read_pivots(pivots); });
  }

 private:
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read_factors(const Context& context) {
    return context.read_square(factors, context.options().transposed != transposition::none);
  }

  template <class Context, class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static substitution<Context, Matrix, true> solver_for(
      Context& context, Matrix entries) {
    return {context, entries, diagonal_kind::unit, diagonal_kind::stored};
  }
};

PIVLET_NAMESPACE_END
