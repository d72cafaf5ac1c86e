// The logarithm of a positive definite matrix's determinant: 2 log(l_11 ... l_nn).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/careful_definiteness.hpp"
#include "pivlet/detail/cholesky/careful_log_determinant.hpp"
#include "pivlet/detail/cholesky/defaults.hpp"
#include "pivlet/detail/cholesky/scaled_factor.hpp"
#include "pivlet/detail/cholesky/unrolled.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/triangular/diagonal_product.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct logdet_positive_definite_operation : positive_definite_defaults {
  enum { a, logarithms };
  using operands = operand_list<in<shape::symmetric>, out<shape::real>>;
  static constexpr const char* names[] = {"a", "logarithms"};

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 1; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    return Mode == mode::unchecked ? shapes.square<V>()
                                   : cholesky::scaled_factor_scratch<V>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    if constexpr (cholesky::has_unrolled_factors<Context>) {
      return {from_pivots<Mode != mode::unchecked>(context)};
    } else if constexpr (Mode == mode::unchecked) {
      auto entries = context.template square<typename Context::value>();
      context.read_hermitian(a, entries);
      const auto usable = cholesky::factor(context, entries.view());
      store(context, usable, [&](int i) PIVLET_INLINE_LAMBDA {
        return real_part(diagonal_at(context, entries.view(), i));
      });
      return {usable};
    } else {
      cholesky::scaled_factor<Context> found(context);
      auto certified = found.compute(context, a);
      if (!any(context, certified)) return {certified};
      certified = both(certified, found.template is_definite<factor_use::determinant>(context, a));
      found.report_condition(context, a);
      store_unscaled(context, certified, found);
      return {certified};
    }
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    cholesky::scaled_factor<Context> found(context);
    const status verdict = careful::factor_in(context, a, found);
    if (!has_result(verdict)) return verdict;
    typename Context::real shortfall = 0;
    if (verdict == status::ok) {
      shortfall = careful::log_determinant_shortfall(context.members(), context.hermitian(a),
                                                     careful::as_precise(context, found));
    }
    store_unscaled(context, true, found, shortfall);
    return verdict;
  }

 private:
  template <bool Checked, class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> from_pivots(const Context& context) {
    cholesky::unrolled_factors<Context, Checked> found(context, a);
    typename decltype(found.ldl)::diagonal of_inverse;
    found.ldl.invert_diagonal({}, of_inverse);
    const auto accepted = found.is_accepted(
        context, [&](int i) PIVLET_INLINE_LAMBDA { return of_inverse.entries[i]; });
    const auto product = scaled_product<R>::template of<Context::capacity>(
        [&](int i) PIVLET_INLINE_LAMBDA { return found.ldl.pivot(i); });
    context.template write<shape::real>(
        logarithms, accepted,
        [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA { return product.log_magnitude(); });
    return accepted;
  }

  /// `root(i)` is an entry on the factor's diagonal.
  template <class Context, class Root, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted, Root root,
                                                     R shortfall = constant<R>(0)) {
    const auto product =
        product_over_rows<R>(context, [&](scaled_product<R>& so_far, int i)
                                          PIVLET_INLINE_LAMBDA { so_far.multiply(root(i)); });
    context.template write<shape::real>(
        logarithms, wanted, [&](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA {
          return multiply_add(constant<R>(2), product.log_magnitude(), shortfall);
        });
  }

  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store_unscaled(
      const Context& context, typename Context::mask wanted,
      cholesky::scaled_factor<Context>& found, R shortfall = constant<R>(0)) {
    const auto root = [&](int i) PIVLET_INLINE_LAMBDA {
      return opaque(real_part(diagonal_at(context, found.entries.view(), i)) *
                    reciprocal_of_power(found.scales(i)));
    };
    store(context, wanted, root, shortfall);
  }
};

PIVLET_NAMESPACE_END
