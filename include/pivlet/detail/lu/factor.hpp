// PA = LU with partial pivoting, in place, as LAPACK's getrf but with pivots that count from 0. A
// zero pivot is skipped, so the factors of a singular matrix are valid too.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/lu/team_factor.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor_in_lanes(const Context& context, array_view<V> a,
                                                      array_view<R> pivots) {
  const int n = context.order();
  context.repeat(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
    R best = pivot_merit(a(k, k));
    R row = constant<R>(k);
    context.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R merit = pivot_merit(a(i, k));
      const auto is_better = is_smaller(best, merit);
      best = select(is_better, merit, best);
      row = select(is_better, constant<R>(i), row);
    });
    pivots(k) = row;
    exchange_rows(context, a, n, k, row, k + 1);

    const divisor<V> pivot = pivot_divisor(a(k, k));
    context.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const V multiplier = pivot.divide(a(i, k));
      a(i, k) = multiplier;
      context.repeat(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
        a(i, j) = multiply_subtract(a(k, j), multiplier, a(i, j));
      });
    });
  });
}

/// Factors `a` in place. Step k exchanged row k with row `pivots(k)`. Ends with a `sync`.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor(const Context& context, array_view<V> a,
                                             array_view<R> pivots) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    if constexpr (Context::is_team) {
      factor_in_team(context, a, pivots);
    } else {
      factor_in_lanes(context, a, pivots);
    }
  });
}

/// The factors of the matrix as it is given, without scaling or checks.
template <class Context>
class plain_factors {
  using V = typename Context::value;
  using R = typename Context::real;

 public:
  square_of<Context, V> lu;
  column_of<Context, R> pivots;

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit plain_factors(Context& context)
      : lu(context.template square<V>()), pivots(context.template column<R>()) {}

  /// Returns whether every pivot is nonzero.
  PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask compute(const Context& context,
                                                                  int position) {
    auto stored = context.read_square(position);
    const auto a = stored.view();
    if (!copy_by_simd(context, a, nullptr, lu.view())) {
      context.for_each_of(a, context.order(), context.order(),
                          [&](int i, int j) PIVLET_INLINE_LAMBDA { lu(i, j) = a.get(i, j); });
    }
    context.sync();
    factor(context, lu.view(), pivots.view());
    return has_nonzero_diagonal(context, lu.view());
  }
};

/// Scratch memory for `plain_factors`, and then for a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size plain_factors_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {}) {
  return shapes.square<V>() + shapes.column<part_of<V>>() + (shapes.panel<V>() | afterwards);
}

PIVLET_NAMESPACE_END
