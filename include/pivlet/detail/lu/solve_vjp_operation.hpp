// The gradients of A X = B, given X's gradient G: Y = A^-T G for B, and -Y X^T for A. See Giles, An
// extended collection of matrix derivative results (2008).
//
// Y is stored first. X is never stored: its columns are added to A's gradient as they are found. A
// and A^T are factored separately, since each check rests on pivots chosen for its own rows.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/gradient_formulas.hpp"
#include "pivlet/detail/lu/solve.hpp"
#include "pivlet/detail/lu/solve_in_lane.hpp"
#include "pivlet/detail/recovery/gradient_solve.hpp"
#include "pivlet/detail/recovery/solution_target.hpp"
#include "pivlet/detail/recovery/solve.hpp"
#include "pivlet/detail/recovery/wide_number.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct solve_vjp_operation : gradient_defaults {
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using operands = operand_list<in<shape::square>, in<shape::rhs>, in<shape::rhs>,
                                out<shape::square>, out<shape::rhs, x_gradient>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};

  template <class Call>
  using kernels = general_kernels<
      Call, formula_kernel<Call, geometry::solve_vjp_formula<solve_vjp_operation,
                                                             geometry::formula_order<Call>>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 3; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return lu::checked_solve_scratch<S, S>(shapes) | gradient_solve_scratch<S>(shapes.order) |
           shapes.column<S>();
  }

  /// The outcome's `finished_rhs` counts the columns of Y.
  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(
      const Context& context) {
    using R = typename Context::real;
    // A team adds up -Y X^T in the output. The others have a square of their own for it.
    auto products = [&]() PIVLET_INLINE_LAMBDA {
      if constexpr (Context::is_team) {
        return array_view<R>{};
      } else {
        return context.template square<R>();
      }
    }();
    outcome<R> tried{typename Context::mask(true)};
    PIVLET_ROLLED
    for (int pass = 0; pass < 2 && any(context, tried.accepted); ++pass) {
      const outcome<R> solved = solve_for(context, pass == 0, products.view());
      tried = {both(tried.accepted, solved.accepted),
               pass == 0 ? solved.finished_rhs : tried.finished_rhs};
    }
    if constexpr (!Context::is_team) {
      if (!any(context, tried.accepted)) return tried;
      tried.accepted =
          both(tried.accepted, is_far_from_overflow(norm_of(context, products.view())));
      write_square<shape::square>(context, a_gradient, tried.accepted, products);
    }
    return tried;
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int finished_rhs) {
    const int n = context.order();
    if (!careful::all_finite(context, n, context.columns(), context.read_rhs(b, 0)))
      return status::non_finite;
    const status of_y =
        finished_rhs < context.columns() ? find_y(context, finished_rhs) : status::ok;
    if (!has_result(of_y)) return of_y;
    const status of_x =
        solve_with_a(context, {context.read_rhs(b, 0), context.columns()},
                     {context.operand(b_gradient), context.operand(a_gradient), n, false});
    const status of_both = most(of_y, of_x);
    if (!has_result(of_both)) return of_both;
    return careful::all_finite(context, n, n, context.read_square(a_gradient)) ? of_both
                                                                               : status::singular;
  }

 private:
  template <class Context, class T = typename Context::real>
  PIVLET_HOST_DEVICE static status solve_with_a(const Context& context,
                                                careful::right_hand_sides<T> rhs,
                                                careful::solution_target<T> target) {
    const status verdict = gradient_solve(
        context.members(), context.remaining_memory(), context.order(), context.read_square(a), rhs,
        target, careful::requests{false, false, false, &context.found(), 0});
    context.sync();
    return verdict;
  }

  /// Finds and stores Y's columns from `first` on.
  template <class Context>
  PIVLET_HOST_DEVICE static status find_y(const Context& context, int first) {
    using T = typename Context::real;
    const int n = context.order();
    const status verdict = careful::solve(
        context.members(), context.remaining_memory(), n, context.read_square(a, true),
        careful::right_hand_sides<T>{context.read_rhs(x_gradient, first),
                                     context.columns() - first},
        careful::solution_target<T>{context.operand(b_gradient).from(0, first),
                                    context.operand(a_gradient), n, true},
        careful::requests{false, false, false, &context.found(), first});
    context.sync();
    return verdict == status::singular ? find_y_by_inverse(context, first) : verdict;
  }

  /// The solve for Y also fails where a gradient exists: if all of Y underflows, or if rounding
  /// leaves a pivot in A but none in A^T. This finds Y's columns from `first` on as A^-T G instead.
  /// If Y replaces G, the failed solve has left G, or zeros, or an overflow.
  template <class Context>
  PIVLET_HOST_DEVICE static status find_y_by_inverse(Context context, int first) {
    using T = typename Context::real;
    const int n = context.order();
    const int count = context.columns() - first;
    const auto g = context.read_rhs(x_gradient, first);
    if (!careful::all_finite(context, n, count, g)) return status::singular;

    const auto inverse = context.operand(a_gradient);  // Not needed until X is found.
    const status of_inverse = solve_with_a(context, careful::right_hand_sides<T>::identity(n),
                                           {inverse, inverse, n, true});
    if (!has_result(of_inverse)) return of_inverse;

    const auto y = context.operand(b_gradient).from(0, first);
    const array_view<T> column = context.template column<T>();
    PIVLET_ROLLED
    for (int j = 0; j < count; ++j) {
      context.for_each(0, n, [&](int i) {
        const auto sum = careful::wide_number::sum_of_products(
            n, [&](int k) { return inverse(k, i); }, [&](int k) { return g(k, j); });
        column(i) = opaque(static_cast<T>(sum.value()));
      });
      context.sync();
      context.for_each(0, n, [&](int i) { y(i, j) = column(i); });
      context.sync();
    }
    return careful::all_finite(context, n, count, y) ? status::ill_conditioned : status::singular;
  }

  template <class Context, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<R> solve_for(const Context& context, bool y,
                                                               array_view<R> products) {
    return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      const auto take = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
        if (!y) return add_products(context, accepted, solution, first, products);
        context.template write<shape::rhs>(b_gradient, accepted, solution, first);
        return accepted;
      };
      auto matrix = context.read_square(a, y);
      const chosen_rhs reader{y ? x_gradient : b};
      if constexpr (!Context::is_team && !is_subwarp<Context>) {
        if (context.columns() == 1 && has_fused_solve(matrix.rows)) {
          auto rhs = reader.read(context, 0);
          auto solution = context.template column<R>();
          const auto accepted = take(solve_in_lane(matrix, rhs, solution), solution.view(), 0);
          return outcome<R>{accepted, select(accepted, constant<R>(1), constant<R>(0))};
        }
      }
      return lu::solve_checked<R>(context, matrix.view(), take, 0, reader);
    });
  }

  /// Adds the panel at `first` to -Y X^T. A team returns where the sums are in range.
  template <class Context, class Solution, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> add_products(
      const Context& context, mask_of<R> wanted, Solution x, int first,
      [[maybe_unused]] array_view<R> products) {
    auto y = context.read_rhs(b_gradient, first);
    if constexpr (Context::is_team) {
      const auto so_far = context.read_square(a_gradient);
      running_largest<R> largest;
      context.template write<shape::square>(
          a_gradient, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
            R sum = first == 0 ? constant<R>(0) : so_far(i, j);
            context.repeat(0, context.rhs_count_from(first), [&](int rhs) PIVLET_INLINE_LAMBDA {
              sum = multiply_subtract(y(i, rhs), x(j, rhs), sum);
            });
            largest.add(sum);
            return sum;
          });
      return both(wanted, is_far_from_overflow(context.largest_of(largest.value())));
    } else {
      if (first == 0) clear(context, products);
      subtract_outer_product(context, y.view(), x, 0, products);
      return wanted;
    }
  }
};

PIVLET_NAMESPACE_END
