// Products and norms of square matrices, in any scope.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/solo_team.hpp"

namespace pivlet::PIVLET_DETAIL {

/// `c = -a b`, where `b` and `c` are the scope's own arrays. Ends with a `sync`.
template <class Scope, class A, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_negated_product(const Scope& scope, A a, array_view<V> b,
                                                           array_view<V> c) {
  const int n = scope.order();
  if constexpr (Scope::is_team) {
    scope.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA { c(i, j) = 0; });
    scope.sync();
    scope.apply(product_update<A, V>{a, b, c, n, n, n});
    scope.sync();
  } else {
    // A row at a time, so that no sum waits for its last term.
    scope.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      scope.repeat(0, n, [&](int j) PIVLET_INLINE_LAMBDA { c(i, j) = constant<V>(0); });
      scope.repeat(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
        const V factor = a.get(i, k);
        scope.repeat(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
          c(i, j) = multiply_subtract(factor, b(k, j), c(i, j));
        });
      });
    });
  }
}

/// The largest of the rows' sums of magnitudes, or NaN if any is. Also a `sync`.
template <class Scope, class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Scope::real norm_of(const Scope& scope, Matrix a) {
  using R = typename Scope::real;
  running_largest<R> largest;
  sum_magnitudes(scope, a, [&](int /*i*/, R sum) PIVLET_INLINE_LAMBDA { largest.add(sum); });
  return scope.largest_of(largest.value());
}

}  // namespace pivlet::PIVLET_DETAIL
