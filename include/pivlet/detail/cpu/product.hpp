// A `product_update` on the CPU, a patch of sums in registers at a time.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/solo_team.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// `c` must be at least one pack wide. Complex rows are loaded as real ones of twice the length.
template <class A, class V>
class simd_product {
  using T = part_of<V>;
  using P = widest_pack<T>;

  // Twelve sums, three packs of `b` and one of `a` fill AVX2's registers. Complex products, and
  // those that are not fused, need more for their steps.
  static constexpr int patch_rows = 4;
#if defined(PIVLET_HOST_HAS_FMA)
  static constexpr int patch_packs = is_complex<V> ? 2 : 3;
#else
  static constexpr int patch_packs = 2;
#endif
  // The part of `b` that every row uses in turn stays in the first cache.
  static constexpr int cached_bytes = 16 * 1024;

 public:
  /// The columns in a pack.
  static constexpr int width = entries_in_pack<V>;

  PIVLET_ONE_COPY static void run(const product_update<A, V>& given) {
    const product_update<A, V> update = given;
    constexpr int patch_bytes = patch_packs * int{sizeof(P)};
    int band = update.columns;
    if (update.depth * band > cached_bytes / int{sizeof(V)})
      band = most(cached_bytes / patch_bytes / update.depth, 1) * patch_packs * width;
    for (int first = 0, last = 0; first < update.columns; first = last) {
      last = first + band + width < update.columns ? first + band : update.columns;
      int i = 0;
      for (; i + patch_rows <= update.rows; i += patch_rows)
        update_rows<patch_rows>(update, i, first, last);
      for (; i < update.rows; ++i) update_rows<1>(update, i, first, last);
    }
  }

 private:
  template <int Rows>
  PIVLET_INLINE static void update_rows(const product_update<A, V>& update, int i, int j,
                                        int last) {
    if constexpr (patch_packs == 3) {
      // Four packs go as two and two, since one alone cannot hide an FMA's latency.
      for (; j + 3 * width <= last && j + 4 * width != last; j += 3 * width)
        update_patch<Rows, 3>(update, i, j, 0);
    }
    for (; j + 2 * width <= last; j += 2 * width) update_patch<Rows, 2>(update, i, j, 0);
    // The last pack overlaps the one before, and leaves those columns as they are.
    for (; j < last; j += width) {
      const int start = least(j, last - width);
      update_patch<Rows, 1>(update, i, start, j - start);
    }
  }

  template <int Rows, int Packs>
  PIVLET_INLINE static void update_patch(const product_update<A, V>& update, int i, int j,
                                         int skipped) {
    V* const corner = &update.c(i) + j;
    const std::ptrdiff_t pitch = update.c.row_stride;
    const auto place = [&](int p) PIVLET_INLINE_LAMBDA {
      return corner + p / Packs * pitch + p % Packs * width;
    };
    P sums[std::size_t{Rows} * Packs];
    unrolled<Rows * Packs>([&](int p) PIVLET_INLINE_LAMBDA { sums[p] = load_row_pack(place(p)); });

    const A a = update.a.from(i, 0);
    const V* const b = update.b.data + j;
    for (std::ptrdiff_t k = 0; k < update.depth; ++k) {
      P b_row[std::size_t{Packs}];
      unrolled<Packs>([&](int q) PIVLET_INLINE_LAMBDA {
        b_row[q] = in_register(load_row_pack(b + k * update.b.row_stride + q * width));
      });
      unrolled<Rows * Packs>([&](int p) PIVLET_INLINE_LAMBDA {
        sums[p] =
            subtract_multiple(a.get(p / Packs, static_cast<int>(k)), b_row[p % Packs], sums[p]);
      });
    }

    unrolled<Rows * Packs>([&](int p) PIVLET_INLINE_LAMBDA {
      if (Packs == 1 && skipped > 0) {
        sums[p] = select(entry_indices<V>() < P(static_cast<T>(skipped)), load_row_pack(place(p)),
                         sums[p]);
      }
      store_row_pack(place(p), sums[p]);
    });
  }
};

/// `c -= a b` within one square: `rows` by `columns` at (`row`, `column`), for `depth` from `k` on.
template <class V>
PIVLET_INLINE void subtract_within(array_view<V> a, int row, int rows, int column, int columns,
                                   int k, int depth) {
  if (rows == 0 || columns == 0 || depth == 0) return;
  simd_product<strided_matrix<const V>, V>::run(
      {read_only(a.from(row, k)), a.from(k, column), a.from(row, column), rows, columns, depth});
}

PIVLET_NAMESPACE_END

#endif
