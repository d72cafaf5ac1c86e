// A = L L^H (Higham, chapter 10) and the inverse from L, both in place, as LAPACK's potrf and
// potri. A square holds L on and below its diagonal and L^H above, so that every product runs along
// rows, and either triangle can be stored from it.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/cholesky/pivot_root.hpp"
#include "pivlet/detail/cholesky/team_factor.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// The power of two whose square takes a normal diagonal entry to between 1 and 4.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R scale_for(R diagonal_entry) {
  // The factor 1.25 keeps an inexact root of a power of 4 from falling under its power of two.
  const R between_powers = opaque(unit_of(diagonal_entry) * constant<R>(1.25));
  return reciprocal_of_power(power_of_two_below(square_root(between_powers)));
}

/// `c -= a b` for one row, in lanes.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_product(const Context& context, array_view<V> a,
                                                       array_view<V> b, array_view<V> c,
                                                       int columns, int depth) {
  context.for_each_entry(1, columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
    V sum = c(i, j);
    context.repeat(0, depth, [&](int k) PIVLET_INLINE_LAMBDA {
      sum = multiply_subtract(a(i, k), b(k, j), sum);
    });
    c(i, j) = sum;
  });
}

/// Finds row `k` of L^H, in lanes.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask finish_row(const Context& context,
                                                                   array_view<V> a, int k) {
  const int n = context.order();
  subtract_product(context, a.from(k, 0), a.from(0, k), a.from(k, k), n - k, k);
  const pivot_root<part_of<V>> pivot(real_part(a(k, k)));
  context.for_each(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
    a(k, j) = a(k, j) * pivot.shrink;
    a(j, k) = conjugate(a(k, j));
  });
  a(k, k) = from_real<V>(pivot.root);
  return pivot.is_usable;
}

/// Returns whether every pivot was positive. Ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask factor(const Context& context,
                                                               array_view<V> a) {
  return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    if constexpr (Context::is_team) {
      return factor_in_team(context, a);
    } else {
      typename Context::mask are_positive(true);
      context.repeat(0, context.order(), [&](int k) PIVLET_INLINE_LAMBDA {
        are_positive = both(are_positive, finish_row(context, a, k));
      });
      return are_positive;
    }
  });
}

/// The product L L^H, to solve with.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE triangles<array_view<V>> system_of(array_view<V> factors) {
  return {factors, diagonal_kind::stored, diagonal_kind::stored};
}

template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert_in_lanes(const Context& context, array_view<V> a,
                                                      array_view<V> spare) {
  using R = part_of<V>;
  const int n = context.order();
  const array_view<V> sums = spare.transposed();
  context.repeat(0, n, [&](int done) PIVLET_INLINE_LAMBDA {
    const int k = n - 1 - done;
    if (done > 0) {
      subtract_product(context, a.from(k, k + 1), a.from(k + 1, k + 1), sums.from(0, k + 1), done,
                       done);
    }
    const R shrink = opaque(reciprocal_of_normal(real_part(a(k, k))));
    V growth = constant<V>(1);
    context.repeat(k + 1, n, [&](int j) PIVLET_INLINE_LAMBDA {
      growth = multiply_subtract(a(k, j), conjugate(spare(j)), growth);
    });
    context.for_each(k, n, [&](int j) PIVLET_INLINE_LAMBDA {
      const V entry =
          (j == k ? from_real<V>(opaque(real_part(growth) * shrink)) : spare(j)) * shrink;
      a(j, k) = conjugate(entry);
      a(k, j) = entry;
      spare(j) = constant<V>(0);
    });
  });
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
      invert_in_lanes(context, a, spare);
    }
  });
}

PIVLET_NAMESPACE_END
