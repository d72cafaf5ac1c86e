// The positive definite inverse X. In any scaling, x_ij errs in proportion to sqrt(x_ii x_jj), so
// the check needs no residual. The bound is our own; see docs/internals/numerics.md.
//
// `cholesky::invert` leaves the upper triangle of L^H X an error F, of at most `elimination_error`
// times |L^H| |X|. So the Hermitian L^H X L - I has the upper triangle of F L, and a Frobenius norm
// of at most sqrt(2) `elimination_error` times the norm of |L| |L^H|, times the Frobenius norm of
// X. The factor's own error adds as much again, without the sqrt(2).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/careful_definiteness.hpp"
#include "pivlet/detail/cholesky/defaults.hpp"
#include "pivlet/detail/cholesky/scaled_factor.hpp"
#include "pivlet/detail/kernel/general.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct inverse_positive_definite_operation : positive_definite_defaults {
  enum { a, inverses };
  using operands = operand_list<in<shape::symmetric>, out<shape::symmetric, a>>;
  static constexpr const char* names[] = {"a", "inverses"};

  template <class Call>
  using kernels = general_kernels<Call>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return cholesky::scaled_factor_scratch<computed_as<S>>(shapes, {}, true);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using R = typename Context::real;
    using traits = storage_traits<typename Context::stored>;
    cholesky::scaled_factor<Context> found(context);
    typename Context::mask accepted(false);
    if constexpr (Mode == mode::unchecked) {
      context.read_hermitian(a, found.entries);
      accepted = cholesky::factor(context, found.entries.view());
      if (!any(accepted)) return {accepted};
      invert(context, found);
    } else {
      accepted = found.compute(context, a);
      if (!any(accepted)) return {accepted};
      found.report_condition(context, a);
      accepted = both(accepted, invert_checked(context, found));
      const R size = unscale(context, found);
      const R lowest(traits::underflow_error / traits::unit_roundoff);
      accepted =
          both(accepted, both(is_smaller(lowest, size), is_smaller(size, R(traits::largest / 2))));
    }
    store(context, accepted, found);
    return {accepted};
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using V = typename Context::value;
    cholesky::scaled_factor<Context> found(context);
    status verdict = careful::factor_in(context, a, found);
    if (!has_result(verdict) || context.order() == 0) return verdict;
    invert(context, found);
    if (verdict == status::ok && context.order() <= acceptance::largest_proven_order &&
        !careful::is_accurate_inverse(context.members(), context.hermitian(a),
                                      careful::as_precise(context, found)))
      verdict = status::ill_conditioned;
    const auto flushed = largest_flushed(context, found);
    const auto size = unscale(context, found);
    store(context, true, found);
    return most(is_smaller(4 * size, flushed) ? status::ill_conditioned : verdict,
                careful::judge_rounding<typename Context::stored>(from_real<V>(size)));
  }

 private:
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void invert(Context context,
                                                      cholesky::scaled_factor<Context>& found) {
    auto spare = context.template column<typename Context::value>();
    cholesky::invert(context, found.entries.view(), spare.view());
  }

  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> invert_checked(
      Context context, cholesky::scaled_factor<Context>& found) {
    const int n = context.order();
    if constexpr (Context::is_team) {
      if (n > acceptance::largest_proven_order) {
        const bool is_definite = found.template is_definite<factor_use::solving>(context, a);
        invert(context, found);
        return is_definite;
      }
    }
    auto terms = context.template column<R>();
    auto halfway = context.template column<R>();
    fill(context, terms.view(), 1);
    multiply_magnitudes(context, cholesky::system_of(found.entries.view()), terms.view(),
                        halfway.view(), terms.view());
    const R per_size =
        largest_entry(context, terms.view()) *
        R(5 * (acceptance::elimination_error<typename Context::value>(n) + found.root_error) / 2);
    invert(context, found);
    combine_along_rows(
        context, found.entries.view(),
        [](auto sum, auto size) PIVLET_INLINE_LAMBDA { return multiply_add(size, size, sum); },
        [&](int i, R sum) PIVLET_INLINE_LAMBDA { terms(i) = sum; });
    context.sync();
    R squares = constant<R>(0);
    context.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA { squares = squares + terms(i); });
    const R size = opaque(square_root(squares));
    const R drift = size * (per_size + found.uncertainty(context));
    return both(
        acceptance::is_nonsingular(drift),
        acceptance::is_accurate(size * (per_size + found.flushed(context)), drift, constant<R>(1)));
  }

  /// The largest part of an entry that `unscale` will turn into zero, over the unit roundoff. Under
  /// fast math that can be nearly a normal number, and so rival a tiny inverse's largest entry.
  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE static R largest_flushed(const Context& context,
                                              cholesky::scaled_factor<Context>& found) {
    constexpr R boost = 1 / storage_traits<typename Context::stored>::unit_roundoff;
    running_largest<R> largest;
    context.for_each_entry(context.order(), context.order(), [&](int i, int j) {
      const auto weigh = [&](R part) {
        if (is_zero(opaque(part * found.scale_of(i, j))))
          largest.add(opaque(part * boost) * found.scale_of(i, j));
      };
      weigh(real_part(found.entries(i, j)));
      if constexpr (is_complex<typename Context::value>) weigh(found.entries(i, j).im);
    });
    return context.largest_of(largest.value());
  }

  /// Turns the inverse of D A D into that of A. Returns the largest part of any entry, or a NaN.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::real unscale(
      const Context& context, cholesky::scaled_factor<Context>& found) {
    running_largest<typename Context::real> largest;
    context.for_each_entry(
        context.order(), context.order(), [&](int i, int j) PIVLET_INLINE_LAMBDA {
          found.entries(i, j) = opaque(found.entries(i, j)) * found.scale_of(i, j);
          largest.add(larger_part(found.entries(i, j)));
        });
    return context.largest_of(largest.value());
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted,
                                                     cholesky::scaled_factor<Context>& found) {
    context.template write<shape::symmetric>(
        inverses, wanted, square_entries<typename Context::value>{found.entries.view()});
  }
};

PIVLET_NAMESPACE_END
