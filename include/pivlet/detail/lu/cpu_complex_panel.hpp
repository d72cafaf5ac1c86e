// LU of a few columns of a complex matrix, as LAPACK's getf2, with a run of rows in each pack.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/triangular/pivots.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Holds a run of real parts and one of imaginary parts from each column, for one run of rows after
/// another. Rows of zeros fill the last run.
template <class V>
class complex_panel {
  using T = part_of<V>;
  using P = widest_pack<T>;
  using run = run_of<V>;
  static constexpr int lanes = lanes_of<T>;
  static constexpr int width = block_order<V>;

 public:
  /// `corner` is the part of the matrix that starts on the diagonal, and has `rows` rows.
  PIVLET_INLINE complex_panel(array_view<V> corner, int rows) : corner_(corner), rows_(rows) {}

  /// Factors the first `count` columns, and calls `exchange_rows(k, row)` to move rows of the
  /// matrix.
  template <class Exchange>
  PIVLET_INLINE void factor(int count, Exchange exchange_rows) {
    for (int i = 0; i < ((rows_ + lanes - 1) & -lanes); ++i) {
      unrolled<width>([&](int j) PIVLET_INLINE_LAMBDA {
        set(i, j, i < rows_ ? (&corner_(i))[j] : constant<V>(0));
      });
    }
    for (int k = 0; k < count; ++k) {
      const int row = find_pivot(k);
      V upper[std::size_t{width}];
      unrolled<width>([&](int j) PIVLET_INLINE_LAMBDA {
        upper[j] = get(row, j);
        set(row, j, get(k, j));
        set(k, j, upper[j]);
      });
      exchange_rows(k, row);
      eliminate(k, count, upper);
    }
    for (int i = 0; i < rows_; ++i)
      unrolled<width>([&](int j) PIVLET_INLINE_LAMBDA { (&corner_(i))[j] = get(i, j); });
  }

 private:
  PIVLET_INLINE T* place(int i, int j) {
    return parts_ + ((i & -lanes) * width + j * lanes) * 2 + (i & (lanes - 1));
  }
  PIVLET_INLINE V get(int i, int j) { return {place(i, j)[0], place(i, j)[lanes]}; }
  PIVLET_INLINE void set(int i, int j, V entry) {
    place(i, j)[0] = entry.re;
    place(i, j)[lanes] = entry.im;
  }
  PIVLET_INLINE static run get_run(const T* parts) {
    return {load_row_pack(parts), load_row_pack(parts + lanes)};
  }
  PIVLET_INLINE static void set_run(T* parts, run entries) {
    store_row_pack(parts, entries.re);
    store_row_pack(parts + lanes, entries.im);
  }

  /// The first of the rows with the largest merit, where a NaN's is the largest.
  PIVLET_INLINE int find_pivot(int k) {
    P best(T{0});
    P best_rows = constant<P>(k);
    for (int i = k & -lanes; i < rows_; i += lanes) {
      const P rows = entry_indices<T>() + constant<P>(i);
      const P merits = select(both(constant<P>(k - 1) < rows, rows < constant<P>(rows_)),
                              pivot_merit(get_run(place(i, k))), P(T{0}));
      const auto is_better = is_smaller(best, merits);
      best = select(is_better, merits, best);
      best_rows = select(is_better, rows, best_rows);
    }
    const P largest =
        fold_lanes(best, [](P a, P b) PIVLET_INLINE_LAMBDA { return larger_magnitude(a, b); });
    const P first =
        largest_lane(select(is_smaller(best, largest), constant<P>(-rows_), -best_rows));
    return -static_cast<int>(first.lanes[0]);
  }

  PIVLET_INLINE void eliminate(int k, int count, const V* upper) {
    const divisor<V> pivot = pivot_divisor(upper[k]);
    const P scale(pivot.scale());
    const run reciprocal = spread_entry(pivot.reciprocal());
    for (int i = (k + 1) & -lanes; i < rows_; i += lanes) {
      T* parts = place(i, k);
      const auto update = [&](auto keep) PIVLET_INLINE_LAMBDA {
        const run multipliers = opaque(get_run(parts) * scale) * reciprocal;
        set_run(parts, keep(multipliers));
        PIVLET_ROLLED_ON_HOST
        for (int j = k + 1; j < count; ++j) {
          parts += 2 * lanes;
          set_run(parts,
                  keep(multiply_subtract(multipliers, spread_entry(upper[j]), get_run(parts))));
        }
      };
      if (i > k) {
        update([](run entries) PIVLET_INLINE_LAMBDA { return entries; });
      } else {
        const auto is_below = constant<P>(k - i) < entry_indices<T>();
        update([&](run entries)
                   PIVLET_INLINE_LAMBDA { return select(is_below, entries, get_run(parts)); });
      }
    }
  }

  array_view<V> corner_;
  int rows_;
  alignas(P) T parts_[std::size_t{2} * width * largest_order];
};

PIVLET_NAMESPACE_END

#endif
