// The solve from a given Cholesky factor, as LAPACK's potrs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/cholesky/shared_factor.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/recovery/given_factors.hpp"
#include "pivlet/detail/triangular/given_solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Read as a Hermitian matrix, the factor is L and L^H in one square, like the two of an LU.
struct cholesky_solve_operation : operation_defaults {
  enum { factor, b, x };
  using operands = operand_list<in<shape::symmetric>, in<shape::rhs>, out<shape::rhs, b>>;
  static constexpr const char* names[] = {"factor", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::triangle;

  static constexpr bool needs_more_registers = true;
  static constexpr int largest_unrolled_on_cpu = largest_unrolled_order;

  template <class Call>
  using kernels = general_kernels<Call, many_vectors_for<Call, cholesky::shared_factor<true>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    return shapes.square<V>() + (Mode == mode::unchecked
                                     ? substitution_scratch<V>(shapes)
                                     : careful::factored_solve_scratch<V>(shapes));
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    auto entries = context.template square<typename Context::value>();
    context.read_hermitian(factor, entries);
    substitution<Context, decltype(entries.view()), false> solver(
        context, entries.view(), diagonal_kind::stored, diagonal_kind::stored);
    return substitute_each_rhs<Mode != mode::unchecked, stored_rhs<b>>(
        context, solver, solver.has_usable_diagonal(), x);
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int finished_rhs) {
    const auto entries = context.template square<typename Context::value>();
    context.read_hermitian(factor, entries);
    return careful::solve_with_factors<stored_rhs<b>, false>(context, entries,
                                                             diagonal_kind::stored, x, finished_rhs,
                                                             [](auto& /*solver*/) { return true; });
  }
};

PIVLET_NAMESPACE_END
