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

  /// For one thread, which is fastest along each run of the stored triangle.
  template <class V>
  PIVLET_HOST_DEVICE void copy_to(const array_view<V> square) const {
    const bool by_rows = stored.runs_along_rows();
    const bool holds_rows = by_rows != stored.is_upper;  // Of the matrix, and not its columns.
    const auto step =
        holds_rows && !stored.is_packed ? stored.entries.column_stride : stored.entries.row_stride;
    for (int k = 0; k < stored.order; ++k) {
      const S* const on_diagonal = &stored(k, k);
      const int last = by_rows ? k : stored.order;
      square(k, k) = convert<V>(get(k, k));
      for (int m = by_rows ? 0 : k + 1; m < last; ++m) {
        const V entry = convert<V>(load(on_diagonal + (m - k) * step));
        square(k, m) = holds_rows ? entry : conjugate(entry);
        square(m, k) = holds_rows ? conjugate(entry) : entry;
      }
    }
  }
};

}  // namespace pivlet::PIVLET_DETAIL
