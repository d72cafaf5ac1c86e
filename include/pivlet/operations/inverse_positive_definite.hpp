// The positive definite inverse, as the drivers see it. Entry (i, j) errs in proportion to the root
// of entries (i, i) and (j, j), in any scaling, so it needs no residual.
//
// The recurrence leaves the upper triangle of L^H X an error F, of at most `elimination_error`
// times |L^H| |X|. So the Hermitian L^H X L - I has the upper triangle of F L, and a Frobenius norm
// of at most root 2 times that error, times the norm of |L| |L^H|, times the Frobenius norm of X.
// The factor's own error adds as much again, without the root 2.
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
    return llt::scaled_factor_scratch<computed_as<S>>(shapes, {}, true);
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
      accepted = both(accepted, invert_checked(scope, found));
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
    status verdict = careful::factor_in(scope, a, found);
    if (!has_result(verdict) || scope.order() == 0) return verdict;
    invert(scope, found);
    if (verdict == status::ok && scope.order() <= acceptance::largest_proven_order &&
        !careful::is_accurate_inverse(scope.members(), scope.hermitian(a),
                                      careful::as_precise(scope, found)))
      verdict = status::ill_conditioned;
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

  template <class Scope, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> invert_checked(
      Scope scope, llt::scaled_factor<Scope>& found) {
    const int n = scope.order();
    if constexpr (Scope::is_team) {
      if (n > acceptance::largest_proven_order) {
        const bool is_definite = found.template is_definite<llt::purpose::solving>(scope, a);
        invert(scope, found);
        return is_definite;
      }
    }
    auto terms = scope.template column<R>();
    auto halfway = scope.template column<R>();
    fill(scope, terms.view(), 1);
    lu::multiply_magnitudes(scope, llt::system_of(found.entries.view()), terms.view(),
                            halfway.view(), terms.view());
    const R per_size =
        largest_entry(scope, terms.view()) *
        R(5 * (acceptance::elimination_error<typename Scope::value>(n) + found.root_error) / 2);
    invert(scope, found);
    combine_along_rows(
        scope, found.entries.view(),
        [](auto sum, auto size) PIVLET_INLINE_LAMBDA { return multiply_add(size, size, sum); },
        [&](int i, R sum) PIVLET_INLINE_LAMBDA { terms(i) = sum; });
    scope.sync();
    R squares = constant<R>(0);
    scope.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA { squares = squares + terms(i); });
    const R size = opaque(square_root(squares));
    const R drift = size * (per_size + found.uncertainty(scope));
    return both(
        acceptance::is_regular(drift),
        acceptance::is_accurate(size * (per_size + found.flushed(scope)), drift, constant<R>(1)));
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
