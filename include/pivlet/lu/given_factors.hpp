// Solving with triangles that the caller gives: both factors of an LU or of a Cholesky
// factorisation, or one triangular matrix. lu/given_check.hpp judges the solutions.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size substitution_scratch(scratch_shapes shapes) {
  return shapes.block<V>() + shapes.column<part_of<V>>();
}

/// `Matrix` holds the triangles, already transposed if the options ask for that.
template <class Scope, class Matrix, bool HasPivots>
class substitution {
  using V = typename Scope::value;
  using R = typename Scope::real;
  using mask = typename Scope::mask;

 public:
  static constexpr bool has_pivots = HasPivots;

  triangles<Matrix> system;
  block_of<Scope, V> x;

  /// `lower` and `upper` describe the stored matrix.
  PIVLET_HOST_DEVICE PIVLET_INLINE substitution(Scope& scope, Matrix entries, stage lower,
                                                stage upper)
      : system{entries, lower, upper},
        x(scope.template block<V>()),
        scope_(scope),
        pivots_(scope.template column<R>()) {
    if (is_transposed()) system = {entries, upper, lower};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_transposed() const {
    return scope_.options().transposed != transposition::none;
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
    if (system.lower != stage::stored && system.upper != stage::stored) return mask(true);
    return has_nonzero_diagonal(scope_, system.entries);
  }

  /// A^H x = b is A^T conj(x) = conj(b), so the triangles are never conjugated.
  PIVLET_HOST_DEVICE PIVLET_INLINE V solution(int i, int side) const {
    return mirrored(x(i, side));
  }

  /// Copies right-hand sides as the triangles see them.
  template <class B, class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE void load(B b, int width, array_view<W> target) {
    scope_.for_each_entry(scope_.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      if constexpr (std::is_same_v<W, decltype(b.get(0, 0))>) {
        target(i, side) = mirrored(b.get(i, side));
      } else {
        target(i, side) = mirrored(widen(b.get(i, side)));
      }
    });
    if (HasPivots && !is_transposed()) permute<true>(scope_, pivots_.view(), false, target, width);
  }

  /// Returns what `judge()` does, which is called while `x` solves the triangles' own system.
  template <class B, class Judge>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask run(B b, int width, Judge judge) {
    load(b, width, x.view());
    system.solve(scope_, x.view(), width);
    const mask accepted = judge();
    if (HasPivots && is_transposed()) permute<true>(scope_, pivots_.view(), true, x.view(), width);
    return accepted;
  }

 private:
  template <class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE W mirrored(W value) const {
    return scope_.options().transposed == transposition::conjugate_transposed ? conjugate(value)
                                                                              : value;
  }

  const Scope& scope_;
  column_of<Scope, R> pivots_;
};

}  // namespace pivlet::PIVLET_DETAIL::lu
