// The determinant and its logarithm, as the product of LU's pivots (Higham, chapter 14).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/careful_determinant.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/scaled_factors.hpp"
#include "pivlet/detail/lu/small_square.hpp"
#include "pivlet/detail/triangular/diagonal_product.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// `Output` stores a `scaled_product`, and says whether it can hold one.
template <class Output>
struct pivot_product_operation : operation_defaults {
  static constexpr unsigned options = option::of_every_operation;
  static constexpr bool has_singular_results = true;

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return lu::plain_factors_scratch<V>(shapes);
    return lu::scaled_factors_scratch<V, V, factor_use::determinant>(shapes) |
           careful::factor_scratch<V>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    if constexpr (Mode == mode::unchecked) {
      lu::plain_factors<Context> found(context, 0);
      Output::store(context, typename Context::mask(true),
                    multiply_pivots(context, found.lu.view(), found.pivots.view()));
      return {found.is_usable};
    } else {
      typename Context::mask is_stored(false);
      if constexpr (lu::has_cofactors<Context>) {
        if (2 <= context.order() && context.order() <= 4 && !wants_condition(context))
          is_stored = by_cofactors(context);
        if (!PIVLET_UNLIKELY(any(!is_stored))) return {is_stored};
      }
      return {either(is_stored, by_factors(context, !is_stored))};
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int /*finished_rhs*/) {
    const careful::factoriser<Context> factoriser(context);
    const status of_matrix =
        factoriser.judge(double{real_traits<typename Context::real>::unit_roundoff});
    if (!has_result(of_matrix)) return of_matrix;
    bool is_accurate = is_smaller(factoriser.determinant_error(), +acceptance::largest_error);
    auto product = factoriser.determinant();
    // In float, `determinant_error` is mostly the input's own rounding, which nothing can correct.
    if (of_matrix == status::ok &&
        (is_accurate || std::is_same_v<typename Context::real, double>)) {
      const bool is_large = acceptance::is_large(context);
      is_accurate = (is_accurate && (is_large || factoriser.has_accurate_pivots())) ||
                    factoriser.improve_determinant(product);
    }
    Output::store(context, true, product);
    return most(is_accurate ? of_matrix : status::ill_conditioned,
                Output::template judge_rounding<typename Context::stored>(product));
  }

 private:
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask by_cofactors(
      const Context& context) {
    typename Context::value determinant;
    auto certified = lu::with_small_square(
        context, context.read_square(0), [&](const auto& a) PIVLET_INLINE_LAMBDA {
          return thread::find_determinant_checked(a, determinant);
        });
    return store_if_held(context, certified, Output::product_of(determinant));
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask by_factors(
      const Context& outer, typename Context::mask wanted) {
    return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      Context context = outer;
      lu::scaled_factors<Context, typename Context::value, factor_use::determinant> found(context);
      auto matrix = context.read_square(0);
      const auto certified = both(wanted, found.compute(context, matrix.view()));
      if (!any(context, certified)) return certified;
      return store_if_held(
          context, certified,
          multiply_pivots(context, found.lu.view(), found.pivots.view(), found.row_scales.view()));
    });
  }

  template <class Context, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask store_if_held(
      const Context& context, typename Context::mask wanted, const Product& product) {
    wanted = both(wanted, Output::template holds_well<Context>(product));
    Output::store(context, wanted, product);
    return wanted;
  }
};

struct determinant_output {
  template <class V>
  struct plain_product {
    V whole;
    PIVLET_HOST_DEVICE PIVLET_INLINE V value() const { return whole; }
  };
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static plain_product<V> product_of(V determinant) {
    return {determinant};
  }

  template <class Context, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted,
                                                     const Product& product) {
    context.template write<shape::value>(1, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Context::value>(product.value());
    });
  }

  template <class Context, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask holds_well(
      const Product& product) {
    using R = typename Context::real;
    using traits = storage_traits<typename Context::stored>;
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
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static scaled_product<V> product_of(V determinant) {
    scaled_product<V> product;
    product.multiply(determinant);
    return product;
  }

  template <class Context, class Product>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted,
                                                     const Product& product) {
    context.template write<shape::value>(1, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Context::value>(product.sign());
    });
    context.template write<shape::real>(2, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
      return convert<typename Context::real>(product.log_magnitude());
    });
  }

  template <class Context, class Product>
  PIVLET_HOST_DEVICE static typename Context::mask holds_well(const Product& /*product*/) {
    return typename Context::mask(true);
  }
  template <class S, class Product>
  PIVLET_HOST_DEVICE static status judge_rounding(const Product& /*product*/) {
    return status::ok;
  }
};

struct determinant_operation : pivot_product_operation<determinant_output> {
  using operands = operand_list<in<shape::square>, out<shape::value>>;
  static constexpr const char* names[] = {"a", "determinants"};
};

struct slogdet_operation : pivot_product_operation<logarithm_output> {
  using operands = operand_list<in<shape::square>, out<shape::value>, out<shape::real>>;
  static constexpr const char* names[] = {"a", "signs", "log_magnitudes"};
};

PIVLET_NAMESPACE_END
