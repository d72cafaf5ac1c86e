// The CPU's forward substitution with a large triangle, as BLAS's trsm.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/cpu/product.hpp"
#include "pivlet/detail/triangular/cpu_columns.hpp"
#include "pivlet/detail/triangular/cpu_mapped_column.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Solves with a lower triangle of `count` rows, at most `block_order`, for whole packs of columns.
/// `finish(i, sum)` divides by the diagonal.
template <class V, class Finish>
PIVLET_INLINE void solve_block_rows(const strided_matrix<const V> t, int count,
                                    const array_view<V> x, int columns, Finish finish) {
  using P = widest_pack<part_of<V>>;
  const std::ptrdiff_t pitch = x.row_stride;
  for (V* top = x.data; top < x.data + columns; top += entries_in_pack<V>) {
    P solved[std::size_t{block_order<V>}] = {};
    unrolled<block_order<V>>([&](int i) PIVLET_INLINE_LAMBDA {
      if (i >= count) return;
      P sum = load_row_pack(top + i * pitch);
      unrolled<block_order<V>>([&](int k) PIVLET_INLINE_LAMBDA {
        if (k < i) sum = subtract_multiple(t.get(i, k), solved[k], sum);
      });
      solved[i] = finish(i, sum);
      store_row_pack(top + i * pitch, solved[i]);
    });
  }
}

template <int Step, class T>
PIVLET_INLINE void solve_in_direction(const strided_matrix<const T>& t, int n, bool is_unit,
                                      array_view<T> x, probe_rhs<T> probe) {
  T copy[std::size_t{largest_order}];
  const bool is_contiguous = x.row_stride == Step;
  const array_view<T> work =
      is_contiguous ? x : array_view<T>{copy + (Step > 0 ? 0 : n - 1), Step, 1};
  for (int i = 0; i < n && !is_contiguous; ++i) work(i) = x(i);
  if (t.column_stride == Step) {
    column_solver<T, Step, 1>::along_rows({t.data, t.row_stride, n, is_unit, {work.data}, {probe}});
  } else {
    column_solver<T, Step, 1>::along_columns(
        {t.data, t.column_stride, n, is_unit, {work.data}, {probe}});
  }
  for (int i = 0; i < n && !is_contiguous; ++i) x(i) = work(i);
}

/// Solves for whole packs of right-hand sides, one in each lane, rounding as plain substitution
/// does. Returns how many those are.
template <class V>
PIVLET_ONE_COPY int solve_packs(const strided_matrix<const V>& t, int n, bool is_unit,
                                const array_view<V>& x, int width) {
  width &= -entries_in_pack<V>;
  if (width == 0) return 0;
  using T = part_of<V>;
  using P = widest_pack<T>;
  for (int first = 0; first < n; first += block_order<V>) {
    const int count = least(block_order<V>, n - first);
    simd_product<strided_matrix<const V>, V>::run(
        {t.from(first, 0), x, x.from(first, 0), count, width, first});
    T scales[std::size_t{block_order<V>}] = {};
    V reciprocals[std::size_t{block_order<V>}] = {};
    for (int i = 0; i < count && !is_unit; ++i) {
      const divisor<V> pivot(t.get(first + i, first + i));
      scales[i] = pivot.scale();
      reciprocals[i] = pivot.reciprocal();
    }
    solve_block_rows(
        t.from(first, first), count, x.from(first, 0), width,
        [&](int i, P sum) PIVLET_INLINE_LAMBDA {
          if (is_unit) return sum;
          const P scaled = opaque(sum * P(scales[i]));
          if constexpr (is_complex<V>) {
            // As `operator*` rounds.
            const P re(reciprocals[i].re);
            const P im(reciprocals[i].im);
            return multiply_add(
                shuffle<~1, 0, 0>(scaled, scaled), alternate_lanes<1>(re, im),
                opaque(shuffle<~1, 1, 0>(scaled, scaled) * alternate_lanes<1>(-im, re)));
          } else {
            return scaled * P(reciprocals[i]);
          }
        });
  }
  return width;
}

template <class T>
PIVLET_ONE_COPY void solve_column(const strided_matrix<const T>& t, int n, bool is_unit,
                                  const array_view<T>& x, const probe_rhs<T>& probe) {
  if (t.column_stride == 1 || t.row_stride == 1)
    return solve_in_direction<1>(t, n, is_unit, x, probe);
  solve_in_direction<-1>(t, n, is_unit, x, probe);
}

/// Solves for as many of the first right-hand sides as SIMD suits, and returns how many those are.
template <class Matrix, class V>
PIVLET_INLINE int substitute_by_simd(Matrix t, int n, bool is_unit, array_view<V> x, int width,
                                     probe_rhs<part_of<V>> probe) {
  const auto source = read_only(source_of(t));
  const bool is_contiguous = source.row_stride == 1 || source.column_stride == 1 ||
                             source.row_stride == -1 || source.column_stride == -1;
  if (!is_contiguous || !suits_simd_passes<decltype(source.get(0, 0))>(n)) return 0;
  if constexpr (std::is_void_v<entry_of<Matrix>>) {
    const mapped_matrix<std::decay_t<decltype(source)>, as_comparison> comparison{source};
    solve_mapped_column(comparison, n, is_unit, x, probe);
    return 1;
  } else {
    const int packed = width > 1 ? solve_packs(source, n, is_unit, x, width) : 0;
    // The bounds for small orders count on a solution's sums being taken in turn.
    if (n <= largest_compact_order) return packed;
    for (int rhs = packed; rhs < width; ++rhs) {
      if constexpr (is_complex<V>) {
        solve_mapped_column(source, n, is_unit, x.from(0, rhs), probe);
      } else {
        solve_column(source, n, is_unit, x.from(0, rhs), probe);
      }
    }
    return width;
  }
}

template <class T, class R>
PIVLET_INLINE void exchange_in_both(int k, R pivot, T* one, T* other) {
  const auto row = static_cast<std::ptrdiff_t>(pivot);
  const T kept[] = {one[k], one[row], other[k], other[row]};
  one[row] = kept[0];
  one[k] = kept[1];
  other[row] = kept[2];
  other[k] = kept[3];
}

/// Solves for `one` and `other` with PA = LU, in one pass over the factors.
template <class T, class R>
PIVLET_ONE_COPY void solve_pair(array_view<T> factors, const R* pivots, int n, T* one, T* other) {
  for (int k = 0; k < n; ++k) exchange_in_both(k, pivots[k], one, other);
  column_solver<T, 1, 2>::along_rows({factors.data, factors.row_stride, n, true, {one, other}, {}});
  column_solver<T, -1, 2>::along_rows(
      {&factors(n - 1, n - 1), -factors.row_stride, n, false, {one + n - 1, other + n - 1}, {}});
}

/// The same with A^T, adding a `probe_rhs` to each. Only that of `one` is weighted by `sizes`.
template <class T, class R>
PIVLET_ONE_COPY void probe_pair(array_view<T> factors, const R* pivots, int n, T* one,
                                const T* sizes, T* other) {
  column_solver<T, 1, 2>::along_columns(
      {factors.data, factors.row_stride, n, false, {one, other}, {{true, sizes}, {true, nullptr}}});
  column_solver<T, -1, 2>::along_columns(
      {&factors(n - 1, n - 1), -factors.row_stride, n, true, {one + n - 1, other + n - 1}, {}});
  for (int k = n - 1; k >= 0; --k) exchange_in_both(k, pivots[k], one, other);
}

PIVLET_NAMESPACE_END

#endif
