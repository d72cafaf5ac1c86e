// The Cholesky factorisation, as the drivers see it.
#pragma once

#include "pivlet/careful/factor_underflow.hpp"
#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/scaled_factor.hpp"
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
      certified = both(certified, found.has_room(scope, found.inverse_size(scope)));
      certified = both(certified, can_ignore_underflow(scope, found));
      found.report_condition(scope, a);
      unscale(scope, found);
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
    if (verdict == status::ok && !can_ignore_underflow(scope, found) &&
        !careful::survives_underflow(scope.members(), scope.hermitian(a), found.entries))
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
  /// An underflow in row i of L, or of the scaled factor, is magnified by that row's scale, and in
  /// a solve by the ratio of the largest scale to the smallest.
  template <class Scope, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask can_ignore_underflow(
      const Scope& scope, llt::scaled_factor<Scope>& found) {
    using traits = storage_traits<typename Scope::stored>;
    const R largest_scale =
        largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA { return found.scales(i); });
    const R largest_root = largest_over_rows(
        scope, [&](int i) PIVLET_INLINE_LAMBDA { return reciprocal_of_power(found.scales(i)); });
    return is_smaller(opaque(largest_scale * largest_root) * larger(largest_scale, constant<R>(1)),
                      R(traits::unit_roundoff / traits::underflow_error));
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
