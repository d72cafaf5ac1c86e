// The CPU's forward substitution for one right-hand side, where the triangle is complex or is read
// as its comparison matrix. Small triangles on the diagonal are solved in scalars, and a SIMD run
// holds neighbouring entries of the rest.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/cpu/row_sums.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class V, class T>
PIVLET_ONE_COPY V add_probe(V sum, T size) {
  return sum + direction(sum) * size;
}

/// One of the triangle's strides is 1 or -1.
template <class Matrix, class V, class T>
PIVLET_ONE_COPY void solve_mapped_column(const Matrix t, int n, bool is_unit,
                                         const array_view<V> given, const probe_rhs<T> probe) {
  using run = run_of<V>;
  constexpr int lanes = lanes_of<T>;
  const auto source = source_of(t);
  const bool by_rows = source.column_stride == 1 || source.column_stride == -1;
  const std::ptrdiff_t step = by_rows ? source.column_stride : source.row_stride;
  const std::ptrdiff_t pitch = by_rows ? source.row_stride : source.column_stride;
  // The unknowns lie in the same direction as the entries, so that their runs match.
  V memory[std::size_t{largest_order}];
  V* const x = step > 0 ? memory : memory + n - 1;
  for (int i = 0; i < n; ++i) x[i * step] = given(i);
  const std::ptrdiff_t back = step > 0 ? 0 : 1 - lanes;
  const auto entries = [&](int line, int start) PIVLET_INLINE_LAMBDA {
    return as_read_from(t, load_as<T>(source.data + (line * pitch + start * step + back)));
  };

  T scales[std::size_t{largest_order}];
  V reciprocals[std::size_t{largest_order}];
  for (int i = 0; i < most(n, 1) && !is_unit; ++i) reciprocals[i] = diagonal_of(t, i);
  for (int i = n; i % lanes != 0; ++i) reciprocals[i] = constant<V>(1);
  for (int i = 0; i < n && !is_unit; i += lanes) {
    const divisor<run> pivots(load_as<T>(reciprocals + i));
    store_run(scales + i, pivots.scale());
    store_run(reciprocals + i, pivots.reciprocal());
  }

  // The short triangle is where that leaves whole runs beside the others.
  for (int first = 0, last = by_rows ? lanes : first_run<lanes>(n); first < n;
       first = last, last = least(last + lanes, n)) {
    V sums[std::size_t{lanes}] = {};
    if (by_rows && first > 0) {
      run totals[std::size_t{lanes}] = {};
      for (int k = 0; k < first; k += lanes) {
        const run unknowns = load_as<T>(x + k * step + back);
        unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA {
          totals[l] = add_product(entries(least(first + l, n - 1), k), unknowns, totals[l]);
        });
      }
      store_run(+sums, sum_each(totals));
    }
    const int count = last - first;
    const Matrix corner = t.from(first, first);
    V solved[std::size_t{lanes}] = {};
    unrolled<lanes>([&](int i) PIVLET_INLINE_LAMBDA {
      if (i >= count) return;
      V sum = x[(first + i) * step] + -sums[i];
      unrolled<lanes>([&](int k) PIVLET_INLINE_LAMBDA {
        if (k < i) sum = multiply_subtract(corner.get(i, k), solved[k], sum);
      });
      if (probe.is_added) sum = add_probe(sum, probe.size(first + i));
      if (!is_unit) sum = opaque(sum * scales[first + i]) * reciprocals[first + i];
      x[(first + i) * step] = solved[i] = sum;
    });
    for (int i = last; i < n && !by_rows; i += lanes) {
      run sum = load_as<T>(x + i * step + back);
      for (int k = first; k < last; ++k)
        sum = multiply_subtract(entries(k, i), spread_entry(x[k * step]), sum);
      store_run(x + i * step + back, sum);
    }
  }
  for (int i = 0; i < n; ++i) given(i) = x[i * step];
}

PIVLET_NAMESPACE_END

#endif
