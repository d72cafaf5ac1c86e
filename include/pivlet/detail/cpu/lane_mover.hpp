// Moves part of each of a few matrices, of any element type and layout, into SIMD lanes and back.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/cpu/lookahead.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// `P` is the pack. A complex value is two of them.
template <class P, class Stored>
class lane_mover {
  using T = scalar_of<P>;
  using scalar_value = with_part<Stored, T>;
  static constexpr int parts = is_complex<Stored> ? 2 : 1;
  static constexpr int lanes = lane_traits<P>::lanes;

 public:
  /// The part is `rows` by `columns`, and starts at column `first_column` of matrix `first`.
  lane_mover(const operand& batch, std::int64_t first, int first_column, int rows, int columns)
      : batch_(batch), first_(first), first_column_(first_column), rows_(rows), columns_(columns) {}

  /// Spare lanes repeat the last matrix, so that they hold ordinary numbers.
  PIVLET_OUT_OF_LINE void load(int count, P* packs) const {
#if PIVLET_SIMD_BYTES != 0
    if (moves_in_pieces()) {
      return for_each_piece(count, packs, [](auto start_of, auto slot_of) PIVLET_INLINE_LAMBDA {
        P moved[std::size_t{piece_length}];
        piece_transposer<T>::load(start_of, moved);
        for_each_of<piece_length>([&](int i) PIVLET_INLINE_LAMBDA { slot_of(i) = moved[i]; });
      });
    }
#endif
    if (count == lanes && is_interleaved()) {
      return for_each_element(0, 0, packs, [](const Stored* element, char* slot) {
        std::memcpy(slot, element, sizeof(P));
      });
    }
    for (int lane = 0; lane < lanes; ++lane) {
      for_each_element(least(lane, count - 1), lane, packs, [](const Stored* element, char* slot) {
        const auto value = convert<scalar_value>(detail::load(element));
        for (int part = 0; part < parts; ++part, slot += sizeof(P)) {
          std::memcpy(slot, reinterpret_cast<const char*>(&value) + part * int{sizeof(T)},
                      sizeof(T));
        }
      });
    }
  }

  PIVLET_OUT_OF_LINE void store(int count, const mask_of<P>& wanted, P* packs) const {
#if PIVLET_SIMD_BYTES != 0
    if (count == lanes && !any(!wanted) && moves_in_pieces()) {
      return for_each_piece(count, packs, [](auto start_of, auto slot_of) PIVLET_INLINE_LAMBDA {
        P moved[std::size_t{piece_length}];
        for_each_of<piece_length>([&](int i) PIVLET_INLINE_LAMBDA { moved[i] = slot_of(i); });
        piece_transposer<T>::store(start_of, moved);
      });
    }
#endif
    if (count == lanes && !any(!wanted) && is_interleaved()) {
      return for_each_element(0, 0, packs, [](Stored* element, const char* slot) {
        std::memcpy(static_cast<void*>(element), slot, sizeof(P));
      });
    }
    for (int lane = 0; lane < count; ++lane) {
      if (!is_set(wanted, lane)) continue;
      for_each_element(lane, lane, packs, [](Stored* element, const char* slot) {
        scalar_value value;
        for (int part = 0; part < parts; ++part, slot += sizeof(P)) {
          std::memcpy(reinterpret_cast<char*>(&value) + part * int{sizeof(T)}, slot, sizeof(T));
        }
        detail::store(element, value);
      });
    }
  }

 private:
  strided_matrix<Stored> part_of_matrix(int index) const {
    return batch_.template at<Stored>(first_ + index).from(0, first_column_);
  }

  /// Whether the same element of neighbouring matrices is contiguous, and so is already a pack.
  bool is_interleaved() const {
    return std::is_same_v<Stored, T> && batch_.batch_stride == 1 && !batch_.has_pointers;
  }

  template <class Move>
  PIVLET_INLINE void for_each_element(int index, int lane, P* packs, Move move) const {
    const strided_matrix<Stored> matrix = part_of_matrix(index);
    char* slot = reinterpret_cast<char*>(packs) + lane * std::ptrdiff_t{sizeof(T)};
    for (int i = 0; i < rows_; ++i) {
      for (int j = 0; j < columns_; ++j, slot += parts * sizeof(P)) move(&matrix(i, j), slot);
    }
  }

#if PIVLET_SIMD_BYTES != 0
  static constexpr int piece_length = piece_transposer<T>::length;

  /// The part's contiguous runs: its columns, its rows, or all of it.
  struct runs {
    int count;
    int length;  // In scalars.
    std::int64_t stride;
    int slot_stride;  // Between the packs of two runs.
    int slot_step;    // Between those of two elements.
  };

  runs find_runs() const {
    if (batch_.row_stride == 1 && (columns_ == 1 || batch_.column_stride != 1))
      return {columns_, rows_ * parts, batch_.column_stride * parts, parts, columns_ * parts};
    if (batch_.column_stride != 1) return {};
    if (batch_.row_stride == columns_) return {1, rows_ * columns_ * parts, 0, 0, parts};
    return {rows_, columns_ * parts, batch_.row_stride * parts, columns_ * parts, parts};
  }

  bool moves_in_pieces() const {
    return std::is_same_v<Stored, scalar_value> && find_runs().length >= piece_length;
  }

  /// Calls `move(start_of(lane), slot_of(i))` for each piece. A run's last may overlap the one
  /// before.
  template <class Move>
  PIVLET_INLINE void for_each_piece(int count, P* packs, Move move) const {
    const runs found = find_runs();
    T* starts[std::size_t{lanes}];
    for (int lane = 0; lane < lanes; ++lane)
      starts[lane] = reinterpret_cast<T*>(part_of_matrix(least(lane, count - 1)).data);
    const std::ptrdiff_t step = found.slot_step;
    // The next matrices are asked for meanwhile. That is harmless past the batch's end.
    constexpr int piece_bytes = piece_length * int{sizeof(P)};
    std::uintptr_t ahead =
        reinterpret_cast<std::uintptr_t>(starts[0]) +
        static_cast<std::uintptr_t>(lanes * batch_.batch_stride) * sizeof(Stored);
    for (int run = 0; run < found.count; ++run, packs += found.slot_stride) {
      for (int next = 0; next < found.length; next += piece_length) {
        const int offset = least(next, found.length - piece_length);
        const std::int64_t place = run * found.stride + offset;
        prefetch<piece_bytes, cache_level::second>(reinterpret_cast<const void*>(ahead));
        ahead += piece_bytes;
        P* const slots = packs + offset / parts * step;
        move([&](int lane) PIVLET_INLINE_LAMBDA { return starts[lane] + place; },
             [&](int i) PIVLET_INLINE_LAMBDA -> P& { return slots[i / parts * step + i % parts]; });
      }
    }
  }
#endif

  const operand& batch_;
  std::int64_t first_;
  int first_column_;
  int rows_;
  int columns_;
};

/// Each lane's value, or `common` if the matrices have none of their own.
template <class V, class T>
PIVLET_INLINE V load_lanes(strided_array<const T> values, T common, std::int64_t first, int count) {
  V loaded(common);
  if (values.data == nullptr) return loaded;
  if (count == lane_traits<V>::lanes && values.stride == 1) {
    std::memcpy(static_cast<void*>(&loaded), values.data + first, sizeof loaded);
  } else {
    for (int lane = 0; lane < lane_traits<V>::lanes; ++lane)
      set_lane(loaded, lane, *values.find(first + least(lane, count - 1)));
  }
  return loaded;
}

template <class V, class Job>
PIVLET_INLINE damping_terms<V> load_damping(const Job& batch, std::int64_t first, int count) {
  return {load_lanes<V>(batch.relative_dampings, batch.options.damping.relative, first, count),
          load_lanes<V>(batch.absolute_dampings, batch.options.damping.absolute, first, count)};
}

PIVLET_NAMESPACE_END
