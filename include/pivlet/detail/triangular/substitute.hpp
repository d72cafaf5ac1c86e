// Solving with triangular factors (Higham, chapter 8). One forward substitution serves every case:
// an upper triangle is a lower one read backwards, and a transpose exchanges the strides.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/triangular/cpu_substitute.hpp"
#include "pivlet/detail/triangular/gpu_substitute.hpp"
#include "pivlet/detail/triangular/lane_substitute.hpp"
#include "pivlet/detail/triangular/pivots.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"
#include "pivlet/detail/triangular/subwarp_substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// For a team: solves with the lower triangle of `t`, in place. Starts and ends with a `sync`.
template <class Context, class Matrix, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_forward(const Context& context, Matrix t,
                                                         bool is_unit, array_view<V> panel,
                                                         int columns, probe_rhs<R> probe) {
#if defined(__CUDACC__)
  if constexpr (Context::is_parallel) {
    if (columns == 1 && context.in_whole_warps() > 0) {
      return device::substitute_in_warps(context.members(), t, context.order(), is_unit, panel.data,
                                         panel.row_stride, probe);
    }
  }
#endif
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    const int n = context.order();
    int solved = 0;
#if PIVLET_SIMD_BYTES != 0
    if constexpr (has_simd_passes<Context, entry_of<decltype(source_of(t))>>)
      solved = host::substitute_by_simd(t, n, is_unit, panel, columns, probe);
    if (solved == columns) return;
#endif
    const array_view<V> x = panel.from(0, solved);
    const int width = columns - solved;
    const auto solve_rows = [&](int first, int last) PIVLET_INLINE_LAMBDA {
      if constexpr (Context::is_parallel) {
        if (context.rank() >= width) return;
      }
      context.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA {
        context.for_each(0, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
          V sum = x(i, rhs);
          context.repeat(first, i, [&](int k) PIVLET_INLINE_LAMBDA {
            sum = multiply_subtract(t.get(i, k), x(k, rhs), sum);
          });
          if (probe.is_added) sum = sum + direction(sum) * probe.size(i);
          x(i, rhs) = sum;
        });
        if (is_unit) return;
        const divisor<V> pivot(diagonal_of(t, i));
        context.for_each(
            0, width, [&](int rhs) PIVLET_INLINE_LAMBDA { x(i, rhs) = pivot.divide(x(i, rhs)); });
      });
    };

    // A few rows are solved by one member for each right-hand side; then all update the rest.
    // A square panel gives each member of a subwarp a column, so they need no `sync`.
    const int rows_between_syncs = Context::is_parallel && width == n ? 32 : 8;
    for (int first = 0; first < n; first += rows_between_syncs) {
      const int last = least(first + rows_between_syncs, n);
      context.sync();
      solve_rows(first, last);
      context.sync();
      if (last == n) break;
      context.apply(product_update<Matrix, V>{t.from(last, first), x.from(first, 0),
                                              x.from(last, 0), n - last, width, last - first});
    }
  });
}

/// Applies the row exchanges of a factorisation, or undoes them. `pivots(k)` may be less than `k`
/// only if `AnyRow`. Starts and ends with a `sync`.
template <bool AnyRow = false, class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void permute(const Context& context, array_view<R> pivots,
                                              bool undo, array_view<V> x,
                                              [[maybe_unused]] int width) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    [[maybe_unused]] const int n = context.order();
    context.sync();
    if constexpr (is_subwarp<Context>) {
      permute_in_subwarp(context, pivots, undo, x);
    } else if constexpr (Context::is_parallel) {
      exchange_in_turn(context, x, width, pivots, undo ? n - 1 : 0, n, undo ? -1 : 1);
    } else {
      const auto step = [&](int k) PIVLET_INLINE_LAMBDA {
        if constexpr (Context::is_team) {
          // One CPU thread is faster without branches.
          if (has_simd_passes<Context, R> && width == 1)
            return exchange(x(k), x(static_cast<int>(pivots(k))));
          exchange_rows(context, x, width, k, pivots(k), 0);
        } else if (AnyRow && PIVLET_UNLIKELY(any(pivots(k) < constant<R>(k)))) {
          exchange_rows(context, x, 1, k, pivots(k), 0);
        } else {
          exchange_rows(context, x, 1, k, pivots(k), k + 1);
        }
      };
      if (undo) {
        context.repeat(0, n, [&](int k) PIVLET_INLINE_LAMBDA { step(n - 1 - k); });
      } else {
        context.repeat(0, n, step);
      }
    }
    context.sync();
  });
}

/// The product of a lower and an upper triangle that share one square of storage.
template <class Matrix>
struct triangles {
  Matrix entries;
  diagonal_kind lower;
  diagonal_kind upper;

  PIVLET_HOST_DEVICE PIVLET_INLINE triangles transposed() const {
    return {entries.transposed(), upper, lower};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_pair() const {
    return lower != diagonal_kind::absent && upper != diagonal_kind::absent;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool has_stored_diagonal() const {
    return lower == diagonal_kind::stored || upper == diagonal_kind::stored;
  }

  /// Solves L U x = b in place. A team adds any `probe` in the first triangle that is present; its
  /// `sizes` may be given only if that is the lower one.
  template <class Context, class V, class R = part_of<V>>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(const Context& context, array_view<V> x,
                                              [[maybe_unused]] int width,
                                              [[maybe_unused]] probe_rhs<R> probe = {}) const {
    if constexpr (is_subwarp<Context>) {
      if (lower != diagonal_kind::absent)
        substitute_in_subwarp(context, entries, std::false_type{}, lower == diagonal_kind::unit, x);
      if (upper != diagonal_kind::absent)
        substitute_in_subwarp(context, entries, std::true_type{}, upper == diagonal_kind::unit, x);
    } else if constexpr (!Context::is_team) {
      lane_triangles<Context, triangles, V>(context, *this).template solve<1>(x);
    } else if (const int n = context.order(); n > 0) {
      if (lower != diagonal_kind::absent) {
        substitute_forward(context, entries, lower == diagonal_kind::unit, x, width, probe);
        probe = {};
      }
      if (upper != diagonal_kind::absent) {
        substitute_forward(context, backwards(entries, n), upper == diagonal_kind::unit,
                           x.upside_down(n), width, probe);
      }
    }
  }

  template <class Context, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve_transposed(const Context& context, array_view<V> x,
                                                         probe_rhs<part_of<V>> probe = {}) const {
    transposed().solve(context, x, 1, probe);
  }
};

/// Whether a checked solve for one right-hand side pairs its substitutions with those of the
/// estimates. A CPU thread mostly waits for the row before, so a second column costs it little.
template <class V, class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool solves_in_pairs(const Context& context) {
  return has_simd_passes<Context, V> && !is_complex<V> && is_padded<Context>(context.order()) &&
         context.columns() == 1;
}

/// Solves with A, given PA = LU in scratch memory.
template <class V, class R>
struct factored_matrix {
  array_view<V> lu;
  array_view<R> pivots;

  PIVLET_HOST_DEVICE PIVLET_INLINE triangles<array_view<V>> both_triangles() const {
    return {lu, diagonal_kind::unit, diagonal_kind::stored};
  }

  /// Where `solves_in_pairs`, a `second` column may be given, and is solved for in the same pass.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(const Context& context, array_view<V> x, int width,
                                              [[maybe_unused]] V* second = nullptr) const {
#if PIVLET_SIMD_BYTES != 0
    if constexpr (has_simd_passes<Context, V> && !is_complex<V>) {
      if (second != nullptr)
        return host::solve_pair(lu, pivots.data, context.order(), x.data, second);
    }
#endif
    permute(context, pivots, false, x, width);
    both_triangles().solve(context, x, width);
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve_transposed(const Context& context, array_view<V> x,
                                                         probe_rhs<part_of<V>> probe = {}) const {
    both_triangles().solve_transposed(context, x, probe);
    permute(context, pivots, true, x, 1);
  }
};

PIVLET_NAMESPACE_END
