// The steps from which bounds are built: products and solves with the magnitudes of triangular
// factors, and their computed inverse. Each starts and ends with a `sync`.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/triangular/substitute.hpp"
#include "pivlet/options.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// `totals(i)` = the sum, sum of squares or largest of |t_ij| v_j, over row i of one triangle.
template <triangle Part, total_of Kind = total_of::magnitudes, class Context, class Matrix, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void add_up_terms(const Context& context, Matrix t,
                                                   diagonal_kind kind, array_view<R> v,
                                                   array_view<R> totals) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    constexpr bool is_upper = Part == triangle::upper;
    const int n = context.order();
    const auto add = [](R total, auto entry, R size) PIVLET_INLINE_LAMBDA {
      if constexpr (Kind == total_of::squares) {
        const R term = magnitude(opaque(entry * size));
        return multiply_add(term, term, total);
      } else if constexpr (Kind == total_of::largest) {
        return larger_magnitude(total, magnitude(opaque(entry * size)));
      } else if constexpr (is_complex<decltype(entry)>) {  // Its own magnitude could overflow.
        return total + magnitude(opaque(entry * size));
      } else {
        return multiply_add(magnitude(entry), size, total);
      }
    };
    context.sync();
    const auto diagonal_term = [&](int i) PIVLET_INLINE_LAMBDA {
      if (kind == diagonal_kind::stored)
        return add(constant<R>(0), diagonal_at(context, t, i), v(i));
      return Kind == total_of::squares ? v(i) * v(i) : v(i);
    };
    if constexpr (has_simd_passes<Context, entry_of<Matrix>>) {
      if (kind != diagonal_kind::absent && suits_simd_passes<entry_of<Matrix>>(n) &&
          simd_passes_of<Context, entry_of<Matrix>>::template find_terms<Kind>(
              read_only(t), n, is_upper, v.data, totals.data)) {
        context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
          const R own = diagonal_term(i);
          totals(i) =
              Kind == total_of::largest ? larger_magnitude(own, totals(i)) : own + totals(i);
        });
        return context.sync();
      }
    }
    const auto take = [&](int i, R total) PIVLET_INLINE_LAMBDA { totals(i) = total; };
    if (kind == diagonal_kind::absent) {
      context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA { take(i, diagonal_term(i)); });
    } else {
      fold_rows<is_upper ? region::above_diagonal : region::below_diagonal>(
          context, t, v, diagonal_term, add, take);
    }
    context.sync();
  });
}

template <class Context, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void add_to_each(const Context& context, array_view<R> column,
                                                  R amount) {
  context.for_each(0, context.order(),
                   [&](int i) PIVLET_INLINE_LAMBDA { column(i) = column(i) + amount; });
}

/// `product` = |L| `halfway`, where `halfway` = |U| v, plus any `lost` in each entry to allow for
/// underflow. `product` may be `v`.
template <class Context, class Matrix, class R, class... Lost>
PIVLET_HOST_DEVICE PIVLET_INLINE void multiply_magnitudes(const Context& context,
                                                          triangles<Matrix> system, array_view<R> v,
                                                          array_view<R> halfway,
                                                          array_view<R> product, Lost... lost) {
  add_up_terms<triangle::upper>(context, system.entries, system.upper, v, halfway);
  (add_to_each(context, halfway, lost), ...);
  add_up_terms<triangle::lower>(context, system.entries, system.lower, halfway, product);
}

/// `product` = |A| v, for a whole square.
template <class Context, class Matrix, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void multiply_magnitudes(const Context& context, Matrix a,
                                                          array_view<R> v, array_view<R> product) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    context.sync();
    if constexpr (has_simd_passes<Context, entry_of<Matrix>>) {
      if (suits_simd_passes<entry_of<Matrix>>(context.order()) &&
          simd_passes_of<Context, entry_of<Matrix>>::multiply_magnitudes(
              read_only(a), context.order(), v.data, product.data))
        return context.sync();
    }
    const auto take = [&](int i, R sum) PIVLET_INLINE_LAMBDA { product(i) = sum; };
    if constexpr (Context::is_team) {
      for_each_row(context, a, [&](const auto& rows) PIVLET_INLINE_LAMBDA {
        using V = typename std::decay_t<decltype(rows)>::value;
        auto total = constant<part_of<V>>(0);
        rows.for_each_column([&](int j, V entry) PIVLET_INLINE_LAMBDA {
          const V size = rows.spread(from_real<decltype(a.get(0, 0))>(v(j)));
          total = multiply_add(magnitude(entry), real_part(size), total);
        });
        rows.deliver(take, total);
      });
    } else {
      fold_rows(
          context, a, v, [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
          [](R total, auto entry, R size)
              PIVLET_INLINE_LAMBDA { return multiply_add(magnitude(entry), size, total); },
          take);
    }
    context.sync();
  });
}

/// Replaces v >= 0 with a bound on |U^-1| |L^-1| v, by solving with the comparison matrices, which
/// have |t_ii| on the diagonal and -|t_ij| off it (Higham, Theorem 8.12).
template <class Context, class Matrix, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_magnitudes(const Context& context,
                                                            triangles<Matrix> system,
                                                            array_view<R> v) {
  triangles<mapped_matrix<Matrix, as_comparison>>{{system.entries}, system.lower, system.upper}
      .solve(context, v, 1);
}

/// Whether a large matrix's factors are so dense that `substitute_magnitudes` would be wasted. Its
/// bound grows exponentially in the sums along their rows, of which this samples two. Also a
/// `sync`.
template <class Context, class Matrix>
PIVLET_HOST_DEVICE bool is_too_dense_to_bound(const Context& context, triangles<Matrix> system) {
  using R = part_of<decltype(system.entries.get(0, 0))>;
  constexpr R largest_sum = R{real_traits<R>::mantissa_bits} / 6;
  if (system.lower == diagonal_kind::absent) system = system.transposed();
  const auto pivot = [&](int k) {
    return system.lower == diagonal_kind::unit ? R{1} : magnitude(system.entries.get(k, k));
  };
  bool is_dense = true;
  const int middle = context.order() / 2;
  context.for_each(middle, middle + 2, [&](int i) {
    const R shrink = 1 / pivot(i);
    R sum = 0;
    for (int k = 0; k < middle; ++k)
      sum += least(magnitude(system.entries.get(i, k)) * shrink, R{1});
    is_dense = is_dense && sum > largest_sum;
  });
  return context.all(is_dense);
}

/// A square in which `invert` may put the inverse of `factors`, if those are not needed afterwards.
template <class Context, class Square>
PIVLET_HOST_DEVICE PIVLET_INLINE Square square_for_inverse([[maybe_unused]] Context& context,
                                                           [[maybe_unused]] const Square& factors) {
  if constexpr (is_subwarp<std::remove_const_t<Context>>) {
    return factors;
  } else {
    return context.template square<typename Context::value>();
  }
}

/// X = U^-1 L^-1, by a solve for each column, which keeps L U X - I small (Higham, chapter 14).
/// With an LU's `pivots`, it finds X P instead. A
/// subwarp's `x` may be its factors.
template <class Context, class Matrix, class V, class... Pivots>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert(const Context& context, triangles<Matrix> system,
                                             array_view<V> x, Pivots... pivots) {
  if constexpr (is_subwarp<Context>) {
    invert_in_subwarp(context, system, x, pivots...);
  } else if constexpr (Context::is_team) {
    const int n = context.order();
    context.sync();
    context.for_each_entry(
        n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA { x(i, j) = constant<V>(i == j ? 1 : 0); });
    (permute<true>(context, pivots, false, x, n), ...);
    system.solve(context, x, n);
  } else {
    compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      using R = part_of<V>;
      const int n = context.order();
      constexpr bool is_exchanged = sizeof...(Pivots) != 0;
      auto sources = context.template column<R>();  // Of each row, before the exchanges.
      context.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA { sources(i) = constant<R>(i); });
      (permute<true>(context, pivots, false, sources.view(), 1), ...);
      lane_triangles<Context, triangles<Matrix>, V> solver(context, system);
      in_strips<tile_columns>(context, 0, n, [&](int first, auto across) PIVLET_INLINE_LAMBDA {
        constexpr int width = decltype(across)::capacity;
        // Columns of the square could all fall in a few sets of the cache.
        auto panel = context.template array<V, shape::matrix<dim::n, width>>();
        context.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
          for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA {
            const bool is_one = i == first + c;
            panel(i, c) = !is_exchanged ? constant<V>(is_one ? 1 : 0)
                                        : select(sources(i) == constant<R>(first + c),
                                                 constant<V>(1), constant<V>(0));
          });
        });
        solver.template solve<width>(panel.view(), is_exchanged ? 0 : first);
        context.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
          for_each_of<width>([&](int c) PIVLET_INLINE_LAMBDA { x(i, first + c) = panel(i, c); });
        });
      });
    });
  }
}

PIVLET_NAMESPACE_END
