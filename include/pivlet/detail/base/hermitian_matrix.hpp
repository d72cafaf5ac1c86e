// The Hermitian matrix that one stored triangle and a damping stand for.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/base/triangle_view.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// A diagonal entry of A + lambda diag(A) + mu I. A status is about the matrix with these rounded
/// entries.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R damped(R entry, damping_terms<R> terms) {
  return opaque(opaque(multiply_add(terms.relative, entry, entry)) + terms.absolute);
}

/// The same for a scalar, even if fast math would flush a term or the result.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE T damped_exactly(T entry, damping_terms<T> terms) {
  using traits = real_traits<T>;
  const T plain = damped(entry, terms);
  const bool is_tiny = is_smaller(entry, T{traits::smallest_safe}) || is_subnormal(terms.absolute);
  if (!PIVLET_UNLIKELY(is_tiny) || reads_subnormals<T>()) return plain;

  // Work in units in which the smallest subnormal number is normal.
  constexpr T unit = 2 * traits::unit_roundoff;
  const auto lifted = [](T value) PIVLET_INLINE_LAMBDA {
    return opaque(is_subnormal(value) ? in_smallest_steps(value) * traits::smallest_normal
                                      : value * (1 / unit));
  };
  const T result = damped(lifted(entry), {terms.relative, lifted(terms.absolute)});
  if (!is_finite(result)) return plain;  // Then what was flushed is negligible.
  constexpr T lowest_normal = traits::smallest_normal / unit;
  if (!is_smaller(result, lowest_normal)) return opaque(result * unit);
  // A subnormal number has the mantissa of its sum with the smallest normal one.
  const T shifted = opaque(result + with_sign_of(lowest_normal, result));
  return opaque(bit_cast<T>(bits_of(shifted) & ~traits::exponent_mask));
}

/// Flips the sign bit, because under -ftz a GPU's negation flushes a subnormal number to zero.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V conjugate_exactly(V value) {
  if constexpr (is_complex<V>) {
    using T = part_of<V>;
    value.im = bit_cast<T>(bits_of(value.im) ^ ~real_traits<T>::magnitude_mask);
  }
  return value;
}

/// Whether flushing a subnormal entry could change what `damped` gives by more than a rounding,
/// and yet leave it large enough to be certified. That takes a huge relative term.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> magnifies_flushing(damping_terms<R> terms) {
  const R floor(real_traits<scalar_of<R>>::smallest_safe);
  return both(terms.absolute > floor, terms.absolute < magnitude(terms.relative) * floor);
}

template <class S>
struct hermitian_matrix {
  triangle_view<const S> stored;
  damping_terms<real_for<S>> damping;

  PIVLET_HOST_DEVICE PIVLET_INLINE computed_as<S> get(int i, int j) const {
    const computed_as<S> entry = load(&stored(most(i, j), least(i, j)));
    if (i == j) return from_real<computed_as<S>>(damped_exactly(real_part(entry), damping));
    return (i < j) == stored.is_upper ? entry : conjugate_exactly(entry);
  }

  /// Copies both triangles, reading the stored one in the order of memory.
  template <class Team, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE void copy_to(const Team& members,
                                                const array_view<V> square) const {
    const int n = stored.order;
    const bool by_rows = stored.runs_along_rows();
    const bool holds_rows = by_rows != stored.is_upper;  // Of the matrix, and not its columns.
    const bool is_packed = stored.is_packed;
    const auto lines = holds_rows && !is_packed ? stored.entries.transposed() : stored.entries;
    const auto copy = [=](int k, int m) PIVLET_INLINE_LAMBDA {
      const int before = is_packed ? (by_rows ? packed_size(k) : k * n - packed_size(k)) : 0;
      const V entry = convert<V>(lines.get(before + m, is_packed ? 0 : k));
      square(k, m) = holds_rows ? entry : conjugate_exactly(entry);
      square(m, k) = holds_rows ? conjugate_exactly(entry) : entry;
    };
    for (const int k : members.share(0, n)) square(k, k) = convert<V>(get(k, k));
    if constexpr (Team::is_parallel) {
      // A short line and a long one together have n entries, so no member waits.
      members.for_each_entry(n / 2, n, [&](int pair, int place) PIVLET_INLINE_LAMBDA {
        const bool is_long = place > pair;
        const int k = is_long ? n - 1 - pair : pair + 1;
        const int m = is_long ? place - pair - 1 : place;
        if (!is_long || k > pair + 1) copy(by_rows ? k : n - 1 - k, by_rows ? m : n - 1 - m);
      });
    } else {
      for (int k = 0; k < n; ++k) {
        for (int m = by_rows ? 0 : k + 1; m < (by_rows ? k : n); ++m) copy(k, m);
      }
    }
  }
};

PIVLET_NAMESPACE_END
