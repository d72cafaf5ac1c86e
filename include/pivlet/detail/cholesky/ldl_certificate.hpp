// The test on which a fused positive definite solve accepts its result, whether a thread or a
// subwarp gathers the evidence. It is a proof, from the diagonal of the inverse:
// |inv(A)_ij| <= h_i h_j, where h_i^2 = inv(A)_ii. It is our own; docs/internals/numerics.md has
// it.
//
// Rounding in the inverse of L moves h by a fraction of about sqrt(n u drift), which is 0.1%.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/certificate.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// For a positive, normal number: its root to rounding, or up to 7% more.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V square_root_or_more(V value) {
#if defined(__CUDA_ARCH__)
  // Halving the bits follows the root's tangents at the powers of four.
  constexpr int shift = 8 * int{sizeof(V)} - 32;
  using bits = typename real_traits<V>::bits;
  constexpr int half_bias = real_traits<V>::exponent_bias
                            << (real_traits<V>::mantissa_bits - shift - 1);
  const auto high = static_cast<std::uint32_t>(bits_of(value) >> shift);
  return bit_cast<V>(static_cast<bits>(bits{static_cast<int>(high / 2) + half_bias + 1} << shift));
#else
  return square_root(magnitude(value));
#endif
}

/// The drift is how far rounding in the factors may move any value of v^T A v, relatively.
inline constexpr double largest_definite_drift = 0.25;

/// Added to the drift for each unit of the inverse's trace, so as to accept nothing that recovery
/// would doubt.
template <class T>
inline constexpr T definite_drift_margin = 80 * real_traits<T>::unit_roundoff;

/// What one row of the system contributes.
template <class V>
struct definite_row {
  V diagonal;
  V pivot;
  V inverse_diagonal;  // Of the product of the computed factors.
  V rhs;
  V unknown;
  row_residual<V> residual;
};

/// The reductions of a `device::subwarp`, for a single thread or SIMD lane.
struct sole_member {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V sum(V value) {
    return value;
  }
  template <bool RoundsUp, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V largest_magnitude(V value) {
    return value;
  }
  template <class Mask>
  PIVLET_HOST_DEVICE PIVLET_INLINE static Mask all(Mask condition) {
    return condition;
  }
};

/// What shows that A is positive definite. It is accumulated over all rows, or over one lane's.
template <class V>
struct definiteness {
  using T = scalar_of<V>;

  /// With the pivots above this and the diagonal below its reciprocal, an underflow in the factors
  /// is far smaller than a rounding error. So is a subnormal entry of A that is read as zero, even
  /// when a whole row of them meets the largest entries of x.
  static constexpr T smallest_pivot = 1024 * real_traits<T>::smallest_safe;

  mask_of<V> is_in_range{true};
  V trace = V(T{0});  // Of the inverse, once A is scaled to a unit diagonal. It carries any NaN.

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_row(V diagonal, V pivot, V inverse_diagonal) {
    is_in_range =
        both(is_in_range, both(pivot > V(T{smallest_pivot}), diagonal < V(1 / smallest_pivot)));
    trace = multiply_add(diagonal, inverse_diagonal, trace);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE static T drift_per_trace(int order) {
    return static_cast<T>(order) * acceptance::elimination_error<T>(order - 1) +
           definite_drift_margin<T>;
  }
};

/// Accumulated likewise. The sums carry any NaN, which `larger` may drop.
template <class V>
class definite_evidence {
  using T = scalar_of<V>;
  using traits = real_traits<T>;

  /// More than one sum can lose to underflow, even if it or b is flushed to zero.
  static constexpr T lost_to_underflow = 128 * traits::smallest_normal;
  /// With `largest_definite_drift`, the true error is at most 1.6 times its computed bound.
  static constexpr T largest_error = static_cast<T>(acceptance::largest_error / 1.8);

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit definite_evidence(int order)
      : order_(static_cast<T>(order)),
        rounding_(acceptance::elimination_error<T>(order - 1)),
        drift_per_trace_(definiteness<V>::drift_per_trace(order)) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_row(const definite_row<V>& row) {
    matrix_.add_row(row.diagonal, row.pivot, row.inverse_diagonal);

    const V h = square_root_or_more(row.inverse_diagonal);
    const V residual = opaque(magnitude(row.residual.residual) + V(T{lost_to_underflow}));
    const V weight = row.residual.weight;
    const V excess = larger(multiply_add(V(-2 * rounding_), weight, residual), V(T{0}));
    error_ = multiply_add(h, opaque(multiply_add(V(rounding_), weight, residual)), error_);
    excess_ = multiply_add(h, excess, excess_);

    largest_h_ = larger(largest_h_, h);
    largest_x_ = larger(largest_x_, magnitude(row.unknown));
    is_b_zero_ = both(is_b_zero_, is_zero(row.rhs));
  }

  /// Whether A is positive definite, and x as accurate as its condition allows. If `Members` share
  /// the rows, they all call this, and must then vote.
  template <class Members = sole_member>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_certified() const {
    const V trace = Members::sum(matrix_.trace);
    const V drift = trace * V(drift_per_trace_);
    const auto is_definite = both(matrix_.is_in_range, drift < V(T{largest_definite_drift}));

    // One sum makes two tests: the error is under `largest_error`, and any residual beyond a stable
    // one moves x no more than the condition explains. That is at least the trace over the order.
    const V excused = opaque(trace * V(2 * rounding_ / order_));
    const V sum =
        Members::sum(multiply_add(opaque(excused * V(1 / largest_error)), error_, excess_));
    const V effect = opaque(largest_h_ * opaque(sum + V(T{lost_to_underflow})));
    const V largest_x = Members::template largest_magnitude<false>(largest_x_);
    const auto is_accurate =
        both(effect<excused * largest_x, largest_x> V(T{traits::smallest_safe}));

    const auto all_finite = is_far_from_overflow(magnitude(trace) + magnitude(effect) + largest_x);
    return both(both(all_finite, is_definite), either(is_accurate, Members::all(is_b_zero_)));
  }

 private:
  T order_;
  T rounding_;  // Bounds the backward error of an entry of the factors, and of a residual.

  T drift_per_trace_;

  definiteness<V> matrix_;
  mask_of<V> is_b_zero_{true};
  V error_ = V(T{0});      // The sum of h_j times a bound on the true residual.
  V excess_ = V(T{0});     // The same, for the part beyond a stable residual.
  V largest_h_ = V(T{0});  // The largest h_j.
  V largest_x_ = V(T{0});
};

/// False for NaN, and for subnormal numbers, whose reciprocals overflow.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_positive_pivot(V pivot) {
  using T = scalar_of<V>;
#if defined(__CUDA_ARCH__)
  return pivot >= real_traits<T>::smallest_normal;
#else
  return !either(pivot < V(T{real_traits<T>::smallest_normal}),
                 is_smaller(V(infinity<T>()), pivot));
#endif
}

PIVLET_NAMESPACE_END
