// A team's PA = LU, as lu/factor.hpp describes it. Every version takes each entry's terms in turn,
// as plain elimination does.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/lu/cpu_factor.hpp"
#include "pivlet/detail/lu/gpu_factor.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Blocked LU for a team: a panel of columns at a time, so that most of the work is one product,
/// and the matrix can lie in slow memory. The panel is held transposed, with its columns
/// contiguous.
template <class Context, class V, class R>
class blocked_factorisation {
 public:
  PIVLET_HOST_DEVICE blocked_factorisation(Context context, array_view<V> a, array_view<R> pivots)
      : context_(context), a_(a), pivots_(pivots), panel_(context_.template panel<V>()) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void run() const {
    const int n = context_.order();
    for (int first = 0; first < n; first += panel_width<V>(n)) {
      const int rows = n - first;
      const int width = least(panel_width<V>(n), rows);
      const array_view<V> rest = a_.from(first, first);
      context_.for_each_entry(rows, width, [&](int i, int j) { panel_(j, i) = rest(i, j); });
      context_.sync();
      for (int k = 0; k < width; ++k) eliminate_in_panel(first, k, width);

      const array_view<V> whole{a_.data, a_.row_stride, 1};  // Tells the compiler the stride is 1.
      exchange_in_turn(context_, whole, n, pivots_, first, width, 1);
      context_.sync();
      context_.for_each_entry(rows, width, [&](int i, int j) { rest(i, j) = panel_(j, i); });
      if (rows > width) update_rest(rest, rows, width);
      context_.sync();
    }
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE int find_pivot(int k, int rows) const {
    std::int64_t best = 0;
    context_.for_each(k, rows, [&](int i) { keep_largest(best, pivot_key(panel_(k, i), i)); });
    return row_of_key(context_.largest(best));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void eliminate_in_panel(int first, int k, int width) const {
    const int rows = context_.order() - first;
    const int row = find_pivot(k, rows);
    if (context_.is_leader()) pivots_(first + k) = static_cast<R>(first + row);
    exchange_rows(context_, panel_.transposed(), width, k, row, 0);
    context_.sync();

    const divisor<V> pivot = pivot_divisor(panel_(k, k));
    V* column = &panel_(k, 0);
    if constexpr (Context::is_parallel) {
      // A member takes the rows that it will search next, so only the last step needs a `sync`.
      context_.for_each(k + 1, rows, [&](int i) {
        const V multiplier = pivot.divide(column[i]);
        column[i] = multiplier;
        V* own = column + i;
        const V* pivot_row = column + k;
        PIVLET_ROLLED
        for (int j = k + 1; j < width; ++j) {
          own += panel_.row_stride;
          pivot_row += panel_.row_stride;
          *own = multiply_subtract(*pivot_row, multiplier, *own);
        }
      });
      if (k + 1 == width) context_.sync();
      return;
    }
    context_.for_each(k + 1, rows, [&](int i) { column[i] = pivot.divide(column[i]); });
    context_.sync();
    if (k + 1 < width) {
      subtract(panel_.from(k + 1, k), panel_.from(k, k + 1), panel_.from(k + 1, k + 1),
               width - k - 1, rows - k - 1, 1);
    }
  }

  /// Finishes the panel's rows of U, and takes their product with its columns of L from the rest.
  PIVLET_HOST_DEVICE PIVLET_INLINE void update_rest(array_view<V> rest, int rows, int width) const {
    const array_view<V> lower = panel_.transposed();
    const array_view<V> upper = rest.from(0, width);
    if constexpr (Context::is_parallel) {
      context_.for_each(0, rows - width, [&](int j) {
        PIVLET_ROLLED
        for (int i = 1; i < width; ++i)
          product_update<array_view<V>, V>{lower, upper, upper, width, rows - width, i}.apply_at(i,
                                                                                                 j);
      });
      context_.sync();
    }
    for (int i = Context::is_parallel ? width : 1; i <= width; ++i) {
      subtract(lower.from(i, 0), upper, upper.from(i, 0), i < width ? 1 : rows - width,
               rows - width, i);
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract(array_view<V> a, array_view<V> b, array_view<V> c,
                                                 int rows, int columns, int depth) const {
    context_.apply(product_update<array_view<V>, V>{a, b, c, rows, columns, depth});
    context_.sync();
  }

  Context context_;
  array_view<V> a_;
  array_view<R> pivots_;
  array_view<V> panel_;
};

/// Ends with a `sync`.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor_in_team(const Context& context, array_view<V> a,
                                                     array_view<R> pivots) {
#if PIVLET_SIMD_BYTES != 0
  if constexpr (has_simd_passes<Context, V>) {
    if (suits_simd_passes<V>(context.order())) {
      context.sync();
      host::factor_large(a, context.order(), pivots.data,
                         Context(context).template panel<V>().data);
      return context.sync();
    }
  }
#endif
#if defined(__CUDACC__)
  if constexpr (Context::is_parallel) {
    V* const memory = Context(context).template panel<V>().data;
    if (device::block_lu<V>::suits(context, context.order(), memory)) {
      return device::block_lu<V>::run(context.rank(), context.in_whole_warps(), a.data,
                                      a.row_stride, context.order(), pivots.data, memory);
    }
  }
#endif
  blocked_factorisation<Context, V, R>(context, a, pivots).run();
}

PIVLET_NAMESPACE_END
