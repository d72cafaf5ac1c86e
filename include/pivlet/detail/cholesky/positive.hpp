// Tests and scales for the diagonal of a positive definite matrix.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// What a Cholesky factorisation makes of a pivot. One that is not positive counts as 1.
template <class R>
struct pivot_root {
  mask_of<R> is_usable;
  R root;
  R shrink;  // Multiplies the rest of the row.

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit pivot_root(R pivot)
      : is_usable(is_positive(pivot)),
        root(opaque(square_root(select(is_usable, pivot, constant<R>(1))))),
        shrink(opaque(reciprocal_of_normal(root))) {}
};

/// The power of two whose square takes a normal diagonal entry to between 1 and 4.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R scale_for(R diagonal_entry) {
  // The factor 1.25 keeps an inexact root of a power of 4 from falling under its power of two.
  const R between_powers = opaque(unit_of(diagonal_entry) * constant<R>(1.25));
  return reciprocal_of_power(power_of_two_below(square_root(between_powers)));
}

PIVLET_NAMESPACE_END
