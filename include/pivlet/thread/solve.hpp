// One linear system, solved by one thread or in one SIMD lane, with or without its check.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/certificate.hpp"
#include "pivlet/thread/elimination.hpp"
#include "pivlet/thread/inverted_factors.hpp"

namespace pivlet::PIVLET_DETAIL::thread {

/// LAPACK's `gesv`. Returns whether every pivot was usable.
template <class Elimination, class A, class V, class Order, int RightSides>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> solve_unchecked(
    const A& a, const tile<V, Order, fixed_extent<RightSides>>& b,
    tile<V, Order, fixed_extent<RightSides>>& x) {
  const int n = a.rows;
  Elimination system(a);
  PIVLET_UNROLL(Order)
  for (int i = 0; i < n; ++i) {
    PIVLET_UNROLL(Order)
    for (int j = 0; j < n; ++j) system.a(i, j) = a(i, j);
    for (int side = 0; side < RightSides; ++side) system.b(i, side) = b(i, side);
  }
  const mask_of<V> usable = system.triangulate();
  system.substitute_back(x);
  return usable;
}

template <class V, class Order, class Columns>
PIVLET_HOST_DEVICE PIVLET_INLINE V largest_in_column(const tile<V, Order, Columns>& values,
                                                     int column) {
  const int n = values.rows;
  V largest = magnitude(values(0, column));
  PIVLET_UNROLL(Order)
  for (int i = 1; i < n; ++i) largest = larger(largest, magnitude(values(i, column)));
  return largest;
}

/// Solves with the rows scaled, so that their units do not choose the pivots. Returns whether the
/// result is certified; if not, it may be anything.
template <class Elimination, class A, class V, class Order, int RightSides>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> solve_checked(
    const A& a, const tile<V, Order, fixed_extent<RightSides>>& b,
    tile<V, Order, fixed_extent<RightSides>>& x) {
  using T = scalar_of<V>;
  const int n = a.rows;

  V largest_b[std::size_t{RightSides}];
  V unit[std::size_t{RightSides}];
  for (int side = 0; side < RightSides; ++side) {
    largest_b[side] = b(0, side);
    PIVLET_UNROLL(Order)
    for (int i = 0; i < n; ++i) largest_b[side] = larger_magnitude(largest_b[side], b(i, side));
    unit[side] = unit_for(largest_b[side]);
  }
  const auto lifted_b = [&](int i, int side) PIVLET_INLINE_LAMBDA {
    return opaque(b(i, side) * reciprocal_of_power(unit[side]));
  };

  Elimination system(a);
  V row_scale[std::size_t{Order::capacity}];
  system.for_each_run([&](int first, auto count) PIVLET_INLINE_LAMBDA {
    constexpr int length = decltype(count)::capacity;
    V sums[std::size_t{length}];
    for_each_of<length>([&](int r) PIVLET_INLINE_LAMBDA { sums[r] = magnitude(a(first + r, 0)); });
    PIVLET_UNROLL(Order)
    for (int j = 1; j < n; ++j) {
      for_each_of<length>(
          [&](int r) PIVLET_INLINE_LAMBDA { sums[r] = sums[r] + magnitude(a(first + r, j)); });
    }
    for_each_of<length>([&](int r) PIVLET_INLINE_LAMBDA {
      const int i = first + r;
      const V scale = row_scale[i] = row_scale_for(sums[r]);
      PIVLET_UNROLL(Order)
      for (int j = 0; j < n; ++j) system.a(i, j) = a(i, j) * scale;
      for (int side = 0; side < RightSides; ++side) system.b(i, side) = lifted_b(i, side) * scale;
      system.bound(i) = V(T{1});
    });
  });

  system.triangulate();
  const factor_evidence<V> factors = system.substitute_back(x);

  residual_evidence<V> rows[std::size_t{RightSides}];
  V largest_x[std::size_t{RightSides}];
  for (int side = 0; side < RightSides; ++side) {
    rows[side] = residual_evidence<V>(n);
    system.for_each_run([&](int first, auto count) PIVLET_INLINE_LAMBDA {
      constexpr int length = decltype(count)::capacity;
      row_residual<V> sums[std::size_t{length}];
      for_each_of<length>(
          [&](int r) PIVLET_INLINE_LAMBDA { sums[r].residual = lifted_b(first + r, side); });
      PIVLET_UNROLL(Order)
      for (int j = 0; j < n; ++j) {
        for_each_of<length>(
            [&](int r) PIVLET_INLINE_LAMBDA { sums[r].subtract(a(first + r, j), x(j, side)); });
      }
      for_each_of<length>(
          [&](int r) PIVLET_INLINE_LAMBDA { rows[side].add_row(sums[r], row_scale[first + r]); });
    });
    largest_x[side] = largest_in_column(x, side);
    PIVLET_UNROLL(Order)
    for (int i = 0; i < n; ++i) x(i, side) = opaque(x(i, side)) * unit[side];
  }

  const auto accept = [&](const factor_evidence<V>& evidence) PIVLET_INLINE_LAMBDA {
    mask_of<V> certified(true);
    for (int side = 0; side < RightSides; ++side) {
      certified = both(certified, is_certified(evidence, rows[side], largest_x[side],
                                               largest_b[side], unit[side]));
    }
    return certified;
  };
  const mask_of<V> accepted = accept(factors);
  if constexpr (Elimination::keeps_lower) {
    if (any(!accepted)) return accept_by_inverses<V>(system, accepted, accept);
  }
  return accepted;
}

}  // namespace pivlet::PIVLET_DETAIL::thread
