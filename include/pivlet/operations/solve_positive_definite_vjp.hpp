// The gradients of the positive definite solve, as the drivers see them: Y = A^-1 G for B, and the
// symmetric part of -Y X^T for A. Y is stored first, and X is never stored.
#pragma once

#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/careful/solution_target.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/solve.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct solve_positive_definite_vjp_operation : gradient_defaults {
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using roles = role_list<input<form::symmetric>, input<form::sides>, input<form::sides>,
                          output<form::symmetric>, output<form::sides, x_gradient>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};
  static constexpr unsigned options =
      gradient_defaults::options | option::triangle | option::of_damping;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() +
           (llt::checked_solve_scratch<S>(shapes) | careful::workspace_size<S>(shapes.order));
  }

  /// The finished sides are those of Y.
  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    using R = typename Scope::real;
    auto products = scope.template square<R>();
    llt::checked_solver<Scope> solver(scope);
    outcome<R> tried{solver.prepare(a)};
    PIVLET_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
      const auto take = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
        if (pass == 0) {
          scope.template write<form::sides>(b_gradient, accepted, solution, first);
        } else {
          add_products(scope, solution, first, products.view());
        }
        return accepted;
      };
      const outcome<R> solved =
          solver.solve(lu::chosen_sides{pass == 0 ? x_gradient : b}, tried.accepted, take);
      tried = {solved.accepted, pass == 0 ? solved.finished_sides : tried.finished_sides};
    }
    if (!any(tried.accepted)) return tried;
    const R size = store_gradient(scope, tried.accepted, products.view());
    return {both(tried.accepted, is_far_from_overflow(size)), tried.finished_sides};
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int finished_sides) {
    using T = typename Scope::real;
    const int n = scope.order();
    const array_view<T> products = scope.template square<T>();
    const auto sides_of = [&](int position, int first) {
      return careful::right_sides<T>{scope.read_sides(position, first), scope.columns() - first};
    };
    const auto solve_for = [&](bool y, int first) {
      const status verdict =
          careful::solve(scope.members(), scope.remaining_memory(), n, scope.hermitian(a),
                         sides_of(y ? x_gradient : b, first),
                         careful::solution_target<T>{scope.operand(b_gradient).from(0, first),
                                                     {products.data, products.row_stride, 1},
                                                     n,
                                                     y},
                         careful::requests{false, false, false, &scope.found(), first});
      scope.sync();
      return verdict;
    };
    const int sides_left = scope.columns() - finished_sides;
    if (!careful::all_finite(scope, n, scope.columns(), sides_of(b, 0)) ||
        !careful::all_finite(scope, n, sides_left, sides_of(x_gradient, finished_sides)))
      return status::non_finite;
    status verdict =
        careful::judge_definiteness(scope.members(), scope.remaining_memory(), scope.hermitian(a));
    if (has_result(verdict) && sides_left > 0)
      verdict = most(verdict, solve_for(true, finished_sides));
    if (has_result(verdict)) verdict = most(verdict, solve_for(false, 0));
    if (!has_result(verdict)) return verdict;
    return is_finite(store_gradient(scope, true, products)) ? verdict : status::singular;
  }

 private:
  /// Of the columns of X and Y that start at `first`, to -Y X^T.
  template <class Scope, class Solution, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void add_products(const Scope& scope, Solution x,
                                                            int first, array_view<R> products) {
    auto y = scope.read_sides(b_gradient, first);
    scope.for_each_entry(scope.order(), scope.order(), [&](int i, int j) PIVLET_INLINE_LAMBDA {
      R sum = first == 0 ? constant<R>(0) : products(i, j);
      scope.repeat(0, scope.sides_from(first), [&](int side) PIVLET_INLINE_LAMBDA {
        sum = multiply_subtract(y(i, side), x(j, side), sum);
      });
      products(i, j) = sum;
    });
    scope.sync();
  }

  /// Returns the largest entry, or NaN if any is. A packed one off the diagonal stands for two.
  template <class Scope, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R store_gradient(const Scope& scope,
                                                           typename Scope::mask wanted,
                                                           array_view<R> products) {
    const R share = constant<R>(scope.options().has(option::packed) ? 1 : 0.5);
    const R lambda = scope.damping().relative;
    running_largest<R> largest;
    scope.template write<form::symmetric>(
        a_gradient, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          const R entry = i == j ? multiply_add(lambda, products(i, i), products(i, i))
                                 : opaque(products(i, j) + products(j, i)) * share;
          largest.add(entry);
          return entry;
        });
    return scope.largest_of(largest.value());
  }
};

}  // namespace pivlet::PIVLET_DETAIL
