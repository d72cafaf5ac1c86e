// A = L L^H (Higham, chapter 10) and the inverse from L, both in place, as LAPACK's potrf and
// potri. A square holds L on and below its diagonal and L^H above, so that every product runs along
// rows, and either triangle can be stored from it.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/cholesky/subwarp_factor.hpp"
#include "pivlet/detail/cholesky/team_factor.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// Finds row `k` of L^H. The products of the rows before `first` have been subtracted already.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask finish_row(const Context& context,
                                                                   array_view<V> a, int first,
                                                                   int k) {
  const int n = context.order();
  subtract_product(context, a.from(k, first), a.from(first, k), a.from(k, k), 1, n - k, k - first);
  const pivot_root<part_of<V>> pivot(real_part(a(k, k)));
  context.for_each(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
    a(k, j) = a(k, j) * pivot.shrink;
    a(j, k) = conjugate(a(k, j));
  });
  context.sync();
  context.for_each(k, k + 1,
                   [&](int /*k*/) PIVLET_INLINE_LAMBDA { a(k, k) = from_real<V>(pivot.root); });
  return pivot.is_usable;
}

/// Returns whether every pivot was positive. Ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask factor(const Context& context,
                                                               array_view<V> a) {
  return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    [[maybe_unused]] const int n = context.order();
    typename Context::mask are_positive(true);
    if constexpr (is_subwarp<Context>) {
      are_positive = cholesky_in_subwarp(context, a);
    } else if constexpr (Context::is_team) {
      are_positive = factor_in_team(context, a);
    } else {
      in_strips<tile_rows<V, part_of<V>>>(
          context, 0, n, [&](int first, auto rows) PIVLET_INLINE_LAMBDA {
            subtract_product(context, a.from(first, 0), a.from(0, first), a.from(first, first),
                             rows, n - first, first);
            for_each_of<decltype(rows)::capacity>([&](int r) PIVLET_INLINE_LAMBDA {
              are_positive = both(are_positive, finish_row(context, a, first, first + r));
            });
          });
    }
    return are_positive;
  });
}

/// The product L L^H, to solve with.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE triangles<array_view<V>> system_of(array_view<V> factors) {
  return {factors, diagonal_kind::stored, diagonal_kind::stored};
}

/// Finds the diagonal of the inverse from the factors: the squared norms of the columns of L^-1. A
/// team overwrites the square `room`.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_inverse_diagonal(const Context& context,
                                                            array_view<V> factors,
                                                            [[maybe_unused]] array_view<V> room,
                                                            array_view<R> diagonal) {
  [[maybe_unused]] const int n = context.order();
  const triangles<array_view<V>> lower{factors, diagonal_kind::stored, diagonal_kind::absent};
  if constexpr (Context::is_team) {
    detail::invert(context, lower, room);
    fold_rows(
        context, room.transposed(), no_column{},
        [](int /*j*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
        [](R sum, V entry, int /*v*/)
            PIVLET_INLINE_LAMBDA { return add_squared_modulus(entry, sum); },
        [&](int j, R sum) PIVLET_INLINE_LAMBDA { diagonal(j) = sum; });
    context.sync();
  } else {
    lane_triangles<Context, triangles<array_view<V>>, V> solver(context, lower);
    in_strips<tile_columns>(context, 0, n, [&](int first, auto across) PIVLET_INLINE_LAMBDA {
      constexpr int width = decltype(across)::capacity;
      auto x = context.template array<V, shape::matrix<dim::n, width>>();
      R sums[std::size_t{width}] = {};
      context.repeat(first, n, [&](int i) PIVLET_INLINE_LAMBDA {
        for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA { x(i, c) = constant<V>(0); });
      });
      for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA { x(first + c, c) = constant<V>(1); });
      solver.template solve<width>(x.view(), first);
      context.repeat(first, n, [&](int i) PIVLET_INLINE_LAMBDA {
        for_each_of<width>(
            [&](int c) PIVLET_INLINE_LAMBDA { sums[c] = add_squared_modulus(x(i, c), sums[c]); });
      });
      for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA { diagonal(first + c) = sums[c]; });
    });
  }
}

/// Replaces the factors with the inverse X. L^H X = L^-1 is lower triangular, which gives each row
/// of X from those below it (Takahashi's recurrence). `spare` is a column. Ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert(const Context& context, array_view<V> a,
                                             array_view<V> spare) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    if constexpr (Context::is_team) {
      invert_in_team(context, a, spare);
    } else {
      const int n = context.order();
      const array_view<V> sums = spare.transposed();
      context.repeat(0, n, [&](int done) PIVLET_INLINE_LAMBDA {
        const int k = n - 1 - done;
        if (done > 0) {
          subtract_product(context, a.from(k, k + 1), a.from(k + 1, k + 1), sums.from(0, k + 1), 1,
                           done, done);
        }
        using R = part_of<V>;
        const R shrink = opaque(reciprocal_of_normal(real_part(a(k, k))));
        V growth = constant<V>(1);
        context.repeat(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
          growth = multiply_subtract(a(k, j), conjugate(spare(j)), growth);
        });
        context.sync();
        context.for_each(k, n, [&](int j) PIVLET_INLINE_LAMBDA {
          const V entry =
              (j == k ? from_real<V>(opaque(real_part(growth) * shrink)) : spare(j)) * shrink;
          a(j, k) = conjugate(entry);
          a(k, j) = entry;
          spare(j) = constant<V>(0);
        });
        context.sync();
      });
    }
  });
}

PIVLET_NAMESPACE_END
