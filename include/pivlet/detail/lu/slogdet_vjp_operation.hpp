// The gradient of log |det A|: g A^-T, where g is the result's gradient (Jacobi's formula).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/gradient_formulas.hpp"
#include "pivlet/detail/lu/inverse.hpp"
#include "pivlet/detail/recovery/solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct slogdet_vjp_operation : gradient_defaults {
  enum { a, log_magnitude_gradient, a_gradient };
  using operands = operand_list<in<shape::square>, in<shape::value>, out<shape::square, a>>;
  static constexpr const char* names[] = {"a", "log_magnitude_gradient", "a_gradient"};
  static constexpr bool solves_identity = true;

  template <class Call>
  using kernels = general_kernels<
      Call, formula_kernel<Call, geometry::slogdet_vjp_formula<slogdet_vjp_operation,
                                                               geometry::formula_order<Call>>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 2; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() + (lu::checked_solve_scratch<S, S>(shapes, true) |
                                 careful::workspace_size<S>(shapes.order));
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using R = typename Context::real;
    auto z = context.template square<R>();
    auto certified = lu::find_transposed_inverse(context, a, z.view());
    if (!any(context, certified)) return {certified};
    const R g = context.read_value(log_magnitude_gradient);
    certified = both(certified, is_far_from_overflow(opaque(g * norm_of(context, z.view()))));
    context.template write<shape::square>(
        a_gradient, certified, [&](int i, int j) PIVLET_INLINE_LAMBDA { return g * z(i, j); });
    return {certified};
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using T = typename Context::real;
    const int n = context.order();
    T g = context.read_value(log_magnitude_gradient);
    if (!is_finite(g)) return status::non_finite;
    const array_view<T> z = context.template square<T>();
    const auto solve = [&](careful::right_hand_sides<T> rhs) {
      return careful::solve(context.members(), context.remaining_memory(), n,
                            context.read_square(a), rhs, z.transposed(), careful::no_requests{});
    };
    status verdict = solve(careful::right_hand_sides<T>::identity(n));
    context.sync();
    if (verdict == status::singular && is_smaller(g, T{1})) {
      // The inverse may overflow where its product with g does not.
      context.for_each_entry(n, n, [&](int i, int j) { z(i, j) = i == j ? g : 0; });
      context.sync();
      verdict = solve({read_only(z.transposed()), n});
      context.sync();
      g = 1;
    }
    if (!has_result(verdict)) return verdict;

    const auto entry = [&](int i, int j) { return opaque(g * z(i, j)); };
    if (!careful::all_finite(context, n, n, entry)) return status::singular;
    context.template write<shape::square>(a_gradient, true, entry);
    return verdict;
  }
};

PIVLET_NAMESPACE_END
