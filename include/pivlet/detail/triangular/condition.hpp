// Condition numbers from a computed inverse X, for lanes and subwarps. A team may have no room for
// X, and uses triangular/estimate.hpp.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The largest entry of |X| `weights`.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R amplified(Context context, array_view<V> x,
                                             array_view<R> weights) {
  auto moved = context.template column<R>();
  multiply_magnitudes(context, x, weights, moved.view());
  return largest_entry(context, moved.view());
}

/// The condition number after the best scaling is the largest eigenvalue of |A| |X|. This is the
/// power method for it. `weigh(v, w)` sets w to |A| v, in the order of X's columns.
template <class Context, class V, class Weigh, class R = part_of<V>>
PIVLET_HOST_DEVICE PIVLET_INLINE R best_condition(Context context, array_view<V> x, Weigh weigh) {
  auto weights = context.template column<R>();
  auto moved = context.template column<R>();
  fill(context, weights.view(), 1);
  R size = constant<R>(1);
  constexpr int steps = 3;
  PIVLET_ROLLED
  for (int step = 0; step < steps; ++step) {
    multiply_magnitudes(context, x, weights.view(), moved.view());
    weigh(moved.view(), weights.view());
    size = largest_entry(context, weights.view());
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      weights(i) = weights(i) * reciprocal_of_normal(size);
    });
  }
  return size;
}

PIVLET_NAMESPACE_END
