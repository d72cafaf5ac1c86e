// One matrix in memory, in any layout.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class T, class Stride = std::int64_t>
struct strided_matrix {
  T* data;
  Stride row_stride;
  Stride column_stride;

  PIVLET_HOST_DEVICE PIVLET_INLINE T& operator()(int row, int column = 0) const {
    return data[row * row_stride + column * column_stride];
  }

  /// An element, in the type that it is computed in.
  PIVLET_HOST_DEVICE PIVLET_INLINE auto get(int row, int column = 0) const {
    return load(&(*this)(row, column));
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE void set(int row, int column, V value) const {
    store(&(*this)(row, column), value);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix from(int row, int column) const {
    return {&(*this)(row, column), row_stride, column_stride};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix transposed() const {
    return {data, column_stride, row_stride};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix upside_down(int rows) const {
    return {&(*this)(rows - 1, 0), -row_stride, column_stride};
  }

  /// Whether a column's entries are nearer each other in memory than a row's.
  PIVLET_HOST_DEVICE PIVLET_INLINE bool runs_down_columns() const {
    return most<Stride>(row_stride, -row_stride) < most<Stride>(column_stride, -column_stride);
  }

  /// So that code can treat this like an array that owns its elements.
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix view() const { return *this; }
};

/// Scratch memory, which is small enough for 32-bit offsets.
template <class V>
using array_view = strided_matrix<V, int>;

PIVLET_NAMESPACE_END
