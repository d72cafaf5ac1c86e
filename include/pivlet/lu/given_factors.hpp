// Solving with triangles that the caller gives: both factors of an LU, or one triangular matrix.
//
// Substitution is stable entry by entry, so no residual is needed. The check estimates how far
// roundings of the triangles' entries can move the solution.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/lu/estimate.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

template <class V, bool Checked>
PIVLET_HOST_DEVICE constexpr scratch_size given_factors_scratch(scratch_shapes shapes) {
  using R = part_of<V>;
  const scratch_size for_checks = shapes.column<V>(2) + shapes.column<R>(3) + shapes.per_side<R>();
  return shapes.block<V>() + shapes.column<R>() + (Checked ? for_checks : scratch_size{});
}

/// What became of a group of right-hand sides.
template <class R>
struct substitution_report {
  mask_of<R> keeps_digits;  // The solutions neither overflow nor underflow.
  R sensitivity;            // To the triangles' entries, and to underflow on the way.
};

/// `Matrix` holds the triangles, already transposed if the options ask for that.
template <class Scope, class Matrix, bool Checked, bool HasPivots>
class substitution {
  using S = typename Scope::stored;
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;

  // Weights are held this much smaller, so that a row's sum of them cannot overflow.
  static constexpr T headroom = 4096;

 public:
  /// `lower` and `upper` describe the stored matrix.
  PIVLET_HOST_DEVICE PIVLET_INLINE substitution(Scope& scope, Matrix entries, stage lower,
                                                stage upper)
      : scope_(scope),
        system_{entries, is_transposed() ? upper : lower, is_transposed() ? lower : upper},
        x_(scope.template block<V>()),
        pivots_(scope.template column<R>()),
        signs_(scope.template column<V>()),
        probe_(scope.template column<V>()),
        unknowns_(scope.template column<R>()),
        sizes_(scope.template column<R>()),
        weights_(scope.template column<R>()),
        shrinks_(scope.template per_side<R>()) {
    if constexpr (Checked) find_worst_signs(scope_, system_, signs_.view(), nullptr);
  }

  /// Returns whether all are in range. One that is not is replaced, so none leads out of bounds.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask read_pivots(int position) {
    auto given = scope_.read_pivots(position);
    mask are_valid(true);
    scope_.for_each(0, scope_.order(), [&](int k) PIVLET_INLINE_LAMBDA {
      const R row = convert<R>(given.view().get(k));
      const mask is_valid = both(row > constant<R>(0), row < constant<R>(scope_.order() + 1));
      pivots_(k) = select(is_valid, row - constant<R>(1), constant<R>(k));
      are_valid = both(are_valid, is_valid);
    });
    return scope_.all(are_valid);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_usable_diagonal() const {
    if (system_.lower != stage::stored && system_.upper != stage::stored) return mask(true);
    return has_nonzero_diagonal(scope_, system_.entries);
  }

  /// A^H x = b is A^T conj(x) = conj(b), so the triangles are never conjugated.
  PIVLET_HOST_DEVICE PIVLET_INLINE V solution(int i, int side) const {
    return mirrored(x_(i, side));
  }

  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE substitution_report<R> run(B b, int width) {
    scope_.for_each_entry(scope_.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x_(i, side) = mirrored(convert<V>(b.get(i, side)));
    });
    if (HasPivots && !is_transposed())
      permute<true>(scope_, pivots_.view(), false, x_.view(), width);
    system_.solve(scope_, x_.view(), width);

    substitution_report<R> found{mask(true), constant<R>(1)};
    if constexpr (Checked) {
      found.keeps_digits = measure_solutions(b, width);
      found.sensitivity = estimate_sensitivity(width);
    }
    if (HasPivots && is_transposed()) permute<true>(scope_, pivots_.view(), true, x_.view(), width);
    return found;
  }

  /// Of the last `run`.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition() {
    if constexpr (Scope::is_team) {
      if (!scope_.options().wants_condition()) return;
      scope_.found().add_condition(double{headroom} *
                                   sharpen_estimate(scope_, system_, weights_, probe_));
    }
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_transposed() const {
    return scope_.options().transposed != transposition::none;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V mirrored(V value) const {
    return scope_.options().transposed == transposition::conjugate_transposed ? conjugate(value)
                                                                              : value;
  }

  /// Sets each solution's shrink to the reciprocal of its largest part, or to 0 if the output
  /// cannot hold that. It stays a normal number, which near overflow errs on the safe side.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure_solutions(B b, int width) {
    const int n = scope_.order();
    mask keeps_digits(true);
    scope_.for_each(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(x_(i, side)); });
      const R b_size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, side)); });
      const mask is_in_range = both(!is_smaller(size, R(T{storage_traits<S>::smallest_normal})),
                                    !is_smaller(R(T{storage_traits<S>::largest}), size));
      const R ceiling(T{0.25} / real_traits<T>::smallest_normal);
      const R shrink = reciprocal_of_normal(select(is_smaller(size, ceiling), size, ceiling));
      shrinks_(side) = select(is_in_range, shrink, constant<R>(0));
      keeps_digits = both(keeps_digits, either(is_in_range, both(is_zero(b_size), is_zero(size))));
    });
    return scope_.all(keeps_digits);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_sensitivity(int width) {
    const int n = scope_.order();
    // As a weight, this is large enough to fail the check if underflow cost the solution digits.
    const R shrink = largest_in_turn(scope_, width,
                                     [&](int side) PIVLET_INLINE_LAMBDA { return shrinks_(side); });
    const R floor = select(is_zero(shrink), shrink,
                           larger(shrink * R(real_traits<T>::smallest_safe / 64 / headroom),
                                  R(+real_traits<T>::smallest_normal)));
    scope_.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(scope_, width, [&](int side) PIVLET_INLINE_LAMBDA {
        return magnitude(opaque(x_(j, side) * shrinks_(side)));
      });
      unknowns_(j) = opaque(multiply_add(size, R(1 / headroom), floor));
    });

    // Where the probe's own terms cancel, their rounding can swallow a row's weight. That takes an
    // entry far above the solution's, so such entries get a share in the weights of another round.
    constexpr int most_rounds = 3;
    R estimate = constant<R>(0);
    mask pending(true);
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && any(pending); ++round) {
      find_weights(floor);
      estimate =
          select(pending,
                 estimate_amplified(scope_, system_, signs_.view(), weights_.view(), probe_.view()),
                 estimate);
      mask is_settled(true);
      scope_.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
        const R share = magnitude(probe_(j)) * R(8 * real_traits<T>::unit_roundoff);
        is_settled = both(is_settled, !(unknowns_(j) < share));
        unknowns_(j) = larger(unknowns_(j), share + share);
      });
      pending = both(pending, !scope_.all(is_settled));
    }
    return R(T{headroom}) * opaque(estimate);
  }

  /// The magnitudes of the terms in each row's equation.
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_weights(R floor) {
    const int n = scope_.order();
    scope_.sync();
    const bool has_upper_terms = terms_by_kernel<false>(true, unknowns_.view(), sizes_.view());
    scope_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      R sum = diagonal_term(system_.upper, i, unknowns_(i));
      if (has_upper_terms) {
        sum = sum + sizes_(i);
      } else if (system_.upper != stage::absent) {
        scope_.repeat(i + 1, n,
                      [&](int j) PIVLET_INLINE_LAMBDA { sum = sum + term(i, j, unknowns_(j)); });
      }
      sizes_(i) = sum;
    });
    scope_.sync();
    const bool has_lower_terms = terms_by_kernel<HasPivots>(false, sizes_.view(), weights_.view());
    scope_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      R sum = diagonal_term(system_.lower, i, sizes_(i));
      if (has_lower_terms) {
        sum = HasPivots ? larger_magnitude(sum, weights_(i)) : sum + weights_(i);
      } else if (system_.lower != stage::absent) {
        // |L| |U| is hundreds of times |A| at large orders, though the roundings that it stands for
        // are independent. So the second of two triangles counts by its largest term.
        scope_.repeat(0, i, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = HasPivots ? larger_magnitude(sum, term(i, k, sizes_(k)))
                          : sum + term(i, k, sizes_(k));
        });
      }
      weights_(i) = sum + floor;
    });
  }

  /// Returns whether a kernel has combined each row's terms in one triangle, off the diagonal.
  template <bool Largest>
  PIVLET_HOST_DEVICE PIVLET_INLINE bool terms_by_kernel(
      [[maybe_unused]] bool is_upper, [[maybe_unused]] array_view<R> sizes,
      [[maybe_unused]] array_view<R> totals) const {
    if constexpr (has_kernels<Scope, entry_of<Matrix>>) {
      return is_padded<Scope>(scope_.order()) &&
             (is_upper ? system_.upper : system_.lower) != stage::absent &&
             kernels_of<Scope, R>::template find_terms<Largest>(
                 read_only(system_.entries), scope_.order(), is_upper, sizes.data, totals.data);
    } else {
      return false;
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R term(int i, int j, R size) const {
    return magnitude(opaque(system_.entries.get(i, j) * size));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE R diagonal_term(stage kind, int i, R size) const {
    return kind == stage::stored ? term(i, i, size) : size;
  }

  const Scope& scope_;
  triangles<Matrix> system_;
  block_of<Scope, V> x_;
  column_of<Scope, R> pivots_;
  // The rest is for the check. Without it, they are never touched and have no memory.
  column_of<Scope, V> signs_;
  column_of<Scope, V> probe_;
  column_of<Scope, R> unknowns_;  // Magnitudes over the largest, for the worst right-hand side.
  column_of<Scope, R> sizes_;
  column_of<Scope, R> weights_;
  per_side_of<Scope, R> shrinks_;
};

/// The factors carry the roundings of a whole elimination, so one rounding of each may move x by
/// no more than 1/64. Narrow factors were computed in float, and carry just the last.
template <class S>
PIVLET_HOST_DEVICE constexpr real_for<S> sensitivity_limit() {
  return 1 / (storage_traits<S>::unit_roundoff * (is_narrow<S> ? 24 : 64));
}

/// Solves and stores the right-hand sides at `Source` until one is more sensitive than `limit`.
template <bool Checked, int Source, class Scope, class Solver>
PIVLET_HOST_DEVICE PIVLET_INLINE auto substitute_sides(const Scope& scope, Solver& solver,
                                                       typename Scope::mask usable, int target,
                                                       scalar_of<typename Scope::real> limit) {
  const auto solve = [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
    [[maybe_unused]] const auto found = solver.run(b, width);
    if constexpr (Checked) {
      wanted = both(found.keeps_digits, is_smaller(found.sensitivity, typename Scope::real(limit)));
      if (any(wanted)) solver.report_condition();
    }
    return wanted;
  };
  return solve_sides<stored_sides<Source>>(
      scope, 0, usable, target, solve,
      [&](int i, int side) PIVLET_INLINE_LAMBDA { return solver.solution(i, side); });
}

}  // namespace pivlet::PIVLET_DETAIL::lu
