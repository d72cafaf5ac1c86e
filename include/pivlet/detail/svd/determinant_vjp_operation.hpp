// The gradient of det A: g times the cofactors. For a regular matrix those are det A times A^-T.
// Any other takes them from its singular values, which needs no division (Stewart, "On the adjugate
// matrix", 1998): with A = U S V^T they are U C V^T, where c_i is the product of the other values.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/lu/determinant_operation.hpp"
#include "pivlet/detail/lu/inverse.hpp"
#include "pivlet/detail/svd/singular_system.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct determinant_vjp_operation : gradient_defaults {
  enum { a, determinant_gradient, a_gradient };
  using operands = operand_list<in<shape::square>, in<shape::value>, out<shape::square, a>>;
  static constexpr const char* names[] = {"a", "determinant_gradient", "a_gradient"};
  static constexpr bool solves_identity = true;

  template <class Call>
  using kernels = general_kernels<Call>;
  template <class Context>
  using system_in = orthogonal::singular_system<Context, orthogonal::wanted_vectors::both, dim::n>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 2; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return lu::scaled_factors_scratch<S, S, factor_use::determinant>(shapes) |
           (shapes.square<S>() + lu::checked_solve_scratch<S, S>(shapes, true)) |
           (shapes.square<S>() + shapes.column<int>(2) + shapes.column<S>() +
            system_in<sizing_context<S>>::scratch(shapes));
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using R = typename Context::real;
    using T = scalar_of<R>;
    R determinant = constant<R>(0);
    auto certified = find_determinant(context, determinant);
    if (!any(context, certified)) return {certified};
    auto z = context.template square<R>();
    certified = both(certified, lu::find_transposed_inverse(context, a, z.view()));
    const R g = context.read_value(determinant_gradient);
    const R factor = opaque(g * determinant);
    const R floor(+real_traits<T>::smallest_safe);
    certified =
        both(both(certified, is_far_from_overflow(opaque(factor * norm_of(context, z.view())))),
             both(is_smaller(floor, determinant), either(is_zero(g), is_smaller(floor, factor))));
    context.template write<shape::square>(
        a_gradient, certified, [&](int i, int j) PIVLET_INLINE_LAMBDA { return factor * z(i, j); });
    return {certified};
  }

  /// Rows and then columns are scaled by powers of two. The cofactors then err by a few roundings
  /// of the largest, times the first value over the last but one.
  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using T = typename Context::real;
    const int n = context.order();
    const auto given = context.read_square(a);
    const T g = context.read_value(determinant_gradient);
    if (!careful::all_finite(context, n, n, orthogonal::entries_of(given)) || !is_finite(g))
      return status::non_finite;
    const array_view<T> total = context.template square<T>();
    const array_view<int> of_rows = context.template column<int>();
    const array_view<int> of_columns = context.template column<int>();
    const array_view<T> shares = context.template column<T>();
    system_in<Context> system(context);

    using orthogonal::largest_exponent;
    context.for_each(0, n, [&](int i) {
      of_rows(i) = largest_exponent(n, [&](int j) { return exponent_of(widen(given(i, j))); });
    });
    context.sync();
    context.for_each(0, n, [&](int j) {
      of_columns(j) =
          largest_exponent(n, [&](int i) { return exponent_of(widen(given(i, j))) - of_rows(i); });
      PIVLET_ROLLED
      for (int i = 0; i < orthogonal::padded<Context>(n); ++i)
        system.q(j, i) = i < n ? static_cast<T>(times_power_of_two(widen(given(i, j)),
                                                                   -of_rows(i) - of_columns(j)))
                               : 0;
    });
    system.compute(context);
    if (!system.found.has_result()) return system.found.of_lane(0);

    // The largest c_i is the last. It is `mantissa` times 2^`exponent`, and the others are its
    // shares.
    int exponent = is_zero(g) ? 0 : exponent_of(widen(g));
    double mantissa = times_power_of_two(system.is_q_mirror ? -widen(g) : widen(g), -exponent);
    PIVLET_ROLLED
    for (int k = 0; k < n; ++k) {
      if (k + 1 < n) mantissa *= widen(system.signed_value(k) * system.unit);
      const int own = is_zero(mantissa) ? 0 : exponent_of(mantissa);
      mantissa = times_power_of_two(mantissa, -own);
      exponent += own + of_rows(k) + of_columns(k);
    }
    context.for_each(0, n, [&](int k) {
      shares(k) = k + 1 == n          ? 1
                  : is_zero(mantissa) ? 0
                                      : system.signed_value(n - 1) / system.signed_value(k);
    });
    context.sync();
    running_largest<T> largest;
    const auto unscaled = [&](double entry, int removed) {
      return static_cast<T>(times_power_of_two(entry * mantissa, exponent - removed));
    };
    orthogonal::find_product(
        context, n, n, n, [&](int i, int k) { return system.q(k, i) * shares(k); },
        [&](int k, int j) { return system.p(k, j); },
        [&](int i, int j, T sum) {
          largest.add(total(i, j) = opaque(unscaled(widen(sum), of_rows(i) + of_columns(j))));
        });
    const T size = context.largest_of(largest.value());
    if (!is_finite(size)) return status::singular;
    context.template write<shape::square>(a_gradient, true,
                                          [&](int i, int j) { return total(i, j); });
    if (n == 1 || is_zero(g)) return status::ok;

    const double error = 4.0 * n * real_traits<T>::unit_roundoff * widen(system.signed_value(0)) /
                         widen(system.signed_value(n - 2));
    const int least_removed = -largest_exponent(n, [&](int i) { return -of_rows(i); }) -
                              largest_exponent(n, [&](int j) { return -of_columns(j); });
    const T bound = larger_magnitude(unscaled(opaque(error), least_removed),
                                     T{real_traits<T>::smallest_normal});
    return is_smaller(bound, size / 16) ? status::ok : status::ill_conditioned;
  }

 private:
  template <class Context, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> find_determinant(Context context,
                                                                      R& determinant) {
    if constexpr (lu::has_cofactors<Context>) {
      if (2 <= context.order() && context.order() <= 4) {
        return lu::with_small_square(context, context.read_square(a),
                                     [&](const auto& square) PIVLET_INLINE_LAMBDA {
                                       return thread::find_determinant_checked(square, determinant);
                                     });
      }
    }
    lu::scaled_factors<Context, R, factor_use::determinant> found(context);
    auto square = context.read_square(a);
    const auto certified = found.compute(context, square.view());
    if (any(context, certified))
      determinant =
          multiply_pivots(context, found.lu.view(), found.pivots.view(), found.row_scales.view())
              .value();
    context.sync();
    return certified;
  }
};

PIVLET_NAMESPACE_END
