// A team's Cholesky factor and inverse, as cholesky/factor.hpp describes them.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/cpu_factor.hpp"
#include "pivlet/detail/cholesky/gpu_factor.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/context/solo_team.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// Subtracts from `rows` rows of L^H, from the diagonal on, the products of the rows from `first`
/// to `top`, which is the first of them. Ends with a `sync`, unless there are none.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_earlier_rows(const Context& context, array_view<V> a,
                                                            int first, int top, int rows) {
  if (first == top) return;
  context.apply(product_update{a.from(top, first), a.from(first, top), a.from(top, top), rows,
                               context.order() - top, top - first});
  context.sync();
}

/// Returns whether every pivot was positive. Ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE bool factor_in_team(const Context& context, array_view<V> a) {
  const int n = context.order();
#if PIVLET_SIMD_BYTES != 0
  if constexpr (has_simd_passes<Context, V>) {
    if (suits_simd_passes<V>(n)) {
      context.sync();
      const bool are_positive = host::factor_definite(a.data, a.row_stride, n);
      context.sync();
      return are_positive;
    }
  }
#endif
#if defined(__CUDACC__)
  if constexpr (Context::is_parallel) {
    if (device::block_cholesky<V>::suits(context, n))
      return device::block_cholesky<V>::run(context.rank(), a.data, a.row_stride, n);
  }
#endif
  bool are_positive = true;
  // A panel of rows at a time, so that most of the work is one product.
  for (int first = 0; first < n && are_positive; first += panel_width<V>(n)) {
    const int rows = least(panel_width<V>(n), n - first);
    subtract_earlier_rows(context, a, 0, first, rows);
    PIVLET_ROLLED
    for (int k = first; k < first + rows && are_positive; ++k) {
      subtract_earlier_rows(context, a, first, k, 1);
      const pivot_root<part_of<V>> pivot(real_part(a(k, k)));
      are_positive = pivot.is_usable;
      context.for_each(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
        a(k, j) = a(k, j) * pivot.shrink;
        a(j, k) = conjugate(a(k, j));
      });
      context.sync();
      if (context.is_leader()) a(k, k) = from_real<V>(pivot.root);
    }
  }
  context.sync();
  return are_positive;
}

/// `spare` is a column. Ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert_in_team(const Context& context, array_view<V> a,
                                                     array_view<V> spare) {
  using R = part_of<V>;
  const int n = context.order();
#if PIVLET_SIMD_BYTES != 0
  if constexpr (has_simd_passes<Context, V>) {
    if (is_padded<Context>(n)) {
      context.sync();
      host::invert_definite(a.data, a.row_stride, n);
      return context.sync();
    }
  }
#endif
  PIVLET_ROLLED
  for (int k = n - 1; k >= 0; --k) {
    const int done = n - 1 - k;
    const R shrink = opaque(reciprocal_of_normal(real_part(a(k, k))));
    if (done > 0) {
      context.apply(product_update{a.from(k, k + 1), a.from(k + 1, k + 1),
                                   spare.transposed().from(0, k + 1), 1, done, done});
    }
    context.sync();
    if (context.is_leader()) {
      V growth = constant<V>(1);
      for (int j = k + 1; j < n; ++j)
        growth = multiply_subtract(a(k, j), conjugate(spare(j)), growth);
      spare(k) = from_real<V>(opaque(real_part(growth) * shrink));
    }
    context.sync();
    context.for_each(k, n, [&](int j) PIVLET_INLINE_LAMBDA {
      const V entry = spare(j) * shrink;
      a(j, k) = conjugate(entry);
      a(k, j) = entry;
      spare(j) = constant<V>(0);
    });
    context.sync();
  }
}

PIVLET_NAMESPACE_END
