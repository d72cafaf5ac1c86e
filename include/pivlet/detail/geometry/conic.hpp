// The conic of a splat, which is the inverse of its 2x2 covariance: (c -b; -b a) / (a c - b^2) for
// (a b; b c). Each axis is first scaled by a power of two, so that nothing overflows early.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/geometry/symmetric.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// `a c - b^2`, to a few rounding errors of its own size, down to about u^2 of its terms.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V symmetric_determinant(V a, V b, V c) {
  // As sums, so that no compiler fuses them with the subtraction below.
  const V ac = opaque(multiply_add(a, c, constant<V>(0)));
  const V bb = opaque(multiply_add(b, b, constant<V>(0)));
  return opaque(opaque(ac - bb) +
                opaque(rounding_of_product(a, c, ac) - rounding_of_product(b, b, bb)));
}

template <bool IsPacked>
struct to_conic_formula {
  static constexpr const char* names[] = {"covariances", "conics"};
  static constexpr fallback on_failure = fallback::zero;
  using storage = symmetric_storage<2, IsPacked>;

  /// How many times the determinant must exceed its uncertainty, from rounding and from asymmetry.
  /// With less, the conic might not be positive definite once it is rounded.
  static constexpr int margin = 32;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const typename storage::template of<V>& covariance, typename storage::template of<V>& conic) {
    const V zero = constant<V>(0);
    const matrix<V, 2, 2> given = storage::template read<V>(covariance);
    const V s = balancing_power(given(0, 0));
    const V t = balancing_power(given(1, 1));
    const V a = times_both(given(0, 0), s, s);
    const V b = times_both(given(0, 1), s, t);
    const V c = times_both(given(1, 1), t, t);
    const V determinant = symmetric_determinant(a, b, c);
    const V shrink = opaque(reciprocal_of_normal(determinant));
    const V first = times_both(c * shrink, s, s);
    const V mixed = times_both((zero - b) * shrink, s, t);
    const V last = times_both(a * shrink, t, t);
    conic = storage::template write<V>({first, mixed, mixed, last});

    verdict<V> found;
    V doubt = opaque(a * c) * constant<V>(real_traits<scalar_of<V>>::unit_roundoff);
    if constexpr (!IsPacked) {
      const V gap = times_both(covariance(0, 1) - covariance(1, 0), s, t);
      const V limit = opaque(a * c) * constant<V>(symmetry_tolerance * symmetry_tolerance);
      found.require(!is_smaller(limit, gap * gap), status::wrong_kind);
      doubt = multiply_add(gap, gap, doubt);
    }
    // A large b may have made the determinant NaN.
    const auto is_indefinite = either(either(a < zero, c < zero),
                                      either(determinant < zero, is_smaller(constant<V>(8), b)));
    found.require(!is_indefinite, status::wrong_kind);
    found.require(determinant > zero, status::singular);
    found.require(determinant > doubt * constant<V>(margin), status::ill_conditioned);
    found.require(both(first > zero, last > zero), status::singular);  // Fast math flushed one.
    return found;
  }

 private:
  /// A power of two whose square brings a normal variance to between 1 and 4, or nearly.
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V balancing_power(V variance) {
    const V least_variance = constant<V>(real_traits<scalar_of<V>>::smallest_normal);
    return reciprocal_of_power(
        power_of_two_below(square_root(larger(magnitude(variance), least_variance))));
  }

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static V times_both(V value, V s, V t) {
    return opaque(opaque(opaque(value) * s) * t);
  }
};

template <bool IsPacked>
struct to_conic_vjp_formula {
  static constexpr const char* names[] = {"covariances", "conic_gradients", "covariance_gradients"};
  static constexpr fallback on_failure = fallback::zero;
  using storage = symmetric_storage<2, IsPacked>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const typename storage::template of<V>& covariance,
      const typename storage::template of<V>& conic_gradient,
      typename storage::template of<V>& covariance_gradient) {
    typename storage::template of<V> conic;
    verdict<V> found = to_conic_formula<IsPacked>::template apply<V>(covariance, conic);
    found.require(has_finite_entries(conic), status::singular);

    // For the conic X with gradient G, the covariance's gradient is -X G X.
    const matrix<V, 2, 2> x = storage::template read<V>(conic);
    const matrix<V, 2, 2> xg =
        times_transpose(x, storage::template read_gradient<V>(conic_gradient));
    covariance_gradient =
        storage::template write_gradient<V>(times_transpose(xg, rescaled(x, constant<V>(-1))));
    return found;
  }
};

PIVLET_NAMESPACE_END
