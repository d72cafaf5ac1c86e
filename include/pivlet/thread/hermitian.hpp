// The Hermitian matrix that one stored triangle and a damping stand for.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/hermitian.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL {

/// A diagonal entry. Its roundings are part of the matrix that a status speaks of.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R damped(R entry, damping_terms<R> terms) {
  return opaque(opaque(multiply_add(terms.relative, entry, entry)) + terms.absolute);
}

template <class S>
struct hermitian_matrix {
  triangle_view<const S> stored;
  damping_terms<real_for<S>> damping;

  PIVLET_HOST_DEVICE PIVLET_INLINE computed_as<S> get(int i, int j) const {
    const computed_as<S> entry = load(&stored(most(i, j), least(i, j)));
    if (i == j) return from_real<computed_as<S>>(damped(real_part(entry), damping));
    return (i < j) == stored.is_upper ? entry : conjugate(entry);
  }
};

}  // namespace pivlet::PIVLET_DETAIL
