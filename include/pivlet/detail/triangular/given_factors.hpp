// Solves with triangles that the caller gives: LU factors, a Cholesky factor, or one triangular
// matrix, as LAPACK's getrs, potrs and trtrs. triangular/given_check.hpp judges the solutions.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/pivots.hpp"
#include "pivlet/detail/triangular/substitute.hpp"
#include "pivlet/options.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size substitution_scratch(scratch_shapes shapes) {
  return shapes.rhs_panel<V>() + shapes.column<part_of<V>>();
}

/// `Matrix` holds the triangles, already transposed if the options ask for that.
template <class Context, class Matrix, bool HasPivots>
class substitution {
  using V = typename Context::value;
  using R = typename Context::real;
  using mask = typename Context::mask;

 public:
  static constexpr bool has_pivots = HasPivots;

  triangles<Matrix> system;
  rhs_panel_of<Context, V> x;

  /// `lower` and `upper` describe the stored matrix.
  PIVLET_HOST_DEVICE PIVLET_INLINE substitution(Context& context, Matrix entries,
                                                diagonal_kind lower, diagonal_kind upper)
      : system{entries, lower, upper},
        x(context.template rhs_panel<V>()),
        context_(context),
        pivots_(pivots_in(context)) {
    if (is_transposed()) system = {entries, upper, lower};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_transposed() const {
    return context_.options().transposed != transposition::none;
  }

  /// Reads pivots that count from 1, and returns whether all are in range. One that is not is
  /// replaced, so that no exchange goes out of bounds.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask read_pivots(int position) {
    auto given = context_.template read<shape::pivots>(position);
    mask are_valid(true);
    context_.for_each(0, context_.order(), [&](int k) PIVLET_INLINE_LAMBDA {
      const R row = convert<R>(given.view().get(k));
      const mask is_valid = is_valid_pivot(row, context_.order());
      pivots_(k) = select(is_valid, row - constant<R>(1), constant<R>(row_of(context_, k)));
      are_valid = both(are_valid, is_valid);
    });
    if constexpr (is_subwarp<Context>) find_destinations(context_, pivots_.view());
    return context_.all(are_valid);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE array_view<R> pivots() { return pivots_.view(); }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_usable_diagonal() const {
    if (!system.has_stored_diagonal()) return mask(true);
    return has_nonzero_diagonal(context_, system.entries);
  }

  /// A^H x = b is A^T conj(x) = conj(b), so the triangles are never conjugated.
  PIVLET_HOST_DEVICE PIVLET_INLINE V solution(int i, int rhs) const { return mirrored(x(i, rhs)); }

  /// Copies a panel to `target`, conjugated and permuted as the triangles' own system needs.
  template <class B, class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE void load(B b, int width, array_view<W> target) {
    context_.for_each_entry(context_.order(), width, [&](int i, int rhs) PIVLET_INLINE_LAMBDA {
      if constexpr (std::is_same_v<W, decltype(b.get(0, 0))>) {
        target(i, rhs) = mirrored(b.get(i, rhs));
      } else {
        target(i, rhs) = mirrored(widen(b.get(i, rhs)));
      }
    });
    if (HasPivots && !is_transposed())
      permute<true>(context_, pivots_.view(), false, target, width);
  }

  /// Solves the triangles' own system into `x`. Judge it then, before `unpermute`.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(B b, int width) {
    load(b, width, x.view());
    system.solve(context_, x.view(), width);
  }

  /// Undoes the row exchanges, which a transposed solve does last.
  PIVLET_HOST_DEVICE PIVLET_INLINE void unpermute(int width) {
    if (HasPivots && is_transposed())
      permute<true>(context_, pivots_.view(), true, x.view(), width);
  }

 private:
  template <class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE W mirrored(W value) const {
    return context_.options().transposed == transposition::conjugate_transposed ? conjugate(value)
                                                                                : value;
  }

  const Context& context_;
  pivots_of<Context> pivots_;
};

PIVLET_NAMESPACE_END
