// A X = B at any order, in any scope: with the check and refinement, or just as LAPACK's gesv.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/lu/estimate.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/residual.hpp"
#include "pivlet/lu/scaled_factors.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/thread/acceptance.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size unchecked_solve_scratch(scratch_shapes shapes) {
  return plain_factors_scratch<V>(shapes, shapes.block<V>());
}

/// Accepts the matrices whose pivots are all nonzero.
template <class Sides, class Scope>
PIVLET_HOST_DEVICE PIVLET_INLINE auto solve_unchecked(Scope scope, int matrix, int target) {
  using V = typename Scope::value;
  plain_factors<Scope> factors(scope);
  const auto usable = factors.compute(scope, matrix);
  auto x = scope.template block<V>();
  const auto solve = [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
    scope.for_each_entry(scope.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x(i, side) = b.get(i, side);
    });
    factored_matrix<V, typename Scope::real>{factors.lu.view(), factors.pivots.view()}.solve(
        scope, x.view(), width);
    return wanted;
  };
  return solve_sides<Sides>(scope, 0, usable, target, solve,
                            [&](int i, int side) PIVLET_INLINE_LAMBDA { return x(i, side); });
}

template <class V, class F>
PIVLET_HOST_DEVICE constexpr scratch_size checked_solve_scratch(scratch_shapes shapes,
                                                                bool has_room = false) {
  using R = part_of<V>;
  return scaled_factors_scratch<V, F, purpose::solving>(
      shapes,
      shapes.block<V>() + shapes.block<F>() + shapes.column<F>(2) + shapes.column<R>() +
          shapes.per_side<R>(),
      has_room);
}

/// Solves a group of right-hand sides, and refines them until their residuals certify them.
template <class Scope, class F, class A, bool IsInverse>
class refining_solver {
  using S = typename Scope::stored;
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;
  using factors = scaled_factors<Scope, F, purpose::solving>;
  static constexpr bool is_mixed = !std::is_same_v<F, V>;
  static constexpr T refined_error = acceptance::roundings<R>(8);

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE refining_solver(Scope& scope, A a, factors& factored)
      : scope_(scope),
        a_(a),
        factors_(factored),
        x_(scope.template block<V>()),
        corrections_(scope.template block<F>()),
        signs_(scope.template column<F>()),
        probe_(scope.template column<F>()),
        weights_(scope.template column<R>()),
        shrinks_(scope.template per_side<R>()) {}

  /// Where `takes_riders`, the factors' estimate finds the signs and the first solution.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE riders<F> board(B b) {
    take_sides(b, 1);
    has_signs_ = has_first_solution_ = true;
    return {&signs_(0), &corrections_(0, 0)};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V solution(int i, int side) const { return x_(i, side); }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask run(B b, int width, mask wanted) {
    // A round gains a factor of 4 or more. A few mend a poor elimination; the options ask for all
    // digits.
    const int most_rounds = is_mixed || refines() ? 16 : 4;
    // An inverse's columns must share their errors, or X A is far from I. Half-refined ones do not.
    const bool corrects = !IsInverse || refines();
    if (!has_first_solution_) {
      take_sides(b, width);
      factors_.system().solve(scope_, corrections_.view(), width);
    }
    correct(width, mask(true));
    mask certified(false);
    mask pending = wanted;
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && any(pending); ++round) {
      const verdict found = judge(b, width);
      const bool adds_correction = found.has_corrections && can_trust_corrections();
      // A precise residual gains digits, so its first correction is taken even if it must then be
      // judged again.
      const bool waits = corrects && round == 0 && sums_precisely(scope_) && !adds_correction;
      if (!waits) certified = either(certified, both(pending, found.is_certified));
      if (!corrects) break;
      pending = both(both(pending, found.has_hope), !certified);
      if (!found.has_corrections) {
        if (!any(pending)) break;
        factors_.system().solve(scope_, corrections_.view(), width);
      }
      correct(width, either(pending, mask(adds_correction)));
    }
    if constexpr (Scope::is_team) {
      if (certified) report(b, width);
    }
    return certified;
  }

  /// For an inverse, once all its columns are certified.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_whole_accurate() const {
    if (!factors_.is_bounded || scope_.order() == 0) return mask(true);
    return is_accurate(whole_residual_ * reciprocal_of_normal(whole_size_), constant<R>(0));
  }

 private:
  struct verdict {
    mask has_hope;
    mask is_certified;
    bool has_corrections = false;  // Or only the residuals. The verdict then covers their sum.
  };

  PIVLET_HOST_DEVICE PIVLET_INLINE bool can_trust_corrections() const {
    return any(acceptance::can_trust_corrections(
        factors_.inverse_size, T{real_traits<scalar_of<part_of<F>>>::unit_roundoff}));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool refines() const {
    return Scope::is_team && scope_.options().has(option::refine);
  }

  /// Corrections are solved for at about the size of 1, which keeps them in the range of `F`.
  PIVLET_HOST_DEVICE PIVLET_INLINE R shrink_of(int side) const {
    return power_of_two_below(shrinks_(side));
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE V scaled_side(B b, int i, int side) const {
    return opaque(b.get(i, side) * factors_.row_scales(i));
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE void take_sides(B b, int width) {
    scope_.for_each(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
      shrinks_(side) = reciprocal_of_power(
          unit_of(largest_in_turn(scope_, scope_.order(), [&](int i) PIVLET_INLINE_LAMBDA {
            return larger_part(scaled_side(b, i, side));
          })));
    });
    scope_.sync();
    scope_.for_each_entry(scope_.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x_(i, side) = constant<V>(0);
      corrections_(i, side) = convert<F>(scaled_side(b, i, side) * shrink_of(side));
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void correct(int width, mask wanted) {
    scope_.for_each_entry(scope_.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      const V change =
          opaque(convert<V>(corrections_(i, side)) * reciprocal_of_power(shrink_of(side)));
      x_(i, side) = select(wanted, x_(i, side) + change, x_(i, side));
    });
    scope_.sync();
  }

  /// Sets each solution's shrink to the reciprocal of its largest magnitude; or to 0 if the output
  /// cannot hold that well, or if underflow could have cost it a digit.
  PIVLET_HOST_DEVICE PIVLET_INLINE void measure_solutions(int width) {
    // Fast math also reads a subnormal entry of b as zero.
    const R in_b = reads_subnormals<T>() ? constant<R>(0) : factors_.largest_scale;
    const R underflow = factors_.inverse_size * opaque((in_b + constant<R>(scope_.order())) *
                                                       R(+real_traits<T>::smallest_safe));
    const R lowest = larger_magnitude(underflow, R(2 * storage_traits<S>::smallest_normal));
    const R highest(least(storage_traits<S>::largest / 2, real_traits<T>::largest / 16));
    scope_.for_each(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(scope_, scope_.order(), [&](int i) PIVLET_INLINE_LAMBDA {
        return magnitude(x_(i, side));
      });
      shrinks_(side) = select(both(is_smaller(lowest, size), is_smaller(size, highest)),
                              reciprocal_of_normal(size), constant<R>(0));
    });
    scope_.for_each(0, scope_.order(),
                    [&](int i) PIVLET_INLINE_LAMBDA { weights_(i) = constant<R>(0); });
    scope_.sync();
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict judge(B b, int width) {
    measure_solutions(width);
    const R stable_error(acceptance::stable_backward_error<R>(scope_.order()));
    const R noise(residual_noise(scope_));
    running_largest<R> largest_residual;
    const R harmless = reciprocal_of_power(unit_of(factors_.inverse_size));
    mask is_in_range(true);
    mask is_stable(true);
    find_residuals<true>(
        scope_, a_, factors_.row_scales.view(), x_.view(), width,
        [&](int i, int side) PIVLET_INLINE_LAMBDA { return scaled_side(b, i, side); },
        [&](int i, int side, V residual, R weight) PIVLET_INLINE_LAMBDA {
          corrections_(i, side) = convert<F>(residual * shrink_of(side));
          weights_(i) = larger_magnitude(weights_(i), weight * shrinks_(side));
          const R bound = multiply_add(noise, weight, magnitude(residual));
          largest_residual.add(IsInverse ? bound : bound * shrinks_(side));
          is_in_range =
              both(is_in_range, either(!is_zero(shrinks_(side)), is_zero(b.get(i, side))));
          // A residual beyond a stable one is harmless if its effect on x is that small too. An
          // inverse must be accurate in every scaling, and gets no such allowance.
          const R allowed = IsInverse
                                ? stable_error * weight * constant<R>(2)
                                : stable_error * multiply_add(weight, shrinks_(side), harmless);
          const R size = IsInverse ? magnitude(residual) : magnitude(residual) * shrinks_(side);
          is_stable = both(is_stable, !is_smaller(allowed, size));
        });

    is_in_range = scope_.all(is_in_range);
    is_stable = both(is_in_range, scope_.all(is_stable));

    R residual = scope_.largest_of(largest_residual.value());
    if constexpr (IsInverse) {
      // Its errors are relative to the largest entry of all, so `is_whole_accurate` judges them.
      whole_residual_ = larger_magnitude(whole_residual_, residual);
      scope_.repeat(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
        whole_size_ = larger(whole_size_, reciprocal_of_normal(shrinks_(side)));
      });
      residual = constant<R>(0);
    }
    const mask is_small = is_accurate(residual, constant<R>(0));
    if constexpr (Scope::is_team) {
      if (scope_.order() > acceptance::largest_proven_order && !(factors_.is_bounded && is_small))
        return judge_by_estimate(width, is_in_range, is_stable);
      if (is_mixed || refines()) {
        factors_.system().solve(scope_, corrections_.view(), width);
        const R correction = largest_correction(width);
        return {is_in_range,
                is_stable && is_accurate(residual, correction) &&
                    (!refines() || is_smaller(correction, refined_error)),
                true};
      }
    }
    return {is_in_range, both(is_stable, is_small)};
  }

  /// Both are relative to a solution's largest magnitude, which may exceed its modulus.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_accurate(R residual, R correction) const {
    const R error =
        multiply_add(factors_.inverse_size, residual, factors_.input_error + correction);
    return acceptance::is_accurate(error, factors_.drift, constant<R>(is_complex<V> ? 0.7 : 1));
  }

  // The rest is for teams only.

  /// Over its solution's largest entry, or up to twice that.
  PIVLET_HOST_DEVICE R largest_correction(int width) const {
    return 2 * convert<R>(largest_over_rows(scope_, [&](int i) {
             return largest_in_turn(scope_, width,
                                    [&](int side) { return magnitude(corrections_(i, side)); });
           }));
  }

  /// || |A^-1| |A| |x| || / ||x||. A `rider` is solved for in the same pass.
  PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_sensitivity(F* rider) {
    if (!has_signs_) find_worst_signs(scope_, factors_.system(), signs_, nullptr);
    has_signs_ = true;
    return estimate_amplified(scope_, factors_.system(), signs_, weights_, probe_, rider);
  }

  PIVLET_HOST_DEVICE verdict judge_by_estimate(int width, bool is_in_range, bool is_stable) {
    F* const rider = takes_riders<F>(scope_) ? &corrections_(0, 0) : nullptr;
    if (rider == nullptr) factors_.system().solve(scope_, corrections_.view(), width);
    const R sensitivity = estimate_sensitivity(rider);
    const R correction = largest_correction(width);
    // A report would rest on this estimate, which errs as the corrections do.
    is_in_range = is_in_range && (!scope_.options().wants_condition() || can_trust_corrections());
    const R unseen = multiply_add(residual_noise(scope_), sensitivity, factors_.input_error);
    const R allowed = refines() ? refined_error
                                : acceptance::stable_backward_error<R>(scope_.order()) *
                                      larger_magnitude(sensitivity, R{1});
    return {is_in_range && acceptance::seems_accurate(R{0}, unseen),
            is_in_range && is_stable && is_smaller(correction, allowed) &&
                acceptance::seems_accurate(correction, unseen),
            true};
  }

  template <class B>
  PIVLET_HOST_DEVICE void report(B b, int width) {
    if (scope_.options().wants_condition()) {
      estimate_sensitivity(nullptr);
      scope_.found().add_condition(sharpen_estimate(scope_, factors_.system(), weights_, probe_));
    }
    for (int side = 0; side < width && scope_.options().has(option::backward_error); ++side) {
      scope_.found().add_backward_error(find_backward_error(
          scope_.members(), scope_.order(), a_, [b, side](int i) { return b.get(i, side); },
          [x = x_, side](int j) { return rounded_to<S>(x(j, side)); }));
    }
  }

  const Scope& scope_;
  A a_;
  factors& factors_;
  block_of<Scope, V> x_;
  block_of<Scope, F> corrections_;
  column_of<Scope, F> signs_;
  column_of<Scope, F> probe_;
  column_of<Scope, R> weights_;  // |A| |x| over the largest |x|, for the worst right-hand side.
  per_side_of<Scope, R> shrinks_;
  R whole_residual_ = constant<R>(0);
  R whole_size_ = constant<R>(0);
  bool has_signs_ = false;
  bool has_first_solution_ = false;
};

/// Factors `a` in the type `F`, and solves the right-hand sides from `first` on. Until the first
/// is stored, it may use the square `room`.
template <class F, class Sides, class Scope, class A, class Target>
PIVLET_HOST_DEVICE PIVLET_INLINE outcome<typename Scope::real> solve_checked(
    Scope scope, A a, Target target, int first = 0, Sides sides = {}, array_view<F> room = {}) {
  using R = typename Scope::real;
  scaled_factors<Scope, F, purpose::solving> factors(scope);
  const Scope before_solver = scope;  // Without riders, the two use the same memory in turn.
  refining_solver<Scope, F, A, Sides::is_identity> solver(scope, a, factors);
  const bool has_riders = takes_riders<F>(scope);
  auto usable =
      factors.compute(has_riders ? scope : before_solver, a, room, [&]() PIVLET_INLINE_LAMBDA {
        if constexpr (has_kernels<Scope, F>) {
          if (has_riders) return solver.board(sides.read(scope, 0).view());
        }
        return riders<F>{};
      });
  if (!any(usable)) return {usable, constant<R>(first)};
  if constexpr (Sides::is_identity || !std::is_same_v<F, typename Scope::value>) {
    // Columns of wildly different sizes let an underflow in the factors spoil what these must get
    // right: an inverse's small entries, or the digits that `F` does not have.
    constexpr double widest_range = sizeof(scalar_of<part_of<F>>) == 4 ? 0x1p48 : 0x1p480;
    usable = both(usable, is_smaller(factors.inverse_size, constant<R>(widest_range)));
  }

  if constexpr (Scope::is_team) {
    // All the digits need corrections in which no row's residual can hide behind another's.
    constexpr auto roundoff = static_cast<R>(real_traits<part_of<F>>::unit_roundoff);
    if (scope.options().has(option::refine))
      usable = usable && acceptance::can_trust_corrections(factors.inverse_size, roundoff);
  }
  outcome<R> tried = solve_sides<Sides>(
      scope, first, usable, target,
      [&](auto b, int width, auto wanted)
          PIVLET_INLINE_LAMBDA { return solver.run(b, width, wanted); },
      [&](int i, int side) PIVLET_INLINE_LAMBDA { return solver.solution(i, side); }, sides);
  if constexpr (Sides::is_identity)
    tried.accepted = both(tried.accepted, solver.is_whole_accurate());
  return tried;
}

}  // namespace pivlet::PIVLET_DETAIL::lu
