// The LU factorisation, as the drivers see it.
#pragma once

#include "pivlet/careful/factor.hpp"
#include "pivlet/careful/kept_factors.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/scaled_factors.hpp"
#include "pivlet/lu/seal.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct lu_factor_operation : operation_defaults {
  enum { a, factors, pivots };
  using roles = role_list<input<form::square>, output<form::square, a>, output<form::pivots>>;
  static constexpr const char* names[] = {"a", "lu", "pivots"};
  static constexpr unsigned options = option::of_every_operation;
  static constexpr bool has_singular_results = true;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::plain_factors_scratch<V>(shapes);
    return lu::scaled_factors_scratch<V, V, lu::purpose::keeping>(shapes) |
           careful::kept_factors_scratch<V>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      lu::plain_factors<Scope> found(scope);
      const auto usable = found.compute(scope, a);
      store(scope, typename Scope::mask(true), found);
      return {usable};
    } else {
      using R = typename Scope::real;
      lu::scaled_factors<Scope, typename Scope::value, lu::purpose::keeping> found(scope);
      auto matrix = scope.read_square(a);
      auto certified = found.compute(scope, matrix.view());
      if (!any(certified)) return {certified};
      certified = both(certified, survives_unscaling(scope, found));

      // With D holding the rows' scales in their new order, the factors are D^-1 L D and D^-1 U.
      lu::permute(scope, found.pivots.view(), false, found.row_scales.view(), 1);
      scope.for_each_entry(scope.order(), scope.order(), [&](int i, int j) PIVLET_INLINE_LAMBDA {
        const R unscale = reciprocal_of_power(found.row_scales(i));
        found.lu(i, j) = found.lu(i, j) * (j < i ? opaque(unscale * found.row_scales(j)) : unscale);
      });
      scope.sync();
      lu::seal_if_proven(scope, found.lu.view(), found.proven, reach_of_underflow(scope, found, 1),
                         false);
      store(scope, certified, found);
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int /*finished_sides*/) {
    const careful::factoriser<Scope> factoriser(scope);
    const status of_matrix =
        factoriser.judge(double{storage_traits<typename Scope::stored>::unit_roundoff});
    if (!has_result(of_matrix)) return of_matrix;
    return most(of_matrix, careful::kept_factors<Scope>(scope).store(factors, pivots));
  }

 private:
  template <class Scope, class Factors>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted, Factors& found) {
    scope.template write<form::square>(
        factors, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return found.lu(i, j); });
    scope.template write<form::pivots>(pivots, wanted, [&](int k, int /*j*/) PIVLET_INLINE_LAMBDA {
      return found.pivots(k) + constant<typename Scope::real>(1);
    });
  }

  /// `times` the most by which a solve, transposed or not, magnifies an absolute error in each
  /// stored entry. Each meets one ratio of the rows' scales, and one in U a scale as well.
  template <class Scope, class Factors, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R reach_of_underflow(const Scope& scope, Factors& found,
                                                               scalar_of<R> times) {
    const int n = scope.order();
    const R ratio = opaque(found.largest_scale * found.largest_row_sum) + constant<R>(1);
    const R in_rows = found.largest_scale + constant<R>(2 * lu::modest_growth(n));
    return opaque(opaque(opaque(found.inverse_size * R(times)) * ratio) * in_rows) *
           constant<R>(n * n * n);
  }

  /// Whether no entry overflows, and underflow costs no solve more than 8n roundings, or one of a
  /// narrow type. Gradual underflow loses far less than flushing does.
  template <class Scope, class Factors, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask survives_unscaling(
      const Scope& scope, Factors& found) {
    using S = typename Scope::stored;
    using T = scalar_of<R>;
    using traits = storage_traits<S>;
    const T share = is_narrow<S> ? 1
                                 : (reads_subnormals<T>() ? traits::unit_roundoff : 1) /
                                       static_cast<T>(8 * scope.order() + 1);
    const R reach = reach_of_underflow(scope, found, share);
    const R spread = opaque(found.largest_scale * larger(found.largest_row_sum, constant<R>(1)));
    const R growth = constant<R>(4 * lu::modest_growth(scope.order()));
    return both(is_smaller(reach, R(traits::unit_roundoff / traits::underflow_error)),
                is_smaller(larger(spread, found.largest_row_sum) * growth, R(+traits::largest)));
  }
};

}  // namespace pivlet::PIVLET_DETAIL
