// Powers of two beyond the type's range, for lanes as for scalars. Their exponents are held as
// reals.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// Of the `unit_of` a size. A zero's is so low that no sum with it is ever the largest.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R exponent_of_unit(R size) {
  return select(is_zero(size), constant<R>(-4 * real_traits<scalar_of<R>>::exponent_bias),
                logarithm_of_power(unit_of(size)));
}

/// `value` times 2^`exponent`, in two steps the same way, so that only the result can leave the
/// range.
template <class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE V shifted(V value, R exponent) {
  using T = scalar_of<R>;
  using traits = real_traits<T>;
  const R most_steps = constant<R>(2 * (traits::exponent_bias - 1));
  R left = select(is_smaller(exponent, most_steps), magnitude(exponent), most_steps);
  R first = constant<R>(1);
  PIVLET_ROLLED
  for (int step = (traits::exponent_bias + 1) / 2; step > 0; step /= 2) {
    const auto takes = left > R(static_cast<T>(2 * step - 1));
    const R power(bit_cast<T>(static_cast<typename traits::bits>(traits::exponent_bias + step)
                              << traits::mantissa_bits));
    first = select(takes, first * power, first);
    left = select(takes, left - R(static_cast<T>(2 * step)), left);
  }
  const R second = select(left > constant<R>(0), first + first, first);
  const auto shrinks = exponent < constant<R>(0);
  return opaque(opaque(value * select(shrinks, reciprocal_of_power(first), first)) *
                select(shrinks, reciprocal_of_power(second), second));
}

PIVLET_NAMESPACE_END
