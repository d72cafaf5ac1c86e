// A matrix's inverse, or its transpose, as an array of the scope's.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/lu/solve.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/thread/inverse.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

template <int N, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_by_cofactors(array_view<V> a,
                                                                array_view<V> inverse) {
  using order = fixed_extent<N>;
  thread::square<V, N> entries(order{}, order{});
  thread::square<V, N> x(order{}, order{});
  PIVLET_UNROLL(order)
  for (int i = 0; i < N; ++i) {
    PIVLET_UNROLL(order)
    for (int j = 0; j < N; ++j) entries(i, j) = a(i, j);
  }
  const mask_of<V> certified = thread::invert_checked(entries, x);
  PIVLET_UNROLL(order)
  for (int i = 0; i < N; ++i) {
    PIVLET_UNROLL(order)
    for (int j = 0; j < N; ++j) inverse(i, j) = x(i, j);
  }
  return certified;
}

/// Into a square of the scope's. It takes `checked_solve_scratch`, with that square as its room.
template <class Scope, class A, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Scope::mask invert_by_factors(const Scope& scope, A a,
                                                                        array_view<V> square,
                                                                        bool transposes) {
  const array_view<V> inverse = transposes ? square.transposed() : square;
  const auto keep = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
    scope.for_each_entry(scope.order(), scope.sides_from(first),
                         [&](int i, int side) PIVLET_INLINE_LAMBDA {
                           inverse(i, first + side) = solution(i, side);
                         });
    scope.sync();
    return accepted;
  };
  return solve_checked<V, identity_sides>(scope, a, keep, 0, {}, square).accepted;
}

/// Of the operand at `position`, by the methods and the checks of `inverse`. Returns whether it is
/// certified. The operation must be one that `solves_identity`.
template <class Scope, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Scope::mask find_transposed_inverse(
    const Scope& scope, int position, array_view<V> transposed_inverse) {
  auto a = scope.read_square(position);
  const array_view<V> inverse = transposed_inverse.transposed();
  if constexpr (Scope::is_unrolled) {
    constexpr int n = decltype(a.rows)::capacity;
    if constexpr (2 <= n && n <= 4) {
      return invert_by_cofactors<n>(a.view(), inverse);
    } else {
      return invert_by_factors(scope, a.view(), transposed_inverse, true);
    }
  } else {
    if constexpr (!Scope::is_team) {
      if (scope.order() == 2) return invert_by_cofactors<2>(a.view(), inverse);
      if (scope.order() == 3) return invert_by_cofactors<3>(a.view(), inverse);
      if (scope.order() == 4) return invert_by_cofactors<4>(a.view(), inverse);
    }
    return invert_by_factors(scope, a.view(), transposed_inverse, true);
  }
}

}  // namespace pivlet::PIVLET_DETAIL::lu
