// The Cholesky factorisation A = L L^H, as LAPACK's potrf.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/careful_definiteness.hpp"
#include "pivlet/detail/cholesky/defaults.hpp"
#include "pivlet/detail/cholesky/scaled_factor.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/recovery/factor_error.hpp"
#include "pivlet/detail/triangular/seal.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct cholesky_operation : positive_definite_defaults {
  enum { a, factor };
  using operands = operand_list<in<shape::symmetric>, out<shape::symmetric, a>>;
  static constexpr const char* names[] = {"a", "factor"};

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 1; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    return Mode == mode::unchecked ? shapes.square<V>()
                                   : cholesky::scaled_factor_scratch<V>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    if constexpr (Mode == mode::unchecked) {
      auto entries = context.template square<typename Context::value>();
      context.read_hermitian(a, entries);
      const auto usable = cholesky::factor(context, entries.view());
      store(context, usable, entries);
      return {usable};
    } else {
      cholesky::scaled_factor<Context> found(context);
      auto certified = found.compute(context, a);
      if (!any(context, certified)) return {certified};
      certified = both(certified, found.template is_definite<factor_use::keeping>(context, a));
      const auto magnification = found.inverse_size * underflow_magnification(context, found);
      certified = both(certified, can_ignore_underflow<Context>(magnification));
      found.report_condition(context, a);
      unscale(context, found);
      seal_if_proven(context, found.entries.view(), found.proven, magnification, true);
      if constexpr (is_narrow<typename Context::stored>)
        certified = both(certified, is_in_range(context, found.entries.view()));
      store(context, certified, found.entries);
      return {certified};
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using S = typename Context::stored;
    cholesky::scaled_factor<Context> found(context);
    status verdict = careful::factor_in(context, a, found);
    if (!has_result(verdict)) return verdict;
    unscale(context, found);
    // Once the scaled matrix is proven definite, its inverse has a norm under 1 / u.
    const auto magnification =
        underflow_magnification(context, found) / real_traits<real_for<S>>::unit_roundoff;
    if (verdict == status::ok && !can_ignore_underflow<Context>(magnification) &&
        !survives_underflow(context, found))
      verdict = status::ill_conditioned;
    store(context, true, found.entries);
    const int n = context.order();
    if (!careful::all_finite(context, n, n,
                             [&](int i, int j) { return rounded_to<S>(found.entries(i, j)); }))
      return status::singular;
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i)
      verdict = most(verdict, careful::judge_rounding<S>(found.entries(i, i)));
    return verdict;
  }

 private:
  /// The most by which a solve magnifies an absolute error in every entry of A or L, divided by the
  /// norm of the scaled inverse. Scaling multiplies the error by two rows' scales, and unscaling x
  /// by the ratio of the largest scale to the smallest.
  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R underflow_magnification(
      const Context& context, cholesky::scaled_factor<Context>& found) {
    const R largest_scale = largest_entry(context, found.scales.view());
    const R largest_root = largest_over_rows(
        context, [&](int i) PIVLET_INLINE_LAMBDA { return reciprocal_of_power(found.scales(i)); });
    const R scale = larger(largest_scale, constant<R>(1));
    const int n = context.order();
    return opaque(opaque(opaque(largest_scale * largest_root) * scale) * scale) *
           constant<R>(4 * n * n);
  }

  template <class Context, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> can_ignore_underflow(R magnification) {
    using traits = storage_traits<typename Context::stored>;
    return is_smaller(magnification, R(traits::unit_roundoff / traits::underflow_error));
  }

  /// Whether underflow in the unscaled factor is harmless: far under a rounding of the scaled
  /// matrix, even after the ratio of the scales has magnified it.
  template <class Context>
  PIVLET_HOST_DEVICE static bool survives_underflow(const Context& context,
                                                    const cholesky::scaled_factor<Context>& found) {
    using S = typename Context::stored;
    const int n = context.order();
    const auto exponent = [scales = found.scales](int i) {
      return careful::factor_peak + exponent_of(double{scales(i)});
    };
    int lowest = -no_exponent;
    int highest = no_exponent;
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i) {
      lowest = least(lowest, exponent(i));
      highest = most(highest, exponent(i));
    }
    const double harmless =
        times_power_of_two(double{storage_traits<S>::unit_roundoff} / (16 * n * n),
                           2 * careful::factor_peak - (highest - lowest));
    const auto lower = [=, l = found.entries](int i, int k) {
      return times_power_of_two(widen(rounded_to<S>(l(i, k))), exponent(i));
    };
    return careful::survives_underflow<S>(
        context.members(), n,
        [=, matrix = context.hermitian(a)](int i, int j) {
          return times_power_of_two(widen(matrix.get(i, j)), exponent(i) + exponent(j));
        },
        lower, [=](int k, int j) { return conjugate(lower(j, k)); },
        [=](int /*i*/, int /*j*/) { return harmless; });
  }

  /// Turns the factor of D A D into that of A, by dividing row i of L by its scale.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void unscale(const Context& context,
                                                       cholesky::scaled_factor<Context>& found) {
    if (rescale_by_simd(context, found.entries.view(), found.scales.view(), found.entries.view(),
                        [](auto of_row, auto of_column, auto is_lower) PIVLET_INLINE_LAMBDA {
                          return reciprocal_of_power(select(is_lower, of_row, of_column));
                        }))
      return;
    map_entries(
        context, found.entries.view(), found.entries.view(),
        [&](int j) PIVLET_INLINE_LAMBDA { return reciprocal_of_power(found.scales(j)); },
        [&](auto entry, int i, auto of_column, int side) PIVLET_INLINE_LAMBDA {
          return entry * (side < 0 ? of_column : reciprocal_of_power(found.scales(i)));
        });
  }

  /// Whether L fits a 16-bit type. Roots halve exponents, so only damping can make that fail.
  template <class Context, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask is_in_range(const Context& context,
                                                                             array_view<V> l) {
    using traits = storage_traits<typename Context::stored>;
    typename Context::mask are_normal(true);
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      are_normal =
          both(are_normal, is_smaller(V(+traits::smallest_normal), diagonal_at(context, l, i)));
    });
    return both(context.all(are_normal), is_smaller(norm_of(context, l), V(+traits::largest)));
  }

  template <class Context, class Square>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted, Square& l) {
    using V = typename Context::value;
    const bool is_upper = context.options().is_upper();
    [[maybe_unused]] const auto in_triangle = [is_upper](V entry, int side) PIVLET_INLINE_LAMBDA {
      return side == 0 || (side < 0) == is_upper ? entry : constant<V>(0);
    };
    if constexpr (is_subwarp<Context>) {
      map_entries(context, l, l, no_column{},
                  [&](V entry, int /*i*/, int /*v*/, int side)
                      PIVLET_INLINE_LAMBDA { return in_triangle(entry, side); });
      write_square<shape::symmetric>(context, factor, wanted, l);
    } else if constexpr (Context::is_team) {
      context.template write<shape::symmetric>(factor, wanted,
                                               square_entries<V>{l, is_upper, !is_upper});
    } else {
      context.template write<shape::symmetric>(
          factor, wanted,
          [&](int i, int j) PIVLET_INLINE_LAMBDA { return in_triangle(l(i, j), i - j); });
    }
  }
};

PIVLET_NAMESPACE_END
