// A X = B for a positive definite A, in any context: with the check, or just as LAPACK's posv.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/factor.hpp"
#include "pivlet/detail/cholesky/scaled_factor.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/backward_error.hpp"
#include "pivlet/detail/triangular/residual.hpp"
#include "pivlet/detail/triangular/rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// Solves for the operand at `Source`, into that at `target`.
template <int Source, class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE auto substitute_unchecked(Context context, array_view<V> factors,
                                                           typename Context::mask usable,
                                                           int target) {
  auto x = context.template rhs_panel<V>();
  const auto solve = [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
    context.for_each_entry(context.order(), width,
                           [&](int i, int rhs) PIVLET_INLINE_LAMBDA { x(i, rhs) = b.get(i, rhs); });
    system_of(factors).solve(context, x.view(), width);
    return wanted;
  };
  return solve_each_rhs<stored_rhs<Source>>(context, 0, usable, target, solve,
                                            [&](int i, int rhs)
                                                PIVLET_INLINE_LAMBDA { return x(i, rhs); });
}

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size checked_solve_scratch(scratch_shapes shapes) {
  return scaled_factor_scratch<V>(
      shapes,
      shapes.square<V>() + shapes.rhs_panel<V>() + shapes.per_rhs<part_of<V>>() +
          (shapes.order > acceptance::largest_proven_order ? shapes.rhs_panel<V>()
                                                           : scratch_size{}),
      true);
}

/// With the factor of D A D, the solve is stable for D^-1 x. That says too little of x where D
/// spans a wide range, so the tests take ||x|| / ||D|| for ||x|| (docs/internals/numerics.md).
template <class Context>
class checked_solver {
  using S = typename Context::stored;
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit checked_solver(Context& context)
      : context_(context),
        a_(context.template square<V>()),
        factor_(context),
        x_(context.template rhs_panel<V>()),
        units_(context.template per_rhs<R>()) {}

  /// Returns whether the operand at `position` is certified to be positive definite.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask prepare(int position) {
    context_.read_hermitian(position, a_);
    const mask are_positive = factor_.compute(context_, a_.view());
    if (!any(context_, are_positive)) return are_positive;
    factor_.report_condition(context_, position);
    const mask is_definite =
        factor_.template is_definite<factor_use::solving>(context_, position, a_.view());
    // In a team, the inverse of L took the matrix's place, which spares a third square.
    if (Context::is_team && !acceptance::is_large(context_)) context_.read_hermitian(position, a_);
    return both(are_positive, is_definite);
  }

  /// The arguments are those of `solve_each_rhs`.
  template <class Reader, class Target>
  PIVLET_HOST_DEVICE PIVLET_INLINE outcome<R> solve(Reader reader, mask wanted, Target target) {
    return solve_each_rhs(
        context_, 0, wanted, target,
        [&](auto b, int width, mask pending)
            PIVLET_INLINE_LAMBDA { return run(b, width, pending); },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return x_(i, rhs); }, reader);
  }

 private:
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask run(B b, int width, mask wanted) {
    const int n = context_.order();
    const auto scaled_rhs = [&](int i, int rhs) PIVLET_INLINE_LAMBDA {
      return opaque(b.get(i, rhs) * factor_.scales(i));
    };
    context_.for_each_entry(
        n, width, [&](int i, int rhs) PIVLET_INLINE_LAMBDA { x_(i, rhs) = scaled_rhs(i, rhs); });
    system_of(factor_.entries.view()).solve(context_, x_.view(), width);
    context_.for_each_entry(n, width, [&](int i, int rhs) PIVLET_INLINE_LAMBDA {
      x_(i, rhs) = opaque(opaque(x_(i, rhs)) * factor_.scales(i));
    });
    context_.sync();
    if constexpr (Context::can_measure && !Context::is_team) {
      if (PIVLET_UNLIKELY(asks_for(context_, option::refine)))
        wanted = compiled_once<Context>(
            [&]() PIVLET_INLINE_LAMBDA { return refine(scaled_rhs, wanted); });
    }
    const mask is_in_range = both(wanted, measure_solutions(b, width));

    const R stable_error(acceptance::stable_backward_error<R>(n));
    const R noise(residual_noise(context_));
    // Fast math reads subnormal entries of A and b as zero.
    const R flushed = opaque(factor_.largest_scale * R(+real_traits<T>::smallest_normal));
    const R flushed_per_unit = factor_.flushed(context_);
    mask is_accurate(true);
    array_view<V> corrections{};
    if constexpr (Context::is_team) {
      if (factor_.is_estimated) corrections = Context(context_).template rhs_panel<V>();
    }
    find_residuals<true>(
        context_, a_.view(), factor_.scales.view(), x_.view(), width, scaled_rhs,
        [&](int i, int rhs, V residual, R weight) PIVLET_INLINE_LAMBDA {
          if (Context::is_team && corrections.data != nullptr) corrections(i, rhs) = residual;
          const R size = magnitude(residual);
          const R unit = units_(rhs);
          const R bound =
              multiply_add(noise, weight, size) + multiply_add(flushed_per_unit, unit, flushed);
          const mask is_small =
              acceptance::is_accurate(factor_.inverse_size * bound, factor_.drift,
                                      unit * constant<R>(acceptance::modulus_per_magnitude<V>));
          const mask is_stable = !is_smaller(stable_error * (weight + unit), size);
          is_accurate = both(is_accurate, both(either(is_small, is_zero(unit)), is_stable));
        });
    if constexpr (Context::is_team) {
      if (factor_.is_estimated) is_accurate = both(is_accurate, are_negligible(corrections, width));
    }
    const mask certified = both(is_in_range, context_.all(is_accurate));
    report_backward_errors(context_, a_.view(), factor_.scales.view(), b, x_.view(), width,
                           certified);
    return certified;
  }

  /// An estimate of the inverse's size can fall far short, so the errors are also measured, by
  /// solving for the `residuals`. Returns this member's finding.
  PIVLET_HOST_DEVICE bool are_negligible(array_view<V> residuals, int width) {
    system_of(factor_.entries.view()).solve(context_, residuals, width);
    const R shrink = reciprocal_of_power(factor_.largest_scale);
    bool holds = true;
    context_.for_each_entry(context_.order(), width, [&](int i, int rhs) {
      const R error = magnitude(residuals(i, rhs)) * opaque(factor_.scales(i) * shrink);
      holds = holds && !is_smaller(units_(rhs) * R{acceptance::largest_estimated_error / 2}, error);
    });
    return holds;
  }

  /// Corrects x from precise residuals, and returns where it converged. A correction is solved for
  /// in the scaled unknowns, so its own error must be small once the largest scale has magnified
  /// it.
  template <class ScaledRhs>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask refine(ScaledRhs scaled_rhs, mask pending) {
    auto change = context_.template column<V>();
    const R own_error =
        opaque(factor_.inverse_size * R(acceptance::roundings<V>(context_.order()))) *
        factor_.largest_scale;
    mask is_refined(false);
    constexpr int most_rounds = 8;
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && any(context_, pending); ++round) {
      find_residuals<false>(context_, a_.view(), factor_.scales.view(), x_.view(), 1, scaled_rhs,
                            [&](int i, int /*rhs*/, V residual, R /*weight*/)
                                PIVLET_INLINE_LAMBDA { change(i) = residual; });
      system_of(factor_.entries.view()).solve(context_, change.view(), 1);
      const R error = largest_over_rows(context_, [&](int i) PIVLET_INLINE_LAMBDA {
        x_(i) = select(pending, x_(i) + opaque(change(i) * factor_.scales(i)), x_(i));
        return magnitude(change(i)) * (factor_.scales(i) + own_error);
      });
      const R size =
          largest_over_rows(context_, [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(x_(i)); });
      is_refined = either(
          is_refined, both(pending, !is_smaller(size * R(acceptance::refined_error<R>), error)));
      pending = both(pending, !is_refined);
    }
    return is_refined;
  }

  /// Sets each of `units_` to ||x|| / ||D||, the least error in D^-1 x that could be as large as x.
  /// Returns whether every x fits the output, and no underflow cost one a digit.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure_solutions(B b, int width) {
    const int n = context_.order();
    // A residual that underflows would pass for convergence, and the inverse magnifies what it
    // hides.
    const R gain = asks_for(context_, option::refine)
                       ? larger_magnitude(factor_.inverse_size, constant<R>(1))
                       : constant<R>(1);
    const R underflow = gain * R(static_cast<T>(n) * real_traits<T>::smallest_safe);
    const R lowest(most(2 * storage_traits<S>::smallest_normal, +real_traits<T>::smallest_safe));
    const R highest(storage_traits<S>::largest / 2);
    mask is_in_range(true);
    const auto take = [&](int rhs, R size, R b_size) PIVLET_INLINE_LAMBDA {
      const R unit = opaque(size * reciprocal_of_power(factor_.largest_scale));
      units_(rhs) = unit;
      const mask fits = both(both(is_smaller(lowest, size), is_smaller(size, highest)),
                             both(is_smaller(underflow, unit), is_far_from_overflow(unit)));
      is_in_range = both(is_in_range, either(fits, both(is_zero(b_size), is_zero(size))));
    };
    measure_each_rhs(
        context_, width, take,
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return magnitude(x_(i, rhs)); },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, rhs)); });
    return context_.all(is_in_range);
  }

  const Context& context_;
  square_of<Context, V> a_;
  scaled_factor<Context> factor_;
  rhs_panel_of<Context, V> x_;
  per_rhs_of<Context, R> units_;
};

PIVLET_NAMESPACE_END
