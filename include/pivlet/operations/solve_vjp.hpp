// The gradients of the solve, as the drivers see them: Y = A^-T G for B, and -Y X^T for A.
//
// Y is stored first. X is never stored: its columns are added to A's gradient as they are found.
// Each system is factored for itself, since its checks rest on pivots chosen for its own rows.
#pragma once

#include "pivlet/careful/solution_target.hpp"
#include "pivlet/careful/solve.hpp"
#include "pivlet/careful/wide_number.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/solve.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/operations/gradient_solve.hpp"
#include "pivlet/tuned/solve_in_lane.hpp"

namespace pivlet::PIVLET_DETAIL {

struct solve_vjp_operation : gradient_defaults {
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using roles = role_list<input<form::square>, input<form::sides>, input<form::sides>,
                          output<form::square>, output<form::sides, x_gradient>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return lu::checked_solve_scratch<S, S>(shapes) | gradient_solve_scratch<S>(shapes.order) |
           shapes.column<S>();
  }

  /// The finished sides are those of Y.
  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(
      const Scope& scope) {
    auto tried = solve_for(scope, true);
    if (!any(tried.accepted)) return tried;
    tried.accepted = both(tried.accepted, solve_for(scope, false).accepted);
    return tried;
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int finished_sides) {
    const int n = scope.order();
    if (!careful::all_finite(scope, n, scope.columns(), scope.read_sides(b, 0)))
      return status::non_finite;
    const status of_y =
        finished_sides < scope.columns() ? find_y(scope, finished_sides) : status::ok;
    if (!has_result(of_y)) return of_y;
    const status of_x =
        solve_with_a(scope, {scope.read_sides(b, 0), scope.columns()},
                     {scope.operand(b_gradient), scope.operand(a_gradient), n, false});
    const status of_both = most(of_y, of_x);
    if (!has_result(of_both)) return of_both;
    return careful::all_finite(scope, n, n, scope.read_square(a_gradient)) ? of_both
                                                                           : status::singular;
  }

 private:
  template <class Scope, class T = typename Scope::real>
  PIVLET_HOST_DEVICE static status solve_with_a(const Scope& scope, careful::right_sides<T> sides,
                                                careful::solution_target<T> target) {
    const status verdict = gradient_solve(
        scope.members(), scope.remaining_memory(), scope.order(), scope.read_square(a), sides,
        target, careful::requests{false, false, false, &scope.found(), 0});
    scope.sync();
    return verdict;
  }

  /// Y's columns from `first` on.
  template <class Scope>
  PIVLET_HOST_DEVICE static status find_y(const Scope& scope, int first) {
    using T = typename Scope::real;
    const int n = scope.order();
    const status verdict = careful::solve(
        scope.members(), scope.remaining_memory(), n, scope.read_square(a, true),
        careful::right_sides<T>{scope.read_sides(x_gradient, first), scope.columns() - first},
        careful::solution_target<T>{scope.operand(b_gradient).from(0, first),
                                    scope.operand(a_gradient), n, true},
        careful::requests{false, false, false, &scope.found(), first});
    scope.sync();
    return verdict == status::singular ? find_y_by_inverse(scope, first) : verdict;
  }

  /// The solve for Y also fails where a gradient exists: if all of Y underflows, or if rounding
  /// leaves a pivot in A but none in A^T. This finds Y's columns from `first` on as A^-T G instead.
  /// If Y replaces G, the failed solve has left G, or zeros, or an overflow.
  template <class Scope>
  PIVLET_HOST_DEVICE static status find_y_by_inverse(Scope scope, int first) {
    using T = typename Scope::real;
    const int n = scope.order();
    const int count = scope.columns() - first;
    const auto g = scope.read_sides(x_gradient, first);
    if (!careful::all_finite(scope, n, count, g)) return status::singular;

    const auto inverse = scope.operand(a_gradient);  // Not needed until X is found.
    const status of_inverse =
        solve_with_a(scope, careful::right_sides<T>::identity(n), {inverse, inverse, n, true});
    if (!has_result(of_inverse)) return of_inverse;

    const auto y = scope.operand(b_gradient).from(0, first);
    const array_view<T> column = scope.template column<T>();
    PIVLET_ROLLED
    for (int j = 0; j < count; ++j) {
      scope.for_each(0, n, [&](int i) {
        const auto sum = careful::wide_number::sum_of_products(
            n, [&](int k) { return inverse(k, i); }, [&](int k) { return g(k, j); });
        column(i) = opaque(static_cast<T>(sum.value()));
      });
      scope.sync();
      scope.for_each(0, n, [&](int i) { y(i, j) = column(i); });
      scope.sync();
    }
    return careful::all_finite(scope, n, count, y) ? status::ill_conditioned : status::singular;
  }

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> solve_for(
      const Scope& scope, bool y) {
    using R = typename Scope::real;
    return compiled_once<Scope>([=]() PIVLET_INLINE_LAMBDA {
      const auto take = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
        if (!y) return add_products(scope, accepted, solution, first);
        scope.template write<form::sides>(b_gradient, accepted, solution, first);
        return accepted;
      };
      auto matrix = scope.read_square(a, y);
      const lu::chosen_sides sides{y ? x_gradient : b};
      if constexpr (!Scope::is_team) {
        if (scope.columns() == 1 && has_tuned_solve(matrix.rows)) {
          auto side = sides.read(scope, 0);
          auto solution = scope.template column<R>();
          const auto accepted = take(solve_tuned(matrix, side, solution), solution.view(), 0);
          return outcome<R>{accepted, select(accepted, constant<R>(1), constant<R>(0))};
        }
      }
      return lu::solve_checked<R>(scope, matrix.view(), take, 0, sides);
    });
  }

  /// Of the columns of X and Y that start at `first`. Returns where the sums are in range.
  template <class Scope, class Solution>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask add_products(
      const Scope& scope, typename Scope::mask wanted, Solution x, int first) {
    using R = typename Scope::real;
    auto y = scope.read_sides(b_gradient, first);
    const int width = scope.sides_from(first);
    running_largest<R> largest;
    const auto add_to = [&](auto so_far) PIVLET_INLINE_LAMBDA {
      scope.template write<form::square>(
          a_gradient, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
            R sum = so_far(i, j);
            scope.repeat(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
              sum = multiply_subtract(y(i, side), x(j, side), sum);
            });
            largest.add(sum);
            return sum;
          });
    };
    if (first == 0) {
      add_to([](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); });
    } else {
      auto so_far = scope.read_square(a_gradient);
      add_to(so_far.view());
    }
    return both(wanted, is_far_from_overflow(scope.largest_of(largest.value())));
  }
};

}  // namespace pivlet::PIVLET_DETAIL
