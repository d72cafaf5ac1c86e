// Moves an operand of a fused kernel between its batch and local matrices of packs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/cpu/lane_mover.hpp"
#include "pivlet/detail/cpu/lookahead.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Small matrices that follow each other without gaps go straight to registers and back, at
/// constant offsets. Everything else goes through memory, out of line.
template <class V, class Shape, class Order>
class register_mover {
  using T = scalar_of<V>;
  using rows = rows_for<Shape, Order>;
  using columns = columns_for<Shape, Order>;
  static constexpr int lanes = lane_traits<V>::lanes;
  static constexpr bool may_use_registers = Order::is_fixed && lanes > 1;

 public:
  using local_type = batch_matrix<V, rows, columns>;

  /// It will move matrices up to `last`, exclusive.
  PIVLET_INLINE register_mover(const operand& batch, Order n, std::int64_t last)
      : batch_(batch),
        n_(n),
        last_(last),
        start_(batch.elements<T>()),
        packing_(batch.batch_stride == size() ? batch.item_packing : packing::none) {}

  PIVLET_INLINE local_type make_local() const {
    return local_type(Shape::rows(n_), Shape::columns(n_));
  }

  /// Loads `count` matrices, at most one for each lane.
  PIVLET_INLINE local_type load(std::int64_t first, int count) const {
    local_type values = make_local();
    if constexpr (may_use_registers) {
      if (PIVLET_UNLIKELY(count < lanes || packing_ == packing::none)) {
        local_type gathered = make_local();
        through_memory(first).load(count, gathered.elements);
        copy_local(gathered, values);
      } else {
        load_to_registers(first, values);
      }
    } else {
      through_memory(first).load(count, values.elements);
      if (packing_ != packing::none && first + 2 * lanes <= last_) {
        values.next = {start_ + (first + lanes) * size(), size() * std::ptrdiff_t{sizeof(V)}};
      }
    }
    return values;
  }

  /// Stores every lane. May transpose `values`.
  PIVLET_INLINE void store(std::int64_t first, local_type& values) const {
    if constexpr (may_use_registers) {
      if (!PIVLET_UNLIKELY(packing_ == packing::none)) {
        store_from_registers(first, values);
        return;
      }
    }
    store_lanes(first, lanes, mask_of<V>(true), values);
  }

  /// Stores those of the first `count` lanes that are `wanted`.
  PIVLET_INLINE void store_lanes(std::int64_t first, int count, mask_of<V> wanted,
                                 local_type& values) const {
    if constexpr (Order::is_fixed) {
      // A copy, because once `values` has an address the compiler stores it on the usual path too.
      local_type copy = make_local();
      copy_local(values, copy);
      through_memory(first).store(count, wanted, copy.elements);
    } else {
      through_memory(first).store(count, wanted, values.elements);
    }
  }

  /// Whether a batch is contiguous matrices of exactly this shape, as the next two need.
  static PIVLET_INLINE bool is_whole(const operand& batch) {
    return batch.item_packing != packing::none &&
           batch.batch_stride == rows::capacity * columns::capacity;
  }

#if PIVLET_SIMD_BYTES != 0
  PIVLET_INLINE void load_to_registers(std::int64_t first,
                                       local_matrix<V, rows, columns>& values) const {
    prefetch_beyond(first);
    const T* source = start_ + first * fixed_size;
    if constexpr (fixed_size < transposer::length) {
      transposer::template load_short<fixed_size>(source, values.elements);
    } else {
      load_pieces(source, values.elements, std::make_integer_sequence<int, pieces>{});
    }
    if (packing_ == packing::by_columns) reorder_by_columns<true>(values);
  }

  PIVLET_INLINE void store_from_registers(std::int64_t first,
                                          local_matrix<V, rows, columns>& values) const {
    if (packing_ == packing::by_columns) reorder_by_columns<false>(values);
    T* target = start_ + first * fixed_size;
    if constexpr (fixed_size < transposer::length) {
      transposer::template store_short<fixed_size>(target, values.elements);
    } else {
      store_pieces(target, values.elements, std::make_integer_sequence<int, pieces>{});
    }
  }
#endif

 private:
  PIVLET_INLINE lane_mover<V, T> through_memory(std::int64_t first) const {
    return {batch_, first, 0, Shape::rows(n_), Shape::columns(n_)};
  }

  PIVLET_INLINE int size() const { return Shape::rows(n_) * Shape::columns(n_); }

#if PIVLET_SIMD_BYTES != 0
  using transposer = piece_transposer<T>;
  static constexpr int fixed_size = rows::capacity * columns::capacity;
  static constexpr int pieces = (fixed_size + transposer::length - 1) / transposer::length;

  /// The last piece may overlap the one before.
  static constexpr int offset_of(int piece) {
    return least(piece * transposer::length, fixed_size - transposer::length);
  }

  template <int... Piece>
  static PIVLET_INLINE void load_pieces(const T* source, V* packs,
                                        std::integer_sequence<int, Piece...> /*pieces*/) {
    (transposer::load(source + offset_of(Piece), fixed_size, packs + offset_of(Piece)), ...);
  }

  template <int... Piece>
  static PIVLET_INLINE void store_pieces(T* target, const V* packs,
                                         std::integer_sequence<int, Piece...> /*pieces*/) {
    (transposer::store(target + offset_of(Piece), fixed_size, packs + offset_of(Piece)), ...);
  }

  PIVLET_INLINE void prefetch_beyond(std::int64_t first) const {
    constexpr int pack_bytes = fixed_size * int{sizeof(V)};
    constexpr int lead_bytes = 2048;  // What memory can deliver while one request waits.
    constexpr int lead = (lead_bytes + pack_bytes - 1) / pack_bytes * lanes;
    if (first + lead + lanes > last_) return;
    prefetch<pack_bytes, cache_level::first>(start_ + (first + lead) * fixed_size);
  }
#endif

  const operand& batch_;
  Order n_;
  std::int64_t last_;
  // Copies: a store through a byte pointer may alias the job, and would make the compiler read that
  // again.
  T* start_;
  packing packing_;  // `none` too if there are gaps.
};

PIVLET_NAMESPACE_END
