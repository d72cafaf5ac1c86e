// The gradients of the positive definite solve, given X's gradient G: Y = A^-1 G for B, and the
// symmetric part of -Y X^T for A (after Giles, 2008). Y is stored first, and X is never stored.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/cholesky/careful_definiteness.hpp"
#include "pivlet/detail/cholesky/solve.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/recovery/solution_target.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct solve_positive_definite_vjp_operation : gradient_defaults {
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using operands = operand_list<in<shape::symmetric>, in<shape::rhs>, in<shape::rhs>,
                                out<shape::symmetric>, out<shape::rhs, x_gradient>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};
  static constexpr unsigned options =
      gradient_defaults::options | option::triangle | option::of_damping;

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 3; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() +
           (cholesky::checked_solve_scratch<S>(shapes) | careful::workspace_size<S>(shapes.order));
  }

  /// The outcome's `finished_rhs` counts the columns of Y.
  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using R = typename Context::real;
    auto products = context.template square<R>();
    cholesky::checked_solver<Context> solver(context);
    outcome<R> tried{solver.prepare(a)};
    PIVLET_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
      const auto take = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
        if (pass == 0) {
          context.template write<shape::rhs>(b_gradient, accepted, solution, first);
        } else {
          add_products(context, solution, first, products.view());
        }
        return accepted;
      };
      const outcome<R> solved =
          solver.solve(chosen_rhs{pass == 0 ? x_gradient : b}, tried.accepted, take);
      tried = {solved.accepted, pass == 0 ? solved.finished_rhs : tried.finished_rhs};
    }
    if (!any(context, tried.accepted)) return tried;
    const R size = store_gradient(context, tried.accepted, products.view());
    return {both(tried.accepted, is_far_from_overflow(size)), tried.finished_rhs};
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int finished_rhs) {
    using T = typename Context::real;
    const int n = context.order();
    const array_view<T> products = context.template square<T>();
    const auto rhs_at = [&](int position, int first) {
      return careful::right_hand_sides<T>{context.read_rhs(position, first),
                                          context.columns() - first};
    };
    const auto solve_for = [&](bool y, int first) {
      const status verdict =
          careful::solve(context.members(), context.remaining_memory(), n, context.hermitian(a),
                         rhs_at(y ? x_gradient : b, first),
                         careful::solution_target<T>{context.operand(b_gradient).from(0, first),
                                                     {products.data, products.row_stride, 1},
                                                     n,
                                                     y},
                         careful::requests{false, false, false, &context.found(), first});
      context.sync();
      return verdict;
    };
    const int rhs_left = context.columns() - finished_rhs;
    if (!careful::all_finite(context, n, context.columns(), rhs_at(b, 0)) ||
        !careful::all_finite(context, n, rhs_left, rhs_at(x_gradient, finished_rhs)))
      return status::non_finite;
    status verdict = careful::judge_definiteness(context.members(), context.remaining_memory(),
                                                 context.hermitian(a));
    if (has_result(verdict) && rhs_left > 0) verdict = most(verdict, solve_for(true, finished_rhs));
    if (has_result(verdict)) verdict = most(verdict, solve_for(false, 0));
    if (!has_result(verdict)) return verdict;
    return is_finite(store_gradient(context, true, products)) ? verdict : status::singular;
  }

 private:
  /// Adds the panel at `first` to -Y X^T, in `products`.
  template <class Context, class Solution, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void add_products(const Context& context, Solution x,
                                                            int first, array_view<R> products) {
    auto y = context.read_rhs(b_gradient, first);
    if (first == 0) clear(context, products);
    for (int rhs = 0; rhs < context.rhs_count_from(first); ++rhs)
      subtract_outer_product(context, y.view(), x, rhs, products);
  }

  /// Stores the symmetric part of `products`, and returns its largest magnitude, or a NaN. In
  /// packed storage, an entry off the diagonal stands for two, and gets their sum.
  template <class Context, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R store_gradient(const Context& context,
                                                           typename Context::mask wanted,
                                                           array_view<R> products) {
    const R share = constant<R>(context.options().has(option::packed) ? 1 : 0.5);
    const R lambda = context.damping().relative;
    running_largest<R> largest;
    context.template write<shape::symmetric>(
        a_gradient, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          const R entry = i == j ? multiply_add(lambda, products(i, i), products(i, i))
                                 : opaque(products(i, j) + products(j, i)) * share;
          largest.add(entry);
          return entry;
        });
    return context.largest_of(largest.value());
  }
};

PIVLET_NAMESPACE_END
