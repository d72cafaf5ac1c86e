// The backward error that a caller can ask for: the largest |b - A x|_i / (sum_j |a_ij| max|x| +
// |b_i|).
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/solo_team.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// For a team, and for finite values of any size. `b(i)` and `x(j)` give one right-hand side and
/// its solution. Also a `sync`.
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

    const W rhs = times_power_of_two(widen(b(i)), -exponent);
    compensated_sum<W> residual(rhs);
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
                                       multiply_add(row_size, x_size, magnitude(rhs))));
  }
  return bit_cast<double>(team.largest(worst));
}

/// One row's terms, where no sum is near the ends of the range.
template <class V>
struct backward_error_row {
  using R = part_of<V>;

  precise_sum<V> residual;
  R b_size;
  R a_size;

  PIVLET_HOST_DEVICE PIVLET_INLINE static backward_error_row of(V b) {
    return {precise_sum<V>(b), magnitude(b), constant<R>(0)};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE backward_error_row with(V entry, V unknown) const {
    backward_error_row next{residual, b_size, a_size + magnitude(entry)};
    next.residual.subtract(entry, unknown);
    return next;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE R error(R x_size) const {
    const R size = opaque(multiply_add(a_size, x_size, b_size));
    return select(is_zero(size), size, divisor<R>(size).divide(magnitude(residual.value())));
  }
};

/// Adds that of each solution in an accepted panel to the findings, if the options ask for it. Rows
/// times their `scales` are moderate.
template <class Context, class A, class B, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void report_backward_errors(
    [[maybe_unused]] const Context& context, [[maybe_unused]] A a,
    [[maybe_unused]] array_view<R> scales, [[maybe_unused]] B b, [[maybe_unused]] array_view<V> x,
    [[maybe_unused]] int width, [[maybe_unused]] mask_of<R> accepted) {
  if constexpr (Context::can_measure) {
    if (!asks_for(context, option::backward_error) || !any(context, accepted)) return;
    if constexpr (Context::is_team) {
      for (int rhs = 0; rhs < width; ++rhs) {
        context.found().add_backward_error(find_backward_error(
            context.members(), context.order(), a, [b, rhs](int i) { return b.get(i, rhs); },
            [x, rhs](int j) { return rounded_to<typename Context::stored>(x(j, rhs)); }));
      }
    } else {
      struct scaled_row {
        backward_error_row<V> terms;
        R scale;
      };
      const R x_size =
          largest_over_rows(context, [&](int j) PIVLET_INLINE_LAMBDA { return magnitude(x(j)); });
      running_largest<R> worst;
      fold_rows(
          context, a, x,
          [&](int i) PIVLET_INLINE_LAMBDA {
            return scaled_row{backward_error_row<V>::of(opaque(b.get(i) * scales(i))), scales(i)};
          },
          [](scaled_row row, V entry, V unknown) PIVLET_INLINE_LAMBDA {
            return scaled_row{row.terms.with(opaque(entry * row.scale), unknown), row.scale};
          },
          [&](int /*i*/, scaled_row row)
              PIVLET_INLINE_LAMBDA { worst.add(row.terms.error(x_size)); });
      context.found().add_backward_error(
          select(accepted, context.largest_of(worst.value()), constant<R>(0)));
    }
  }
}

PIVLET_NAMESPACE_END
