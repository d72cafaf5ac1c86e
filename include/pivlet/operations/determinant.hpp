// The determinant and its logarithm, as the drivers see them. They differ only in what they store.
#pragma once

#include "pivlet/careful/factor.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/lu/determinant.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/scaled_factors.hpp"
#include "pivlet/operations/defaults.hpp"

namespace pivlet::PIVLET_DETAIL {

/// `Output` stores a `scaled_product`, and says whether it can hold one.
template <class Output>
struct pivot_product_operation : operation_defaults {
  static constexpr unsigned options = option::of_every_operation;
  static constexpr bool has_singular_results = true;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::plain_factors_scratch<V>(shapes);
    return lu::scaled_factors_scratch<V, V, lu::purpose::determinant>(shapes) |
           careful::factor_scratch<V>(shapes);
  }

  template <mode Mode, class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Scope::real> attempt(Scope scope) {
    if constexpr (Mode == mode::unchecked) {
      lu::plain_factors<Scope> found(scope);
      const auto usable = found.compute(scope, 0);
      Output::store(scope, typename Scope::mask(true),
                    lu::multiply_pivots(scope, found.lu.view(), found.pivots.view()));
      return {usable};
    } else {
      lu::scaled_factors<Scope, typename Scope::value, lu::purpose::determinant> found(scope);
      auto matrix = scope.read_square(0);
      auto certified = found.compute(scope, matrix.view());
      if (!any(certified)) return {certified};

      auto product = lu::multiply_pivots(scope, found.lu.view(), found.pivots.view());
      scope.repeat(0, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
        product.add_exponent(-logarithm_of_power(found.row_scales(i)));
      });
      certified = both(certified, Output::template holds_well<Scope>(product));
      Output::store(scope, certified, product);
      return {certified};
    }
  }

  template <class Scope>
  PIVLET_HOST_DEVICE static status recover(const Scope& scope, int /*finished_sides*/) {
    const careful::factoriser<Scope> factoriser(scope);
    const status of_matrix =
        factoriser.judge(double{real_traits<typename Scope::real>::unit_roundoff});
    if (!has_result(of_matrix)) return of_matrix;
    bool is_accurate = is_smaller(factoriser.determinant_error(), +acceptance::largest_error);
    auto product = factoriser.determinant();
    // In float, that bound is of the input's rounding, which nothing can mend.
    if (of_matrix == status::ok && (is_accurate || std::is_same_v<typename Scope::real, double>)) {
      const bool is_large = scope.order() > acceptance::largest_proven_order;
      is_accurate = (is_accurate && (is_large || factoriser.has_accurate_pivots())) ||
                    factoriser.improve_determinant(product);
    }
    Output::store(scope, true, product);
    return most(is_accurate ? of_matrix : status::ill_conditioned,
                Output::template judge_rounding<typename Scope::stored>(product));
  }
};

struct determinant_output {
  template <class Scope, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted,
                                                     const Product& product) {
    scope.template write<form::value>(1, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Scope::value>(product.value());
    });
  }

  template <class Scope, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Scope::mask holds_well(const Product& product) {
    using R = typename Scope::real;
    using traits = storage_traits<typename Scope::stored>;
    const R size = larger_part(product.value());
    return both(is_smaller(R(+traits::smallest_normal), size),
                is_smaller(size, R(+traits::largest)));
  }

  template <class S, class Product>
  PIVLET_HOST_DEVICE static status judge_rounding(const Product& product) {
    return careful::judge_rounding<S>(opaque(convert<computed_as<S>>(product.value())));
  }
};

struct logarithm_output {
  template <class Scope, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Scope& scope,
                                                     typename Scope::mask wanted,
                                                     const Product& product) {
    scope.template write<form::value>(1, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Scope::value>(product.sign());
    });
    scope.template write<form::real>(2, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Scope::real>(product.log_magnitude());
    });
  }

  template <class Scope, class Product>
  PIVLET_HOST_DEVICE static typename Scope::mask holds_well(const Product& /*product*/) {
    return typename Scope::mask(true);
  }
  template <class S, class Product>
  PIVLET_HOST_DEVICE static status judge_rounding(const Product& /*product*/) {
    return status::ok;
  }
};

struct determinant_operation : pivot_product_operation<determinant_output> {
  using roles = role_list<input<form::square>, output<form::value>>;
  static constexpr const char* names[] = {"a", "determinants"};
};

struct slogdet_operation : pivot_product_operation<logarithm_output> {
  using roles = role_list<input<form::square>, output<form::value>, output<form::real>>;
  static constexpr const char* names[] = {"a", "signs", "log_magnitudes"};
};

}  // namespace pivlet::PIVLET_DETAIL
