// The positive definite solve A X = B, by a Cholesky or an L D L^T factorisation.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/block_scaling.hpp"
#include "pivlet/detail/cholesky/careful_definiteness.hpp"
#include "pivlet/detail/cholesky/defaults.hpp"
#include "pivlet/detail/cholesky/fused_solve.hpp"
#include "pivlet/detail/cholesky/shared_factor.hpp"
#include "pivlet/detail/cholesky/solve.hpp"
#include "pivlet/detail/kernel/block.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/block_algorithm.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct solve_positive_definite_operation : positive_definite_defaults {
  enum { a, b, x };
  using operands = operand_list<in<shape::symmetric>, in<shape::rhs>, out<shape::rhs, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options =
      positive_definite_defaults::options | option::backward_error | option::refine;

  template <class Call>
  using kernels = general_kernels<
      Call, many_vectors_for<Call, cholesky::shared_factor<false>>,
      fused_kernel<Call, cholesky::fused_solve<typename Call::routine, fused_rhs_count<Call>>>,
      column_pairs_kernel<Call, cholesky::fused_solve<typename Call::routine, 2>>,
      block_kernel<Call, lu::block_solve<typename Call::routine, device::definite_block_factors>>>;

  template <class S>
  PIVLET_HOST_DEVICE static constexpr scratch_size recovery_scratch(scratch_shapes shapes) {
    return careful::workspace_size<computed_as<S>>(shapes);
  }

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return shapes.square<V>() + shapes.rhs_panel<V>();
    return cholesky::checked_solve_scratch<V>(shapes) | recovery_scratch<S>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    if constexpr (Mode == mode::unchecked) {
      auto entries = context.template square<typename Context::value>();
      context.read_hermitian(a, entries);
      return cholesky::substitute_unchecked<b>(context, entries.view(),
                                               cholesky::factor(context, entries.view()), x);
    } else {
      if constexpr (Context::is_team) {
        if (asks_for(context, option::refine)) return {false};  // The careful path refines.
      }
      cholesky::checked_solver<Context> solver(context);
      return solver.solve(stored_rhs<b>{}, solver.prepare(a), x);
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static status recover(const Context& context, int finished_rhs) {
    if constexpr (!Context::is_lean) {
      if (wants_condition(context)) {
        Context for_report = context;
        cholesky::scaled_factor<Context> found(for_report);
        careful::factor_in(for_report, a, found);
      }
    }
    return careful::solve_positive_definite(
        context.members(), context.remaining_memory(), context.order(), context.hermitian(a),
        {context.read_rhs(b, finished_rhs), context.columns() - finished_rhs},
        context.operand(x).from(0, finished_rhs),
        careful::requests_in(context, finished_rhs, false));
  }
};

PIVLET_NAMESPACE_END
