// The product of the pivots, held as a mantissa and an exponent so that it cannot overflow, as in
// LINPACK's xGEDI (Higham, chapter 14).
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class V>
class scaled_product {
  using R = part_of<V>;
  using T = scalar_of<R>;

 public:
  /// Of `factor(i)`, for so few that their mantissas' product stays in range.
  template <int Count, class Factor>
  PIVLET_HOST_DEVICE PIVLET_INLINE static scaled_product of(Factor factor) {
    scaled_product product;
    for_each_of<Count>([&](int i) PIVLET_INLINE_LAMBDA {
      product.mantissa_ = opaque(product.mantissa_ * product.take_exponent(factor(i)));
    });
    product.mantissa_ = product.take_exponent(product.mantissa_);
    return product;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void multiply(V factor) {
    const V moderate = take_exponent(factor);
    mantissa_ = take_exponent(mantissa_ * moderate);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE scaled_product operator*(scaled_product other) const {
    other.mantissa_ = other.take_exponent(mantissa_ * other.mantissa_);
    other.add_exponent(exponent_);
    return other;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_exponent(R exponent) {
    exponent_ = exponent_ + exponent;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void negate_if(mask_of<R> wanted) {
    mantissa_ = select(wanted, -mantissa_, mantissa_);
  }

  /// It overflows or underflows only if the product itself does.
  PIVLET_HOST_DEVICE PIVLET_INLINE V value() const {
    const R most_of_it = clamped(exponent_);
    const V partial = opaque(mantissa_ * two_to_the(clamped(exponent_ - most_of_it)));
    return opaque(partial * two_to_the(most_of_it));
  }

  /// The product over its modulus, or 0 for a product of zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE V sign() const {
    V unit = mantissa_;
    if constexpr (is_complex<V>) {
      unit = mantissa_ * reciprocal_of_normal(in_each_lane(
                             squared_modulus(), [](T square) { return std::sqrt(square); }));
    } else {
      unit = direction(mantissa_);
    }
    // A NaN has a sign bit, but no sign.
    const auto is_number = is_far_from_overflow(larger_part(mantissa_));
    return select(is_zero(mantissa_), constant<V>(0), select(is_number, unit, mantissa_));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R log_magnitude() const {
    constexpr double log_of_two = 0.693147180559945309417;
    const R logarithm = in_each_lane(squared_modulus(), [](T square) {
      return is_zero(square) ? -infinity<T>() : std::log(square) / 2;
    });
    return multiply_add(exponent_, constant<R>(log_of_two), logarithm);
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE V take_exponent(V value) {
    const R unit = unit_of(value);
    add_exponent(logarithm_of_power(unit));
    return opaque(value * reciprocal_of_power(unit));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R squared_modulus() const {
    if constexpr (is_complex<V>) {
      return multiply_add(mantissa_.re, mantissa_.re, mantissa_.im * mantissa_.im);
    } else {
      return mantissa_ * mantissa_;
    }
  }

  /// Limits an exponent to the range of normal numbers.
  PIVLET_HOST_DEVICE PIVLET_INLINE static R clamped(R exponent) {
    const R limit = constant<R>(real_traits<T>::exponent_bias - 1);
    return -larger(-larger(exponent, -limit), -limit);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE static R two_to_the(R exponent) {
    using traits = real_traits<T>;
    // Added to 2^mantissa_bits, a whole number is the sum's last bits.
    constexpr auto whole = static_cast<T>(typename traits::bits{1} << traits::mantissa_bits);
    const auto field = bit_cast<typename words_of<R>::type>(
        opaque(opaque(exponent) + R(whole + traits::exponent_bias)));
    return opaque(bit_cast<R>(field << traits::mantissa_bits));
  }

  V mantissa_ = constant<V>(1);
  R exponent_ = constant<R>(0);
};

/// The product that `include(product, i)` builds over all rows. Every member gets it.
template <class V, class Context, class Include>
PIVLET_HOST_DEVICE PIVLET_INLINE scaled_product<V> product_over_rows(const Context& context,
                                                                     Include include) {
  scaled_product<V> product;
  const auto take = [&](int i) PIVLET_INLINE_LAMBDA { include(product, i); };
  if constexpr (is_subwarp<Context>) {
    using members = typename Context::layout::members;
    context.for_each(0, context.order(), take);
    product = members::combine(product, [](auto own, auto other) { return own * other; });
    // Complex products round differently in each order.
    return is_complex<V> ? members::from(0, product) : product;
  } else {
    context.repeat(0, context.order(), take);
    return product;
  }
}

/// The determinant of the matrix that was factored, after its rows were multiplied by any `scales`.
template <class Context, class V, class R, class... Scales>
PIVLET_HOST_DEVICE PIVLET_INLINE scaled_product<V> multiply_pivots(const Context& context,
                                                                   array_view<V> lu,
                                                                   array_view<R> pivots,
                                                                   Scales... scales) {
  return product_over_rows<V>(context, [&](scaled_product<V>& product, int k) PIVLET_INLINE_LAMBDA {
    product.multiply(diagonal_at(context, lu, k));
    product.negate_if(pivots(k) > constant<R>(row_of(context, k)));
    (product.add_exponent(-logarithm_of_power(scales(k))), ...);
  });
}

PIVLET_NAMESPACE_END
