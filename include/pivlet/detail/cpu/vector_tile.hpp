// A tile of vectors on the stack, a few SIMD packs wide, and its moves from and to memory.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/context/vector_tile.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class V>
class vector_tile {
  using T = part_of<V>;
  using P = widest_pack<T>;
  static constexpr int lanes = lane_traits<P>::lanes;
  static constexpr int packs = 8;  // Enough independent sums to hide a multiply-add's latency.

 public:
  static constexpr int width = packs * lanes;

  bundle<P, packs> rows[most_rows_in_tiles];

  /// It holds the vectors from `first` on, up to `last` or its width. `first` and `last` number the
  /// items of a batch, and no other thread may be at work between them.
  vector_tile(int order, std::int64_t first, std::int64_t last)
      : row_count_(order * rows_per_entry<V>),
        first_(first),
        count_(static_cast<int>(least<std::int64_t>(last - first, width))),
        has_next_(first + width < last) {}

  /// Part i of each item's `column` goes to row `places[i]`. Spare lanes get zeros.
  PIVLET_INLINE void load(const operand& source, int column, const int* places) {
    if (count_ == width && move_packs<false>(source, column, places)) return;
    if (count_ < width)
      std::memset(static_cast<void*>(rows), 0,
                  static_cast<std::size_t>(row_count_) * sizeof rows[0]);
    move_elements<false>(source, column, places, nullptr);
  }

  /// Leaves out the vectors that are `skipped`, unless that is null.
  PIVLET_INLINE void store(const operand& target, int column, const int* places,
                           const bool* skipped) {
    if (count_ == width && skipped == nullptr && move_packs<true>(target, column, places)) return;
    move_elements<true>(target, column, places, skipped);
  }

 private:
  /// Through a register. GCC would copy a pack in halves, and a load of the whole would then stall.
  template <bool Stores, class Moved>
  PIVLET_INLINE static void move(void* in_tile, void* in_memory) {
    Moved value;
    std::memcpy(&value, Stores ? in_tile : in_memory, sizeof value);
    value = computed_here(value);
    std::memcpy(Stores ? in_memory : in_tile, &value, sizeof value);
  }

  template <bool Stores>
  PIVLET_OUT_OF_LINE void move_elements(const operand& batch, int column, const int* places,
                                        const bool* skipped) {
    for (int slot = 0; slot < count_; ++slot) {
      if (skipped != nullptr && skipped[slot]) continue;
      const strided_matrix<V> vector = batch.at<V>(first_ + slot).from(0, column);
      for (int i = 0, n = row_count_; i < n; ++i)
        move<Stores, T>(reinterpret_cast<T*>(&rows[places[i]]) + slot, part_in_row(vector, i));
    }
  }

  /// Returns whether the layout allows it.
  template <bool Stores>
  PIVLET_OUT_OF_LINE bool move_packs(const operand& batch, int column, const int* places) {
    if (batch.has_pointers) return false;
    const strided_matrix<V> vector = batch.at<V>(first_).from(0, column);
    const std::int64_t stride = batch.batch_stride * rows_per_entry<V>;
    const int n = row_count_;
    if (stride == 1) {
      for (int i = 0; i < n; ++i) {
        P* const row = rows[places[i]].packs;
        T* const start = part_in_row(vector, i);
        for_each_from<fixed_extent<packs>>(0, packs, [&](int p) PIVLET_INLINE_LAMBDA {
          move<Stores, P>(row + p, start + p * lanes);
        });
      }
      return true;
    }
#if PIVLET_SIMD_BYTES != 0
    constexpr int length = piece_transposer<T>::length;
    if (vector.row_stride != 1 || (n < length && (stride != n || !has_next_))) return false;
    // A piece of a short vector reaches into the next, whose own store comes later and mends that.
    // After the last, the next tile's first elements are put back.
    T* const start = part_in_row(vector, 0);
    constexpr std::size_t overhang = 8;
    char kept[overhang] = {};
    if (Stores && n < length) std::memcpy(kept, start + width * n, overhang);
    for (int done = 0; done < n; done += length) {
      const int offset = most(least(done, n - length), 0);  // The last may overlap the one before.
      P* ends[std::size_t{length}];
      for (int i = 0; i < length; ++i) ends[i] = rows[places[least(offset + i, n - 1)]].packs;
      PIVLET_ROLLED_ON_HOST
      for (int p = 0; p < packs; ++p)
        move_pieces<Stores>(start + offset + p * lanes * stride, stride, ends, p);
    }
    if (Stores && n < length) std::memcpy(start + width * n, kept, overhang);
    return true;
#else
    return false;
#endif
  }

#if PIVLET_SIMD_BYTES != 0
  template <bool Stores>
  PIVLET_INLINE static void move_pieces(T* start, std::int64_t stride, P* const* ends, int p) {
    constexpr int length = piece_transposer<T>::length;
    P piece[std::size_t{length}];
    if constexpr (!Stores) piece_transposer<T>::load(start, stride, piece);
    // Backwards, so that a short vector's last entry replaces what lies past its end.
    for_each_from<fixed_extent<length>>(0, length, [&](int done) PIVLET_INLINE_LAMBDA {
      const int i = length - 1 - done;
      (Stores ? piece[i] : ends[i][p]) = Stores ? ends[i][p] : piece[i];
    });
    if constexpr (Stores) piece_transposer<T>::store(start, stride, piece);
  }
#endif

  int row_count_;
  std::int64_t first_;
  int count_;
  bool has_next_;
};

PIVLET_NAMESPACE_END
