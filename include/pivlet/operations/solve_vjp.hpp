// The gradients of the solve, as the drivers see them: Y = A^-T G for B, and -Y X^T for A.
//
// Y is stored first. X is never stored: its columns are added to A's gradient as they are found.
// Each system is factored for itself, since its checks rest on pivots chosen for its own rows.
#pragma once

#include "pivlet/careful/solution_target.hpp"
#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/solve.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/tuned/solve_in_lane.hpp"

namespace pivlet::PIVLET_DETAIL {

struct solve_vjp_operation : gradient_defaults {
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using roles = role_list<input<form::square>, input<form::sides>, input<form::sides>,
                          output<form::square>, output<form::sides, x_gradient>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return lu::checked_solve_scratch<S, S>(shapes) | careful::workspace_size<S>(shapes.order);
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
    using T = typename Scope::real;
    const int n = scope.order();
    const auto solve_carefully_for = [&](bool y, int first) {
      const status verdict =
          careful::solve(scope.members(), scope.remaining_memory(), n, scope.read_square(a, y),
                         careful::right_sides<T>{scope.read_sides(y ? x_gradient : b, first),
                                                 scope.columns() - first},
                         careful::solution_target<T>{scope.operand(b_gradient).from(0, first),
                                                     scope.operand(a_gradient), n, y},
                         careful::requests{false, false, false, &scope.found(), first});
      scope.sync();
      return verdict;
    };
    if (!careful::all_finite(scope, n, scope.columns(), scope.read_sides(b, 0)))
      return status::non_finite;
    const status of_y =
        finished_sides < scope.columns() ? solve_carefully_for(true, finished_sides) : status::ok;
    if (!has_result(of_y)) return of_y;
    const status of_both = most(of_y, solve_carefully_for(false, 0));
    if (of_both != status::ok) return of_both;
    return careful::all_finite(scope, n, n, scope.read_square(a_gradient)) ? status::ok
                                                                           : status::singular;
  }

 private:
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
