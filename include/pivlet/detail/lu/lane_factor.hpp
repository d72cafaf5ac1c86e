// PA = LU by one thread or in SIMD lanes, as lu/factor.hpp describes.
//
// Unless it is unrolled, it takes four columns and then four rows at a time, each less its product
// with all before it (Crout). So an entry is stored twice, and rounds as in a plain elimination.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/lu/simd_pivot_rows.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Context, class V, class R>
class lane_factorisation {
  static constexpr int panel = tile_columns;
  /// Selects cost in proportion to the rows that are left. Beyond this many, a SIMD pack is better
  /// off moving each lane's row by itself.
  static constexpr int most_rows_by_selects = 6;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE lane_factorisation(const Context& context, array_view<V> a,
                                                      array_view<R> pivots)
      : context_(context), a_{a.data, a.row_stride, 1}, pivots_(pivots) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void run() const {
    const int n = context_.order();
    int first = 0;
    if constexpr (!Context::is_unrolled) {
      PIVLET_ROLLED_ON_HOST
      for (; first + panel < n; first += panel) {
        subtract_earlier(first, first, n - first, panel);
        for_each_of<panel>([&](int k) PIVLET_INLINE_LAMBDA { eliminate(first + k, panel - k); });
        subtract_earlier(first, first + panel, panel, n - first - panel);
        finish_rows(first);
      }
      subtract_earlier(first, first, n - first, n - first);
    }
    context_.repeat(first, n, [&](int k) PIVLET_INLINE_LAMBDA { eliminate(k, n - k); });
  }

 private:
  /// Subtracts the products of the steps before `first`, from a block that starts in that row.
  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_earlier(int first, int column, int rows,
                                                         int columns) const {
    subtract_product(context_, a_.from(first, 0), a_.from(0, column), a_.from(first, column), rows,
                     columns, first);
  }

  /// Step `k`, within `width` columns.
  PIVLET_HOST_DEVICE PIVLET_INLINE void eliminate(int k, int width) const {
    const int n = context_.order();
    R best = pivot_merit(a_(k, k));
    R row = constant<R>(k);
    R candidate = row;
    context_.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R merit = pivot_merit(a_(i, k));
      const auto is_better = is_smaller(best, merit);
      candidate = candidate + constant<R>(1);
      best = select(is_better, merit, best);
      row = select(is_better, candidate, row);
    });
    pivots_(k) = row;
    exchange(k, row);

    const divisor<V> pivot = pivot_divisor(a_(k, k));
    context_.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const V multiplier = pivot.divide(a_(i, k));
      a_(i, k) = multiplier;
      context_.repeat(1, width, [&](int j) PIVLET_INLINE_LAMBDA {
        a_(i, k + j) = multiply_subtract(multiplier, a_(k, k + j), a_(i, k + j));
      });
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void exchange(int k, R row) const {
    compiled_once<Context>([&]() PIVLET_INLINE_LAMBDA {
      const int n = context_.order();
      if constexpr (!Context::is_unrolled) {
        if (!any(row > constant<R>(k))) return;
#if PIVLET_SIMD_BYTES != 0
        if constexpr (lane_traits<R>::lanes > 1) {
          constexpr int parts = is_complex<V> ? 2 : 1;
          using rows = host::pivot_rows<R, 1>;
          if (n - 1 - k > most_rows_by_selects)
            return rows::exchange(
                rows::places_of((row - constant<R>(k)) * constant<R>(a_.row_stride * parts)),
                reinterpret_cast<R*>(&a_(k, 0)), n * parts);
        }
#endif
      }
      exchange_rows(context_, a_, n, k, row, k + 1);
    });
  }

  /// Solves for the panel's rows of U, to its right.
  PIVLET_HOST_DEVICE PIVLET_INLINE void finish_rows(int first) const {
    const int n = context_.order();
    PIVLET_ROLLED_ON_HOST
    for (int j = first + panel; j < n; ++j) {
      V solved[panel];
      for_each_of<panel>([&](int i) PIVLET_INLINE_LAMBDA {
        solved[i] = a_(first + i, j);
        for_each_of<panel>([&](int k) PIVLET_INLINE_LAMBDA {
          if (k < i) solved[i] = multiply_subtract(a_(first + i, first + k), solved[k], solved[i]);
        });
        if (i > 0) a_(first + i, j) = solved[i];
      });
    }
  }

  const Context& context_;
  array_view<V> a_;
  array_view<R> pivots_;
};

PIVLET_NAMESPACE_END
