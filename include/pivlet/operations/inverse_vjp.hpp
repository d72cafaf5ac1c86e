// The gradient of the inverse, as the drivers see it: -Z G Z, where Z is the transposed inverse.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/careful/wide_number.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/inverse.hpp"
#include "pivlet/operations/defaults.hpp"
#include "pivlet/operations/gradient_solve.hpp"
#include "pivlet/scope/products.hpp"

namespace pivlet::PIVLET_DETAIL {

struct inverse_vjp_operation : gradient_defaults {
  enum { a, inverse_gradient, a_gradient };
  using roles =
      role_list<input<form::square>, input<form::square>, output<form::square, inverse_gradient>>;
  static constexpr const char* names[] = {"a", "inverse_gradient", "a_gradient"};
  static constexpr bool solves_identity = true;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() +
           (lu::checked_solve_scratch<S, S>(shapes, true) |
            gradient_solve_scratch<S>(shapes.order) |
            (shapes.square<S>() + shapes.square<S>() + shapes.column<careful::wide_number>()));
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    auto z = scope.template square<typename Scope::value>();
    // Out of line, so that its arrays and those of the products are not on the stack together.
    const auto certified = compiled_once<Scope>([scope, target = z.view()]() PIVLET_INLINE_LAMBDA {
      return lu::find_transposed_inverse(scope, a, target);
    });
    if (!any(certified)) return {certified};
    return {multiply(scope, z.view(), certified)};
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    using T = typename Scope::real;
    const int n = scope.order();
    const auto g = scope.read_square(inverse_gradient);
    if (!careful::all_finite(scope, n, n, g)) return status::non_finite;
    const array_view<T> z = scope.template square<T>();
    const status of_inverse = gradient_solve(
        scope.members(), scope.remaining_memory(), n, scope.read_square(a),
        careful::right_sides<T>::identity(n), z.transposed(), careful::no_requests{});
    if (!has_result(of_inverse)) return of_inverse;
    scope.sync();
    return multiply(scope, z, true) || multiply_widely(scope, z) ? of_inverse : status::singular;
  }

 private:
  /// Stores the gradient, unless overflow or an early underflow may have spoilt it. A NaN or an
  /// infinity in G always reaches the result.
  template <class Scope, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> multiply(const Scope& outer, array_view<R> z,
                                                              mask_of<R> wanted) {
    return compiled_once<Scope>([=]() PIVLET_INLINE_LAMBDA {
      Scope scope = outer;
      auto g = scope.read_square(inverse_gradient);
      auto half = scope.template square<R>();
      auto whole = scope.template square<R>();
      find_negated_product(scope, g.view(), z, half.view());
      find_negated_product(scope, z, half.view(), whole.view());

      const R size = norm_of(scope, whole.view());
      const R lowest = norm_of(scope, z) * R(+real_traits<scalar_of<R>>::smallest_safe);
      const auto no_underflow =
          either(!is_smaller(size, lowest), is_zero(norm_of(scope, g.view())));
      const auto accepted = both(wanted, both(is_far_from_overflow(size), no_underflow));
      scope.template write<form::square>(
          a_gradient, accepted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return -whole(i, j); });
      return accepted;
    });
  }

  /// The same in an unbounded range, a column at a time. Returns whether the gradient is finite.
  template <class Scope, class T>
  PIVLET_HOST_DEVICE static bool multiply_widely(Scope scope, array_view<T> z) {
    using careful::wide_number;
    const int n = scope.order();
    const auto g = scope.read_square(inverse_gradient);
    const array_view<T> whole = scope.template square<T>();
    const array_view<wide_number> half = scope.template column<wide_number>();
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      scope.for_each(0, n, [&](int i) {
        half(i) = wide_number::sum_of_products(
            n, [&](int k) { return g(i, k); }, [&](int k) { return z(k, j); });
      });
      scope.sync();
      scope.for_each(0, n, [&](int i) {
        const wide_number sum = wide_number::sum_of_products(
            n, [&](int k) { return -z(i, k); }, half);
        whole(i, j) = opaque(static_cast<T>(sum.value()));
      });
      scope.sync();
    }
    const bool is_finite_gradient = careful::all_finite(scope, n, n, whole);
    scope.template write<form::square>(a_gradient, is_finite_gradient, whole);
    return is_finite_gradient;
  }
};

}  // namespace pivlet::PIVLET_DETAIL
