// Solving with triangular factors. One forward substitution serves every case: an upper triangle is
// a lower one read backwards, and a transpose exchanges the strides.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/mapped_matrix.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/solo_team.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

/// Between 1 and 1.5. A probe's entries differ by these, so that the symmetries of a structured
/// matrix do not make them cancel. They are hashed, since evenly spaced ones have simple relations.
template <class T>
PIVLET_HOST_DEVICE constexpr T hashed_size(int row) {
  const std::uint32_t mixed = static_cast<std::uint32_t>(row + 1) * 0x9e3779b9U;
  return T{1} + static_cast<T>(((mixed ^ mixed >> 15) * 0x85ebca6bU) >> 10) / (1 << 23);
}

/// A float holds each exactly.
struct hashed_sizes {
  float of_row[std::size_t{largest_order}] = {};

  constexpr hashed_sizes() {
    for (int row = 0; row < largest_order; ++row) of_row[row] = hashed_size<float>(row);
  }
};
inline constexpr hashed_sizes size_table;

template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE T irregular_size(int row) {
#if defined(__CUDA_ARCH__)
  return hashed_size<T>(row);
#else
  return size_table.of_row[row];
#endif
}

/// For a probe, whose right-hand side is made up during the solve: each row adds a source that
/// points the way its sum already does, so that a small pivot cannot go unnoticed.
template <class R>
struct sources {
  bool are_added = false;
  const R* sizes = nullptr;  // Of each row's source, if not 1.

  PIVLET_HOST_DEVICE PIVLET_INLINE R size(int row) const {
    const R irregular = constant<R>(irregular_size<scalar_of<R>>(row));
    return sizes == nullptr ? irregular : irregular * sizes[row];
  }
};

/// Solves rows `first` to `last` for one right-hand side, a row in each member of the team's front.
template <class Scope, class Matrix, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void solve_rows_in_front(const Scope& scope, Matrix t,
                                                          bool is_unit, array_view<V> x,
                                                          sources<R> source, int first, int last) {
  if (scope.rank() >= Scope::front_size) return;
  const int i = least(first + scope.rank(), last - 1);
  const divisor<V> pivot(is_unit ? constant<V>(1) : diagonal_of(t, i));
  const R size = source.size(i);
  const auto finished = [&](V sum) {
    if (source.are_added) sum = sum + direction(sum) * size;
    return is_unit ? sum : pivot.divide(sum);
  };
  const bool has_row = first + scope.rank() < last;
  V sum = has_row ? x(i) : constant<V>(0);
  const Matrix row = t.from(i, first);
  PIVLET_ROLLED
  for (int k = 0; first + k + 1 < last; ++k) {
    const bool is_below = first + k < i;
    const V coefficient = is_below ? row.get(0, k) : constant<V>(0);
    const V solved = scope.from_front(k, finished(sum));
    if (is_below) sum = multiply_subtract(coefficient, solved, sum);
  }
  if (has_row) x(i) = finished(sum);
}

/// Solves with the lower triangle of `t`, in place. Starts and ends with a `sync`.
template <class Scope, class Matrix, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_forward(const Scope& scope, Matrix t, bool is_unit,
                                                         array_view<V> x, int width,
                                                         sources<R> source) {
  if constexpr (has_kernels<Scope, V> && std::is_same_v<entry_of<Matrix>, V>) {
    if (is_padded<Scope>(scope.order()) &&
        kernels_of<Scope, V>::substitute(read_only(t), scope.order(), is_unit, x, width, source))
      return;
  }
  compiled_once<Scope>([=]() PIVLET_INLINE_LAMBDA {
    const int n = scope.order();
    const auto solve_rows = [&](int first, int last) PIVLET_INLINE_LAMBDA {
      scope.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA {
        scope.for_each(0, Scope::is_team ? width : 1, [&](int side) PIVLET_INLINE_LAMBDA {
          V sum = x(i, side);
          scope.repeat(first, i, [&](int k) PIVLET_INLINE_LAMBDA {
            sum = multiply_subtract(t.get(i, k), x(k, side), sum);
          });
          if (source.are_added) sum = sum + direction(sum) * source.size(i);
          x(i, side) = sum;
        });
        if (is_unit) return;
        const divisor<V> pivot(diagonal_of(t, i));
        scope.for_each(0, Scope::is_team ? width : 1, [&](int side) PIVLET_INLINE_LAMBDA {
          x(i, side) = pivot.divide(x(i, side));
        });
      });
    };

    if constexpr (Scope::is_team) {
      // A few rows are solved by one member for each right-hand side; then all update the rest.
      int rows_between_syncs = 8;
      bool uses_front = false;
      if constexpr (Scope::is_parallel) {
        uses_front = width == 1 && scope.has_front();
        if (uses_front) rows_between_syncs = Scope::front_size;
        // A right-hand side for each row keeps a tile's members busy without any `sync`.
        if (width == n) rows_between_syncs = Scope::front_size;
      }
      for (int first = 0; first < n; first += rows_between_syncs) {
        const int last = least(first + rows_between_syncs, n);
        scope.sync();
        if constexpr (Scope::is_parallel) {
          if (uses_front) solve_rows_in_front(scope, t, is_unit, x, source, first, last);
        }
        if (!uses_front) solve_rows(first, last);
        scope.sync();
        if (last == n) break;
        scope.apply(product_update<Matrix, V>{t.from(last, first), x.from(first, 0),
                                              x.from(last, 0), n - last, width, last - first});
      }
    } else {
      solve_rows(0, n);
    }
  });
}

/// Applies the row exchanges of a factorisation, or undoes them. `pivots(k)` may be below `k` only
/// if `AnyRow`. Starts and ends with a `sync`.
template <bool AnyRow = false, class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void permute(const Scope& scope, array_view<R> pivots, bool undo,
                                              array_view<V> x, int width) {
  compiled_once<Scope>([=]() PIVLET_INLINE_LAMBDA {
    [[maybe_unused]] const auto step = [&](int k) PIVLET_INLINE_LAMBDA {
      if constexpr (has_kernels<Scope, R>) {  // One CPU thread, which is faster without branches.
        if (width == 1) return exchange(x(k), x(static_cast<int>(pivots(k))));
      }
      exchange_rows(scope, x, Scope::is_team ? width : 1, k, pivots(k), AnyRow ? 0 : k + 1);
    };
    const int n = scope.order();
    scope.sync();
    if constexpr (Scope::is_parallel) {
      exchange_in_turn(scope, x, width, pivots, undo ? n - 1 : 0, n, undo ? -1 : 1);
    } else if (undo) {
      scope.repeat(0, n, [&](int k) PIVLET_INLINE_LAMBDA { step(n - 1 - k); });
    } else {
      scope.repeat(0, n, step);
    }
    scope.sync();
  });
}

/// What a triangle has for its diagonal, if it is there at all.
enum class stage : std::uint8_t { absent, unit, stored };

/// The product of a lower and an upper triangle that share one square of storage.
template <class Matrix>
struct triangles {
  Matrix entries;
  stage lower;
  stage upper;

  PIVLET_HOST_DEVICE PIVLET_INLINE triangles transposed() const {
    return {entries.transposed(), upper, lower};
  }

  /// Any sources go into the first triangle. Their sizes need a lower one.
  template <class Scope, class V, class R = part_of<V>>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(const Scope& scope, array_view<V> x, int width,
                                              sources<R> source = {}) const {
    const int n = scope.order();
    if (n == 0) return;
    if (lower != stage::absent) {
      substitute_forward(scope, entries, lower == stage::unit, x, width, source);
      source = {};
    }
    if (upper != stage::absent) {
      const Matrix backwards = entries.upside_down(n).transposed().upside_down(n).transposed();
      substitute_forward(scope, backwards, upper == stage::unit, x.upside_down(n), width, source);
    }
  }

  template <class Scope, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve_transposed(const Scope& scope, array_view<V> x,
                                                         sources<part_of<V>> source = {}) const {
    transposed().solve(scope, x, 1, source);
  }
};

/// Whether the checks' solves for the one right-hand side go in pairs. One CPU thread mostly waits
/// for the row before, so a second column costs it little.
template <class V, class Scope>
PIVLET_HOST_DEVICE PIVLET_INLINE bool takes_riders(const Scope& scope) {
  return has_kernels<Scope, V> && is_padded<Scope>(scope.order()) && scope.columns() == 1;
}

/// The matrix whose factorisation is in scratch memory.
template <class V, class R>
struct factored_matrix {
  array_view<V> lu;
  array_view<R> pivots;

  PIVLET_HOST_DEVICE PIVLET_INLINE triangles<array_view<V>> both_triangles() const {
    return {lu, stage::unit, stage::stored};
  }

  /// Only where `takes_riders`, a second column can ride along with a single one.
  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve(const Scope& scope, array_view<V> x, int width,
                                              [[maybe_unused]] V* rider = nullptr) const {
    if constexpr (has_kernels<Scope, V>) {
      if (rider != nullptr)
        return kernels_of<Scope, V>::solve_pair(*this, scope.order(), x.data, rider);
    }
    permute(scope, pivots, false, x, width);
    both_triangles().solve(scope, x, width);
  }

  template <class Scope>
  PIVLET_HOST_DEVICE PIVLET_INLINE void solve_transposed(const Scope& scope, array_view<V> x,
                                                         sources<part_of<V>> source = {}) const {
    both_triangles().solve_transposed(scope, x, source);
    permute(scope, pivots, true, x, 1);
  }
};

}  // namespace pivlet::PIVLET_DETAIL::lu
