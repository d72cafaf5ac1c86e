// A second try at a float inverse of order 2 or 3, for matrices such as thin covariances, whose
// cofactors cancel in float. It runs in the same thread or SIMD lanes as the first.
//
// In double, a product of two floats is exact, so each cofactor is right to one rounding. The
// determinant then errs by four roundings of double times the condition measure, the sum of
// |a_ij| |x_ji|, and nothing leaves the range.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

template <class V, int N>
inline constexpr bool has_inverse_in_double = std::is_same_v<scalar_of<V>, float>&& N <= 3;

template <class V, int N>
struct inverse_in_double {
  /// Rounding the input moves the determinant by up to u times the condition measure. This limit
  /// on that share keeps out a matrix that is nonsingular only through its own rounding.
  static constexpr float largest_input_error = 0.25;

  square<V, N> x{{}, {}};
  V determinant_sign;
  mask_of<V> is_certified{false};

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit inverse_in_double(const square<V, N>& a) {
    using W = std::conditional_t<lane_traits<V>::lanes == 1, double, widest_pack<double>>;
    constexpr int lanes = lane_traits<W>::lanes;
    // As arrays of scalars, which compilers convert a register at a time.
    float entries[std::size_t{N} * N + 1][std::size_t{lane_traits<V>::lanes}];
    for_each_of<N * N>([&](int k)
                           PIVLET_INLINE_LAMBDA { memcpy(entries[k], &a.elements[k], sizeof(V)); });
    for (int first = 0; first < lane_traits<V>::lanes; first += lanes) {
      square<W, N> wide({}, {});
      square<W, N> adjugate({}, {});
      for_each_of<N * N>([&](int k) PIVLET_INLINE_LAMBDA {
        wide.elements[k] = widened_lanes<W>(entries[k] + first);
      });
      for_each_of<N>([&](int i) PIVLET_INLINE_LAMBDA { find_cofactors(wide, i, adjugate); });
      const W determinant = expand_last_row(wide, adjugate);
      divide_adjugate(adjugate, determinant, reciprocal_of_normal(determinant));
      for_each_of<N * N>([&](int k) PIVLET_INLINE_LAMBDA {
        narrow_lanes(adjugate.elements[k], entries[k] + first);
      });
      narrow_lanes(with_sign_of(W(1.0), determinant), entries[N * N] + first);
    }
    for_each_of<N * N>(
        [&](int k) PIVLET_INLINE_LAMBDA { x.elements[k] = opaque(bit_cast<V>(entries[k])); });
    determinant_sign = bit_cast<V>(entries[N * N]);

    adjugate_sums<V> sums = sum_cofactors(a, 0, x);
    for_each_of<N - 1>([&](int i)
                           PIVLET_INLINE_LAMBDA { sums = sums + sum_cofactors(a, i + 1, x); });
    // Between these sizes, neither an entry of A that is read as zero nor one of X that underflows
    // matters.
    constexpr float smallest = real_traits<float>::smallest_safe;
    is_certified =
        both(is_smaller(sums.condition, V(largest_input_error / real_traits<float>::unit_roundoff)),
             both(is_smaller(V(smallest), sums.magnitudes),
                  is_smaller(sums.magnitudes, V(1 / smallest))));
  }

 private:
  template <class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE static W widened_lanes(const float* values) {
    double wide[std::size_t{lane_traits<W>::lanes}];
    for (int lane = 0; lane < lane_traits<W>::lanes; ++lane) wide[lane] = double{values[lane]};
    return opaque(bit_cast<W>(wide));
  }

  template <class W>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void narrow_lanes(W wide, float* values) {
    for (int lane = 0; lane < lane_traits<W>::lanes; ++lane)
      values[lane] = static_cast<float>(lane_of(wide, lane));
  }
};

/// `invert_checked`, and then that where it fails.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_by_cofactors(const square<V, N>& a,
                                                                square<V, N>& x) {
  const mask_of<V> certified = invert_checked(a, x);
  if constexpr (has_inverse_in_double<V, N>) {
    if (PIVLET_UNLIKELY(any(!certified))) {
      const inverse_in_double<V, N> second(a);
      for_each_of<N * N>([&](int k) PIVLET_INLINE_LAMBDA {
        x.elements[k] = select(certified, x.elements[k], second.x.elements[k]);
      });
      return either(certified, second.is_certified);
    }
  }
  return certified;
}

PIVLET_NAMESPACE_END
