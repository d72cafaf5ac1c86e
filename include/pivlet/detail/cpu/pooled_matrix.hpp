// Local matrices of any size, which SIMD lanes take from a pool as from a stack.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// As a `bounded_extent`, but a matrix with this extent lies in the pool.
struct pooled_extent {
  static constexpr bool is_fixed = false;
  static constexpr int capacity = largest_order;

  int value;
  char** next_free;

  PIVLET_HOST_DEVICE PIVLET_INLINE pooled_extent with(int extent) const {
    return {extent, next_free};
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE constexpr operator int() const noexcept { return value; }
};

template <class V, class Rows, class Columns>
class pooled_matrix {
 public:
  using value_type = V;

  Rows rows;
  Columns columns;
  V* elements;

  PIVLET_HOST_DEVICE PIVLET_INLINE pooled_matrix(Rows row_count, Columns column_count)
      : rows(row_count), columns(column_count) {
    if constexpr (Rows::is_fixed) {
      next_free_ = columns.next_free;
    } else {
      next_free_ = rows.next_free;
    }
    elements = reinterpret_cast<V*>(*next_free_);
    *next_free_ = reinterpret_cast<char*>(elements + rows * columns);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE pooled_matrix(pooled_matrix&& other) noexcept
      : rows(other.rows),
        columns(other.columns),
        elements(other.elements),
        next_free_(other.next_free_) {
    other.next_free_ = nullptr;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE ~pooled_matrix() {
    if (next_free_ != nullptr) *next_free_ = reinterpret_cast<char*>(elements);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V& operator()(int row, int column = 0) const {
    return elements[row * columns + column];
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE array_view<V> view() const { return {elements, columns, 1}; }

 private:
  char** next_free_;
};

template <class V, class Columns>
struct local_matrix<V, pooled_extent, Columns> : pooled_matrix<V, pooled_extent, Columns> {
  using pooled_matrix<V, pooled_extent, Columns>::pooled_matrix;
};
template <class V, int Rows>
struct local_matrix<V, fixed_extent<Rows>, pooled_extent>
    : pooled_matrix<V, fixed_extent<Rows>, pooled_extent> {
  using pooled_matrix<V, fixed_extent<Rows>, pooled_extent>::pooled_matrix;
};

PIVLET_NAMESPACE_END
