// The solve A X = B, by LU with partial pivoting.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/block.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/block_algorithm.hpp"
#include "pivlet/detail/lu/fused_solve.hpp"
#include "pivlet/detail/lu/shared_factors.hpp"
#include "pivlet/detail/lu/solve.hpp"
#include "pivlet/detail/recovery/solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct solve_operation : operation_defaults {
  enum { a, b, x };
  using operands = operand_list<in<shape::square>, in<shape::rhs>, out<shape::rhs, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options = option::of_every_operation | option::of_accuracy;

  template <class Call>
  using kernels = general_kernels<
      Call, many_vectors_for<Call, lu::factors_of_matrix>,
      fused_kernel<Call, lu::fused_solve<typename Call::routine, fused_rhs_count<Call>>>,
      column_pairs_kernel<Call, lu::fused_solve<typename Call::routine, 2>>,
      block_kernel<Call, lu::block_solve<typename Call::routine>>>;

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
    if (Mode == mode::unchecked) return lu::unchecked_solve_scratch<V>(shapes);
    return lu::checked_solve_scratch<V, V>(shapes) |
           lu::checked_solve_scratch<V, with_part<V, float>>(shapes) | recovery_scratch<S>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(
      const Context& context) {
    using V = typename Context::value;
    using reader = stored_rhs<b>;
    if constexpr (Mode == mode::unchecked) {
      return lu::solve_unchecked<reader>(context, a, x);
    } else {
      auto matrix = context.read_square(a);
      int first = 0;
      if constexpr (Mode == mode::mixed_precision) {
        const auto in_float =
            lu::solve_checked<with_part<V, float>, reader>(context, matrix.view(), x);
        if (in_float.accepted) return in_float;
        first = static_cast<int>(in_float.finished_rhs);
        context.sync();
      }
      return lu::solve_checked<V, reader>(context, matrix.view(), x, first);
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static status recover(const Context& context, int finished_rhs) {
    return careful::solve_in(context, context.read_square(a),
                             {context.read_rhs(b, 0), context.columns()}, x, finished_rhs);
  }
};

PIVLET_NAMESPACE_END
