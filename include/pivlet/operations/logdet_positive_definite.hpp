// The logarithm of a positive definite matrix's determinant, as the drivers see it.
#pragma once

#include "pivlet/careful/factor.hpp"
#include "pivlet/careful/positive_definite.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/scaled_factor.hpp"
#include "pivlet/lu/determinant.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

struct logdet_positive_definite_operation : positive_definite_defaults {
  enum { a, logarithms };
  using roles = role_list<input<form::symmetric>, output<form::real>>;
  static constexpr const char* names[] = {"a", "logarithms"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return shapes.square<V>();
    return llt::scaled_factor_scratch<V>(shapes) | careful::workspace_size<V>(shapes.order);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      auto entries = scope.template square<typename Scope::value>();
      scope.read_hermitian(a, entries);
      const auto usable = llt::factor(scope, entries.view());
      store(scope, usable, [&](int i) PIVLET_INLINE_LAMBDA { return real_part(entries(i, i)); });
      return {usable};
    } else {
      llt::scaled_factor<Scope> found(scope);
      auto certified = found.compute(scope, a);
      if (!any(certified)) return {certified};
      // The errors of all the small eigenvalues add up.
      const auto of_others = static_cast<scalar_of<typename Scope::real>>(scope.order()) / 2;
      certified = both(certified, found.has_room(scope, found.inverse_size(scope), of_others));
      found.report_condition(scope, a);
      store_unscaled(scope, certified, found);
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int /*finished_sides*/) {
    using R = typename Scope::real;
    Scope for_factor = scope;
    llt::scaled_factor<Scope> found(for_factor);
    const status verdict = careful::factor_in(for_factor, a, found);
    if (has_result(verdict)) store_unscaled(scope, true, found);
    if (verdict != status::ok) return verdict;

    // The determinant's own careful path bounds the sum of the errors.
    const findings reported = scope.found();
    const careful::factoriser factoriser(scope, scope.hermitian(a));
    const bool is_accurate =
        factoriser.judge(double{real_traits<R>::unit_roundoff}) == status::ok &&
        is_smaller(factoriser.determinant_error(), +careful::largest_error);
    scope.found() = reported;
    scope.template write<form::real>(logarithms, is_accurate, [&](int /*i*/, int /*j*/) {
      return static_cast<R>(factoriser.determinant().log_magnitude());
    });
    return is_accurate ? status::ok : status::ill_conditioned;
  }

 private:
  /// `root(i)` is an entry on the factor's diagonal.
  template <class Scope, class Root>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted, Root root) {
    using R = typename Scope::real;
    scope.template write<form::real>(
        logarithms, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
          lu::scaled_product<R> product;
          scope.repeat(0, scope.order(),
                       [&](int i) PIVLET_INLINE_LAMBDA { product.multiply(root(i)); });
          return constant<R>(2) * product.log_magnitude();
        });
  }

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store_unscaled(const Scope& scope,
                                                              typename Scope::mask wanted,
                                                              llt::scaled_factor<Scope>& found) {
    store(scope, wanted, [&](int i) PIVLET_INLINE_LAMBDA {
      return opaque(real_part(found.entries(i, i)) * reciprocal_of_power(found.scales(i)));
    });
  }
};

}  // namespace pivlet::PIVLET_DETAIL
