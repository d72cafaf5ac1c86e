// The Cholesky factorisation, as the drivers see it.
#pragma once

#include "pivlet/careful/factor_error.hpp"
#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/scaled_factor.hpp"
#include "pivlet/lu/seal.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct cholesky_operation : positive_definite_defaults {
  enum { a, factor };
  using roles = role_list<input<form::symmetric>, output<form::symmetric, a>>;
  static constexpr const char* names[] = {"a", "factor"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    return Mode == mode::unchecked ? shapes.square<V>() : llt::scaled_factor_scratch<V>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      auto entries = scope.template square<typename Scope::value>();
      scope.read_hermitian(a, entries);
      const auto usable = llt::factor(scope, entries.view());
      store(scope, usable, entries.view());
      return {usable};
    } else {
      llt::scaled_factor<Scope> found(scope);
      auto certified = found.compute(scope, a);
      if (!any(certified)) return {certified};
      certified = both(certified, found.template is_definite<llt::purpose::keeping>(scope, a));
      const auto reach = found.inverse_size * reach_of_underflow(scope, found);
      certified = both(certified, can_ignore_underflow<Scope>(reach));
      found.report_condition(scope, a);
      unscale(scope, found);
      lu::seal_if_proven(scope, found.entries.view(), found.proven, reach, true);
      if constexpr (is_narrow<typename Scope::stored>)
        certified = both(certified, is_in_range(scope, found.entries.view()));
      store(scope, certified, found.entries.view());
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    using S = typename Scope::stored;
    llt::scaled_factor<Scope> found(scope);
    status verdict = careful::factor_in(scope, a, found);
    if (!has_result(verdict)) return verdict;
    unscale(scope, found);
    // The inverse of a matrix that was proven definite is under 1 / u.
    const auto reach = reach_of_underflow(scope, found) / real_traits<real_for<S>>::unit_roundoff;
    if (verdict == status::ok && !can_ignore_underflow<Scope>(reach) &&
        !survives_underflow(scope, found))
      verdict = status::ill_conditioned;
    store(scope, true, found.entries);
    const int n = scope.order();
    if (!careful::all_finite(scope, n, n,
                             [&](int i, int j) { return rounded_to<S>(found.entries(i, j)); }))
      return status::singular;
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i)
      verdict = most(verdict, careful::judge_rounding<S>(found.entries(i, i)));
    return verdict;
  }

 private:
  /// The most by which a solve magnifies an absolute error in each entry of A or L, over the size
  /// of the scaled inverse: by those rows' scales, and then by the ratio of the largest to the
  /// smallest.
  template <class Scope, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static R reach_of_underflow(const Scope& scope,
                                                               llt::scaled_factor<Scope>& found) {
    const R largest_scale = largest_entry(scope, found.scales.view());
    const R largest_root = largest_over_rows(
        scope, [&](int i) PIVLET_INLINE_LAMBDA { return reciprocal_of_power(found.scales(i)); });
    const R scale = larger(largest_scale, constant<R>(1));
    const int n = scope.order();
    return opaque(opaque(opaque(largest_scale * largest_root) * scale) * scale) *
           constant<R>(4 * n * n);
  }

  template <class Scope, class R>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> can_ignore_underflow(R reach) {
    using traits = storage_traits<typename Scope::stored>;
    return is_smaller(reach, R(traits::unit_roundoff / traits::underflow_error));
  }

  /// Of the unscaled factor. An error is harmless if it is far under a rounding of the scaled
  /// matrix, after the ratio of the scales has magnified it.
  template <class Scope>
  PIVLET_HOST_DEVICE static bool survives_underflow(const Scope& scope,
                                                    const llt::scaled_factor<Scope>& found) {
    using S = typename Scope::stored;
    const int n = scope.order();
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
        scope.members(), n,
        [=, matrix = scope.hermitian(a)](int i, int j) {
          return times_power_of_two(widen(matrix.get(i, j)), exponent(i) + exponent(j));
        },
        lower, [=](int k, int j) { return conjugate(lower(j, k)); },
        [=](int /*i*/, int /*j*/) { return harmless; });
  }

  /// Row i of L has the size of the root of its diagonal entry.
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void unscale(const Scope& scope,
                                                       llt::scaled_factor<Scope>& found) {
    scope.for_each_entry(scope.order(), scope.order(), [&](int i, int j) PIVLET_INLINE_LAMBDA {
      found.entries(i, j) = found.entries(i, j) * reciprocal_of_power(found.scales(most(i, j)));
    });
    scope.sync();
  }

  /// Roots have half the exponent, so only a narrow type's damping can take them out of range.
  template <class Scope, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask is_in_range(const Scope& scope,
                                                                           array_view<V> l) {
    using traits = storage_traits<typename Scope::stored>;
    typename Scope::mask are_normal(true);
    scope.for_each(0, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      are_normal = both(are_normal, is_smaller(V(+traits::smallest_normal), l(i, i)));
    });
    return both(scope.all(are_normal), is_smaller(norm_of(scope, l), V(+traits::largest)));
  }

  template <class Scope, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted, array_view<V> l) {
    const bool is_upper = scope.options().is_upper();
    scope.template write<form::symmetric>(factor, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      return i == j || (i < j) == is_upper ? l(i, j) : constant<V>(0);
    });
  }
};

}  // namespace pivlet::PIVLET_DETAIL
