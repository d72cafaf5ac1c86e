// The gradient of log |det A|, as the drivers see it: g Z, where Z is the transposed inverse.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/inverse.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/scope/products.hpp"

namespace pivlet::PIVLET_DETAIL {

struct slogdet_vjp_operation : gradient_defaults {
  enum { a, log_magnitude_gradient, a_gradient };
  using roles = role_list<input<form::square>, input<form::value>, output<form::square, a>>;
  static constexpr const char* names[] = {"a", "log_magnitude_gradient", "a_gradient"};
  static constexpr bool solves_identity = true;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() + (lu::checked_solve_scratch<S, S>(shapes, true) |
                                 careful::workspace_size<S>(shapes.order));
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    using R = typename Scope::real;
    auto z = scope.template square<R>();
    auto certified = lu::find_transposed_inverse(scope, a, z.view());
    if (!any(certified)) return {certified};
    const R g = scope.read_value(log_magnitude_gradient);
    certified = both(certified, is_far_from_overflow(opaque(g * norm_of(scope, z.view()))));
    scope.template write<form::square>(
        a_gradient, certified, [&](int i, int j) PIVLET_INLINE_LAMBDA { return g * z(i, j); });
    return {certified};
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    using T = typename Scope::real;
    const int n = scope.order();
    T g = scope.read_value(log_magnitude_gradient);
    if (!is_finite(g)) return status::non_finite;
    const array_view<T> z = scope.template square<T>();
    const auto solve = [&](careful::right_sides<T> sides) {
      return careful::solve(scope.members(), scope.remaining_memory(), n, scope.read_square(a),
                            sides, z.transposed(), careful::no_requests{});
    };
    status verdict = solve(careful::right_sides<T>::identity(n));
    scope.sync();
    if (verdict == status::singular && is_smaller(g, T{1})) {
      // The inverse may overflow where its product with g does not.
      scope.for_each_entry(n, n, [&](int i, int j) { z(i, j) = i == j ? g : 0; });
      scope.sync();
      verdict = solve({read_only(z.transposed()), n});
      scope.sync();
      g = 1;
    }
    if (!has_result(verdict)) return verdict;

    const auto entry = [&](int i, int j) { return opaque(g * z(i, j)); };
    if (!careful::all_finite(scope, n, n, entry)) return status::singular;
    scope.template write<form::square>(a_gradient, true, entry);
    return verdict;
  }
};

}  // namespace pivlet::PIVLET_DETAIL
