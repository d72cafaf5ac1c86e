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
#include "pivlet/detail/triangular/given_estimate.hpp"
#include "pivlet/detail/triangular/given_factors.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/residual.hpp"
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

  /// Whether the solver's solutions for the panel `b` are certified, where `wanted`.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask passes(B b, int width, mask wanted) {
    wanted = both(wanted, measure(b, width));
    mask certified = both(is_sealed_, shrink_ < constant<R>(1 / smallest_sealed_solution));
    if (any(context_, both(wanted, !certified))) {
      find_weights(width);
      certified = either(certified, is_certified(b, width, both(wanted, !certified)));
    }
    return both(wanted, certified);
  }

  /// Sets the `shrinks`, and returns whether no solution overflows or underflows. A shrink is kept
  /// a normal number, which near overflow only enlarges the bound.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure(B b, int width) {
    mask keeps_digits(true);
    for_each_rhs(context_, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
      const R size = largest_of_rhs(
          context_, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(solver_.x(i, rhs)); });
      const auto b_size = largest_of_rhs(
          context_, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, rhs)); });
      const mask is_in_range = both(!is_smaller(size, R(T{storage_traits<S>::smallest_normal})),
                                    !is_smaller(R(T{storage_traits<S>::largest}), size));
      const R ceiling(T{0.25} / real_traits<T>::smallest_normal);
      const R shrink = reciprocal_of_normal(select(is_smaller(size, ceiling), size, ceiling));
      shrinks(rhs) = select(is_in_range, shrink, constant<R>(0));
      keeps_digits = both(keeps_digits, either(is_in_range, both(is_zero(b_size), is_zero(size))));
    });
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
      const R size = largest_in_turn(context_, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
        return magnitude(opaque(solver_.x(j, rhs) * shrinks(rhs)));
      });
      unknowns(j) = opaque(multiply_add(size, R(1 / headroom), floor()));
    });
  }

  /// Sets the `unknowns`, and the `residuals` to their worst case w. It allows for underflow in
  /// each product and quotient, and for fast math reading subnormal entries of b, L or U as zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_weights(int width) {
    find_unknowns(width);
    Context context = context_;
    auto halfway = context.template column<R>();
    multiply_magnitudes(context_, solver_.system, unknowns.view(), halfway.view(), residuals.view(),
                        floor());
    R lost = floor();
    if constexpr (!IsLastResort)
      lost = multiply_add(largest_entry(context, halfway.view()), R(+real_traits<T>::smallest_safe),
                          lost);
    add_to_each(context_, residuals.view(), lost);
  }

  /// Tries the O(n^2) bound. If that fails, it tries the computed inverse up to
  /// `largest_proven_order`, and an estimate above. Each adds `known_error`, relative to ||x||.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_certified([[maybe_unused]] B b,
                                                     [[maybe_unused]] int width, mask wanted,
                                                     T known_error = storage_losses) {
    const auto system = solver_.system;
    const bool is_large = Context::is_team && context_.order() > acceptance::largest_proven_order;
    // Finite weights show that the triangles are finite, and x = 0 needs no other test.
    wanted = both(wanted, is_far_from_overflow(largest_entry(context_, residuals.view())));
    mask certified = is_zero(shrink_);
    bool tries_magnitudes = true;
    if constexpr (Context::is_team)
      tries_magnitudes = !is_large || !is_too_dense_to_bound(context_, system);
    if (tries_magnitudes) certified = either(certified, proves<false>(wanted, known_error));
    if constexpr (!Context::is_unrolled) {
      const mask pending = both(wanted, !certified);
      if (any(context_, pending) && !is_large) {
        if (!has_inverse_) invert(context_, system, inverse_.view());
        has_inverse_ = true;
        certified = either(certified, proves<true>(pending, known_error));
      }
      if constexpr (Context::is_team) {
        if (pending && is_large) certified = seems_accurate(b, width, known_error);
      }
    }
    return both(wanted, certified);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE T residual_error() const {
    return acceptance::solve_error<computed_as<S>>(context_.order()) + storage_error();
  }

  /// Reports an estimate of the last solutions' sensitivity, if the options ask for it.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] int width) {
    if constexpr (Context::is_team) {
      if (!context_.options().wants_condition() || context_.order() == 0) return;
      find_unknowns(width);
      const weighing how = Solver::has_pivots ? weighing::like_matrix : weighing::worst;
      context_.found().add_condition(
          double{headroom} * double{estimate_substitution(context_, solver_.system, unknowns, R{0},
                                                          how, infinity<R>())});
    }
  }

  /// One rounding of x, and one for underflows in 16-bit factors. Float and double factors may lose
  /// 8n roundings that way, which fit between `acceptance::largest_error` and 10%.
  static constexpr T storage_losses = 2 * storage_traits<S>::unit_roundoff;

  /// What underflow can add to a weight: in the solve, and in the weights' own arithmetic.
  PIVLET_HOST_DEVICE PIVLET_INLINE R floor() const { return floor_; }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_pair() const {
    return solver_.system.lower != diagonal_kind::absent &&
           solver_.system.upper != diagonal_kind::absent;
  }
  /// The error of storing the factors. A single triangle has none: it is the matrix itself.
  PIVLET_HOST_DEVICE PIVLET_INLINE T storage_error() const {
    return is_pair() ? acceptance::storage_error<S>() : 0;
  }

  /// The most that one underflow loses, as a fraction of the smallest normal number.
  PIVLET_HOST_DEVICE PIVLET_INLINE static T underflow_share() {
    return reads_subnormals<T>() ? real_traits<T>::unit_roundoff : 1;
  }

  /// Bounds the error by |M^-1| w, through the computed inverse or the factors' magnitudes. A row
  /// whose weight is tiny makes the drift large, so each further pass raises the weights.
  template <bool ByInverse>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask proves(mask pending, T known_error) {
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
    fill(context, moved.view(), 0);
    mask certified(false);
    constexpr double limit =
        IsLastResort ? acceptance::largest_final_drift : acceptance::largest_drift;
    constexpr int most_passes = IsLastResort ? 6 : 3;
    PIVLET_ROLLED
    for (int pass = 0; pass < most_passes && any(context_, pending); ++pass) {
      context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        moved(i) = weights(i) = multiply_add(R(4 * drift_error), moved(i), residuals(i));
      });
      if constexpr (ByInverse) {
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

  /// The estimate above `largest_proven_order`. The correction M^-1 (b - L U x) measures the
  /// substitution's error. Where that residual is precise, only the elimination's roundings are
  /// left, and they are taken to be independent. `lu_factor` tests that, in lu/growth.hpp.
  template <class B>
  PIVLET_HOST_DEVICE bool seems_accurate(B b, int width, R known_error) {
    using W = widened<V>;
    constexpr bool is_wide = std::is_same_v<real_for<S>, double>;
    using sum = std::conditional_t<IsLastResort, residual_sum<S>, plain_sum<W>>;
    const int n = context_.order();
    R correction = 0;
    PIVLET_ROLLED
    for (int rhs = 0; rhs < width; ++rhs) {
      Context context = context_;
      const array_view<W> residual = context.template column<W>();
      find_factored_residual<sum>(context, solver_, b, rhs, residual);
      const array_view<V> change = context.template column<V>();
      context.for_each(0, n,
                       [&](int i) { change(i) = convert<V>(residual(i) * double{shrinks(rhs)}); });
      solver_.system.solve(context, change, 1);
      correction = larger_magnitude(
          correction, largest_over_rows(context, [&](int i) { return magnitude(change(i)); }));
    }

    const bool are_independent = is_pair() && !is_narrow<S> && (!is_wide || IsLastResort);
    const R per_weight = headroom * (are_independent ? acceptance::independent_error<real_for<S>>(n)
                                                     : residual_error());
    // `floor()` assumes that weights are multiplied by `residual_error()`, so rescale it.
    const R floor_of_rows = floor() * (headroom * residual_error() / per_weight);
    const R sensitivity =
        estimate_substitution(context_, solver_.system, unknowns, floor_of_rows,
                              are_independent ? weighing::independent : weighing::worst,
                              R{acceptance::negligible_error} / per_weight);
    return acceptance::seems_accurate(correction,
                                      multiply_add(sensitivity, per_weight, known_error));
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
