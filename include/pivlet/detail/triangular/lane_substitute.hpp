// Solves with triangular factors, and their inverse, by one thread or in SIMD lanes.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Solves with the lower triangle of `t` for `Columns` columns of `x`, in place. Their rows before
/// `first` are zero. `divisors` has the diagonal, unless that `is_unit`.
template <int Columns, class Context, class Matrix, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_in_lanes(const Context& context, Matrix t,
                                                          bool is_unit,
                                                          array_view<divisor<V>> divisors,
                                                          int first, array_view<V> x) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    constexpr int rows = Columns == 1 ? 4 : tile_rows<V, part_of<V>>;
    const auto for_columns = [](auto visit) PIVLET_INLINE_LAMBDA { for_each_of<Columns>(visit); };
    in_strips<rows>(context, first, context.order(), [&](int i, auto down) PIVLET_INLINE_LAMBDA {
      constexpr int height = decltype(down)::capacity;
      V tile[std::size_t{height}][std::size_t{Columns}];
      // With -Os, GCC 12 merges the lambdas of several heights, and then warns of the array's
      // bounds.
      auto* const sums = tile;
      for_each_of<height>([&](int r) PIVLET_INLINE_LAMBDA {
        for_columns([&](int c) PIVLET_INLINE_LAMBDA { sums[r][c] = (&x(i + r))[c]; });
      });
      context.repeat(first, i, [&](int k) PIVLET_INLINE_LAMBDA {
        for_columns([&](int c) PIVLET_INLINE_LAMBDA {
          for_each_of<height>([&](int r) PIVLET_INLINE_LAMBDA {
            sums[r][c] = multiply_subtract(t.get(i + r, k), (&x(k))[c], sums[r][c]);
          });
        });
      });
      for_each_of<height>([&](int r) PIVLET_INLINE_LAMBDA {
        for_each_of<height>([&](int q) PIVLET_INLINE_LAMBDA {
          if (q >= r) return;
          for_columns([&](int c) PIVLET_INLINE_LAMBDA {
            sums[r][c] = multiply_subtract(t.get(i + r, i + q), sums[q][c], sums[r][c]);
          });
        });
        if (!is_unit)
          for_columns(
              [&](int c) PIVLET_INLINE_LAMBDA { sums[r][c] = divisors(i + r).divide(sums[r][c]); });
        for_columns([&](int c) PIVLET_INLINE_LAMBDA { (&x(i + r))[c] = sums[r][c]; });
      });
    });
  });
}

/// Both triangles of one square, with their divisors.
template <class Context, class System, class V>
class lane_triangles {
 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE lane_triangles(const Context& context, System system)
      : context_(context), system_(system), divisors_(context.template column<divisor<V>>()) {
    // Unrolled packs find them even if they go unused, or GCC would warn that they may be unset.
    constexpr bool always = Context::is_unrolled && lane_traits<part_of<V>>::lanes > 1;
    if (!always && !system.has_stored_diagonal()) return;
    context.repeat(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      divisors_(i) = divisor<V>(diagonal_of(system.entries, i));
    });
  }

  /// Solves for `Columns` columns of `x`, whose rows before `first` are zero.
  template <int Columns>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(array_view<V> x, int first = 0) {
    const int n = context_.order();

    if (system_.lower != diagonal_kind::absent) {
      substitute_in_lanes<Columns>(context_, system_.entries, system_.lower == diagonal_kind::unit,
                                   divisors_.view(), first, x);
    }
    if (system_.upper != diagonal_kind::absent) {
      substitute_in_lanes<Columns>(context_, backwards(system_.entries, n),
                                   system_.upper == diagonal_kind::unit,
                                   divisors_.view().upside_down(n), 0, x.upside_down(n));
    }
  }

 private:
  const Context& context_;
  System system_;
  column_of<Context, divisor<V>> divisors_;
};

PIVLET_NAMESPACE_END
