// The O(n^2) test that lets a solve be `ok` without the careful path. The thread-level and the
// group-level solve gather the same evidence, and share this verdict. docs/checks.md derives it.
//
// Below, A has its rows scaled to sums of magnitudes in [1, 2), and PA = LU.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/scalar.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL {

/// What the probe learns of the factors, over all rows or over one lane's.
template <class V>
struct factor_evidence {
  V largest_forward = V(scalar_of<V>{0});  // Of the probe after forward substitution.
  V largest_probe = V(scalar_of<V>{0});    // Of |z|.
  V largest_growth = V(scalar_of<V>{0});   // Of |U| |z|: how far rounding in LU can move z.
  V total = V(scalar_of<V>{0});            // Carries any NaN, which `larger` may drop.

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_row(V forward_entry, V probe_entry, V growth) {
    largest_forward = larger(largest_forward, magnitude(forward_entry));
    largest_probe = larger(largest_probe, magnitude(probe_entry));
    largest_growth = larger(largest_growth, growth);
    total = total + growth;
  }
};

/// An extra right-hand side, whose solution z measures the row sums of |U^-1| |L^-1|. It is built
/// during the solve: each step adds a source whose sign makes the entry grow. It does not depend
/// on b, so it exposes a singular matrix even when b is zero.
template <class T, int Order>
struct probe {
  /// With the factors' magnitudes alone, z is a proven upper bound. That bound loosens
  /// exponentially with the order, so larger matrices get an estimate.
  static constexpr bool is_bound = Order <= (std::is_same_v<T, double> ? 8 : 6);

  /// How far errors may be amplified, times the unit roundoff. Either value keeps the error under
  /// 10%. Singular float matrices exceed it a hundredfold, and few Gaussian ones reach it; double
  /// has digits to spare for a wider margin.
  static constexpr T amplification_limit =
      (std::is_same_v<T, double> ? T{1} / 8192 : T{1} / 512) / real_traits<T>::unit_roundoff;

  // An estimate falls short where a row's terms cancel. These keep the shortfall in any one row
  // inside that margin. Multipliers are at most 1, so going forward it is enough to limit the
  // entries; a Gaussian matrix's are near 10. Going back, a row keeps a share of its terms' sizes,
  // which compounds into an overestimate that only double has much room for.
  static constexpr T forward_limit = 64;
  static constexpr T uncancelled_share = std::is_same_v<T, double> ? T{1} / 4 : T{1} / 32;

  /// What step `step` of the forward substitution adds. An estimate's sources are irregular, so
  /// that the symmetries of a structured matrix do not make them cancel.
  PIVLET_HOST_DEVICE static constexpr T source(int step) {
    constexpr int golden_turn = 40503;  // 65536 over the golden ratio.
    return is_bound ? T{1} : T{1} + static_cast<T>(step * golden_turn % 65536) / 131072;
  }

  /// In back substitution, a row's source is what the forward one left there.
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V add_source(V sum, V source) {
    return sum + (is_bound ? source : with_sign_of(source, sum));
  }

  /// Moves a solved entry, times its coefficient, into another row's sum.
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V substitute(V sum, V coefficient, V solved) {
    return is_bound ? multiply_add(magnitude(coefficient), solved, sum)
                    : multiply_subtract(coefficient, solved, sum);
  }

  /// Ends a row's sum in back substitution. `growth` is the sum of its terms' magnitudes.
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V limit_cancellation(V sum, V growth) {
    return is_bound ? sum : multiply_add(V(T{uncancelled_share}), with_sign_of(growth, sum), sum);
  }

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V divide(V sum, V pivot_reciprocal) {
    return sum * (is_bound ? magnitude(pivot_reciprocal) : pivot_reciprocal);
  }
};

/// The power of two that scales a row to a sum of magnitudes in [1, 2).
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V row_scale_for(V sum_of_magnitudes) {
  return reciprocal_of_power(power_of_two_below(sum_of_magnitudes));
}

/// The unit, a power of two, in which b and x are held during the solve. It lifts a tiny b clear
/// of underflow, and never shrinks one, so scaling b is exact.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V unit_for(V largest_of_b) {
  using T = scalar_of<V>;
  const V power = larger(power_of_two_below(largest_of_b), V(real_traits<T>::smallest_normal));
  return select(power < V(T{1}), power, V(T{1}));
}

/// One row of b - A x and of |A| |x|.
template <class V>
struct row_residual {
  V residual;
  V weight = V(scalar_of<V>{0});

  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract(V coefficient, V unknown) {
    residual = multiply_subtract(coefficient, unknown, residual);
    weight = multiply_add(magnitude(coefficient), magnitude(unknown), weight);
  }
};

/// What the residual of one right-hand side says, over all rows or over one lane's.
template <class V>
struct residual_evidence {
  using T = scalar_of<V>;

  /// A stable elimination leaves each row a backward error well below this.
  T backward_error_limit;
  V largest_weight = V(T{0});  // Of |A| |x|, plus the residual in units of 16 roundoffs.
  V largest_excess = V(T{0});  // Of the residual over what the backward error limit allows.
  V total = V(T{0});

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit residual_evidence(int order)
      : backward_error_limit(static_cast<T>(2 * order + 4) * real_traits<T>::unit_roundoff) {}

  /// `row` is from the caller's unscaled A.
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_row(const row_residual<V>& row, V row_scale) {
    // An underflow could have hidden a residual as large as the floor.
    const V bound = magnitude(row.residual) + V(real_traits<T>::smallest_safe);
    const V excess = multiply_add(V(-backward_error_limit), row.weight, bound);
    largest_excess = larger(largest_excess, excess * row_scale);
    const V weight = multiply_add(V(1 / (16 * real_traits<T>::unit_roundoff)), bound, row.weight);
    largest_weight = larger(largest_weight, weight * row_scale);
    total = total + excess;
  }
};

/// Whether A is far from singular, and x as accurate as its sensitivity allows. `largest_x` is in
/// the unit that `unit_for(largest_b)` gave.
template <int Order, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_certified(const factor_evidence<V>& factors,
                                                         const residual_evidence<V>& rows,
                                                         V largest_x, V largest_b, V unit) {
  using T = scalar_of<V>;
  const V limit(probe<T, Order>::amplification_limit);
  const V floor(real_traits<T>::smallest_safe);
  const V probe_size = factors.largest_probe;

  // The second term bounds what an underflow in the factors could do.
  auto is_regular = multiply_add(probe_size, floor, factors.largest_growth) < limit;
  if constexpr (!probe<T, Order>::is_bound) {
    is_regular = both(is_regular, factors.largest_forward < V(probe<T, Order>::forward_limit));
  }
  const V sensitivity = rows.largest_weight * probe_size;
  const auto is_insensitive = sensitivity < limit * largest_x;
  // A residual beyond the backward error limit is harmless if its effect on x is that small too.
  const auto is_stable =
      (rows.largest_excess + floor) * probe_size < V(rows.backward_error_limit) * largest_x;
  const auto is_representable = largest_x * unit > V(16 * real_traits<T>::smallest_normal);
  const auto is_accurate = both(both(is_insensitive, is_stable), is_representable);

  const auto all_finite =
      is_far_from_overflow(factors.total + magnitude(rows.total) + sensitivity + probe_size);
  return both(both(all_finite, is_regular), either(is_accurate, largest_b == V(T{0})));
}

}  // namespace pivlet::PIVLET_DETAIL
