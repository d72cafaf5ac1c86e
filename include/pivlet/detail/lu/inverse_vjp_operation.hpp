// The gradient of the inverse: -Z G Z, where Z = A^-T and G is the result's gradient. See Giles, An
// extended collection of matrix derivative results (2008).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/gradient_formulas.hpp"
#include "pivlet/detail/lu/inverse.hpp"
#include "pivlet/detail/recovery/gradient_solve.hpp"
#include "pivlet/detail/recovery/solve.hpp"
#include "pivlet/detail/recovery/wide_number.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct inverse_vjp_operation : gradient_defaults {
  enum { a, inverse_gradient, a_gradient };
  using operands =
      operand_list<in<shape::square>, in<shape::square>, out<shape::square, inverse_gradient>>;
  static constexpr const char* names[] = {"a", "inverse_gradient", "a_gradient"};
  static constexpr bool solves_identity = true;

  template <class Call>
  using kernels = general_kernels<
      Call, formula_kernel<Call, geometry::inverse_vjp_formula<inverse_vjp_operation,
                                                               geometry::formula_order<Call>>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 4; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.square<S>() +
           (lu::checked_solve_scratch<S, S>(shapes, true) |
            gradient_solve_scratch<S>(shapes.order) |
            (shapes.square<S>() + shapes.square<S>() + shapes.column<careful::wide_number>()));
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    auto z = context.template square<typename Context::value>();
    // Out of line, so that its arrays and those of the products are not on the stack together.
    const auto certified =
        compiled_once<Context>([context, target = z.view()]() PIVLET_INLINE_LAMBDA {
          return lu::find_transposed_inverse(context, a, target);
        });
    if (!any(context, certified)) return {certified};
    return {multiply(context, z.view(), certified)};
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using T = typename Context::real;
    const int n = context.order();
    const auto g = context.read_square(inverse_gradient);
    if (!careful::all_finite(context, n, n, g)) return status::non_finite;
    const array_view<T> z = context.template square<T>();
    const status of_inverse = gradient_solve(
        context.members(), context.remaining_memory(), n, context.read_square(a),
        careful::right_hand_sides<T>::identity(n), z.transposed(), careful::no_requests{});
    if (!has_result(of_inverse)) return of_inverse;
    context.sync();
    return multiply(context, z, true) || multiply_widely(context, z) ? of_inverse
                                                                     : status::singular;
  }

 private:
  /// Stores the gradient, unless overflow or an early underflow may have spoilt it. A NaN or an
  /// infinity in G always reaches the result.
  template <class Context, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> multiply(const Context& outer, array_view<R> z,
                                                              mask_of<R> wanted) {
    return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      Context context = outer;
      auto g = context.read_square(inverse_gradient);
      auto halfway = context.template square<R>();
      auto whole = context.template square<R>();
      find_negated_product(context, g.view(), z, halfway.view());
      find_negated_product(context, z, halfway.view(), whole.view());

      const R size = norm_of(context, whole.view());
      const R lowest = norm_of(context, z) * R(+real_traits<scalar_of<R>>::smallest_safe);
      const auto no_underflow =
          either(!is_smaller(size, lowest), is_zero(norm_of(context, g.view())));
      const auto accepted = both(wanted, both(is_far_from_overflow(size), no_underflow));
      context.template write<shape::square>(
          a_gradient, accepted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return -whole(i, j); });
      return accepted;
    });
  }

  /// The same with unbounded exponents, a column at a time. Returns whether the gradient is finite.
  template <class Context, class T>
  PIVLET_HOST_DEVICE static bool multiply_widely(Context context, array_view<T> z) {
    using careful::wide_number;
    const int n = context.order();
    const auto g = context.read_square(inverse_gradient);
    const array_view<T> whole = context.template square<T>();
    const array_view<wide_number> half = context.template column<wide_number>();
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      context.for_each(0, n, [&](int i) {
        half(i) = wide_number::sum_of_products(
            n, [&](int k) { return g(i, k); }, [&](int k) { return z(k, j); });
      });
      context.sync();
      context.for_each(0, n, [&](int i) {
        const wide_number sum = wide_number::sum_of_products(
            n, [&](int k) { return -z(i, k); }, half);
        whole(i, j) = opaque(static_cast<T>(sum.value()));
      });
      context.sync();
    }
    const bool is_finite_gradient = careful::all_finite(context, n, n, whole);
    context.template write<shape::square>(a_gradient, is_finite_gradient, whole);
    return is_finite_gradient;
  }
};

PIVLET_NAMESPACE_END
