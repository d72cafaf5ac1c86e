// The CPU's Cholesky factor and inverse of a large matrix, as LAPACK's potrf and potri. Each entry
// of the factor is rounded as in cholesky/team_factor.hpp.
//
// Panels of rows are counted back from the last, so every product covers whole SIMD packs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/cpu/copy.hpp"
#include "pivlet/detail/cpu/product.hpp"
#include "pivlet/detail/triangular/cpu_substitute.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Factors the first `count` rows at `corner`, as far as column `count`. Returns whether every
/// pivot was positive.
template <class V, class T>
PIVLET_INLINE bool factor_corner(V* corner, std::ptrdiff_t pitch, int count, T* shrinks) {
  bool are_positive = true;
  unrolled<block_order<V>>([&](int k) PIVLET_INLINE_LAMBDA {
    if (k >= count) return;
    V* const row = corner + k * pitch;
    const cholesky::pivot_root<T> pivot(real_part(row[k]));
    are_positive = both(are_positive, pivot.is_usable);
    shrinks[k] = pivot.shrink;
    row[k] = from_real<V>(pivot.root);
    PIVLET_ROLLED_ON_HOST
    for (int j = k + 1; j < count; ++j) {
      const V entry = row[j] * pivot.shrink;
      row[j] = entry;
      corner[j * pitch + k] = conjugate(entry);
      PIVLET_ROLLED_ON_HOST
      for (int i = k + 1; i <= j; ++i)
        corner[i * pitch + j] = multiply_subtract(conjugate(row[i]), entry, corner[i * pitch + j]);
    }
  });
  return are_positive;
}

/// Returns whether every pivot was positive.
template <class V>
PIVLET_ONE_COPY bool factor_definite(V* entries, int pitch, int n) {
  using P = widest_pack<part_of<V>>;
  constexpr int height = block_order<V>;
  const array_view<V> a{entries, pitch, 1};
  for (int start = 0, end = first_run<height>(n); start < n; start = end) {
    // Where the earlier rows are too many for the first cache, several panels share a pass over
    // them.
    const bool is_far = start * (n - start) * int{sizeof(V)} > 32 * 1024;
    if (start > 0) end = least(start + (is_far ? most(2 * height, 16) : height), n);
    subtract_within(a, start, end - start, start, n - start, 0, start);
    for (int first = start; first < end; first += height) {
      const int last = least(first + height, end);
      subtract_within(a, first, last - first, first, n - first, start, first - start);
      part_of<V> shrinks[std::size_t{height}] = {};
      if (!factor_corner(&a(first, first), pitch, last - first, shrinks)) return false;
      if (last == n) break;
      solve_block_rows<V>({&a(first, first), pitch, 1}, last - first, a.from(first, last), n - last,
                          [&](int i, P sum) PIVLET_INLINE_LAMBDA { return sum * P(shrinks[i]); });
      transpose_block<is_complex<V>>(&a(first, last), pitch, &a(last, first), pitch, n - last,
                                     last - first);
    }
  }
  return true;
}

/// Takahashi's recurrence, a panel of rows at a time: first beside its triangle, and then within.
template <class V>
PIVLET_ONE_COPY void invert_definite(V* entries, int pitch, int n) {
  using T = part_of<V>;
  using P = widest_pack<T>;
  constexpr int height = block_order<V>;
  const array_view<V> a{entries, pitch, 1};
  V copy[std::size_t{height} * largest_order];
  for (int last = n; last > 0; last -= height) {
    const int first = most(last - height, 0);
    const int count = last - first;
    const int rest = n - last;
    const array_view<V> upper{copy, n - first, 1};
    T shrinks[std::size_t{height}] = {};
    for (int i = 0; i < count; ++i) {
      V* const row = &a(first + i, first);
      shrinks[i] = opaque(reciprocal_of_normal(real_part(row[i])));
      std::memcpy(&upper(i), row, static_cast<std::size_t>(n - first) * sizeof(V));
      std::memset(row, 0, static_cast<std::size_t>(n - first) * sizeof(V));
    }
    if (rest > 0) {
      using product = simd_product<strided_matrix<const V>, V>;
      const strided_matrix<const V> beside = read_only(upper.from(0, count));
      product::run({beside, a.from(last, last), a.from(first, last), count, rest, rest});
      const auto backwards = read_only(upper).upside_down(count).transposed().upside_down(count);
      solve_block_rows(backwards.transposed(), count, a.from(first, last).upside_down(count), rest,
                       [&](int i, P sum)
                           PIVLET_INLINE_LAMBDA { return sum * P(shrinks[count - 1 - i]); });
      transpose_block<is_complex<V>>(&a(first, last), pitch, &a(last, first), pitch, rest, count);
    }
    // A short panel's product runs on into finished columns, so it goes to a square of its own.
    V sums[std::size_t{height}][std::size_t{height}] = {};
    simd_product<strided_matrix<const V>, V>::run({read_only(upper.from(0, count)),
                                                   a.from(least(last, n - 1), first),
                                                   {sums[0], height, 1},
                                                   count,
                                                   height,
                                                   rest});
    const array_view<V> corner = a.from(first, first);
    for (int i = count - 1; i >= 0; --i) {
      for (int j = count - 1; j >= i; --j) {
        V sum = sums[i][j];
        PIVLET_ROLLED_ON_HOST
        for (int k = i + 1; k < count; ++k) sum = multiply_subtract(upper(i, k), corner(k, j), sum);
        if (j == i) sum = from_real<V>(opaque(real_part(sum) + shrinks[i]));
        corner(j, i) = conjugate(sum * shrinks[i]);
        corner(i, j) = sum * shrinks[i];
      }
    }
  }
}

PIVLET_NAMESPACE_END

#endif
