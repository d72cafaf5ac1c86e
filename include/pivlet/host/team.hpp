// One CPU thread as a team, with SIMD within one large matrix.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/host/row_strip.hpp"
#include "pivlet/scope/solo_team.hpp"

namespace pivlet::detail::host {

#if PIVLET_SIMD_BYTES == 0

using team = solo_team;

#else

/// A `product_update` with at least a pack of columns. Complex rows are taken as real ones, with
/// the parts side by side.
template <class A, class V>
class simd_product {
  using T = part_of<V>;
  using P = widest_pack<T>;
  static constexpr int lanes = lane_traits<P>::lanes;
  static constexpr auto every_lane = std::make_integer_sequence<int, lanes>{};

 public:
  /// The columns in a pack.
  static constexpr int width = int{sizeof(P) / sizeof(V)};

  PIVLET_INLINE explicit simd_product(const product_update<A, V>& update) : update_(update) {}

  PIVLET_INLINE void run() const {
    // Four rows of two packs fill half of AVX2's registers, and hide an FMA's latency.
    int i = 0;
    for (; i + 4 <= update_.rows; i += 4) update_rows<4>(i);
    for (; i < update_.rows; ++i) update_rows<1>(i);
  }

 private:
  template <int Rows>
  PIVLET_INLINE void update_rows(int i) const {
    const int columns = update_.columns;
    int j = 0;
    for (; j + 2 * width <= columns; j += 2 * width) update_patch<Rows, 2, false>(i, j, 0);
    // The last pack overlaps the one before, and leaves those columns as they are.
    for (; j < columns; j += width) {
      const int start = least(j, columns - width);
      update_patch<Rows, 1, true>(i, start, j - start);
    }
  }

  template <int Rows, int Packs, bool SkipsColumns>
  PIVLET_INLINE void update_patch(int i, int j, [[maybe_unused]] int skipped) const {
    using patch [[maybe_unused]] = fixed_extent<Rows * Packs>;
    const auto place = [&](int p) PIVLET_INLINE_LAMBDA {
      return &update_.c(i + p / Packs) + j + p % Packs * width;
    };
    P sums[std::size_t{Rows} * Packs];
    PIVLET_UNROLL(patch)
    for (int p = 0; p < Rows * Packs; ++p) sums[p] = load_pack(place(p));
    for (int k = 0; k < update_.depth; ++k) {
      PIVLET_UNROLL(patch)
      for (int p = 0; p < Rows * Packs; ++p) {
        const V a = update_.a.get(i + p / Packs, k);
        const P b = load_pack(&update_.b(k) + j + p % Packs * width);
        if constexpr (is_complex<V>) {
          sums[p] =
              multiply_add(P(a.im), over_i(b, every_lane), multiply_add(-P(a.re), b, sums[p]));
        } else {
          sums[p] = multiply_add(-P(a), b, sums[p]);
        }
      }
    }
    PIVLET_UNROLL(patch)
    for (int p = 0; p < Rows * Packs; ++p) {
      if constexpr (SkipsColumns) {
        sums[p] = select(column_of_lane(every_lane) < P(static_cast<T>(skipped)),
                         load_pack(place(p)), sums[p]);
      }
      std::memcpy(static_cast<void*>(place(p)), &sums[p], sizeof(P));
    }
  }

  static PIVLET_INLINE P load_pack(const V* source) {
    typename P::native values;
    std::memcpy(&values, source, sizeof values);
    return P(values);
  }

  /// (re, im) becomes (im, -re).
  template <int... Lane>
  static PIVLET_INLINE P over_i(P values, std::integer_sequence<int, Lane...> /*lanes*/) {
    using native = typename P::native;
    return P(native{values.lanes[Lane ^ 1]...} * native{(Lane % 2 == 0 ? T{1} : T{-1})...});
  }

  template <int... Lane>
  static PIVLET_INLINE P column_of_lane(std::integer_sequence<int, Lane...> /*lanes*/) {
    return P(typename P::native{static_cast<T>(is_complex<V> ? Lane >> 1 : Lane)...});
  }

  product_update<A, V> update_;
};

struct team : solo_team {
  /// Whether sums along the rows of a matrix of `V` go a strip at a time.
  template <class V>
  static constexpr bool has_strips = is_real<V>;

  template <class Matrix, class Visit>
  PIVLET_INLINE static void for_each_strip(Matrix a, int rows, int columns, Visit visit) {
    for (int first = 0; first < rows; first += row_strip<Matrix>::lanes)
      visit(row_strip<Matrix>(a, first, rows, columns));
  }

  template <class A, class V>
  PIVLET_OUT_OF_LINE static void apply(const product_update<A, V>& update) {
    if (update.columns >= simd_product<A, V>::width) {
      simd_product<A, V>(update).run();
    } else if constexpr (has_strips<V>) {
      for (int j = 0; j < update.columns; ++j) apply_to_column(update, j);
    } else {
      solo_team::apply(product_update<A, V>(update));
    }
  }

 private:
  template <class A, class V>
  PIVLET_INLINE static void apply_to_column(const product_update<A, V> update, int j) {
    if (update.rows < row_strip<A>::lanes) {
      for (int i = 0; i < update.rows; ++i) update.apply_at(i, j);
      return;
    }
    for_each_strip(
        update.a, update.rows, update.depth, [&](const auto& strip) PIVLET_INLINE_LAMBDA {
          auto sum = strip.collect([&](int i) PIVLET_INLINE_LAMBDA { return update.c(i, j); });
          strip.for_each_column([&](int k, auto entry) PIVLET_INLINE_LAMBDA {
            sum = multiply_subtract(entry, strip.spread(update.b(k, j)), sum);
          });
          strip.deliver([&](int i, V value) PIVLET_INLINE_LAMBDA { update.c(i, j) = value; }, sum);
        });
  }
};

#endif

}  // namespace pivlet::detail::host
