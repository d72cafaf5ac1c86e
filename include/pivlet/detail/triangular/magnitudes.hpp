// The steps from which bounds are built: products and solves with the magnitudes of triangular
// factors, and their computed inverse. Each starts and ends with a `sync`.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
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
    bool has_totals = false;
    if constexpr (has_simd_passes<Context, entry_of<Matrix>>) {
      has_totals = kind != diagonal_kind::absent && suits_simd_passes<entry_of<Matrix>>(n) &&
                   simd_passes_of<Context, entry_of<Matrix>>::template find_terms<Kind>(read_only(t), n, is_upper,
                                                                         v.data, totals.data);
    }
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      R total = Kind == total_of::squares ? v(i) * v(i) : v(i);
      if (kind == diagonal_kind::stored) total = add(constant<R>(0), t.get(i, i), v(i));
      if (has_totals) {
        total = Kind == total_of::largest ? larger_magnitude(total, totals(i)) : total + totals(i);
      } else if (kind != diagonal_kind::absent) {
        context.repeat(is_upper ? i + 1 : 0, is_upper ? n : i,
                       [&](int j) PIVLET_INLINE_LAMBDA { total = add(total, t.get(i, j), v(j)); });
      }
      totals(i) = total;
    });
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
    for_each_row(context, a, [&](const auto& rows) PIVLET_INLINE_LAMBDA {
      using V = typename std::decay_t<decltype(rows)>::value;
      auto total = constant<part_of<V>>(0);
      rows.for_each_column([&](int j, V entry) PIVLET_INLINE_LAMBDA {
        const V size = rows.spread(from_real<decltype(a.get(0, 0))>(v(j)));
        total = multiply_add(magnitude(entry), real_part(size), total);
      });
      rows.deliver([&](int i, R sum) PIVLET_INLINE_LAMBDA { product(i) = sum; }, total);
    });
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

/// Solves for `Count` columns of the identity from `first` on, interleaved to hide latency.
template <int Count, class Context, class Matrix, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert_columns(const Context& context,
                                                     triangles<Matrix> system, int first,
                                                     array_view<V> x) {
  using count = fixed_extent<Count>;
  const int n = context.order();
  const auto for_columns = [&](auto visit) PIVLET_INLINE_LAMBDA {
    for_each_from<count>(0, Count,
                         [&](int c) PIVLET_INLINE_LAMBDA { visit(c, least(first + c, n - 1)); });
  };
  const auto solve_row = [&](int i, diagonal_kind kind, int from, int to) PIVLET_INLINE_LAMBDA {
    if (kind == diagonal_kind::absent) return;
    V sums[std::size_t{Count}];
    for_columns([&](int c, int j) PIVLET_INLINE_LAMBDA { sums[c] = x(i, j); });
    context.repeat(from, to, [&](int k) PIVLET_INLINE_LAMBDA {
      const V entry = system.entries.get(i, k);
      for_columns([&](int c, int j) PIVLET_INLINE_LAMBDA {
        sums[c] = multiply_subtract(entry, x(k, j), sums[c]);
      });
    });
    if (kind == diagonal_kind::stored) {
      const divisor<V> pivot(system.entries.get(i, i));
      for_columns([&](int c, int /*j*/) PIVLET_INLINE_LAMBDA { sums[c] = pivot.divide(sums[c]); });
    }
    for_columns([&](int c, int j) PIVLET_INLINE_LAMBDA { x(i, j) = sums[c]; });
  };
  context.repeat(first, n,
                 [&](int i) PIVLET_INLINE_LAMBDA { solve_row(i, system.lower, first, i); });
  const int end = system.lower == diagonal_kind::absent ? least(first + Count, n) : n;
  context.repeat(0, end, [&](int done) PIVLET_INLINE_LAMBDA {
    solve_row(end - 1 - done, system.upper, end - done, end);
  });
}

/// X = U^-1 L^-1, by a solve for each column, which keeps L U X - I small (Higham, chapter 14).
template <class Context, class Matrix, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert(const Context& context, triangles<Matrix> system,
                                             array_view<V> x) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    const int n = context.order();
    context.sync();
    context.for_each_entry(
        n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA { x(i, j) = constant<V>(i == j ? 1 : 0); });
    if constexpr (Context::is_team) {
      system.solve(context, x, n);
    } else {
      constexpr int at_once = Context::is_unrolled ? 1 : 4;  // Enough to hide a CPU's latency.
      context.repeat(0, (n + at_once - 1) / at_once, [&](int part) PIVLET_INLINE_LAMBDA {
        invert_columns<at_once>(context, system, part * at_once, x);
      });
    }
  });
}

PIVLET_NAMESPACE_END
