// One CPU thread as a team, with SIMD within one large matrix.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/cpu/large_passes.hpp"
#include "pivlet/detail/cpu/product.hpp"
#include "pivlet/detail/cpu/row_strip.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

#if PIVLET_SIMD_BYTES == 0

using team = solo_team;

#else

struct team : solo_team {
  template <class T>
  using simd_passes = large_passes<T>;

  /// Whether sums along the rows of a matrix of `V` go a strip at a time.
  template <class V>
  static constexpr bool has_strips = is_real<V>;

  /// One right-hand side is usual, and a loop over it would cost more than its body.
  template <class Visit>
  PIVLET_INLINE static void for_each_entry(int rows, int columns, Visit visit) {
    if (columns == 1) {
      for (int i = 0; i < rows; ++i) visit(i, 0);
    } else {
      solo_team::for_each_entry(rows, columns, visit);
    }
  }

  template <class Matrix, class Visit>
  PIVLET_INLINE static void for_each_strip(Matrix a, int rows, int columns, Visit visit) {
    for (int first = 0; first < rows; first += row_strip<Matrix>::lanes)
      visit(row_strip<Matrix>(a, first, rows, columns));
  }

  template <class A, class V>
  PIVLET_OUT_OF_LINE static void apply(const product_update<A, V>& update) {
    if constexpr (std::is_same_v<decltype(source_of(update.a)), A>) {  // Bounds take one column.
      if (update.columns >= simd_product<A, V>::width) return apply_in_packs(update);
    }
    if constexpr (has_strips<V>) {
      for (int j = 0; j < update.columns; ++j) apply_to_column(update, j);
    } else {
      solo_team::apply(product_update<A, V>(update));
    }
  }

 private:
  template <class A, class V>
  PIVLET_INLINE static void apply_in_packs(const product_update<A, V>& update) {
    if constexpr (std::is_void_v<entry_of<A>>) {
      simd_product<A, V>::run(update);
    } else {  // One type of matrix, so that it is compiled once.
      simd_product<strided_matrix<const entry_of<A>>, V>::run(
          {read_only(update.a), update.b, update.c, update.rows, update.columns, update.depth});
    }
  }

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

PIVLET_NAMESPACE_END
