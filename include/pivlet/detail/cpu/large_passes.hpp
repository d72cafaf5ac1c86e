// SIMD versions of the costliest passes over one large matrix: see context/passes.hpp. One
// that returns false has done nothing, because neither of the matrix's strides is 1.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/cpu/copy.hpp"
#include "pivlet/detail/cpu/panel_sums.hpp"
#include "pivlet/detail/cpu/row_sums.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class V>
class large_passes {
  using T = part_of<V>;
  using matrix = strided_matrix<const V>;
  static constexpr auto capacity = std::size_t{largest_order};

 public:
  PIVLET_INLINE static bool copy(matrix source, const T* scales, array_view<V> target, int n) {
    if (!runs_forwards(source)) return false;
    copy_large<V>(source, scales, target.data, target.row_stride, n);
    return true;
  }

  /// At any order.
  PIVLET_INLINE static bool copy(const hermitian_matrix<V>& source, array_view<V> target) {
    const matrix lines = source.stored.entries;
    if (source.stored.is_packed ? lines.row_stride != 1 : !runs_forwards(lines)) return false;
    copy_hermitian(source, target.data, target.row_stride);
    return true;
  }

  PIVLET_INLINE static bool write(const square_entries<V>& source, strided_matrix<V> target,
                                  int n) {
    if (!runs_forwards(read_only(target))) return false;
    write_large(source, target, n);
    return true;
  }

  /// As `rescale_by_simd`.
  template <class Factor>
  PIVLET_ONE_COPY static void rescale(array_view<V> source, const T* scales, array_view<V> target,
                                      int n, Factor factor) {
    using P = widest_pack<T>;
    constexpr int length = entries_in_pack<V>;
    T of_part[is_complex<V> ? 2 * capacity : 1];
    for (int j = 0; j < 2 * n && is_complex<V>; ++j) of_part[j] = scales[j / 2];
    for (int i = 0; i < n; ++i) {
      const P of_row(scales[i]);
      const V* const from = &source(i);
      const auto scaled = [&](int j, auto is_lower) PIVLET_INLINE_LAMBDA {
        const P of_columns = load_row_pack(is_complex<V> ? of_part + 2 * j : scales + j);
        return opaque(load_row_pack(from + j) * opaque(factor(of_row, of_columns, is_lower)));
      };
      const P head =
          scaled(0, entry_indices<V>() < constant<P>(i));  // It may overlap the next run.
      V* const to = &target(i);
      P columns = entry_indices<V>() + constant<P>(first_run<length>(n) - i);
      for (int j = first_run<length>(n); j < n; j += length) {
        store_row_pack(to + j, scaled(j, columns < P(T{0})));
        columns = columns + constant<P>(length);
      }
      store_row_pack(to, head);
    }
  }

  /// Replaces `x` by its product with a Hermitian matrix, summed in double.
  PIVLET_ONE_COPY static bool multiply(const hermitian_matrix<V>& a, V* x) {
    if (a.stored.is_packed || !runs_forwards(a.stored.entries)) return false;
    using W = with_part<V, double>;
    const int n = a.stored.order;
    W wide[capacity];
    W stored_part[capacity];
    W mirrored_part[capacity];
    for (int i = 0; i < most(n, 1); ++i) wide[i] = convert<W>(x[i]);
    find_terms<total_of::products>(a.stored.entries, n, a.stored.is_upper, wide, stored_part);
    for (int i = 0; i < n; ++i) wide[i] = conjugate(wide[i]);
    find_terms<total_of::products>(a.stored.entries.transposed(), n, !a.stored.is_upper, wide,
                                   mirrored_part);
    for (int i = 0; i < n; ++i) {
      x[i] = convert<V>(stored_part[i] + conjugate(mirrored_part[i]) +
                        convert<W>(x[i]) * double{real_part(a.get(i, i))});
    }
    return true;
  }

  /// `sums` = |A| `x`, or the rows' sums of magnitudes if `x` is null.
  PIVLET_ONE_COPY static bool multiply_magnitudes(matrix a, int n, const T* x, T* sums) {
    if (!runs_forwards(a)) return false;
    T ones[capacity];
    for (int i = 0; i < most(n, 1); ++i) ones[i] = 1;  // GCC cannot tell that n is positive.
    row_sums<V, T, true>::find(a, n, ones, x == nullptr ? ones : x, sums);
    return true;
  }

  /// Calls `take(i, sum)` with each row's sum of magnitudes.
  template <class Take>
  PIVLET_INLINE static bool sum_magnitudes(matrix a, int n, Take take) {
    T sums[capacity];
    if (!multiply_magnitudes(a, n, nullptr, sums)) return false;
    for (int i = 0; i < n; ++i) take(i, sums[i]);
    return true;
  }

  /// Calls `take(j, size)` with each column's largest magnitude, down to the diagonal if `Upper`.
  template <bool Upper, class Take>
  PIVLET_INLINE static void measure_columns(array_view<V> a, int n, Take take) {
    T sizes[capacity];
    find_column_sizes<Upper>(a.data, a.row_stride, n, sizes);
    for (int j = 0; j < n; ++j) take(j, sizes[j]);
  }

  template <total_of Kind, class Sum>
  PIVLET_INLINE static bool find_terms(matrix t, int n, bool is_upper, const Sum* x, Sum* totals) {
    if (!runs_forwards(t)) return false;
    triangle_terms<V, Kind>::find(t, n, is_upper, x, totals);
    return true;
  }

  /// As `find_residuals`, with the sums in double.
  template <bool SeveralRhs = false, class X, class Start, class Finish>
  PIVLET_INLINE static bool find_residuals(matrix a, int n, const T* scales, X x, int width,
                                           Start start, Finish finish, T weight_bound = 0) {
    if (!runs_forwards(a)) return false;
    using W = with_part<V, double>;
    using panel = panel_sums<V>;
    typename panel::totals negated;
    for (int rhs = 0, count = 0; rhs < width; rhs += count) {
      count = SeveralRhs && rhs + panel::width <= width ? panel::width : 1;
      for (int first = 0, last = 0; first < n; first = last) {
        int top = 0;
        last = n;
        if constexpr (SeveralRhs) {
          if (count > 1) {
            top = least(first, n - lanes_of<T>);
            last = least(top + panel::height, n);
            panel::find(a.from(top, 0), last - top, n, scales + top, &x(0, rhs), x.row_stride,
                        negated);
          }
        }
        if (count == 1) sum_column(a, n, scales, &x(0, rhs), x.row_stride, weight_bound, negated);
        for (int i = first; i < last; ++i) {
          for (int j = 0; j < count; ++j) {
            const int place = (i - top) * count + j;
            finish(i, rhs + j, convert<V>(convert<W>(start(i, rhs + j)) + negated.products[place]),
                   -negated.weights[place]);
          }
        }
      }
    }
    return true;
  }

 private:
  /// What `panel_sums` finds, for one column and all the rows.
  template <class X, class Totals>
  PIVLET_ONE_COPY static void sum_column(matrix a, int n, const T* scales, const X* x, int pitch,
                                         T weight_bound, Totals& negated) {
    static_assert(sizeof negated.weights >= capacity * sizeof(T));
    with_part<V, double> unknowns[capacity];
    T sizes[capacity];
    for (int j = 0; j < most(n, 1); ++j) {
      unknowns[j] = -convert<with_part<V, double>>(x[j * pitch]);
      sizes[j] = -magnitude(x[j * pitch]);
      negated.weights[j] = -weight_bound;
    }
    row_sums<V, double, false>::find(a, n, scales, unknowns, negated.products);
    if (is_zero(weight_bound)) row_sums<V, T, true>::find(a, n, scales, sizes, negated.weights);
  }

  PIVLET_INLINE static bool runs_forwards(matrix a) {
    return a.row_stride == 1 || a.column_stride == 1;
  }
};

PIVLET_NAMESPACE_END

#endif
