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
#include "pivlet/detail/cholesky/unrolled.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/inverse_in_double.hpp"
#include "pivlet/detail/lu/small_square.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct inverse_positive_definite_operation : positive_definite_defaults {
  enum { a, inverses };
  using operands = operand_list<in<shape::symmetric>, out<shape::symmetric, a>>;
  static constexpr const char* names[] = {"a", "inverses"};
  static constexpr int largest_unrolled_on_cpu = 6;

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 1; }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return cholesky::scaled_factor_scratch<computed_as<S>>(shapes, {}, true);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(
      const Context& context) {
    typename Context::mask accepted(false);
    if constexpr (cholesky::has_unrolled_factors<Context>) {
      cholesky::unrolled_factors<Context, Mode != mode::unchecked> found(context, a);
      auto x = context.template square<typename Context::real>();
      found.ldl.invert(x);
      accepted = found.is_accepted(context, [&](int i) PIVLET_INLINE_LAMBDA { return x(i, i); });
      write_square<shape::symmetric>(context, inverses, accepted, x);
    } else {
      accepted = by_factors<Mode>(context);
    }
    if constexpr (Mode != mode::unchecked && lu::has_cofactors<Context> &&
                  std::is_same_v<typename Context::stored, float>) {
      if (PIVLET_UNLIKELY(any(!accepted)) && !wants_condition(context) && 2 <= context.order() &&
          context.order() <= 3)
        return in_double(context, accepted);
    }
    return {accepted};
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    using V = typename Context::value;
    cholesky::scaled_factor<Context> found(context);
    status verdict = careful::factor_in(context, a, found);
    if (!has_result(verdict) || context.order() == 0) return verdict;
    invert(context, found);
    if (verdict == status::ok && !acceptance::is_large(context) &&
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
  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask by_factors(Context context) {
    using R = typename Context::real;
    using traits = storage_traits<typename Context::stored>;
    cholesky::scaled_factor<Context> found(context);
    typename Context::mask accepted(false);
    if constexpr (Mode == mode::unchecked) {
      context.read_hermitian(a, found.entries);
      accepted = cholesky::factor(context, found.entries.view());
      if (!any(context, accepted)) return accepted;
      invert(context, found);
    } else {
      accepted = found.template compute<false>(context, a);
      if (!any(context, accepted)) return accepted;
      found.report_condition(context, a);
      accepted = both(accepted, invert_checked(context, found));
      const R size = unscale(context, found);
      const R lowest(traits::underflow_error / traits::unit_roundoff);
      accepted =
          both(accepted, both(is_smaller(lowest, size), is_smaller(size, R(traits::largest / 2))));
    }
    store(context, accepted, found);
    return accepted;
  }

  /// For thin covariances. Leading minors show that the matrix is definite, and the trace of the
  /// scaled inverse, which is about 1 over the smallest eigenvalue, whether it is so by a margin.
  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<R> in_double(const Context& context,
                                                               mask_of<R> is_stored) {
    auto entries = context.template square<R>();
    context.read_hermitian(a, entries);
    outcome<R> tried =
        lu::with_small_square(context, entries, [&](const auto& square) PIVLET_INLINE_LAMBDA {
          constexpr int n = decltype(square.rows)::capacity;
          outcome<R> found{mask_of<R>(false)};
          if constexpr (thread::has_inverse_in_double<R, n>) {
            const thread::inverse_in_double<R, n> inverse(square);
            const R zero = constant<R>(0);
            found.accepted = both(both(inverse.is_certified, inverse.determinant_sign > zero),
                                  both(square(0, 0) > zero, inverse.x(n - 1, n - 1) > zero));
            R trace = zero;
            for_each_of<n>([&](int i) PIVLET_INLINE_LAMBDA {
              trace = multiply_add(square(i, i), inverse.x(i, i), trace);
            });
            found.is_ill_conditioned =
                trace * R(acceptance::roundings<R>(careful::definite_margin(n))) > constant<R>(1);
            for_each_of<n>([&](int i) PIVLET_INLINE_LAMBDA {
              for_each_of<n>([&](int j) PIVLET_INLINE_LAMBDA {
                entries(i, j) = inverse.x(most(i, j), least(i, j));
              });
            });
          }
          return found;
        });
    tried.accepted = both(both(tried.accepted, !is_stored), !magnifies_flushing(context.damping()));
    write_square<shape::symmetric>(context, inverses, tried.accepted, entries);
    tried.is_ill_conditioned = both(tried.is_ill_conditioned, tried.accepted);
    tried.accepted = either(tried.accepted, is_stored);
    return tried;
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void invert(Context context,
                                                      cholesky::scaled_factor<Context>& found) {
    if constexpr (is_subwarp<Context>) {
      invert_cholesky_in_subwarp(context, found.entries);
    } else {
      auto spare = context.template column<typename Context::value>();
      cholesky::invert(context, found.entries.view(), spare.view());
    }
  }

  template <class Context, class R = typename Context::real>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> invert_checked(
      Context context, cholesky::scaled_factor<Context>& found) {
    const int n = context.order();
    if constexpr (Context::is_team) {
      if (acceptance::is_large(context)) {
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
    fold_rows(
        context, found.entries.view(), no_column{},
        [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
        [](R sum, auto entry, int /*v*/)
            PIVLET_INLINE_LAMBDA { return multiply_add(magnitude(entry), magnitude(entry), sum); },
        [&](int i, R sum) PIVLET_INLINE_LAMBDA { terms(i) = sum; });
    context.sync();
    const R squares = sum_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return terms(i); });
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
    using R = typename Context::real;
    running_largest<R> largest;
    map_entries(context, found.entries.view(), found.entries.view(), found.scales.view(),
                [&](auto entry, int i, R of_column, int /*side*/) PIVLET_INLINE_LAMBDA {
                  entry = opaque(entry) * opaque(found.scales(i) * of_column);
                  largest.add(larger_part(entry));
                  return entry;
                });
    return context.largest_of(largest.value());
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void store(const Context& context,
                                                     typename Context::mask wanted,
                                                     cholesky::scaled_factor<Context>& found) {
    write_square<shape::symmetric>(context, inverses, wanted, found.entries);
  }
};

PIVLET_NAMESPACE_END
