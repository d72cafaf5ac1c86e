// What a Cholesky factorisation does with a pivot.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// False for NaN, whatever the compiler's flags.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_positive(R pivot) {
  return both(pivot > constant<R>(0), !is_smaller(R(infinity<scalar_of<R>>()), pivot));
}

/// A pivot that is not positive counts as 1.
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

PIVLET_NAMESPACE_END
