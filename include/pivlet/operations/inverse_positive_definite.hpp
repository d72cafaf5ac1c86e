// The positive definite inverse, as the drivers see it. Entry (i, j) errs in proportion to the root
// of entries (i, i) and (j, j), in any scaling, so it needs no residual; and its own norm is the
// one that the check asks for.
#pragma once

#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/scaled_factor.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct inverse_positive_definite_operation : positive_definite_defaults {
  enum { a, inverses };
  using roles = role_list<input<form::symmetric>, output<form::symmetric, a>>;
  static constexpr const char* names[] = {"a", "inverses"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return llt::scaled_factor_scratch<computed_as<S>>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    using R = typename Scope::real;
    using traits = storage_traits<typename Scope::stored>;
    llt::scaled_factor<Scope> found(scope);
    typename Scope::mask accepted(false);
    if constexpr (Mode == mode::unchecked) {
      scope.read_hermitian(a, found.entries);
      accepted = llt::factor(scope, found.entries.view());
      if (!any(accepted)) return {accepted};
      invert(scope, found);
    } else {
      accepted = found.compute(scope, a);
      if (!any(accepted)) return {accepted};
      found.report_condition(scope, a);
      invert(scope, found);
      accepted = both(accepted, found.has_room(scope, norm_of(scope, found.entries.view())));
      const R size = unscale(scope, found);
      const R lowest(traits::underflow_error / traits::unit_roundoff);
      accepted =
          both(accepted, both(is_smaller(lowest, size), is_smaller(size, R(traits::largest / 2))));
    }
    store(scope, accepted, found);
    return {accepted};
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    using V = typename Scope::value;
    llt::scaled_factor<Scope> found(scope);
    const status verdict = careful::factor_in(scope, a, found);
    if (!has_result(verdict) || scope.order() == 0) return verdict;
    invert(scope, found);
    const auto flushed = largest_flushed(scope, found);
    const auto size = unscale(scope, found);
    store(scope, true, found);
    return most(is_smaller(4 * size, flushed) ? status::ill_conditioned : verdict,
                careful::judge_rounding<typename Scope::stored>(from_real<V>(size)));
  }

 private:
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void invert(Scope scope,
                                                      llt::scaled_factor<Scope>& found) {
    auto spare = scope.template column<typename Scope::value>();
    llt::invert(scope, found.entries.view(), spare.view());
  }

  /// The largest part of an entry that `unscale` will turn into zero, over the unit roundoff. Under
  /// fast math that can be nearly a normal number, and so rival a tiny inverse's largest entry.
  template <class Scope, class R = typename Scope::real>
  PIVLET_HOST_DEVICE static R largest_flushed(const Scope& scope,
                                              llt::scaled_factor<Scope>& found) {
    constexpr R boost = 1 / storage_traits<typename Scope::stored>::unit_roundoff;
    running_largest<R> largest;
    scope.for_each_entry(scope.order(), scope.order(), [&](int i, int j) {
      const auto weigh = [&](R part) {
        if (is_zero(opaque(part * found.scale_of(i, j))))
          largest.add(opaque(part * boost) * found.scale_of(i, j));
      };
      weigh(real_part(found.entries(i, j)));
      if constexpr (is_complex<typename Scope::value>) weigh(found.entries(i, j).im);
    });
    return scope.largest_of(largest.value());
  }

  /// Returns the largest part of any entry, or NaN if any is.
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::real unscale(
      const Scope& scope, llt::scaled_factor<Scope>& found) {
    running_largest<typename Scope::real> largest;
    scope.for_each_entry(scope.order(), scope.order(), [&](int i, int j) PIVLET_INLINE_LAMBDA {
      found.entries(i, j) = opaque(found.entries(i, j)) * found.scale_of(i, j);
      largest.add(larger_part(found.entries(i, j)));
    });
    return scope.largest_of(largest.value());
  }

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted,
                                                     llt::scaled_factor<Scope>& found) {
    scope.template write<form::symmetric>(
        inverses, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return found.entries(i, j); });
  }
};

}  // namespace pivlet::PIVLET_DETAIL
