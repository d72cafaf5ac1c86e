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
    Stored* starts[std::size_t{lanes}];
    find_starts(count, starts);
#if PIVLET_SIMD_BYTES != 0
    if (moves_in_pieces()) {
      return for_each_piece(starts, packs, [](auto start_of, auto slot_of) PIVLET_INLINE_LAMBDA {
        P moved[std::size_t{piece_length}];
        piece_transposer<T>::load(start_of, moved);
        for_each_of<piece_length>([&](int i) PIVLET_INLINE_LAMBDA { slot_of(i) = moved[i]; });
      });
    }
#endif
    const bool is_pack = count == lanes && is_interleaved();
    for_each_element(packs, [&](std::int64_t place, P* slot) PIVLET_INLINE_LAMBDA {
      if (is_pack) {
        std::memcpy(static_cast<void*>(slot), starts[0] + place, sizeof(P));
      } else {
        gather(starts, place, slot, std::make_integer_sequence<int, lanes>{});
      }
    });
  }

  /// Stores those of the first `count` lanes that are `wanted`. It overwrites the others.
  PIVLET_OUT_OF_LINE void store(int count, const mask_of<P>& wanted, P* packs) const {
    Stored* starts[std::size_t{lanes}];
    find_starts(count, starts);
    const bool is_full = count == lanes && !any(!wanted);
    if (!is_full && !repeat_wanted_lane(count, wanted, starts, packs)) return;
#if PIVLET_SIMD_BYTES != 0
    if (moves_in_pieces()) {
      return for_each_piece(starts, packs, [](auto start_of, auto slot_of) PIVLET_INLINE_LAMBDA {
        P moved[std::size_t{piece_length}];
        for_each_of<piece_length>([&](int i) PIVLET_INLINE_LAMBDA { moved[i] = slot_of(i); });
        piece_transposer<T>::store(start_of, moved);
      });
    }
#endif
    const bool is_pack = is_full && is_interleaved();
    for_each_element(packs, [&](std::int64_t place, const P* slot) PIVLET_INLINE_LAMBDA {
      if (is_pack) {
        std::memcpy(static_cast<void*>(starts[0] + place), slot, sizeof(P));
        return;
      }
      for_each_of<lanes>([&](int lane) PIVLET_INLINE_LAMBDA {
        if constexpr (is_complex<Stored>) {
          detail::store(starts[lane] + place,
                        scalar_value{lane_of(slot[0], lane), lane_of(slot[1], lane)});
        } else {
          detail::store(starts[lane] + place, lane_of(*slot, lane));
        }
      });
    });
  }

 private:
  PIVLET_INLINE void find_starts(int count, Stored** starts) const {
    const std::int64_t skipped = first_column_ * batch_.column_stride;
    if (count < lanes || batch_.has_pointers) {
      for (int lane = 0; lane < lanes; ++lane)
        starts[lane] = batch_.template at<Stored>(first_ + least(lane, count - 1)).data + skipped;
    } else {
      const std::int64_t stride = batch_.batch_stride;
      Stored* const start = batch_.template elements<Stored>() + first_ * stride + skipped;
      for (int lane = 0; lane < lanes; ++lane) starts[lane] = start + lane * stride;
    }
  }

  /// Gives every other lane the values and the place of a wanted one, so that whole packs can be
  /// stored. Returns whether there is one.
  bool repeat_wanted_lane(int count, const mask_of<P>& wanted, Stored** starts, P* packs) const {
    int model = 0;
    while (model < count && !is_set(wanted, model)) ++model;
    if (model == count) return false;
    P flags(T{0});
    for (int lane = 0; lane < lanes; ++lane) {
      if (lane < count && is_set(wanted, lane)) continue;
      set_lane(flags, lane, T{1});
      starts[lane] = starts[model];
    }
    // By their bits, which may be a pivot's, and which fast math would take for zero.
    using words = typename words_of<P>::type;
    for (P* slot = packs; slot < packs + rows_ * columns_ * parts; ++slot) {
      const auto bits = bit_cast<typename words_of<T>::type>(lane_of(*slot, model));
      *slot = select(is_zero(flags), *slot, bit_cast<P>(words(words{} + bits)));
    }
    return true;
  }

  /// Whether the same element of neighbouring matrices is contiguous, and so is already a pack.
  bool is_interleaved() const {
    return std::is_same_v<Stored, T> && batch_.batch_stride == 1 && !batch_.has_pointers;
  }

  template <class Move>
  PIVLET_INLINE void for_each_element(P* packs, Move move) const {
    for (int i = 0; i < rows_; ++i) {
      PIVLET_ROLLED_ON_HOST
      for (int j = 0; j < columns_; ++j, packs += parts)
        move(i * batch_.row_stride + j * batch_.column_stride, packs);
    }
  }

  template <int... Lane>
  PIVLET_INLINE static void gather(Stored* const* starts, std::int64_t place, P* slot,
                                   std::integer_sequence<int, Lane...> /*lanes*/) {
    const scalar_value values[] = {convert<scalar_value>(detail::load(starts[Lane] + place))...};
    if constexpr (is_complex<Stored>) {
      slot[0] = pack_of(values[Lane].re...);
      slot[1] = pack_of(values[Lane].im...);
    } else {
      slot[0] = pack_of(values[Lane]...);
    }
  }

  template <class... Values>
  PIVLET_INLINE static P pack_of(Values... values) {
    if constexpr (lanes == 1) {
      return P{values...};
    } else {
      return P(typename P::native{values...});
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
  PIVLET_INLINE void for_each_piece(Stored* const* starts, P* packs, Move move) const {
    const runs found = find_runs();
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
        move([&](int lane)
                 PIVLET_INLINE_LAMBDA { return reinterpret_cast<T*>(starts[lane]) + place; },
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
