// The LU factorisation PA = LU, in the format of LAPACK's getrf.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/careful_determinant.hpp"
#include "pivlet/detail/lu/careful_factors.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/scaled_factors.hpp"
#include "pivlet/detail/triangular/seal.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct lu_factor_operation : operation_defaults {
  enum { a, factors, pivots };
  using operands = operand_list<in<shape::square>, out<shape::square, a>, out<shape::pivots>>;
  static constexpr const char* names[] = {"a", "lu", "pivots"};
  static constexpr unsigned options = option::of_every_operation;
  static constexpr bool has_singular_results = true;

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 3;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::plain_factors_scratch<V>(shapes);
    return lu::scaled_factors_scratch<V, V, factor_use::keeping>(shapes) |
           careful::kept_factors_scratch<V>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    if constexpr (Mode == mode::unchecked) {
      lu::plain_factors<Context> found(context, a);
      store(context, typename Context::mask(true), found);
      return {found.is_usable};
    } else {
      using R = typename Context::real;
      lu::scaled_factors<Context, typename Context::value, factor_use::keeping> found(context);
      auto matrix = context.read_square(a);
      auto certified = found.compute(context, matrix.view());
      if (!any(context, certified)) return {certified};
      certified = both(certified, survives_unscaling(context, found));

      // With D holding the rows' scales in their new order, the factors are D^-1 L D and D^-1 U.
      permute(context, found.pivots.view(), false, found.row_scales.view(), 1);
      if (!rescale_by_simd(context, found.lu.view(), found.row_scales.view(), found.lu.view(),
                           [](auto of_row, auto of_column, auto is_lower) PIVLET_INLINE_LAMBDA {
                             const auto unscale = reciprocal_of_power(of_row);
                             return select(is_lower, unscale * of_column, unscale);
                           })) {
        map_entries(context, found.lu.view(), found.lu.view(), found.row_scales.view(),
                    [&](auto entry, int i, R of_column, int side) PIVLET_INLINE_LAMBDA {
                      const R unscale = reciprocal_of_power(found.row_scales(i));
                      return entry * (side > 0 ? opaque(unscale * of_column) : unscale);
                    });
      }
      seal_if_proven(context, found.lu.view(), found.proven,
                     underflow_magnification(context, found, 1), false);
      store(context, certified, found);
      return {certified};
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int /*finished_rhs*/) {
    const careful::factoriser<Context> factoriser(context);
    const status of_matrix =
        factoriser.judge(double{storage_traits<typename Context::stored>::unit_roundoff});
    if (!has_result(of_matrix)) return of_matrix;
    return most(of_matrix, careful::kept_factors<Context>(context).store(factors, pivots));
  }

 private:
  template <class Context, class Factors>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted,
                                                     Factors& found) {
    write_square<shape::square>(context, factors, wanted, found.lu);
    context.template write<shape::pivots>(
        pivots, wanted, [&](int k, int /*j*/) PIVLET_INLINE_LAMBDA {
          return found.pivots(k) + constant<typename Context::real>(1);
        });
  }

  /// `times` the most by which a solve, transposed or not, magnifies an absolute error in every
  /// stored entry. Unscaling multiplies it by a ratio of two rows' scales, and in U by a scale too.
  template <class Context, class Factors, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R underflow_magnification(const Context& context,
                                                                    Factors& found,
                                                                    scalar_of<R> times) {
    const int n = context.order();
    const R ratio = opaque(found.largest_scale * found.largest_row_sum) + constant<R>(1);
    const R in_rows = found.largest_scale + constant<R>(2 * lu::modest_growth(n));
    return opaque(opaque(opaque(found.inverse_size * R(times)) * ratio) * in_rows) *
           constant<R>(n * n * n);
  }

  /// Whether no entry overflows once unscaled, and underflow costs no solve more than 8n roundings,
  /// or one of a 16-bit type. Gradual underflow loses far less than flushing does.
  template <class Context, class Factors, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask survives_unscaling(
      const Context& context, Factors& found) {
    using S = typename Context::stored;
    using T = scalar_of<R>;
    using traits = storage_traits<S>;
    const T share = is_narrow<S> ? 1
                                 : (reads_subnormals<T>() ? traits::unit_roundoff : 1) /
                                       static_cast<T>(8 * context.order() + 1);
    const R magnification = underflow_magnification(context, found, share);
    const R spread = opaque(found.largest_scale * larger(found.largest_row_sum, constant<R>(1)));
    const R growth = constant<R>(4 * lu::modest_growth(context.order()));
    return both(is_smaller(magnification, R(traits::unit_roundoff / traits::underflow_error)),
                is_smaller(larger(spread, found.largest_row_sum) * growth, R(+traits::largest)));
  }
};

PIVLET_NAMESPACE_END
