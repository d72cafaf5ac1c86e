// One positive definite system, solved by one thread or in one SIMD lane, with or without its
// check.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/cholesky/ldl_certificate.hpp"
#include "pivlet/detail/cholesky/ldl_factors.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

template <class V, class Order, int RhsCount, class Damp>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_certified(
    ldl_factors<V, Order, true>& factors, const local_matrix<V, Order, Order>& a,
    const local_matrix<V, Order, fixed_extent<RhsCount>>& b,
    const local_matrix<V, Order, fixed_extent<RhsCount>>& x, const Damp& damp) {
  const int n = a.rows;
  typename ldl_factors<V, Order, true>::diagonal of_inverse;
  factors.invert_diagonal(a.rows, of_inverse);
  mask_of<V> certified(true);
  for_each_of<RhsCount>([&](int c) PIVLET_INLINE_LAMBDA {
    definite_evidence<V> evidence(n);
    for_each_from<Order>(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const V diagonal = damp(a(i, i));
      row_residual<V> sums{b(i, c)};
      for_each_from<Order>(0, i,
                           [&](int j) PIVLET_INLINE_LAMBDA { sums.subtract(a(i, j), x(j, c)); });
      for_each_from<Order>(i + 1, n,
                           [&](int j) PIVLET_INLINE_LAMBDA { sums.subtract(a(j, i), x(j, c)); });
      sums.subtract(diagonal, x(i, c));
      evidence.add_row({diagonal, factors.pivot(i), of_inverse.entries[i], b(i, c), x(i, c), sums});
    });
    certified = both(certified, evidence.is_certified());
  });
  return certified;
}

/// Solves with `damp(entry)` on the diagonal, and calls `between_steps()` at each column. Returns
/// whether the result is certified or, if unchecked, whether every pivot was positive.
template <bool Checked, class V, class Order, int RhsCount, class Damp, class Pause>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> solve_definite(
    const local_matrix<V, Order, Order>& a, const local_matrix<V, Order, fixed_extent<RhsCount>>& b,
    local_matrix<V, Order, fixed_extent<RhsCount>>& x, const Damp& damp, Pause between_steps) {
  ldl_factors<V, Order, Checked> factors;
  for_each_from<Order>(0, a.rows, [&](int k) PIVLET_INLINE_LAMBDA {
    between_steps();
    V sums[std::size_t{RhsCount}];
    for_each_of<RhsCount>([&](int c) PIVLET_INLINE_LAMBDA { sums[c] = b(k, c); });
    factors.finish_row(k, damp(a(k, k)), [&](int j, V multiplier) PIVLET_INLINE_LAMBDA {
      for_each_of<RhsCount>([&](int c) PIVLET_INLINE_LAMBDA {
        sums[c] = multiply_subtract(multiplier, x(j, c), sums[c]);
      });
    });
    for_each_of<RhsCount>([&](int c) PIVLET_INLINE_LAMBDA { x(k, c) = sums[c]; });
    factors.fill_column(a, k);
  });
  factors.substitute_back(x);
  if constexpr (Checked) {
    return is_certified(factors, a, b, x, damp);
  } else {
    return factors.has_positive_pivots(a.rows);
  }
}

PIVLET_NAMESPACE_END
