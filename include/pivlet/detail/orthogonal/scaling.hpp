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
  const R most_steps = constant<R>(2 * (real_traits<scalar_of<R>>::exponent_bias - 1));
  const R steps = select(is_smaller(exponent, most_steps), exponent,
                         select(exponent < constant<R>(0), -most_steps, most_steps));
  const R first = power_of_two(steps * constant<R>(0.5));
  return opaque(opaque(value * first) * power_of_two(steps - logarithm_of_power(first)));
}

PIVLET_NAMESPACE_END
