// Residuals: those that the checks rest on, and the backward error that a caller can ask for.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/solo_team.hpp"
#include "pivlet/thread/acceptance.hpp"
#include "pivlet/thread/accumulator.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

/// Whether residuals are summed in twice the precision. Above order 32, the bound on a float sum's
/// rounding would leave too little room to certify an ordinary matrix.
template <class Scope>
PIVLET_HOST_DEVICE PIVLET_INLINE bool sums_precisely([[maybe_unused]] const Scope& scope) {
  if constexpr (Scope::is_team) {
    return scope.options().has(option::refine) ||
           (std::is_same_v<typename Scope::real, float> &&
            scope.order() > acceptance::largest_proven_order);
  } else {
    return false;
  }
}

template <class Scope>
PIVLET_HOST_DEVICE PIVLET_INLINE auto residual_noise(const Scope& scope) {
  return acceptance::residual_noise<typename Scope::value>(scope.order(), sums_precisely(scope));
}

/// Some rows of the residuals of `Count` right-hand sides, whose sums do not wait for each other.
template <bool Precisely, int Count, class Rows, class R, class X, class Start, class Finish>
PIVLET_HOST_DEVICE PIVLET_INLINE void sum_rows(const Rows& rows, array_view<R> row_scales, X x,
                                               int first, Start start, Finish finish) {
  using V = typename Rows::value;
  using count [[maybe_unused]] = fixed_extent<Count>;
  using sum = std::conditional_t<Precisely, typename Rows::precise, plain_sum<V>>;
  using row_value = decltype(start(0, 0));
  const auto scale = rows.collect([&](int i) PIVLET_INLINE_LAMBDA { return row_scales(i); });
  sum sums[std::size_t{Count}];
  part_of<V> weights[std::size_t{Count}];
  PIVLET_UNROLL(count)
  for (int side = 0; side < Count; ++side) {
    sums[side] =
        sum(rows.collect([&](int i) PIVLET_INLINE_LAMBDA { return start(i, first + side); }));
    weights[side] = constant<part_of<V>>(0);
  }
  rows.for_each_column([&](int j, V unscaled) PIVLET_INLINE_LAMBDA {
    const V entry = opaque(unscaled * scale);
    PIVLET_UNROLL(count)
    for (int side = 0; side < Count; ++side) {
      const V unknown = rows.spread(convert<row_value>(x(j, first + side)));
      sums[side].subtract(entry, unknown);
      weights[side] = multiply_add(magnitude(entry), magnitude(unknown), weights[side]);
    }
  });
  PIVLET_UNROLL(count)
  for (int side = 0; side < Count; ++side) {
    rows.deliver([&](int i, row_value residual, R weight)
                     PIVLET_INLINE_LAMBDA { finish(i, first + side, residual, weight); },
                 sums[side].value(), weights[side]);
  }
}

/// With the rows of `a` scaled, calls `finish(i, side, residual, weight)` for each entry of
/// `start(i, side) - A x` and of `|A| |x|`. A row's calls come from the member that `for_each`
/// gives it. A `weight_bound`, unless 0, may stand for every weight.
template <bool SeveralSides, class Scope, class A, class X, class Start, class Finish>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_residuals(
    const Scope& scope, A a, array_view<typename Scope::real> row_scales, X x, int width,
    Start start, Finish finish, [[maybe_unused]] scalar_of<typename Scope::real> weight_bound = 0) {
  using R = typename Scope::real;
  if constexpr (has_kernels<Scope, entry_of<A>>) {
    // The kernel sums in double, which is not twice the precision of a double.
    if (is_padded<Scope>(scope.order()) && (sizeof(R) == 4 || !sums_precisely(scope)) &&
        kernels_of<Scope, R>::find_residuals(read_only(a), scope.order(), row_scales.data, x, width,
                                             start, finish, weight_bound))
      return;
  }
  const auto sum_all = [&](auto precisely) PIVLET_INLINE_LAMBDA {
    constexpr bool is_precise = decltype(precisely)::value;
    constexpr bool may_strip = !is_precise || std::is_same_v<R, float>;
    for_each_row<may_strip>(scope, a, [&](const auto& rows) PIVLET_INLINE_LAMBDA {
      int side = 0;
      if constexpr (SeveralSides && Scope::is_team) {
        for (; side + 4 <= width; side += 4)
          sum_rows<is_precise, 4>(rows, row_scales, x, side, start, finish);
      }
      PIVLET_ROLLED
      for (; side < width; ++side)
        sum_rows<is_precise, 1>(rows, row_scales, x, side, start, finish);
    });
  };
  if constexpr (Scope::is_team) {
    if (sums_precisely(scope)) return sum_all(std::true_type{});
  }
  sum_all(std::false_type{});
}

/// The largest |b - A x|_i / (sum_j |a_ij| max|x| + |b_i|), for finite values of any size. `b(i)`
/// and `x(j)` give one right-hand side and its solution. Also a `sync`.
template <class Team, class A, class B, class X>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE double find_backward_error(const Team team, int n, const A a,
                                                                 const B b, const X x) {
  using W = decltype(widen(b(0)));
  std::int64_t peak = no_exponent;
  for (const int j : team.share(0, n)) keep_largest(peak, exponent_of(widen(x(j))));
  const auto x_exponent = static_cast<int>(team.largest(peak));

  std::int64_t worst = 0;
  for (const int i : team.share(0, n)) {
    int exponent = exponent_of(widen(b(i)));
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j)
      exponent = most(exponent, exponent_of(widen(a.get(i, j))) + x_exponent);
    if (is_no_exponent(exponent)) continue;

    const W side = times_power_of_two(widen(b(i)), -exponent);
    compensated_sum<W> residual(side);
    double row_size = 0;
    double x_size = 0;
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      const W entry = times_power_of_two(widen(a.get(i, j)), x_exponent - exponent);
      const W unknown = times_power_of_two(widen(x(j)), -x_exponent);
      residual.subtract(entry, unknown);
      row_size += magnitude(entry);
      x_size = larger(x_size, magnitude(unknown));
    }
    keep_largest(worst, magnitude_bits(magnitude(residual.value()) /
                                       multiply_add(row_size, x_size, magnitude(side))));
  }
  return bit_cast<double>(team.largest(worst));
}

}  // namespace pivlet::PIVLET_DETAIL::lu
