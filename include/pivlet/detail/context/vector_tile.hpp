// What both backends' drivers of kernel/many_vectors.hpp share. They solve a tile of vectors at a
// time: row i of a tile holds entry i of every vector, so that each lane has vectors of its own.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

inline constexpr int most_rows_in_tiles = 32;

/// A complex entry takes two rows, one for each part.
template <class V>
inline constexpr int rows_per_entry = is_complex<V> ? 2 : 1;
template <class V>
inline constexpr int largest_order_in_tiles = most_rows_in_tiles / rows_per_entry<V>;

/// What goes to row `row` of a tile, from one vector in memory.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V>* part_in_row(strided_matrix<V> vector, int row) {
  return reinterpret_cast<part_of<V>*>(&vector(row / rows_per_entry<V>)) + row % rows_per_entry<V>;
}

/// From this k on, one matrix's columns fill the tiles. With fewer, a matrix in each lane is
/// faster.
inline constexpr int many_columns = 256;

/// Whether all the items have one matrix. Every operand but the last two is part of that.
template <class T, int Count>
bool has_broadcast_matrix(const job<T, Count>& batch) {
  for (int i = 0; i < Count - 2; ++i) {
    if (batch.operands[i].batch_stride != 0) return false;
  }
  return !batch.has_own_dampings;
}

/// One thread's part of a row of a tile. `P` is a scalar or a pack.
template <class P, int Count>
struct alignas(most<std::size_t>(alignof(P), 16)) bundle {
  P packs[std::size_t{Count}];
};

/// The right-hand sides and the solutions, which are the last two operands.
struct vector_batches {
  operand b;
  operand x;
  int columns;

  template <class T, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE static vector_batches of_items(const job<T, Count>& batch) {
    return {batch.operands[Count - 2], batch.operands[Count - 1], batch.shape.k};
  }

  /// The columns of matrix `index`, as a batch of single vectors.
  template <class V, class T, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE static vector_batches of_columns(const job<T, Count>& batch,
                                                                    std::int64_t index) {
    const auto as_batch = [&](operand whole) PIVLET_INLINE_LAMBDA {
      whole.data = whole.at<V>(index).data;
      whole.batch_stride = whole.column_stride;
      whole.has_pointers = false;
      return whole;
    };
    return {as_batch(batch.operands[Count - 2]), as_batch(batch.operands[Count - 1]), 1};
  }

  /// If so, no column of an item is stored until all are accepted: the slower paths need its b.
  PIVLET_HOST_DEVICE PIVLET_INLINE bool may_be_in_place() const {
    return b.has_pointers || x.has_pointers || b.data == x.data;
  }
};

PIVLET_NAMESPACE_END
