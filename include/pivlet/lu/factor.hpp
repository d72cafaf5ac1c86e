// PA = LU with partial pivoting, in place, as LAPACK's getrf but with pivots that count from 0. A
// zero pivot is skipped, so the factors of a singular matrix are valid too.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/scope/solo_team.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange(V& a, V& b) {
  const V kept = a;
  a = b;
  b = kept;
}

template <class Mask, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_if(Mask wanted, V& a, V& b) {
  const V kept = a;
  a = select(wanted, b, a);
  b = select(wanted, kept, b);
}

/// Exchanges rows `k` and `other`, which is in range. A team's members each take the same columns
/// every time, so they need no `sync` between exchanges.
template <class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_rows(const Scope& scope, array_view<V> x, int width,
                                                    int k, R other, [[maybe_unused]] int lowest) {
  if constexpr (Scope::is_team) {
    const int row = static_cast<int>(other);
    if (row != k) scope.for_each(0, width, [&](int j) { exchange(x(k, j), x(row, j)); });
  } else {
    // Lanes disagree on the row, and registers cannot be indexed, so rows move by selects.
    scope.repeat(lowest, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      const auto is_other = other == constant<R>(i);
      if (i == k || (!Scope::is_unrolled && !any(is_other))) return;
      scope.repeat(0, width,
                   [&](int j) PIVLET_INLINE_LAMBDA { exchange_if(is_other, x(k, j), x(i, j)); });
    });
  }
}

/// For a team: the exchanges of `count` pivots, from `first` on, `step` apart.
template <class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_in_turn(const Scope& scope, array_view<V> x,
                                                       int width, array_view<R> pivots, int first,
                                                       int count, int step) {
  const int last = first + count * step;
  if constexpr (Scope::is_parallel) {
    scope.for_each(0, width, [&](int j) {
      V* column = &x(0, j);
      PIVLET_ROLLED
      for (int k = first; k != last; k += step)
        exchange(column[k * x.row_stride], column[static_cast<int>(pivots(k)) * x.row_stride]);
    });
  } else {
    for (int k = first; k != last; k += step) exchange_rows(scope, x, width, k, pivots(k), 0);
  }
}

/// Below a zero pivot there are only zeros, and they stay.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE divisor<V> pivot_divisor(V pivot) {
  return divisor<V>(select(is_zero(pivot), constant<V>(1), pivot));
}

template <class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor_in_lanes(const Scope& scope, array_view<V> a,
                                                      array_view<R> pivots) {
  const int n = scope.order();
  scope.repeat(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
    R best = pivot_merit(a(k, k));
    R row = constant<R>(k);
    scope.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R merit = pivot_merit(a(i, k));
      const auto is_better = is_smaller(best, merit);
      best = select(is_better, merit, best);
      row = select(is_better, constant<R>(i), row);
    });
    pivots(k) = row;
    exchange_rows(scope, a, n, k, row, k + 1);

    const divisor<V> pivot = pivot_divisor(a(k, k));
    scope.repeat(k + 1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const V multiplier = pivot.divide(a(i, k));
      a(i, k) = multiplier;
      scope.repeat(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
        a(i, j) = multiply_subtract(a(k, j), multiplier, a(i, j));
      });
    });
  });
}

/// A panel of columns at a time, so that most of the work is one product, and the matrix can lie
/// in slow memory. The panel is held transposed, with its long side contiguous.
template <class Scope, class V, class R>
class blocked_factorisation {
 public:
  PIVLET_HOST_DEVICE blocked_factorisation(Scope scope, array_view<V> a, array_view<R> pivots)
      : scope_(scope), a_(a), pivots_(pivots), panel_(scope_.template panel<V>()) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void run() const {
    const int n = scope_.order();
    for (int first = 0; first < n; first += panel_width<V>(n)) {
      const int rows = n - first;
      const int width = least(panel_width<V>(n), rows);
      const array_view<V> rest = a_.from(first, first);
      scope_.for_each_entry(rows, width, [&](int i, int j) { panel_(j, i) = rest(i, j); });
      scope_.sync();
      for (int k = 0; k < width; ++k) eliminate_in_panel(first, k, width);

      const array_view<V> whole{a_.data, a_.row_stride, 1};  // Shows that rows are contiguous.
      exchange_in_turn(scope_, whole, n, pivots_, first, width, 1);
      scope_.sync();
      scope_.for_each_entry(rows, width, [&](int i, int j) { rest(i, j) = panel_(j, i); });
      if (rows > width) update_rest(rest, rows, width);
      scope_.sync();
    }
  }

 private:
  /// One integer maximum finds exactly one row, the first of the largest, even among NaNs. In
  /// double, the index displaces the last 9 bits, though never so that zero wins.
  PIVLET_HOST_DEVICE PIVLET_INLINE int find_pivot(int k, int rows) const {
    constexpr std::int64_t index_mask = largest_order - 1;
    static_assert((largest_order & index_mask) == 0);
    std::int64_t best = 0;
    scope_.for_each(k, rows, [&](int i) {
      const std::int64_t merit = magnitude_bits(pivot_merit(panel_(k, i)));
      const std::int64_t rank = sizeof(part_of<V>) == 4
                                    ? merit * largest_order
                                    : most(merit & ~index_mask, merit > 0 ? index_mask + 1 : 0);
      keep_largest(best, rank | (index_mask - i));
    });
    return static_cast<int>(index_mask - (scope_.largest(best) & index_mask));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void eliminate_in_panel(int first, int k, int width) const {
    const int rows = scope_.order() - first;
    const int row = find_pivot(k, rows);
    if (scope_.is_leader()) pivots_(first + k) = static_cast<R>(first + row);
    exchange_rows(scope_, panel_.transposed(), width, k, row, 0);
    scope_.sync();

    const divisor<V> pivot = pivot_divisor(panel_(k, k));
    V* column = &panel_(k, 0);
    if constexpr (Scope::is_parallel) {
      // A member takes the rows that it will search next, so only the last step needs a `sync`.
      scope_.for_each(k + 1, rows, [&](int i) {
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
      if (k + 1 == width) scope_.sync();
      return;
    }
    scope_.for_each(k + 1, rows, [&](int i) { column[i] = pivot.divide(column[i]); });
    scope_.sync();
    if (k + 1 < width) {
      subtract(panel_.from(k + 1, k), panel_.from(k, k + 1), panel_.from(k + 1, k + 1),
               width - k - 1, rows - k - 1, 1);
    }
  }

  /// Finishes the panel's rows of U, and takes their product with its columns of L from the rest.
  PIVLET_HOST_DEVICE PIVLET_INLINE void update_rest(array_view<V> rest, int rows, int width) const {
    const array_view<V> lower = panel_.transposed();
    const array_view<V> upper = rest.from(0, width);
    if constexpr (Scope::is_parallel) {
      scope_.for_each(0, rows - width, [&](int j) {
        PIVLET_ROLLED
        for (int i = 1; i < width; ++i)
          product_update<array_view<V>, V>{lower, upper, upper, width, rows - width, i}.apply_at(i,
                                                                                                 j);
      });
      scope_.sync();
    }
    for (int i = Scope::is_parallel ? width : 1; i <= width; ++i) {
      subtract(lower.from(i, 0), upper, upper.from(i, 0), i < width ? 1 : rows - width,
               rows - width, i);
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract(array_view<V> a, array_view<V> b, array_view<V> c,
                                                 int rows, int columns, int depth) const {
    scope_.apply(product_update<array_view<V>, V>{a, b, c, rows, columns, depth});
    scope_.sync();
  }

  Scope scope_;
  array_view<V> a_;
  array_view<R> pivots_;
  array_view<V> panel_;
};

/// Ends with a `sync`.
template <class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor(const Scope& scope, array_view<V> a,
                                             array_view<R> pivots) {
  compiled_once<Scope>([=]() PIVLET_INLINE_LAMBDA {
    if constexpr (has_kernels<Scope, V>) {
      if (is_padded<Scope>(scope.order())) {
        scope.sync();
        kernels_of<Scope, V>::factor(a, scope.order(), pivots.data,
                                     Scope(scope).template panel<V>().data);
        return scope.sync();
      }
    }
    if constexpr (Scope::is_team) {
      blocked_factorisation<Scope, V, R>(scope, a, pivots).run();
    } else {
      factor_in_lanes(scope, a, pivots);
    }
  });
}

template <class Scope, class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Scope::mask has_nonzero_diagonal(const Scope& scope,
                                                                           Matrix a) {
  typename Scope::mask nonzero(true);
  scope.for_each(0, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    nonzero = both(nonzero, !is_zero(a.get(i, i)));
  });
  return scope.all(nonzero);
}

/// The factors of the matrix just as it is.
template <class Scope>
class plain_factors {
  using V = typename Scope::value;
  using R = typename Scope::real;

 public:
  square_of<Scope, V> lu;
  column_of<Scope, R> pivots;

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit plain_factors(Scope& scope)
      : lu(scope.template square<V>()), pivots(scope.template column<R>()) {}

  /// Returns whether every pivot is nonzero.
  PIVLET_HOST_DEVICE PIVLET_INLINE typename Scope::mask compute(const Scope& scope, int position) {
    auto stored = scope.read_square(position);
    const auto a = stored.view();
    if (!copy_by_kernel(scope, a, nullptr, lu.view())) {
      scope.for_each_of(a, scope.order(), scope.order(),
                        [&](int i, int j) PIVLET_INLINE_LAMBDA { lu(i, j) = a.get(i, j); });
    }
    scope.sync();
    factor(scope, lu.view(), pivots.view());
    return has_nonzero_diagonal(scope, lu.view());
  }
};

/// Of `plain_factors`, and then of a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size plain_factors_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {}) {
  return shapes.square<V>() + shapes.column<part_of<V>>() + (shapes.panel<V>() | afterwards);
}

}  // namespace pivlet::PIVLET_DETAIL::lu
