// Judges a solve with given triangular factors, without the matrix A that they came from.
//
// Elimination and substitution are backward stable entry by entry (Higham, chapters 8 and 9), so
// b - A x is at most `acceptance::solve_error` times the weights w = |L| |U| |x|. The bound of
// triangular/acceptance.hpp holds with any positive vector in place of its ones, and w makes it
// independent of the rows' units.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/condition.hpp"
#include "pivlet/detail/triangular/given_estimate.hpp"
#include "pivlet/detail/triangular/given_factors.hpp"
#include "pivlet/detail/triangular/magnitude_bound.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/residual.hpp"
#include "pivlet/detail/triangular/rhs.hpp"
#include "pivlet/detail/triangular/seal.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Scratch memory for a `substitution` in `V` and its check, without the computed inverse.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size substitution_check_scratch(scratch_shapes shapes) {
  using R = part_of<V>;
  return substitution_scratch<V>(shapes) + shapes.per_rhs<R>() + shapes.column<R>(2) +
         given_estimate_scratch<V>(shapes);
}

/// The context's arithmetic may be wider than the factors'. `IsLastResort` marks the check in
/// recovery, which computes in double, reads no stored entry as zero, and tries harder.
template <class Context, class Solver, bool IsLastResort = false>
class substitution_check {
  using S = typename Context::stored;
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;

 public:
  /// Weights are held this much smaller, so that a row's sum of them cannot overflow.
  static constexpr T headroom = 4096;

  per_rhs_of<Context, R> shrinks;   // 1 / ||x|| for each solution, or 0 if out of range.
  column_of<Context, R> unknowns;   // |x_j| / (||x|| headroom), the largest over the panel.
  column_of<Context, R> residuals;  // Bounds on |b - A x| likewise, over `residual_error()`.

  PIVLET_HOST_DEVICE PIVLET_INLINE substitution_check(Context& context, Solver& solver)
      : shrinks(context.template per_rhs<R>()),
        unknowns(context.template column<R>()),
        residuals(context.template column<R>()),
        context_(context),
        solver_(solver),
        inverse_(context.template square<V>()) {
    if constexpr (has_seals<Context> && !IsLastResort) {
      if (!is_pair() || !any(context, can_be_sealed(context.order()))) return;
      const auto entries = solver.system.entries;
      const bool is_transposed = solver.is_transposed();
      is_sealed_ = seal<Context>::is_found(context, is_transposed ? entries.transposed() : entries,
                                           is_transposed);
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask may_need_inverse() const {
    return both(mask(has_seals<Context> && is_pair() && can_be_sealed(context_.order())),
                !is_sealed_);
  }

  /// Whether the solver's solutions for the panel `b` are certified, where `wanted`. It tries the
  /// seal, the O(n^2) bound, and then the computed inverse up to `largest_proven_order`, or an
  /// estimate above. If a `whole` inverse is given, x only bounds that one's columns.
  template <class B, class... Whole>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask passes(B b, int width, mask wanted, Whole... whole) {
    constexpr bool is_solved = sizeof...(Whole) == 0;
    wanted = both(wanted, measure(b, width));
    mask pending =
        both(wanted, !both(is_sealed_, shrink_ < constant<R>(1 / smallest_sealed_solution)));
    if (any(context_, pending) && may_be_bounded()) {
      const auto share = [&](int j) PIVLET_INLINE_LAMBDA { return share_of(j, width); };
      pending =
          both(pending, !is_bounded_by_magnitudes(context_, solver_.system, shrink_, share,
                                                  residual_error(), +storage_losses, pending));
    }
    if constexpr (Context::is_team) {
      if (pending && acceptance::is_large(context_))
        return is_accurate_by_estimate<IsLastResort, is_solved>(context_, solver_, *this, b, width,
                                                                storage_losses);
    }
    if constexpr (tries_inverse) {
      constexpr bool can_sharpen =
          has_seals<Context> && !Context::is_team && (is_solved || !is_subwarp<Context>);
      const int most_tries = can_sharpen && is_pair() ? 2 : 1;
      PIVLET_ROLLED
      for (int tries = 0; tries < most_tries && any(context_, pending); ++tries) {
        if constexpr (is_solved) {
          invert_once();
        } else if constexpr (can_sharpen) {
          if (tries > 0 && any(context_.postpone(pending))) break;
        }
        find_weights(width, can_sharpen && tries > 0);
        if constexpr (can_sharpen) {
          if (tries > 0) add_measured_residuals(b, whole...);
        }
        pending = both(pending, !proves<true>(pending, storage_losses, whole...));
      }
    }
    return both(wanted, !pending);
  }

  /// The same in the recovery, after `measure`. Up to `largest_proven_order`, the `residuals` must
  /// be set. It adds `known_error`, relative to ||x||.
  template <class B>
  PIVLET_HOST_DEVICE bool passes_as_last_resort(B b, int width, T known_error) {
    if (is_zero(shrink_)) return true;
    const bool is_large = acceptance::is_large(context_);
    if (may_be_bounded()) {
      if (is_large) find_weights(width, false);
      if (proves<false>(true, known_error)) return true;
    }
    if (is_large)
      return is_accurate_by_estimate<IsLastResort>(context_, solver_, *this, b, width, known_error);
    invert_once();
    return proves<true>(true, known_error);
  }

  /// Sets the `shrinks`, and returns whether no solution overflows or underflows. A shrink is kept
  /// a normal number, which near overflow only enlarges the bound.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure(B b, int width) {
    mask keeps_digits(true);
    const auto take = [&](int rhs, R size, auto b_size) PIVLET_INLINE_LAMBDA {
      const mask is_in_range = both(!is_smaller(size, R(T{storage_traits<S>::smallest_normal})),
                                    !is_smaller(R(T{storage_traits<S>::largest}), size));
      const R ceiling(T{0.25} / real_traits<T>::smallest_normal);
      const R shrink = reciprocal_of_normal(select(is_smaller(size, ceiling), size, ceiling));
      shrinks(rhs) = select(is_in_range, shrink, constant<R>(0));
      keeps_digits = both(keeps_digits, either(is_in_range, both(is_zero(b_size), is_zero(size))));
    };
    measure_each_rhs(
        context_, width, take,
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return larger_part(solver_.x(i, rhs)); },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, rhs)); });
    keeps_digits = context_.all(keeps_digits);
    shrink_ = largest_in_turn(context_, width,
                              [&](int rhs) PIVLET_INLINE_LAMBDA { return shrinks(rhs); });
    return keeps_digits;
  }

  /// Sets the `unknowns` and `floor()`, after `measure`.
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_unknowns(int width) {
    floor_ = opaque(opaque(multiply_add(shrink_, R(underflow_share()), constant<R>(1))) *
                    R(real_traits<T>::smallest_safe / headroom));
    context_.for_each(0, context_.order(), [&](int j) PIVLET_INLINE_LAMBDA {
      unknowns(j) = opaque(multiply_add(share_of(j, width), R(1 / headroom), floor()));
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_pair() const { return solver_.system.is_pair(); }

  PIVLET_HOST_DEVICE PIVLET_INLINE T residual_error() const {
    return acceptance::solve_error<computed_as<S>>(context_.order()) + storage_error();
  }

  /// Reports the sensitivity of the last solutions that were `accepted`, if the options ask for it.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] int width,
                                                         [[maybe_unused]] mask accepted) {
    if constexpr (Context::can_measure) {
      if (!PIVLET_UNLIKELY(wants_condition(context_) && any(context_, accepted)) ||
          context_.order() == 0)
        return;
      find_unknowns(width);
      const auto system = solver_.system;
      if constexpr (Context::is_team) {
        const weighing how = Solver::has_pivots ? weighing::like_matrix : weighing::worst;
        context_.found().add_condition(
            double{headroom} * double{estimate_substitution(context_, system, unknowns, R{0}, how,
                                                            infinity<R>(), infinity<R>())});
      } else {
        add_up_terms<triangle::upper>(context_, system.entries, system.upper, unknowns.view(),
                                      residuals.view());
        add_up_terms<triangle::lower,
                     Solver::has_pivots ? total_of::largest : total_of::magnitudes>(
            context_, system.entries, system.lower, residuals.view(), unknowns.view());
        invert_once();
        context_.found().add_condition(
            select(accepted, R(+headroom) * amplified(context_, inverse_.view(), unknowns.view()),
                   constant<R>(1)));
      }
    }
  }

  /// One rounding of x, and one for underflows in 16-bit factors. Float and double factors may lose
  /// 8n roundings that way, which fit between `acceptance::largest_error` and 10%.
  static constexpr T storage_losses = 2 * storage_traits<S>::unit_roundoff;

  /// What underflow can add to a weight: in the solve, and in the weights' own arithmetic.
  PIVLET_HOST_DEVICE PIVLET_INLINE R floor() const { return floor_; }

 private:
  /// Unrolled code leaves the inverse to the recovery, unless that would be a SIMD pack's main
  /// cost.
  static constexpr bool tries_inverse =
      !Context::is_unrolled ||
      (lane_traits<R>::lanes > 1 && Solver::has_pivots && sizeof(T) == 4 && Context::capacity > 6);

  /// The error of storing the factors. A single triangle has none: it is the matrix itself.
  PIVLET_HOST_DEVICE PIVLET_INLINE T storage_error() const {
    return is_pair() ? acceptance::storage_error<S>() : 0;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool may_be_bounded() const {
    if constexpr (Context::is_team) {
      return !acceptance::is_large(context_) || !is_too_dense_to_bound(context_, solver_.system);
    } else {
      return true;
    }
  }

  /// |x_j| / ||x||, the largest over the panel.
  PIVLET_HOST_DEVICE PIVLET_INLINE R share_of(int j, int width) {
    return largest_in_turn(context_, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
      return magnitude(opaque(solver_.x(j, rhs) * shrinks(rhs)));
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void invert_once() {
    if (!has_inverse_) invert(context_, solver_.system, inverse_.view());
    has_inverse_ = true;
  }

  /// Sets the `unknowns`, and the `residuals` to their worst case w. It allows for underflow in
  /// each product and quotient, and for fast math reading subnormal entries of b, L or U as zero.
  /// If the substitution's error `is_measured`, it allows only for the elimination's, step by step.
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_weights(int width, bool is_measured) {
    find_unknowns(width);
    Context context = context_;
    auto halfway = context.template column<R>();
    const auto system = solver_.system;
    add_up_terms<triangle::upper>(context, system.entries, system.upper, unknowns.view(),
                                  halfway.view());
    // A compensated sum takes several operations for each term, and each may underflow.
    const R operations = constant<R>(is_measured ? 8 : 1);
    R lost = floor();
    if constexpr (!IsLastResort)
      lost = multiply_add(largest_entry(context, halfway.view()), R(+real_traits<T>::smallest_safe),
                          lost);
    context.for_each(0, context.order(), [&](int m) PIVLET_INLINE_LAMBDA {
      // The measurement rounds U x once more.
      const T part = acceptance::given_factors_error<V>(row_of(context, m) + 1) / residual_error();
      halfway(m) = multiply_add(halfway(m), R(is_measured ? part : 1), floor() * operations);
    });
    add_up_terms<triangle::lower>(context, system.entries, system.lower, halfway.view(),
                                  residuals.view());
    add_to_each(context, residuals.view(), lost * operations);
  }

  /// With the step-by-step weights, this bounds the residual about three times as tightly.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_measured_residuals(B b) {
    auto measured = context_.template column<V>();
    find_factored_residual<precise_sum<V>>(context_, solver_, b, 0, measured.view());
    context_.for_each(0, context_.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      residuals(i) = multiply_add(magnitude(opaque(measured(i) * shrink_)),
                                  R(1 / (headroom * residual_error())), residuals(i));
    });
  }

  /// The same for each column of the `whole` inverse.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_measured_residuals(B /*b*/, array_view<V> whole) {
    const int n = context_.order();
    auto of_elimination = residuals;
    auto worst = residuals;
    auto bounds = solver_.x;
    context_.repeat(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA { solver_.x(i) = whole(i, j); });
      add_measured_residuals(identity_rhs::read(context_, j));
      context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        worst(i) = larger_magnitude(worst(i), residuals(i));
        residuals(i) = of_elimination(i);
      });
    });
    residuals = worst;
    solver_.x = bounds;
  }

  /// The most that one underflow loses, as a fraction of the smallest normal number.
  PIVLET_HOST_DEVICE PIVLET_INLINE static T underflow_share() {
    return reads_subnormals<T>() ? real_traits<T>::unit_roundoff : 1;
  }

  /// Bounds the error by |M^-1| w, through the computed inverse or the factors' magnitudes. A row
  /// whose weight is tiny makes the drift large, so each further pass raises the weights.
  template <bool ByInverse, class... Whole>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask proves(mask pending, T known_error, Whole... whole) {
    const int n = context_.order();
    const auto system = solver_.system;
    // The elimination's errors, and the residual of a computed inverse.
    const T of_factors = is_pair() ? acceptance::given_factors_error<computed_as<S>>(n) : 0;
    const T drift_error =
        storage_error() +
        (ByInverse ? most(of_factors, acceptance::solve_error<V>(n)) : of_factors);
    Context context = context_;
    auto weights = context.template column<R>();
    auto moved = context.template column<R>();
    auto halfway = context.template column<R>();
    // Finite weights show that the triangles are finite, and x = 0 needs no other test.
    pending = both(pending, is_far_from_overflow(largest_entry(context, residuals.view())));
    mask certified = both(pending, is_zero(shrink_));
    pending = both(pending, !certified);
    fill(context, moved.view(), 0);
    constexpr double limit =
        IsLastResort ? acceptance::largest_final_drift : acceptance::largest_drift;
    constexpr int most_passes = IsLastResort ? 6 : 3;
    PIVLET_ROLLED
    for (int pass = 0; pass < most_passes && any(context_, pending); ++pass) {
      context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        moved(i) = weights(i) = multiply_add(R(4 * drift_error), moved(i), residuals(i));
      });
      if constexpr (sizeof...(Whole) != 0) {
        // Its columns are in the order of A's rows, and not of the factors'.
        context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA { halfway(i) = weights(i); });
        permute<true>(context, solver_.pivots(), true, halfway.view(), 1);
        multiply_magnitudes(context, whole..., halfway.view(), moved.view());
      } else if constexpr (ByInverse) {
        multiply_magnitudes(context, inverse_.view(), weights.view(), moved.view());
      } else {
        substitute_magnitudes(context, system, moved.view());
      }
      const R error = multiply_add(largest_entry(context, moved.view()),
                                   R(headroom * residual_error()), R(known_error));
      pending = both(pending, acceptance::is_accurate(error, constant<R>(0), constant<R>(1)));
      if (drift_error == 0 || !any(context_, pending)) return either(certified, pending);

      if constexpr (ByInverse) {
        // The triangles are not scaled, so an entry of the inverse may have underflowed, and its
        // residual then meets the largest weight.
        const R lost = opaque(opaque(largest_entry(context, weights.view()) *
                                     R(static_cast<T>(n) * real_traits<T>::smallest_safe)) *
                              R(underflow_share()));
        add_to_each(context_, moved.view(), lost);
        multiply_magnitudes(context_, system, moved.view(), halfway.view(), moved.view(), lost);
        add_to_each(context_, moved.view(), lost);
      } else {
        multiply_magnitudes(context, system, moved.view(), halfway.view(), moved.view());
      }
      const R drift = R(drift_error) * largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA {
                        return opaque(moved(i) * opaque(reciprocal_of_normal(weights(i))));
                      });
      const mask holds = both(acceptance::is_nonsingular(drift, limit),
                              acceptance::is_accurate(error, drift, constant<R>(1)));
      certified = either(certified, both(pending, holds));
      pending = both(pending, !holds);
    }
    return certified;
  }

  const Context& context_;
  Solver& solver_;
  square_of<Context, V> inverse_;
  bool has_inverse_ = false;
  mask is_sealed_{false};
  R shrink_ = constant<R>(0);  // The largest of `shrinks`.
  R floor_ = constant<R>(0);
};

PIVLET_NAMESPACE_END
