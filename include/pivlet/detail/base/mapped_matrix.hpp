// A matrix whose entries pass through a function as they are read, so that the same substitution
// can run on magnitudes, or in a wider type, without a copy.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// It has a `strided_matrix`'s members for reading.
template <class Matrix, class Map>
struct mapped_matrix {
  Matrix source;

  PIVLET_HOST_DEVICE PIVLET_INLINE auto get(int row, int column = 0) const {
    return Map::of(source.get(row, column));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE mapped_matrix from(int row, int column) const {
    return {source.from(row, column)};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE mapped_matrix transposed() const {
    return {source.transposed()};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE mapped_matrix upside_down(int rows) const {
    return {source.upside_down(rows)};
  }
};

struct in_double {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto of(V entry) {
    return widen(entry);
  }
};

/// The comparison matrix: the diagonal's magnitudes, and the others' negated. For a triangle, its
/// inverse is at least the magnitude of the triangle's, entry by entry (Higham, Theorem 8.12).
struct as_comparison {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto of(V entry) {
    return -magnitude(entry);
  }
};

template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE auto diagonal_of(Matrix t, int i) {
  return t.get(i, i);
}

template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE auto diagonal_of(mapped_matrix<Matrix, as_comparison> t, int i) {
  return larger_part(t.source.get(i, i));
}

// For code that loads several entries at once, from `source_of(a)` and maps them by `as_read_from`.

template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE Matrix source_of(Matrix a) {
  return a;
}
template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE Matrix source_of(mapped_matrix<Matrix, as_comparison> a) {
  return a.source;
}

template <class Matrix, class Pack>
PIVLET_HOST_DEVICE PIVLET_INLINE Pack as_read_from(Matrix /*a*/, Pack entries) {
  return entries;
}
template <class Matrix, class Pack>
PIVLET_HOST_DEVICE PIVLET_INLINE auto as_read_from(mapped_matrix<Matrix, as_comparison> /*a*/,
                                                   Pack entries) {
  return as_comparison::of(entries);
}

PIVLET_NAMESPACE_END
