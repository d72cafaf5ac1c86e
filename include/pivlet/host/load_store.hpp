// Moves a run of a batch's matrices into the lanes of a tile, and back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/host/transpose.hpp"

namespace pivlet::detail::host {

/// Any layout, an element at a time. Spare lanes repeat the last matrix, so that they hold
/// ordinary numbers.
template <class V, class T>
PIVLET_OUT_OF_LINE void gather(const strided_batch<const T>& batch, std::int64_t first, int count,
                               int rows, int columns, V* packs) {
  if (count == lane_traits<V>::lanes && batch.batch_stride == 1 && !batch.has_pointers) {
    const strided_matrix<const T> interleaved_items = batch[first];
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j, ++packs)
        std::memcpy(static_cast<void*>(packs), &interleaved_items(i, j), sizeof(V));
    }
    return;
  }
  for (int lane = 0; lane < lane_traits<V>::lanes; ++lane) {
    const strided_matrix<const T> item = batch[first + (lane < count ? lane : count - 1)];
    char* slot = reinterpret_cast<char*>(packs) + lane * std::ptrdiff_t{sizeof(T)};
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j, slot += sizeof(V))
        std::memcpy(slot, &item(i, j), sizeof(T));
    }
  }
}

template <class V, class T>
PIVLET_OUT_OF_LINE void scatter_lane(const V* packs, int lane, int rows, int columns,
                                     strided_matrix<T> item) {
  const char* slot = reinterpret_cast<const char*>(packs) + lane * std::ptrdiff_t{sizeof(T)};
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j, slot += sizeof(V)) std::memcpy(&item(i, j), slot, sizeof(T));
  }
}

#if PIVLET_SIMD_BYTES != 0
/// Calls `move(offset)` for pieces that cover a tile. The last may overlap the one before.
template <class T, class Tile, class Move>
PIVLET_INLINE void for_each_piece(const Tile& values, Move move) {
  constexpr int length = piece_transposer<T>::length;
  const int size = values.rows * values.columns;
  using extent [[maybe_unused]] = decltype(values.rows);
  PIVLET_UNROLL(extent)
  for (int offset = 0; offset + length < size; offset += length) move(offset);
  move(size - length);
}

template <class Tile, class T>
PIVLET_INLINE bool moves_in_pieces(const Tile& values, const strided_batch<T>& batch) {
  return batch.item_packing != packing::none &&
         values.rows * values.columns >= piece_transposer<std::remove_const_t<T>>::length;
}
#endif

/// Loads `count` matrices, at most one for each lane.
template <class V, class Shape, class Order, class T>
PIVLET_INLINE tile_for<V, Shape, Order> load(const strided_batch<const T>& batch,
                                             std::int64_t first, int count, Order n) {
  tile_for<V, Shape, Order> values(n, Shape::columns(n));
#if PIVLET_SIMD_BYTES != 0
  if (count == lane_traits<V>::lanes && moves_in_pieces(values, batch)) {
    const T* source = batch.elements() + first * batch.batch_stride;
    for_each_piece<T>(
        values, [&](int offset) __attribute__((always_inline)) {
          piece_transposer<T>::load(source + offset, batch.batch_stride, values.elements + offset);
        });
    if (batch.item_packing == packing::by_columns) transpose_square(values);
    return values;
  }
#endif
  gather(batch, first, count, values.rows, values.columns, values.elements);
  return values;
}

/// Stores every lane. May transpose `values`.
template <class Tile, class T>
PIVLET_INLINE void store(Tile& values, const strided_batch<T>& batch, std::int64_t first) {
#if PIVLET_SIMD_BYTES != 0
  if (moves_in_pieces(values, batch)) {
    if (batch.item_packing == packing::by_columns) transpose_square(values);
    T* target = batch.elements() + first * batch.batch_stride;
    const std::int64_t stride = batch.batch_stride;
    for_each_piece<T>(
        values, [&](int offset) __attribute__((always_inline)) {
          piece_transposer<T>::store(target + offset, stride, values.elements + offset);
        });
    return;
  }
#endif
  for (int lane = 0; lane < lane_traits<typename Tile::value_type>::lanes; ++lane) {
    scatter_lane(values.elements, lane, values.rows, values.columns, batch[first + lane]);
  }
}

template <int Count>
PIVLET_INLINE void write_ok(status_sink statuses, std::int64_t first) {
  if (statuses.data != nullptr && statuses.stride == 1) {
    std::memset(statuses.data + first, static_cast<int>(status::ok), Count);
  } else {
    for (int i = 0; i < Count; ++i) statuses.write(first + i, status::ok);
  }
}

}  // namespace pivlet::detail::host
