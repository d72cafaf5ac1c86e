// A X = B at any order, in any context. Unchecked, it is LAPACK's gesv. Checked, it adds iterative
// refinement (Higham, chapter 12) and the tests of triangular/acceptance.hpp. With float factors of
// a double matrix, it is the mixed-precision solve of LAPACK's dsgesv.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/proven_inverse.hpp"
#include "pivlet/detail/lu/scaled_factors.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/backward_error.hpp"
#include "pivlet/detail/triangular/condition.hpp"
#include "pivlet/detail/triangular/estimate.hpp"
#include "pivlet/detail/triangular/residual.hpp"
#include "pivlet/detail/triangular/rhs.hpp"
#include "pivlet/detail/triangular/substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size unchecked_solve_scratch(scratch_shapes shapes) {
  return plain_factors_scratch<V>(shapes, shapes.rhs_panel<V>());
}

/// Accepts the matrices whose pivots are all nonzero.
template <class Reader, class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE auto solve_unchecked(Context context, int matrix, int target) {
  using V = typename Context::value;
  plain_factors<Context> factors(context, matrix);
  auto x = context.template rhs_panel<V>();
  const auto solve = [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
    context.for_each_entry(context.order(), width,
                           [&](int i, int rhs) PIVLET_INLINE_LAMBDA { x(i, rhs) = b.get(i, rhs); });
    factored_matrix<V, typename Context::real>{factors.lu.view(), factors.pivots.view()}.solve(
        context, x.view(), width);
    return wanted;
  };
  return solve_each_rhs<Reader>(context, 0, factors.is_usable, target, solve,
                                [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return x(i, rhs); });
}

template <class V, class F>
PIVLET_HOST_DEVICE constexpr scratch_size checked_solve_scratch(scratch_shapes shapes,
                                                                bool has_room = false) {
  using R = part_of<V>;
  return scaled_factors_scratch<V, F, factor_use::solving>(
      shapes,
      shapes.rhs_panel<V>() + shapes.rhs_panel<F>() + shapes.column<F>(2) + shapes.column<R>() +
          shapes.per_rhs<R>() + shapes.column<V>(has_room ? 2 : 0),
      has_room);
}

/// Solves a panel of right-hand sides, and refines them until their residuals certify them.
template <class Context, class F, class A, bool IsInverse>
class refining_solver {
  using S = typename Context::stored;
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;
  using factors = scaled_factors<Context, F, factor_use::solving>;
  static constexpr bool is_mixed = !std::is_same_v<F, V>;
  static constexpr T refined_error = acceptance::refined_error<R>;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE refining_solver(Context& context, A a, factors& factored)
      : context_(context),
        a_(a),
        factors_(factored),
        x_(context.template rhs_panel<V>()),
        corrections_(context.template rhs_panel<F>()),
        signs_(context.template column<F>()),
        probe_(context.template column<F>()),
        weights_(context.template column<R>()),
        shrinks_(context.template per_rhs<R>()) {}

  /// Where `solves_in_pairs`: loads `b`, for the factors' estimate to solve in its own passes.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE paired_columns<F> start_pair(B b) {
    take_rhs(b, 1);
    has_signs_ = has_first_solution_ = true;
    return {&signs_(0), &corrections_(0, 0)};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V solution(int i, int rhs) const { return x_(i, rhs); }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask run(B b, int width, mask wanted) {
    // A round gains a factor of 4 or more. Four mend a poor elimination; all the digits take more.
    const int most_rounds = is_mixed || refines() ? 16 : 4;
    // Partly refined columns of an inverse would have independent errors, and X A be far from I.
    const bool corrects = !IsInverse || refines();
    if (!has_first_solution_) {
      take_rhs(b, width);
      factors_.system().solve(context_, corrections_.view(), width);
    }
    correct(width, mask(true));
    if constexpr (Context::can_measure && !Context::is_team) fill(context_, weights_.view(), 0);
    mask certified(false);
    mask pending = wanted;
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && any(context_, pending); ++round) {
      const verdict found = judge(b, width, pending);
      const mask adds_correction =
          both(both(pending, mask(found.has_corrections)), can_trust_corrections());
      // A precise residual gains digits, so its first correction is taken even if it must then be
      // judged again.
      const mask waits =
          both(mask(corrects && round == 0 && sums_precisely(context_)), !adds_correction);
      certified = either(certified, both(both(pending, !waits), found.is_certified));
      if (!corrects) break;
      pending = both(both(pending, found.has_hope), !certified);
      if (!found.has_corrections) {
        if (!any(context_, pending)) break;
        factors_.system().solve(context_, corrections_.view(), width);
      }
      correct(width, either(pending, adds_correction));
    }
    if constexpr (Context::can_measure) {
      if (PIVLET_UNLIKELY(wants_condition(context_) && any(context_, certified)))
        report_sensitivity(certified);
    }
    report_backward_errors(context_, a_, factors_.row_scales.view(), b, x_.view(), width,
                           certified);
    return certified;
  }

  /// For a team's inverse X: gives every panel to `keep`, and then judges them all by one column,
  /// X p. Its error is the sum of theirs, each weighted by 1 to 1.5 over its column's largest
  /// entry. Errors can cancel even so, and so no column may be sensitive enough to hide a large
  /// one.
  template <class Keep>
  PIVLET_HOST_DEVICE bool run_together(Context context, Keep keep) {
    const int n = context.order();
    const array_view<V> p = context.template column<V>();
    const array_view<V> sum = context.template column<V>();
    fill(context, sum, 0);
    const array_view<R> peaks = weights_.view();  // Of each row, over its columns' largest entries.
    fill(context, peaks, 0);
    bool is_in_range = true;
    PIVLET_ROLLED
    for (int first = 0; first < n; first += context.rhs_at_once()) {
      const int width = context.rhs_count_from(first);
      take_rhs(identity_rhs::read(context, first), width);
      factors_.system().solve(context, corrections_.view(), width);
      correct(width, true);
      measure_solutions(width);
      context.sync();
      context.for_each(0, width, [&](int rhs) {
        p(first + rhs) = from_real<V>(irregular_size<R>(first + rhs) * shrinks_(rhs));
        is_in_range = is_in_range && !is_zero(shrinks_(rhs));
      });
      context.sync();
      context.for_each(0, n, [&](int i) {
        V total = sum(i);
        R peak = peaks(i);
        for (int rhs = 0; rhs < width; ++rhs) {
          const V term = x_(i, rhs) * real_part(p(first + rhs));
          total = total + term;
          peak = larger(peak, magnitude(term));
        }
        sum(i) = total;
        peaks(i) = peak;
      });
      keep(
          true, [&](int i, int rhs) { return x_(i, rhs); }, first);
    }
    if (!context.all(is_in_range) || !is_insensitive(peaks)) return false;
    context.for_each(0, n, [&](int i) { x_(i, 0) = sum(i); });
    sum_size_ = larger_magnitude(
        largest_over_rows(context, [&](int i) { return magnitude(sum(i)); }), R{1});
    const bool is_certified = judge(p, 1, true).is_certified;
    sum_size_ = whole_residual_ = whole_size_ = 0;
    return is_certified;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask can_trust_corrections() const {
    return acceptance::can_trust_corrections(factors_.inverse_size,
                                             T{real_traits<scalar_of<part_of<F>>>::unit_roundoff});
  }

  /// For an inverse, once all its columns are certified.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_whole_accurate() const {
    if (!factors_.is_bounded || context_.order() == 0) return mask(true);
    return is_accurate(whole_residual_ * reciprocal_of_normal(whole_size_), constant<R>(0));
  }

 private:
  struct verdict {
    mask has_hope;
    mask is_certified;
    bool has_corrections =
        false;  // `corrections_` holds corrections, not residuals, and x plus them was judged.
  };

  PIVLET_HOST_DEVICE PIVLET_INLINE bool refines() const {
    return asks_for(context_, option::refine);
  }

  /// The power of two that scales a solution to about 1, so that its corrections fit in `F`.
  PIVLET_HOST_DEVICE PIVLET_INLINE R shrink_of(int rhs) const {
    return power_of_two_below(shrinks_(rhs));
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE V scaled_rhs(B b, int i, int rhs) const {
    return opaque(b.get(i, rhs) * factors_.row_scales(i));
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE void take_rhs(B b, int width) {
    measure_each_rhs(
        context_, width,
        [&](int rhs, R size)
            PIVLET_INLINE_LAMBDA { shrinks_(rhs) = reciprocal_of_power(unit_of(size)); },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return larger_part(scaled_rhs(b, i, rhs)); });
    context_.sync();
    context_.for_each_entry(context_.order(), width, [&](int i, int rhs) PIVLET_INLINE_LAMBDA {
      x_(i, rhs) = constant<V>(0);
      corrections_(i, rhs) = convert<F>(scaled_rhs(b, i, rhs) * shrink_of(rhs));
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void correct(int width, mask wanted) {
    context_.for_each_entry(context_.order(), width, [&](int i, int rhs) PIVLET_INLINE_LAMBDA {
      const V change =
          opaque(convert<V>(corrections_(i, rhs)) * reciprocal_of_power(shrink_of(rhs)));
      x_(i, rhs) = select(wanted, x_(i, rhs) + change, x_(i, rhs));
    });
    context_.sync();
  }

  /// Sets each of `shrinks_` to 1 / ||x||; or to 0 if x is too large or small for the output, or if
  /// underflow could have cost it a digit.
  PIVLET_HOST_DEVICE PIVLET_INLINE void measure_solutions(int width) {
    // Fast math also reads a subnormal entry of b as zero.
    const R in_b = reads_subnormals<T>() ? constant<R>(0) : factors_.largest_scale;
    const R underflow = factors_.inverse_size * opaque((in_b + constant<R>(context_.order())) *
                                                       R(+real_traits<T>::smallest_safe));
    const R lowest = larger_magnitude(underflow, R(2 * storage_traits<S>::smallest_normal));
    const R highest(least(storage_traits<S>::largest / 2, +acceptance::largest_solution<T>));
    measure_each_rhs(
        context_, width,
        [&](int rhs, R size) PIVLET_INLINE_LAMBDA {
          shrinks_(rhs) = select(both(is_smaller(lowest, size), is_smaller(size, highest)),
                                 reciprocal_of_normal(size), constant<R>(0));
        },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return magnitude(x_(i, rhs)); });
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict judge(B b, int width, mask pending) {
    measure_solutions(width);
    // A matrix that only waits for its neighbours keeps its weights, so they cannot change its
    // report.
    const auto set_weight = [&](int i, R weight) PIVLET_INLINE_LAMBDA {
      weights_(i) =
          Context::can_measure && !Context::is_team ? select(pending, weight, weights_(i)) : weight;
    };
    context_.for_each(0, context_.order(),
                      [&](int i) PIVLET_INLINE_LAMBDA { set_weight(i, constant<R>(0)); });
    context_.sync();
    const R stable_error(acceptance::stable_backward_error<R>(context_.order()));
    const R noise(residual_noise(context_));
    running_largest<R> largest_residual;
    const R harmless = reciprocal_of_power(unit_of(factors_.inverse_size));
    mask is_in_range(true);
    mask is_stable(true);
    find_residuals<true>(
        context_, a_, factors_.row_scales.view(), x_.view(), width,
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return scaled_rhs(b, i, rhs); },
        [&](int i, int rhs, V residual, R weight) PIVLET_INLINE_LAMBDA {
          corrections_(i, rhs) = convert<F>(residual * shrink_of(rhs));
          set_weight(i, larger_magnitude(weights_(i), weight * shrinks_(rhs)));
          const R bound = multiply_add(noise, weight, magnitude(residual));
          largest_residual.add(IsInverse ? bound : bound * shrinks_(rhs));
          is_in_range = both(is_in_range, either(!is_zero(shrinks_(rhs)), is_zero(b.get(i, rhs))));
          // A residual beyond the backward error limit is harmless if its effect on x is within
          // that limit. An inverse must be accurate in every scaling, and gets no such allowance.
          const R allowed = IsInverse
                                ? stable_error * weight * constant<R>(2)
                                : stable_error * multiply_add(weight, shrinks_(rhs), harmless);
          const R size = IsInverse ? magnitude(residual) : magnitude(residual) * shrinks_(rhs);
          is_stable = both(is_stable, !is_smaller(allowed, size));
        });

    is_in_range = context_.all(is_in_range);
    is_stable = both(is_in_range, context_.all(is_stable));

    R residual = context_.largest_of(largest_residual.value());
    if constexpr (IsInverse) {
      // An inverse's errors are relative to its largest entry, so `is_whole_accurate` judges them.
      whole_residual_ = larger_magnitude(whole_residual_, residual);
      context_.repeat(0, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
        whole_size_ = larger(whole_size_, reciprocal_of_normal(shrinks_(rhs)));
      });
      residual = constant<R>(0);
    }
    const mask is_small = is_accurate(residual, constant<R>(0));
    if constexpr (Context::is_team) {
      if (acceptance::is_large(context_) &&
          !(factors_.is_bounded && is_small && is_zero(sum_size_)))
        return judge_by_estimate(width, is_in_range, is_stable);
    }
    if constexpr (Context::can_measure) {
      if (PIVLET_UNLIKELY(is_mixed || refines())) {
        factors_.system().solve(context_, corrections_.view(), width);
        const R correction = largest_correction(width);
        const mask is_refined = either(mask(!refines()), is_smaller(correction, R(+refined_error)));
        return {is_in_range, both(both(is_stable, is_accurate(residual, correction)), is_refined),
                true};
      }
    }
    return {is_in_range, both(is_stable, is_small)};
  }

  /// Both arguments are relative to ||x||.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_accurate(R residual, R correction) const {
    const R error =
        multiply_add(factors_.inverse_size, residual, factors_.input_error + correction);
    return acceptance::is_accurate(error, factors_.drift,
                                   constant<R>(acceptance::modulus_per_magnitude<V>));
  }

  /// The largest correction relative to its solution's ||x||, or up to twice that.
  PIVLET_HOST_DEVICE PIVLET_INLINE R largest_correction(int width) const {
    return constant<R>(2) * convert<R>(largest_over_rows(context_, [&](int i) PIVLET_INLINE_LAMBDA {
             return largest_in_turn(context_, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
               return magnitude(corrections_(i, rhs));
             });
           }));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void report_sensitivity([[maybe_unused]] mask certified) {
    if constexpr (Context::is_team) {
      estimate_sensitivity(nullptr);
      context_.found().add_condition(
          sharpen_estimate(context_, factors_.system(), weights_, probe_));
    } else {
      permute(context_, factors_.pivots.view(), false, weights_.view(), 1);
      context_.found().add_condition(
          select(certified, amplified(context_, factors_.inverse.view(), weights_.view()),
                 constant<R>(1)));
    }
  }

  // The rest is for teams only.

  /// Estimates || |A^-1| |A| |x| || / ||x||. Any `second` column is solved for in the same pass.
  PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_sensitivity(F* second) {
    if (!has_signs_) find_worst_signs(context_, factors_.system(), signs_, nullptr);
    has_signs_ = true;
    return estimate_amplified(context_, factors_.system(), signs_, weights_, probe_, second);
  }

  /// Whether a few roundings of A do little to any solution whose entries are under `peaks`.
  PIVLET_HOST_DEVICE bool is_insensitive(array_view<R> peaks) {
    context_.for_each(0, context_.order(), [&](int i) { x_(i, 0) = from_real<V>(peaks(i)); });
    context_.sync();
    find_residuals<true>(
        context_, a_, factors_.row_scales.view(), x_.view(), 1,
        [](int /*i*/, int /*rhs*/) { return constant<V>(0); },
        [&](int i, int /*rhs*/, V /*residual*/, R weight) { weights_(i) = weight; });
    context_.sync();
    return acceptance::seems_accurate(R{0},
                                      acceptance::roundings<V>(8) * estimate_sensitivity(nullptr));
  }

  PIVLET_HOST_DEVICE verdict judge_by_estimate(int width, bool is_in_range, bool is_stable) {
    F* const second = solves_in_pairs<F>(context_) ? &corrections_(0, 0) : nullptr;
    if (second == nullptr) factors_.system().solve(context_, corrections_.view(), width);
    const R sensitivity = estimate_sensitivity(second);
    const R correction = largest_correction(width);
    // A reported condition comes from solves like these, so it needs corrections to be trustworthy.
    is_in_range = is_in_range && (!wants_condition(context_) || can_trust_corrections());
    const R unseen = multiply_add(residual_noise(context_), sensitivity, factors_.input_error);
    const R allowed = refines() ? refined_error
                                : acceptance::stable_backward_error<R>(context_.order()) *
                                      larger_magnitude(sensitivity, R{1});
    return {is_in_range && acceptance::seems_accurate(R{0}, unseen),
            is_in_range && is_stable && is_smaller(correction, allowed) &&
                acceptance::seems_accurate(correction * larger_magnitude(sum_size_, R{1}), unseen),
            true};
  }

  const Context& context_;
  A a_;
  factors& factors_;
  rhs_panel_of<Context, V> x_;
  rhs_panel_of<Context, F> corrections_;
  column_of<Context, F> signs_;
  column_of<Context, F> probe_;
  column_of<Context, R> weights_;  // |A| |x| over the largest |x|, for the worst right-hand side.
  per_rhs_of<Context, R> shrinks_;
  R whole_residual_ = constant<R>(0);
  R whole_size_ = constant<R>(0);
  R sum_size_ = constant<R>(0);  // Of X p, or 1 if that is more, while `run_together` judges it.
  bool has_signs_ = false;
  bool has_first_solution_ = false;
};

/// Factors `a` in the type `F`, and solves the right-hand sides from `first` on. Until the first
/// is stored, it may use the square `room`.
template <class F, class Reader, class Context, class A, class Target>
PIVLET_HOST_DEVICE PIVLET_INLINE outcome<typename Context::real> solve_checked(
    Context context, A a, Target target, int first = 0, Reader reader = {},
    array_view<F> room = {}) {
  using R = typename Context::real;
  scaled_factors<Context, F, factor_use::solving> factors(context);
  const Context before_solver = context;  // Unless paired, both use the same memory in turn.
  refining_solver<Context, F, A, Reader::is_identity> solver(context, a, factors);
  const bool is_paired = solves_in_pairs<F>(context);
  auto usable =
      factors.compute(is_paired ? context : before_solver, a, room, [&]() PIVLET_INLINE_LAMBDA {
        if constexpr (has_simd_passes<Context, F>) {
          if (is_paired) return solver.start_pair(reader.read(context, 0).view());
        }
        return paired_columns<F>{};
      });
  if (!any(context, usable)) return {usable, constant<R>(first)};
  if constexpr (Reader::is_identity || !std::is_same_v<F, typename Context::value>) {
    // An underflow in the factors could also spoil the digits that `F` does not have.
    constexpr double widest_range = widest_inverse_range<scalar_of<part_of<F>>>;
    usable = both(usable, is_smaller(factors.inverse_size, constant<R>(widest_range)));
  }

  // Full refinement needs corrections in which no row's rounding can swamp another's residual.
  if (asks_for(context, option::refine)) usable = both(usable, solver.can_trust_corrections());
  if constexpr (Reader::is_identity && Context::is_team) {
    if (usable && acceptance::is_large(context) && !asks_for(context, option::of_measures) &&
        solver.run_together(context, target))
      return {true, constant<R>(context.order())};
  }
  outcome<R> tried = solve_each_rhs<Reader>(
      context, first, usable, target,
      [&](auto b, int width, auto wanted)
          PIVLET_INLINE_LAMBDA { return solver.run(b, width, wanted); },
      [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return solver.solution(i, rhs); }, reader);
  if constexpr (Reader::is_identity)
    tried.accepted = both(tried.accepted, solver.is_whole_accurate());
  return tried;
}

PIVLET_NAMESPACE_END
