// Sums, products and norms, in any context.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/solo_team.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The sum of `term(i)` for i below `count`, with the same bits for a team of any size: term i goes
/// to partial sum i mod `sum_strands`, and those are added in order. Every member gets the sum. A
/// team needs `scratch_shapes::sum`, and a `sync` first if the terms read other members' writes.
/// Ends with a `sync`.
template <class Context, class Term>
PIVLET_HOST_DEVICE PIVLET_INLINE auto sum_over(Context context, int count, Term term) {
  using V = std::decay_t<decltype(term(0))>;
  V total = constant<V>(0);
  if constexpr (Context::is_team) {
    const int strands = least(count, +sum_strands);
    const array_view<V> partial = context.template array<V, shape::vector<sum_strands>>();
    context.for_each(0, strands, [&](int strand) PIVLET_INLINE_LAMBDA {
      V sum = constant<V>(0);
      for (int i = strand; i < count; i += sum_strands) sum = sum + opaque(term(i));
      partial(strand) = sum;
    });
    context.sync();
    context.repeat(0, strands,
                   [&](int strand) PIVLET_INLINE_LAMBDA { total = total + partial(strand); });
    context.sync();
  } else {  // The same order, up to `sum_strands` terms.
    context.repeat(0, count, [&](int i) PIVLET_INLINE_LAMBDA { total = total + opaque(term(i)); });
  }
  return total;
}

/// The rows and the columns of the sums that lanes keep in registers at once. Eight real sums hide
/// a CPU's latency, and leave registers for their terms.
inline constexpr int tile_columns = 4;
template <class Sum, class R>
inline constexpr int tile_rows = sizeof(Sum) > sizeof(R) ? 1 : 2;

/// For lanes: starts each entry of a product from `start(i, j)`, takes
/// `sum = step(sum, a(i, k), b(k, j))` for each k, and calls `take(i, j, sum)`.
template <class Context, class A, class B, class Start, class Step, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void fold_in_tiles(const Context& context, A a, B b, int rows,
                                                    int columns, int depth, Start start, Step step,
                                                    Take take) {
  using sum = decltype(start(0, 0));
  in_strips<tile_rows<sum, typename Context::real>>(
      context, 0, rows, [&](int i, auto down) PIVLET_INLINE_LAMBDA {
        in_strips<tile_columns>(context, 0, columns, [&](int j, auto across) PIVLET_INLINE_LAMBDA {
          constexpr int height = decltype(down)::capacity;
          constexpr int width = decltype(across)::capacity;
          sum sums[std::size_t{height}][std::size_t{width}];
          const auto for_each_sum = [](auto visit) PIVLET_INLINE_LAMBDA {
            for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA {
              for_each_of<height>([&](int r) PIVLET_INLINE_LAMBDA { visit(r, c); });
            });
          };
          for_each_sum([&](int r, int c)
                           PIVLET_INLINE_LAMBDA { sums[r][c] = start(i + r, j + c); });
          context.repeat(0, depth, [&](int k) PIVLET_INLINE_LAMBDA {
            for_each_sum([&](int r, int c) PIVLET_INLINE_LAMBDA {
              sums[r][c] = step(sums[r][c], a.get(i + r, k), b.get(k, j + c));
            });
          });
          for_each_sum([&](int r, int c) PIVLET_INLINE_LAMBDA { take(i + r, j + c, sums[r][c]); });
        });
      });
}

/// The same for square matrices, in lanes or in a subwarp. `i` is a row's number, and `j` an index
/// for columns, as `for_each` gives.
template <class Context, class V, class Start, class Step, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void fold_products(const Context& context, array_view<V> a,
                                                    array_view<V> b, Start start, Step step,
                                                    Take take) {
  if constexpr (is_subwarp<Context>) {
    context.fold_products(a, b, start, step, take);
  } else {
    const int n = context.order();
    fold_in_tiles(context, a, b, n, n, n, start, step, take);
  }
}

/// `c -= a b`, in lanes or in a team. The rows of `b` and `c` are contiguous. Ends with a `sync`,
/// unless the product is empty.
template <class Context, class A, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_product(const Context& context, A a, array_view<V> b,
                                                       array_view<V> c, int rows, int columns,
                                                       int depth) {
  if (depth == 0) return;
  if constexpr (Context::is_team) {
    context.apply(product_update<A, V>{a, b, c, rows, columns, depth});
    context.sync();
  } else {
    compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      fold_in_tiles(
          context, a, array_view<V>{b.data, b.row_stride, 1}, rows, columns, depth,
          [&](int i, int j) PIVLET_INLINE_LAMBDA { return (&c(i))[j]; },
          [](V sum, V left, V right)
              PIVLET_INLINE_LAMBDA { return multiply_subtract(left, right, sum); },
          [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA { (&c(i))[j] = sum; });
    });
  }
}

/// `c = -a b` for square matrices, where `b` and `c` are the context's own arrays. Ends with a
/// `sync`.
template <class Context, class A, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_negated_product(const Context& context, A a,
                                                           array_view<V> b, array_view<V> c) {
  clear(context, c);
  if constexpr (is_subwarp<Context>) {
    fold_products(
        context, a, b, [](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); },
        [](V sum, V left, V right)
            PIVLET_INLINE_LAMBDA { return multiply_subtract(left, right, sum); },
        [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA { c(i, row_of(context, j)) = sum; });
    context.sync();
  } else {
    subtract_product(context, a, b, c, context.order(), context.order(), context.order());
  }
}

/// `c -= y x^T`, for column `rhs` of two panels. Starts and ends with a `sync`.
template <class Context, class Y, class Solution, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_outer_product(const Context& context, Y y,
                                                             Solution x, int rhs, array_view<V> c) {
  map_entries(
      context, c, c, [&](int j) PIVLET_INLINE_LAMBDA { return x(j, rhs); },
      [&](V sum, int i, V right, int /*side*/)
          PIVLET_INLINE_LAMBDA { return multiply_subtract(y.get(i, rhs), right, sum); });
}

/// The largest of the rows' sums of magnitudes, or NaN if any is. Also a `sync`.
template <class Context, class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::real norm_of(const Context& context, Matrix a) {
  using R = typename Context::real;
  running_largest<R> largest;
  sum_magnitudes(context, a, [&](int /*i*/, R sum) PIVLET_INLINE_LAMBDA { largest.add(sum); });
  return context.largest_of(largest.value());
}

PIVLET_NAMESPACE_END
