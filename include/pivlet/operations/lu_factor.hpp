// The LU factorisation, as the drivers see it.
#pragma once

#include "pivlet/careful/factor.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/scaled_factors.hpp"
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
    return lu::scaled_factors_scratch<V, V>(shapes) | careful::factor_scratch<V>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      lu::plain_factors<Scope> found(scope);
      const auto usable = found.compute(scope, a);
      store(scope, typename Scope::mask(true), found.pivots,
            [&](int i, int j) PIVLET_INLINE_LAMBDA { return found.lu(i, j); });
      return {usable};
    } else {
      using S = typename Scope::stored;
      lu::scaled_factors<Scope, typename Scope::value, lu::purpose::keeping> found(scope);
      auto matrix = scope.read_square(a);
      auto certified = found.compute(scope, matrix.view(),
                                     is_narrow<S> ? 2 * storage_traits<S>::unit_roundoff : 0);
      if (!any(certified)) return {certified};
      certified = both(certified, survives_unscaling(scope, found));

      // With D holding the rows' scales in their new order, the factors are D^-1 L D and D^-1 U.
      lu::permute(scope, found.pivots.view(), false, found.row_scales.view(), 1);
      store(scope, certified, found.pivots, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        const auto unscale = reciprocal_of_power(found.row_scales(i));
        return found.lu(i, j) * (j < i ? opaque(unscale * found.row_scales(j)) : unscale);
      });
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int /*finished_sides*/) {
    const careful::factoriser<Scope> factoriser(scope);
    const status of_matrix =
        factoriser.judge(double{storage_traits<typename Scope::stored>::unit_roundoff});
    return has_result(of_matrix) ? most(of_matrix, factoriser.store_factors(factors, pivots))
                                 : of_matrix;
  }

 private:
  template <class Scope, class Pivots, class Entry>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted, Pivots& rows,
                                                     Entry entry) {
    scope.template write<form::square>(factors, wanted, entry);
    scope.template write<form::pivots>(pivots, wanted, [&](int k, int /*j*/) PIVLET_INLINE_LAMBDA {
      return rows(k) + constant<typename Scope::real>(1);
    });
  }

  /// Whether no entry overflows, and no underflow costs more than a rounding of the smallest pivot.
  template <class Scope, class Factors>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask survives_unscaling(
      const Scope& scope, Factors& found) {
    using R = typename Scope::real;
    using traits = storage_traits<typename Scope::stored>;
    const R one = constant<R>(1);
    const R spread = opaque(found.largest_scale * larger(found.largest_row_sum, one));
    const R smallest_pivot_reciprocal = largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA {
      return reciprocal_of_power(unit_of(found.lu(i, i)));
    });
    const R growth = constant<R>(4 * lu::modest_growth(scope.order()));
    return both(is_smaller(opaque(spread * larger(smallest_pivot_reciprocal, one)),
                           R(traits::unit_roundoff / traits::underflow_error)),
                is_smaller(larger(spread, found.largest_row_sum) * growth, R(+traits::largest)));
  }
};

}  // namespace pivlet::PIVLET_DETAIL
