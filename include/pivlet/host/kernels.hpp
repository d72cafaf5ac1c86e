// What `has_kernels` promises: the CPU's own ways to take the dearest steps on a large real matrix.
// Those that return false have done nothing, since the matrix's layout does not suit them.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/host/column_solver.hpp"
#include "pivlet/host/copy.hpp"
#include "pivlet/host/factor.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/host/row_sums.hpp"
#include "pivlet/host/substitute.hpp"
#include "pivlet/lu/substitute.hpp"

#if PIVLET_SIMD_BYTES != 0

namespace pivlet::PIVLET_DETAIL::host {

template <class T>
class large_kernels {
  using matrix = strided_matrix<const T>;
  static constexpr auto capacity = std::size_t{largest_order};

 public:
  PIVLET_INLINE static bool copy(matrix source, const T* scales, array_view<T> target, int n) {
    if (!runs_forwards(source)) return false;
    copy_large<T>(source, scales, target.data, target.row_stride, n);
    return true;
  }

  /// Mixed precision holds the pivots in a wider type than the factors.
  template <class R>
  PIVLET_INLINE static void factor(array_view<T> a, int n, R* pivots, T* panel_memory) {
    int rows[capacity];
    factor_large(a.data, a.row_stride, n, rows, panel_memory);
    for (int k = 0; k < n; ++k) pivots[k] = static_cast<R>(rows[k]);
  }

  PIVLET_INLINE static bool substitute(matrix t, int n, bool is_unit, array_view<T> x, int width,
                                       lu::sources<T> source) {
    if (!runs_forwards(t) && t.row_stride != -1 && t.column_stride != -1) return false;
    substitute_large(t, n, is_unit, x, width, source);
    return true;
  }

  /// Two solves with the factors, in one pass over them.
  template <class R>
  PIVLET_OUT_OF_LINE static void solve_pair(const lu::factored_matrix<T, R>& system, int n, T* one,
                                            T* other) {
    const array_view<T> factors = system.lu;
    for (int k = 0; k < n; ++k) exchange_in_both(k, system.pivots.data[k], one, other);
    column_solver<T, 1, 2>::along_rows(
        {factors.data, factors.row_stride, n, true, {one, other}, {}});
    column_solver<T, -1, 2>::along_rows(
        {&factors(n - 1, n - 1), -factors.row_stride, n, false, {one + n - 1, other + n - 1}, {}});
  }

  /// The same with the transpose, and with sources. Only the first's have `sizes`.
  template <class R>
  PIVLET_OUT_OF_LINE static void probe_pair(const lu::factored_matrix<T, R>& system, int n, T* one,
                                            const T* sizes, T* other) {
    const array_view<T> factors = system.lu;
    column_solver<T, 1, 2>::along_columns({factors.data,
                                           factors.row_stride,
                                           n,
                                           false,
                                           {one, other},
                                           {{true, sizes}, {true, nullptr}}});
    column_solver<T, -1, 2>::along_columns(
        {&factors(n - 1, n - 1), -factors.row_stride, n, true, {one + n - 1, other + n - 1}, {}});
    for (int k = n - 1; k >= 0; --k) exchange_in_both(k, system.pivots.data[k], one, other);
  }

  /// Calls `take(i, sum)` with each row's sum of magnitudes.
  template <class Take>
  PIVLET_INLINE static bool sum_magnitudes(matrix a, int n, Take take) {
    if (!runs_forwards(a)) return false;
    T ones[capacity];
    T sums[capacity];
    for (int i = 0; i < most(n, 1); ++i) ones[i] = 1;  // GCC cannot tell that n is positive.
    row_sums<T, T, true>::find(a, n, ones, ones, sums);
    for (int i = 0; i < n; ++i) take(i, sums[i]);
    return true;
  }

  /// Calls `take(j, size)` with each column's largest magnitude, down to the diagonal if `Upper`.
  template <bool Upper, class Take>
  PIVLET_INLINE static void measure_columns(array_view<T> a, int n, Take take) {
    T sizes[capacity];
    find_column_sizes<Upper>(a.data, a.row_stride, n, sizes);
    for (int j = 0; j < n; ++j) take(j, sizes[j]);
  }

  template <total_of Kind, class Sum>
  PIVLET_INLINE static bool find_terms(matrix t, int n, bool is_upper, const Sum* x, Sum* totals) {
    if (!runs_forwards(t)) return false;
    triangle_terms<T, Kind>::find(t, n, is_upper, x, totals);
    return true;
  }

  /// As `lu::find_residuals`, with the sums in double.
  template <class X, class Start, class Finish>
  PIVLET_INLINE static bool find_residuals(matrix a, int n, const T* scales, X x, int width,
                                           Start start, Finish finish, T weight_bound = 0) {
    if (!runs_forwards(a)) return false;
    double unknowns[capacity];
    double products[capacity];
    T sizes[capacity];
    T weights[capacity];
    for (int side = 0; side < width; ++side) {
      for (int j = 0; j < n; ++j) {
        unknowns[j] = x(j, side);
        sizes[j] = magnitude(x(j, side));
      }
      row_sums<T, double, false>::find(a, n, scales, unknowns, products);
      if (is_zero(weight_bound)) {
        row_sums<T, T, true>::find(a, n, scales, sizes, weights);
      } else {
        for (int i = 0; i < n; ++i) weights[i] = weight_bound;
      }
      for (int i = 0; i < n; ++i)
        finish(i, side, static_cast<T>(double{start(i, side)} - products[i]), weights[i]);
    }
    return true;
  }

 private:
  PIVLET_INLINE static bool runs_forwards(matrix a) {
    return a.row_stride == 1 || a.column_stride == 1;
  }

  template <class R>
  PIVLET_INLINE static void exchange_in_both(int k, R pivot, T* one, T* other) {
    const auto row = static_cast<std::ptrdiff_t>(pivot);
    const T kept[] = {one[k], one[row], other[k], other[row]};
    one[row] = kept[0];
    one[k] = kept[1];
    other[row] = kept[2];
    other[k] = kept[3];
  }
};

}  // namespace pivlet::PIVLET_DETAIL::host

#endif
