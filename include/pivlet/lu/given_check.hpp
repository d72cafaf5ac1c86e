// Judges solves with given triangles, without the matrix that they came from.
//
// Substitution is stable entry by entry, and so was the elimination, so the residual in that matrix
// is at most `acceptance::solve_error` times w = |L| |U| |x|. The bound of thread/acceptance.hpp
// holds with any positive weights in place of its ones, and w suits the rows' units.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/lu/given_estimate.hpp"
#include "pivlet/lu/given_factors.hpp"
#include "pivlet/lu/inverse_bound.hpp"
#include "pivlet/lu/magnitudes.hpp"
#include "pivlet/lu/seal.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/thread/acceptance.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

/// Of a `substitution` in `V` and its check, but for the computed inverse.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size substitution_check_scratch(scratch_shapes shapes) {
  using R = part_of<V>;
  return substitution_scratch<V>(shapes) + shapes.per_side<R>() + shapes.column<R>(2) +
         given_estimate_scratch<V>(shapes);
}

/// The scope's arithmetic may be wider than the factors'. `IsLastResort` says that it is the
/// careful path's, where no stored entry is read as zero.
template <class Scope, class Solver, bool IsLastResort = false>
class substitution_check {
  using S = typename Scope::stored;
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;

 public:
  /// Weights are held this much smaller, so that a row's sum of them cannot overflow.
  static constexpr T headroom = 4096;

  per_side_of<Scope, R> shrinks;  // Over each solution's largest part, or 0.
  column_of<Scope, R> unknowns;   // Magnitudes, shrunk, for the worst right-hand side.
  column_of<Scope, R> residuals;  // Bounds on them, in units of `residual_error()`.

  PIVLET_HOST_DEVICE PIVLET_INLINE substitution_check(Scope& scope, Solver& solver)
      : shrinks(scope.template per_side<R>()),
        unknowns(scope.template column<R>()),
        residuals(scope.template column<R>()),
        scope_(scope),
        solver_(solver),
        inverse_(scope.template square<V>()) {
    if constexpr (has_seals<Scope> && !IsLastResort) {
      if (!is_pair() || !can_be_sealed(scope.order())) return;
      const auto entries = solver.system.entries;
      const bool is_transposed = solver.is_transposed();
      is_sealed_ = seal<Scope>::is_found(scope, is_transposed ? entries.transposed() : entries,
                                         is_transposed);
    }
  }

  /// Whether the solver's solutions are certified.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask passes(B b, int width, mask wanted) {
    wanted = both(wanted, measure(b, width));
    mask certified = both(is_sealed_, shrink_ < constant<R>(1 / smallest_sealed_solution));
    if (any(both(wanted, !certified))) {
      find_weights(width);
      certified = either(certified, is_certified(b, width, both(wanted, !certified)));
    }
    return both(wanted, certified);
  }

  /// Returns whether the solutions neither overflow nor underflow. A shrink stays a normal number,
  /// which near overflow errs on the safe side.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure(B b, int width) {
    const int n = scope_.order();
    mask keeps_digits(true);
    scope_.for_each(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(solver_.x(i, side)); });
      const auto b_size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, side)); });
      const mask is_in_range = both(!is_smaller(size, R(T{storage_traits<S>::smallest_normal})),
                                    !is_smaller(R(T{storage_traits<S>::largest}), size));
      const R ceiling(T{0.25} / real_traits<T>::smallest_normal);
      const R shrink = reciprocal_of_normal(select(is_smaller(size, ceiling), size, ceiling));
      shrinks(side) = select(is_in_range, shrink, constant<R>(0));
      keeps_digits = both(keeps_digits, either(is_in_range, both(is_zero(b_size), is_zero(size))));
    });
    keeps_digits = scope_.all(keeps_digits);
    shrink_ = largest_in_turn(scope_, width,
                              [&](int side) PIVLET_INLINE_LAMBDA { return shrinks(side); });
    return keeps_digits;
  }

  /// Sets the `unknowns` and the `residuals`. Each product and quotient on the way may have
  /// underflowed, and fast math reads a subnormal entry of b or of the triangles as zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_weights(int width) {
    find_unknowns(width);
    Scope scope = scope_;
    auto halfway = scope.template column<R>();
    add_up_rows(unknowns.view(), floor(), halfway.view(), residuals.view());
    R lost = floor();
    if constexpr (!IsLastResort)
      lost = multiply_add(largest_entry(scope, halfway.view()), R(+real_traits<T>::smallest_safe),
                          lost);
    add_to_each(residuals.view(), lost);
  }

  /// By the magnitudes; then up to `largest_proven_order` by the inverse, and above by an estimate.
  /// `known_error` is relative to x, and adds to all of them.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_certified([[maybe_unused]] B b,
                                                     [[maybe_unused]] int width, mask wanted,
                                                     T known_error = storage_losses) {
    const auto system = solver_.system;
    const bool is_large = scope_.order() > acceptance::largest_proven_order;
    // Finite weights show that the triangles are, and x = 0 needs no more.
    wanted = both(wanted, is_far_from_overflow(largest_entry(scope_, residuals.view())));
    mask certified = is_zero(shrink_);
    bool tries_magnitudes = true;
    if constexpr (Scope::is_team)
      tries_magnitudes = !is_large || !is_beyond_magnitudes(scope_, system);
    if (tries_magnitudes) certified = either(certified, proves<false>(wanted, known_error));
    if constexpr (!Scope::is_unrolled) {
      const mask pending = both(wanted, !certified);
      if (any(pending) && !is_large) {
        if (!has_inverse_) invert(scope_, system, inverse_.view());
        has_inverse_ = true;
        certified = either(certified, proves<true>(pending, known_error));
      }
      if constexpr (Scope::is_team) {
        if (pending && is_large) certified = seems_accurate(b, width, known_error);
      }
    }
    return both(wanted, certified);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE T residual_error() const {
    return acceptance::solve_error<computed_as<S>>(scope_.order()) + storage_error();
  }

  /// Of the last solutions.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] int width) {
    if constexpr (Scope::is_team) {
      if (!scope_.options().wants_condition() || scope_.order() == 0) return;
      find_unknowns(width);
      const weighing how = Solver::has_pivots ? weighing::like_matrix : weighing::worst;
      scope_.found().add_condition(double{headroom} *
                                   double{estimate_substitution(scope_, solver_.system, unknowns,
                                                                R{0}, how, infinity<R>())});
    }
  }

  /// One rounding of x, and one that a narrow factorisation's underflows may cost. A wider one's 8n
  /// fit between `acceptance::largest_error` and 10%.
  static constexpr T storage_losses = 2 * storage_traits<S>::unit_roundoff;

  /// What underflow can add to a weight: in the solve, and in the weights' own arithmetic.
  PIVLET_HOST_DEVICE PIVLET_INLINE R floor() const { return floor_; }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_pair() const {
    return solver_.system.lower != stage::absent && solver_.system.upper != stage::absent;
  }
  /// A single triangle is the matrix itself.
  PIVLET_HOST_DEVICE PIVLET_INLINE T storage_error() const {
    return is_pair() ? acceptance::storage_error<S>() : 0;
  }

  /// What an underflow loses, over the smallest normal number.
  PIVLET_HOST_DEVICE PIVLET_INLINE static T underflow_share() {
    return reads_subnormals<T>() ? real_traits<T>::unit_roundoff : 1;
  }

  /// `totals` = |L| `halfway`, where `halfway` = |U| v + `lost`.
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_up_rows(array_view<R> v, R lost, array_view<R> halfway,
                                                    array_view<R> totals) {
    const auto system = solver_.system;
    add_up_terms<triangle::upper>(scope_, system.entries, system.upper, v, halfway);
    add_to_each(halfway, lost);
    add_up_terms<triangle::lower>(scope_, system.entries, system.lower, halfway, totals);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_to_each(array_view<R> column, R amount) const {
    scope_.for_each(0, scope_.order(),
                    [&](int i) PIVLET_INLINE_LAMBDA { column(i) = column(i) + amount; });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void find_unknowns(int width) {
    floor_ = opaque(opaque(multiply_add(shrink_, R(underflow_share()), constant<R>(1))) *
                    R(real_traits<T>::smallest_safe / headroom));
    scope_.for_each(0, scope_.order(), [&](int j) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(scope_, width, [&](int side) PIVLET_INLINE_LAMBDA {
        return magnitude(opaque(solver_.x(j, side) * shrinks(side)));
      });
      unknowns(j) = opaque(multiply_add(size, R(1 / headroom), floor()));
    });
  }

  /// Weights that are tiny in some row leave the drift large there, so a later pass raises them.
  template <bool ByInverse>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask proves(mask pending, T known_error) {
    const int n = scope_.order();
    const auto system = solver_.system;
    // The elimination's errors, and the residual of a computed inverse.
    const T of_factors = is_pair() ? acceptance::elimination_error<computed_as<S>>(n + 8) : 0;
    const T drift_error =
        storage_error() +
        (ByInverse ? most(of_factors, acceptance::solve_error<V>(n)) : of_factors);
    Scope scope = scope_;
    auto weights = scope.template column<R>();
    auto moved = scope.template column<R>();
    auto halfway = scope.template column<R>();
    fill(scope, moved.view(), 0);
    mask certified(false);
    constexpr double limit =
        IsLastResort ? acceptance::largest_final_drift : acceptance::largest_drift;
    constexpr int most_passes = IsLastResort ? 6 : 3;
    PIVLET_ROLLED
    for (int pass = 0; pass < most_passes && any(pending); ++pass) {
      scope.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        moved(i) = weights(i) = multiply_add(R(4 * drift_error), moved(i), residuals(i));
      });
      if constexpr (ByInverse) {
        multiply_magnitudes(scope, inverse_.view(), weights.view(), moved.view());
      } else {
        substitute_magnitudes(scope, system, moved.view());
      }
      const R error = multiply_add(largest_entry(scope, moved.view()),
                                   R(headroom * residual_error()), R(known_error));
      pending = both(pending, acceptance::is_accurate(error, constant<R>(0), constant<R>(1)));
      if (drift_error == 0 || !any(pending)) return either(certified, pending);

      if constexpr (ByInverse) {
        // The triangles are not scaled, so an entry of the inverse may have underflowed, and its
        // residual then meets the largest weight.
        const R lost = opaque(opaque(largest_entry(scope, weights.view()) *
                                     R(static_cast<T>(n) * real_traits<T>::smallest_safe)) *
                              R(underflow_share()));
        add_to_each(moved.view(), lost);
        add_up_rows(moved.view(), lost, halfway.view(), moved.view());
        add_to_each(moved.view(), lost);
      } else {
        multiply_magnitudes(scope, system, moved.view(), halfway.view(), moved.view());
      }
      const R drift = R(drift_error) * largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA {
                        return opaque(moved(i) * opaque(reciprocal_of_normal(weights(i))));
                      });
      const mask holds = both(acceptance::is_regular(drift, limit),
                              acceptance::is_accurate(error, drift, constant<R>(1)));
      certified = either(certified, both(pending, holds));
      pending = both(pending, !holds);
    }
    return certified;
  }

  /// The correction from a residual measures the substitution's error, and samples how the factors
  /// magnify roundings. Where that residual is precise, only the elimination's roundings are left,
  /// and they are taken to be independent: lu/growth.hpp has seen that they did not pile up.
  template <class B>
  PIVLET_HOST_DEVICE bool seems_accurate(B b, int width, R known_error) {
    using W = widened<V>;
    constexpr bool is_wide = std::is_same_v<real_for<S>, double>;
    using sum = std::conditional_t<is_wide && IsLastResort, compensated_sum<W>, plain_sum<W>>;
    const int n = scope_.order();
    R correction = 0;
    PIVLET_ROLLED
    for (int side = 0; side < width; ++side) {
      Scope scope = scope_;
      const array_view<W> residual = scope.template column<W>();
      find_factored_residual<sum>(scope, solver_, b, side, residual);
      const array_view<V> change = scope.template column<V>();
      scope.for_each(0, n,
                     [&](int i) { change(i) = convert<V>(residual(i) * double{shrinks(side)}); });
      solver_.system.solve(scope, change, 1);
      correction = larger_magnitude(
          correction, largest_over_rows(scope, [&](int i) { return magnitude(change(i)); }));
    }

    const bool are_independent = is_pair() && !is_narrow<S> && (!is_wide || IsLastResort);
    const R per_weight = headroom * (are_independent ? acceptance::independent_error<real_for<S>>(n)
                                                     : residual_error());
    // The floors were made for the worst case's factor.
    const R floor_of_rows = floor() * (headroom * residual_error() / per_weight);
    const R sensitivity = estimate_substitution(
        scope_, solver_.system, unknowns, floor_of_rows,
        are_independent ? weighing::independent : weighing::worst, R{1} / 256 / per_weight);
    return acceptance::seems_accurate(correction,
                                      multiply_add(sensitivity, per_weight, known_error));
  }

  const Scope& scope_;
  Solver& solver_;
  square_of<Scope, V> inverse_;
  bool has_inverse_ = false;
  mask is_sealed_{false};
  R shrink_ = constant<R>(0);  // The largest.
  R floor_ = constant<R>(0);
};

/// Solves and stores the right-hand sides at `Source`, until one is not certified.
template <bool Checked, int Source, class Scope, class Solver>
PIVLET_HOST_DEVICE PIVLET_INLINE auto substitute_sides(Scope scope, Solver& solver,
                                                       typename Scope::mask usable, int target) {
  const auto run = [&](auto judge) PIVLET_INLINE_LAMBDA {
    return solve_sides<stored_sides<Source>>(
        scope, 0, usable, target,
        [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
          return solver.run(b, width,
                            [&]() PIVLET_INLINE_LAMBDA { return judge(b, width, wanted); });
        },
        [&](int i, int side) PIVLET_INLINE_LAMBDA { return solver.solution(i, side); });
  };
  if constexpr (Checked) {
    substitution_check<Scope, Solver> check(scope, solver);
    return run([&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
      wanted = check.passes(b, width, wanted);
      if (any(wanted)) check.report_condition(width);
      return wanted;
    });
  } else {
    return run([](auto /*b*/, int /*width*/, auto wanted) PIVLET_INLINE_LAMBDA { return wanted; });
  }
}

}  // namespace pivlet::PIVLET_DETAIL::lu
