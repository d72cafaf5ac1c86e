// The CPU's copies of a large matrix, between its operand and scratch memory.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/passes.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Sets `to`, which is `rows` by `columns`, to the transpose of `from`, conjugated if wanted. Both
/// have contiguous rows.
template <bool Conjugates, class V>
PIVLET_ONE_COPY void transpose_block(const V* from, std::ptrdiff_t from_pitch, V* to,
                                     std::ptrdiff_t to_pitch, int rows, int columns) {
  if constexpr (!is_complex<V>) {
    using transposer = piece_transposer<V>;
    if (rows >= transposer::length && columns >= lanes_of<V>) {
      const auto move = [&](std::ptrdiff_t i, std::ptrdiff_t j) PIVLET_INLINE_LAMBDA {
        widest_pack<V> packs[std::size_t{transposer::length}];
        transposer::load(from + j * from_pitch + i, from_pitch, packs);
        unrolled<transposer::length>([&](int k) PIVLET_INLINE_LAMBDA {
          store_row_pack(to + (i + k) * to_pitch + j, packs[k]);
        });
      };
      // The inner loop is the longer one.
      if (rows > columns) {
        for_each_run<lanes_of<V>>(columns, [&](int j) PIVLET_INLINE_LAMBDA {
          for_each_run<transposer::length>(rows, [&](int i) PIVLET_INLINE_LAMBDA { move(i, j); });
        });
      } else {
        for_each_run<transposer::length>(rows, [&](int i) PIVLET_INLINE_LAMBDA {
          for_each_run<lanes_of<V>>(columns, [&](int j) PIVLET_INLINE_LAMBDA { move(i, j); });
        });
      }
      return;
    }
  }
  for (int i = 0; i < rows; ++i) {
    PIVLET_ROLLED_ON_HOST
    for (int j = 0; j < columns; ++j) {
      V* const place = to + i * to_pitch + j;
      std::memcpy(place, from + j * from_pitch + i, sizeof(V));
      if constexpr (Conjugates) place->im = -from[j * from_pitch + i].im;
    }
  }
}

/// Copies `count` entries, conjugated if wanted.
template <class V>
PIVLET_INLINE void copy_line(const V* from, V* to, int count, [[maybe_unused]] bool conjugates) {
  constexpr int length = entries_in_pack<V>;
  if (count < length) {
    PIVLET_ROLLED_ON_HOST
    for (int j = 0; j < count; ++j)
      store(to + j, conjugates ? conjugate(load(from + j)) : load(from + j));
    return;
  }
  for_each_run<length>(count, [&](int j) PIVLET_INLINE_LAMBDA {
    auto entries = load_row_pack(from + j);
    if (is_complex<V> && conjugates) entries = alternate_lanes<1>(entries, -entries);
    store_row_pack(to + j, entries);
  });
}

/// Copies `given`, one of whose strides is 1. Each row is multiplied by its entry of `scales`,
/// unless that is null.
template <class V>
PIVLET_ONE_COPY void copy_large(const strided_matrix<const V>& given, const part_of<V>* scales,
                                V* copy, std::ptrdiff_t pitch, int n) {
  using P = widest_pack<part_of<V>>;
  constexpr int length = entries_in_pack<V>;
  strided_matrix<const V> source = given;
  if (source.column_stride != 1) {
    // A few columns at a time, since the caller's pitch may put them all in one set of the cache.
    for_each_run<block_order<V>>(n, [&](int j) {
      transpose_block<false>(&source(0, j), source.column_stride, copy + j, pitch, n,
                             block_order<V>);
    });
    if (scales == nullptr) return;
    source = {copy, pitch, 1};
  }
  for (int i = 0; i < n; ++i) {
    const auto scaled = [&](int j) PIVLET_INLINE_LAMBDA {
      const P entries = load_row_pack(&source(i) + j);
      return scales == nullptr ? entries : entries * P(scales[i]);
    };
    const P head = scaled(0);  // It may overlap the next run.
    for (int j = first_run<length>(n); j < n; j += length)
      store_row_pack(copy + i * pitch + j, scaled(j));
    store_row_pack(copy + i * pitch, head);
  }
}

/// Copies a square to an operand, one of whose strides is 1.
template <class V>
PIVLET_ONE_COPY void write_large(const square_entries<V> source, const strided_matrix<V> target,
                                 int n) {
  const bool by_rows = target.column_stride == 1;
  const std::ptrdiff_t pitch = by_rows ? target.row_stride : target.column_stride;
  if (!by_rows && !source.drops_lower && !source.drops_upper)
    return transpose_block<false>(source.square.data, source.square.row_stride, target.data, pitch,
                                  n, n);
  // A Hermitian matrix's columns are its rows, conjugated.
  for (int k = 0; k < n; ++k) {
    V* const line = target.data + k * pitch;
    const int first = (by_rows ? source.drops_lower : source.drops_upper) ? k : 0;
    const int last = (by_rows ? source.drops_upper : source.drops_lower) ? k + 1 : n;
    if (last - first < n) std::memset(line, 0, static_cast<std::size_t>(n) * sizeof(V));
    copy_line(&source.square(k, first), line + first, last - first, !by_rows);
    store(line + k, source.square(k, k));
  }
}

/// Copies both triangles of a Hermitian matrix, whose stored lines must be contiguous.
template <class V>
PIVLET_ONE_COPY void copy_hermitian(const hermitian_matrix<V>& given, V* copy,
                                    std::ptrdiff_t pitch) {
  const hermitian_matrix<V> source = given;
  const int n = source.stored.order;
  // Each line becomes the part of a row before the diagonal, or after it.
  const bool is_before = source.stored.runs_along_rows();
  const bool conjugates = is_before == source.stored.is_upper;
  for (int k = 0; k < n; ++k) {
    const V* const line = &source.stored(k, k) - k;
    V* const row = copy + k * pitch;
    const int first = is_before ? 0 : k + 1;
    const int last = is_before ? k : n;
    copy_line(line + first, row + first, last - first, conjugates);
    row[k] = source.get(k, k);
  }
  constexpr int band = block_order<V>;
  for (int top = 0, end = first_run<band>(n); top < n; top = end, end += band) {
    V* const corner = copy + top * (pitch + 1);
    const std::ptrdiff_t down = is_before ? pitch : 1;
    const std::ptrdiff_t across = is_before ? 1 : pitch;
    for (int i = 1; i < end - top; ++i) {
      PIVLET_ROLLED_ON_HOST
      for (int j = 0; j < i; ++j)
        corner[j * down + i * across] = conjugate(corner[i * down + j * across]);
    }
    V* const right = copy + top * pitch + end;
    V* const below = copy + end * pitch + top;
    if (is_before) {
      transpose_block<is_complex<V>>(below, pitch, right, pitch, end - top, n - end);
    } else {
      transpose_block<is_complex<V>>(right, pitch, below, pitch, n - end, end - top);
    }
  }
}

PIVLET_NAMESPACE_END

#endif
