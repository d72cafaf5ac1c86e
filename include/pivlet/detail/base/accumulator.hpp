// Sums for one row of a residual b - A x, in the working precision or in about twice that.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// `a b - product` exactly, where `product` is `a b` rounded, and both factors are moderate.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V rounding_of_product(V a, V b, V product) {
#if defined(__CUDA_ARCH__) || defined(PIVLET_HOST_HAS_FMA)
  return opaque(multiply_add(opaque(a), opaque(b), -opaque(product)));
#else
  // Splits each factor into halves, whose products are exact (Dekker, 1971).
  const auto upper_half = [](V value) PIVLET_INLINE_LAMBDA {
    constexpr int half_of_digits = real_traits<scalar_of<V>>::mantissa_bits / 2 + 1;
    const V spread = opaque(value * constant<V>((1 << half_of_digits) + 1));
    return opaque(spread - opaque(spread - value));
  };
  const V a_high = upper_half(a);
  const V b_high = upper_half(b);
  const V a_low = opaque(a - a_high);
  const V b_low = opaque(b - b_high);
  const V high = opaque(a_high * b_high - product);
  return opaque(opaque(opaque(high + a_high * b_low) + a_low * b_high) + a_low * b_low);
#endif
}

/// Sums values of type `V` as a `Sum`.
template <class V, class Sum = V>
class plain_sum {
 public:
  plain_sum() = default;
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit plain_sum(V start) : sum_(convert<Sum>(start)) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract(V a, V b) {
    sum_ = multiply_subtract(convert<Sum>(a), convert<Sum>(b), sum_);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V value() const { return convert<V>(sum_); }

 private:
  Sum sum_;
};

/// Keeps every product's and every addition's rounding error, exactly, and adds them at the end.
/// This is Dot2, of Ogita, Rump and Oishi, "Accurate sum and dot product" (2005).
template <class V>
class compensated_sum {
  using R = part_of<V>;

 public:
  compensated_sum() = default;
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit compensated_sum(V start)
      : sum_(start), errors_(constant<V>(0)) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract(V a, V b) {
    if constexpr (is_complex<V>) {
      add_product(-a.re, b.re, sum_.re, errors_.re);
      add_product(a.im, b.im, sum_.re, errors_.re);
      add_product(-a.re, b.im, sum_.im, errors_.im);
      add_product(-a.im, b.re, sum_.im, errors_.im);
    } else {
      add_product(-a, b, sum_, errors_);
    }
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V value() const { return opaque(sum_) + opaque(errors_); }

 private:
  /// Knuth's TwoSum. A compiler may neither fuse nor regroup its steps, so each is an FMA or
  /// `opaque`.
  PIVLET_HOST_DEVICE PIVLET_INLINE static void add_product(R a, R b, R& sum, R& errors) {
    const R product = opaque(multiply_add(a, b, constant<R>(0)));
    const R next = opaque(sum + product);
    const R taken = opaque(next - sum);
    const R lost = opaque(sum - opaque(next - taken)) + opaque(product - taken);
    errors = errors + (opaque(lost) + product_error(a, b, product));
    sum = next;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE static R product_error(R a, R b, R product) {
#if !defined(__CUDA_ARCH__) && !defined(PIVLET_HOST_HAS_FMA)
    if constexpr (std::is_same_v<R, double>) {
      // The recovery's factors need not be moderate. Under -ffast-math, Clang would split a direct
      // call.
      double (*const volatile fused)(double, double, double) = std::fma;
      return fused(a, b, -product);
    }
#endif
    return rounding_of_product(a, b, product);
  }

  V sum_;
  V errors_;
};

/// Sums values of type `V` in about twice their precision.
template <class V>
using precise_sum = std::conditional_t<std::is_same_v<part_of<V>, float>,
                                       plain_sum<V, with_part<V, double>>, compensated_sum<V>>;

PIVLET_NAMESPACE_END
