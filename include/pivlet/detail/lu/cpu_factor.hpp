// The CPU's blocked LU factorisation of a large matrix, as LAPACK's getrf. Each entry is
// rounded as in lu/team_factor.hpp.
//
// Panels are counted back from the last column, so only the first is narrow, and every update
// covers whole SIMD packs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/cpu/product.hpp"
#include "pivlet/detail/lu/cpu_complex_panel.hpp"
#include "pivlet/detail/lu/cpu_panel.hpp"
#include "pivlet/detail/triangular/cpu_substitute.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// The rows must be at least one pack long.
template <class T>
PIVLET_INLINE void exchange_long_rows(T* one, T* other, int length) {
  constexpr int lanes = entries_in_pack<T>;
  const auto head = load_row_pack(one);
  const auto other_head = load_row_pack(other);
  for (int j = first_run<lanes>(length); j < length; j += lanes) {
    const auto kept = load_row_pack(one + j);
    store_row_pack(one + j, load_row_pack(other + j));
    store_row_pack(other + j, kept);
  }
  store_row_pack(one, other_head);
  store_row_pack(other, head);
}

template <class T>
PIVLET_OUT_OF_LINE void factor_panel(T* entries, int pitch, int n, int first, int last, int* pivots,
                                     T* panel_memory) {
  const array_view<T> a{entries, pitch, 1};
  const auto exchange = [&](int k, int row) PIVLET_INLINE_LAMBDA {
    pivots[first + k] = first + row;
    if (row != k) exchange_long_rows(&a(first + k), &a(first + row), n);
  };
  if constexpr (is_complex<T>) {
    complex_panel<T>(a.from(first, first), n - first).factor(last - first, exchange);
  } else {
    panel<T>(panel_memory, a.from(first, first), n - first).factor(last - first, exchange);
  }
}

/// The columns that are factored between two passes over the rest of the matrix. More make those
/// passes cheaper, but leave more of the work to narrow products.
template <class T>
constexpr int columns_between_updates(int remaining) {
  return remaining <= 160 ? 3 * block_order<T> : is_complex<T> ? 32 : 64;
}

template <class T>
PIVLET_OUT_OF_LINE void factor_large(T* entries, int pitch, int n, int* pivots, T* panel_memory) {
  const array_view<T> a{entries, pitch, 1};
  constexpr int width = block_order<T>;
  for (int start = 0, end = 0; start < n; start = end) {
    end = least(start + columns_between_updates<T>(n - start) - ((start - n) & (width - 1)), n);
    for (int first = start, last = 0; first < end; first = last) {
      last = first + width - ((first - n) & (width - 1));
      factor_panel(entries, pitch, n, first, last, pivots, panel_memory);
      if (last == n) return;
      subtract_within(a, first, last - first, end, n - end, start, first - start);
      solve_block_rows<T>({&a(first, first), pitch, 1}, last - first, a.from(first, last), n - last,
                          [](int /*i*/, auto sum) PIVLET_INLINE_LAMBDA { return sum; });
      subtract_within(a, last, n - last, last, end - last, first, last - first);
    }
    subtract_within(a, end, n - end, end, n - end, start, end - start);
  }
}

/// Mixed precision holds the pivots in a wider type than the factors.
template <class T, class R>
PIVLET_INLINE void factor_large(array_view<T> a, int n, R* pivots, T* panel_memory) {
  int rows[std::size_t{largest_order}];
  factor_large(a.data, a.row_stride, n, rows, panel_memory);
  for (int k = 0; k < n; ++k) pivots[k] = static_cast<R>(rows[k]);
}

PIVLET_NAMESPACE_END

#endif
