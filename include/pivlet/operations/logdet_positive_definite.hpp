// The logarithm of a positive definite matrix's determinant, as the drivers see it.
#pragma once

#include "pivlet/careful/log_determinant.hpp"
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
    return Mode == mode::unchecked ? shapes.square<V>() : llt::scaled_factor_scratch<V>(shapes);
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
      certified = both(certified, found.template is_definite<llt::purpose::determinant>(scope, a));
      found.report_condition(scope, a);
      store_unscaled(scope, certified, found);
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(Scope scope, int /*finished_sides*/) {
    llt::scaled_factor<Scope> found(scope);
    const status verdict = careful::factor_in(scope, a, found);
    if (!has_result(verdict)) return verdict;
    typename Scope::real shortfall = 0;
    if (verdict == status::ok) {
      shortfall = careful::log_determinant_shortfall(scope.members(), scope.hermitian(a),
                                                     careful::as_precise(scope, found));
    }
    store_unscaled(scope, true, found, shortfall);
    return verdict;
  }

 private:
  /// `root(i)` is an entry on the factor's diagonal.
  template <class Scope, class Root, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted, Root root,
                                                     R shortfall = constant<R>(0)) {
    scope.template write<form::real>(
        logarithms, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
          lu::scaled_product<R> product;
          scope.repeat(0, scope.order(),
                       [&](int i) PIVLET_INLINE_LAMBDA { product.multiply(root(i)); });
          return multiply_add(constant<R>(2), product.log_magnitude(), shortfall);
        });
  }

  template <class Scope, class R = typename Scope::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store_unscaled(const Scope& scope,
                                                              typename Scope::mask wanted,
                                                              llt::scaled_factor<Scope>& found,
                                                              R shortfall = constant<R>(0)) {
    const auto root = [&](int i) PIVLET_INLINE_LAMBDA {
      return opaque(real_part(found.entries(i, i)) * reciprocal_of_power(found.scales(i)));
    };
    store(scope, wanted, root, shortfall);
  }
};

}  // namespace pivlet::PIVLET_DETAIL
