// The residuals that the checks rest on.
// Compensated sums are the Dot2 of Ogita, Rump and Oishi, Accurate sum and dot product (2005).
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// A sum in about twice the precision of elements stored as `S`, whose result is a double.
template <class S, class W = widened<computed_as<S>>>
using residual_sum =
    std::conditional_t<std::is_same_v<real_for<S>, double>, compensated_sum<W>, plain_sum<W>>;

/// Whether residuals are summed in twice the precision. Above order 32, the bound on a float sum's
/// rounding would leave too little room to certify an ordinary matrix.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool sums_precisely(const Context& context) {
  return asks_for(context, option::refine) ||
         (std::is_same_v<typename Context::real, float> && acceptance::is_large(context));
}

template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE auto residual_noise(const Context& context) {
  return acceptance::residual_noise<typename Context::value>(context.order(),
                                                             sums_precisely(context));
}

/// `find_residuals` for some rows and `Count` right-hand sides, interleaved to hide latency.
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
  for (int rhs = 0; rhs < Count; ++rhs) {
    sums[rhs] =
        sum(rows.collect([&](int i) PIVLET_INLINE_LAMBDA { return start(i, first + rhs); }));
    weights[rhs] = constant<part_of<V>>(0);
  }
  rows.for_each_column([&](int j, V unscaled) PIVLET_INLINE_LAMBDA {
    const V entry = opaque(unscaled * scale);
    PIVLET_UNROLL(count)
    for (int rhs = 0; rhs < Count; ++rhs) {
      const V unknown = rows.spread(convert<row_value>(x(j, first + rhs)));
      sums[rhs].subtract(entry, unknown);
      weights[rhs] = multiply_add(magnitude(entry), magnitude(unknown), weights[rhs]);
    }
  });
  PIVLET_UNROLL(count)
  for (int rhs = 0; rhs < Count; ++rhs) {
    rows.deliver([&](int i, row_value residual, R weight)
                     PIVLET_INLINE_LAMBDA { finish(i, first + rhs, residual, weight); },
                 sums[rhs].value(), weights[rhs]);
  }
}

/// Calls `finish(i, rhs, residual, weight)` with each entry of `start(i, rhs) - A x` and of |A|
/// |x|, where A is `a` with its rows scaled. Row i's calls come from the member to which `for_each`
/// gives i. A nonzero `weight_bound` may be passed in place of every weight, to save computing
/// them.
template <bool SeveralRhs, class Context, class A, class X, class Start, class Finish>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_residuals(
    const Context& context, A a, array_view<typename Context::real> row_scales, X x,
    [[maybe_unused]] int width, Start start, Finish finish,
    [[maybe_unused]] scalar_of<typename Context::real> weight_bound = 0) {
  using R = typename Context::real;
  if constexpr (has_simd_passes<Context, entry_of<A>>) {
    // The CPU's SIMD version sums in double, which is not twice the precision of a double.
    if (suits_simd_passes<entry_of<A>>(context.order()) &&
        (sizeof(R) == 4 || !sums_precisely(context)) &&
        simd_passes_of<Context, entry_of<A>>::template find_residuals<SeveralRhs>(
            read_only(a), context.order(), row_scales.data, x, width, start, finish, weight_bound))
      return;
  }
  if constexpr (Context::is_team) {
    const auto sum_all = [&](auto precisely) PIVLET_INLINE_LAMBDA {
      constexpr bool is_precise = decltype(precisely)::value;
      constexpr bool may_strip = !is_precise || std::is_same_v<R, float>;
      for_each_row<may_strip>(context, a, [&](const auto& rows) PIVLET_INLINE_LAMBDA {
        int rhs = 0;
        if constexpr (SeveralRhs) {
          for (; rhs + 4 <= width; rhs += 4)
            sum_rows<is_precise, 4>(rows, row_scales, x, rhs, start, finish);
        }
        PIVLET_ROLLED
        for (; rhs < width; ++rhs) sum_rows<is_precise, 1>(rows, row_scales, x, rhs, start, finish);
      });
    };
    if (sums_precisely(context)) return sum_all(std::true_type{});
    sum_all(std::false_type{});
  } else {
    using V = typename Context::value;
    const auto sum_as = [&](auto zero) PIVLET_INLINE_LAMBDA {
      using sum = decltype(zero);
      struct sums {
        sum residual;
        R weight;
        R scale;
      };
      fold_rows(
          context, a, x,
          [&](int i) PIVLET_INLINE_LAMBDA {
            return sums{sum(start(i, 0)), constant<R>(0), row_scales(i)};
          },
          [](sums row, V unscaled, V unknown) PIVLET_INLINE_LAMBDA {
            const V entry = opaque(unscaled * row.scale);
            row.residual.subtract(entry, unknown);
            row.weight = multiply_add(magnitude(entry), magnitude(unknown), row.weight);
            return row;
          },
          [&](int i, sums row)
              PIVLET_INLINE_LAMBDA { finish(i, 0, row.residual.value(), row.weight); });
    };
    if constexpr (Context::can_measure) {
      if (PIVLET_UNLIKELY(sums_precisely(context))) return sum_as(precise_sum<V>{});
    }
    sum_as(plain_sum<V>{});
  }
}

PIVLET_NAMESPACE_END
