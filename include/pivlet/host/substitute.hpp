// The CPU's forward substitution with a large real triangle that is contiguous along one axis.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/host/column_solver.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/host/product.hpp"
#include "pivlet/host/row_pack.hpp"
#include "pivlet/lu/substitute.hpp"

#if PIVLET_SIMD_BYTES != 0

namespace pivlet::PIVLET_DETAIL::host {

/// Rounds as a `divisor` does, and is shorter for an ordinary pivot.
template <class P, class T>
PIVLET_INLINE P divide_by(P dividends, T pivot) {
  if (PIVLET_UNLIKELY(!is_moderate(pivot))) return divisor<P>(P(pivot)).divide(dividends);
  return opaque(dividends) * P(opaque(1 / pivot));
}

/// Solves with a lower triangle of `count` rows, at most `block_order`, for whole packs of columns.
template <class T>
PIVLET_INLINE void solve_block_rows(const strided_matrix<const T> t, int count, bool is_unit,
                                    const array_view<T> x, int columns) {
  using P = widest_pack<T>;
  const std::ptrdiff_t pitch = x.row_stride;
  for (T* top = x.data; top < x.data + columns; top += lanes_of<T>) {
    P solved[std::size_t{block_order<T>}] = {};
    unrolled<block_order<T>>([&](int i) PIVLET_INLINE_LAMBDA {
      if (i >= count) return;
      P sum = load_row_pack(top + i * pitch);
      unrolled<block_order<T>>([&](int k) PIVLET_INLINE_LAMBDA {
        if (k < i) sum = subtract_product(P(t(i, k)), solved[k], sum);
      });
      if (!is_unit) sum = divide_by(sum, t(i, i));
      solved[i] = sum;
      store_row_pack(top + i * pitch, sum);
    });
  }
}

template <int Step, class T>
PIVLET_INLINE void solve_column(const strided_matrix<const T>& t, int n, bool is_unit,
                                array_view<T> x, lu::sources<T> source) {
  T copy[std::size_t{largest_order}];
  const bool is_contiguous = x.row_stride == Step;
  const array_view<T> work =
      is_contiguous ? x : array_view<T>{copy + (Step > 0 ? 0 : n - 1), Step, 1};
  for (int i = 0; i < n && !is_contiguous; ++i) work(i) = x(i);
  if (t.column_stride == Step) {
    column_solver<T, Step, 1>::along_rows(
        {t.data, t.row_stride, n, is_unit, {work.data}, {source}});
  } else {
    column_solver<T, Step, 1>::along_columns(
        {t.data, t.column_stride, n, is_unit, {work.data}, {source}});
  }
  for (int i = 0; i < n && !is_contiguous; ++i) x(i) = work(i);
}

/// Whole packs of right-hand sides go side by side, and the others one at a time.
template <class T>
PIVLET_OUT_OF_LINE void substitute_large(const strided_matrix<const T>& t, int n, bool is_unit,
                                         const array_view<T>& x, int width,
                                         const lu::sources<T>& source) {
  const int packed = width & -lanes_of<T>;
  for (int first = 0; first < n && packed > 0; first += block_order<T>) {
    const int count = least(block_order<T>, n - first);
    simd_product<strided_matrix<const T>, T>::run(
        {t.from(first, 0), x, x.from(first, 0), count, packed, first});
    solve_block_rows(t.from(first, first), count, is_unit, x.from(first, 0), packed);
  }
  for (int side = packed; side < width; ++side) {
    if (t.column_stride == 1 || t.row_stride == 1) {
      solve_column<1>(t, n, is_unit, x.from(0, side), source);
    } else {
      solve_column<-1>(t, n, is_unit, x.from(0, side), source);
    }
  }
}

}  // namespace pivlet::PIVLET_DETAIL::host

#endif
