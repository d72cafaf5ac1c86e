// The inverse: a solve whose right-hand sides are the identity (Higham, chapter 14).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/fused_inverse.hpp"
#include "pivlet/detail/lu/inverse.hpp"
#include "pivlet/detail/lu/solve.hpp"
#include "pivlet/detail/recovery/solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The output may be the input, so nothing is stored until the checks are done.
struct inverse_operation : operation_defaults {
  enum { a, inverses };
  using operands = operand_list<in<shape::square>, out<shape::square, a>>;
  static constexpr const char* names[] = {"a", "inverses"};
  static constexpr unsigned options =
      option::of_every_operation | option::backward_error | option::refine;
  static constexpr bool solves_identity = true;
  static constexpr int largest_unrolled_on_cpu = 6;

  template <class Call>
  using kernels =
      general_kernels<Call, fused_kernel<Call, lu::fused_inverse<typename Call::routine>>>;

  template <class S>
  PIVLET_HOST_DEVICE static constexpr scratch_size recovery_scratch(scratch_shapes shapes) {
    return shapes.square<S>() + careful::workspace_size<computed_as<S>>(shapes);
  }

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::unchecked_solve_scratch<V>(shapes);
    return (shapes.square<V>() + lu::checked_solve_scratch<V, V>(shapes, true)) |
           recovery_scratch<S>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    if constexpr (Mode != mode::unchecked) {
      auto x = context.template square<V>();
      const auto accepted = lu::invert_by_factors(context, a, x.view(), false);
      write_square<shape::square>(context, inverses, accepted, x);
      return {accepted};
    } else if constexpr (Context::is_team) {
      return lu::solve_unchecked<identity_rhs>(context, a, inverses);
    } else {
      lu::plain_factors<Context> found(context, a);
      auto x = square_for_inverse(context, found.lu);
      invert(context,
             triangles<array_view<V>>{found.lu.view(), diagonal_kind::unit, diagonal_kind::stored},
             x.view(), found.pivots.view());
      write_square<shape::square>(context, inverses, found.is_usable, x);
      return {found.is_usable};
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static status recover(Context context, int /*finished_rhs*/) {
    const auto copy = context.copy_square(a);
    return careful::solve_in(
        context, copy,
        careful::right_hand_sides<typename Context::stored>::identity(context.order()), inverses,
        0);
  }
};

PIVLET_NAMESPACE_END
