// Row exchanges, solves with triangular factors, and their inverse, by a subwarp.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/gpu/subwarp_square.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Sets `pivots(k, 1)` from the exchanges: each lane follows its own rows through them.
template <class Context, class R>
__device__ PIVLET_INLINE void find_destinations(const Context& context, array_view<R> pivots) {
  using square = typename Context::layout;
  int exchanged[std::size_t{square::capacity}];
  context.share(
      [&](int r) PIVLET_INLINE_LAMBDA { return static_cast<int>(pivots(r)) - context.row_of(r); },
      exchanged);
#pragma unroll
  for (int r = 0; r < square::lane_rows; ++r) {
    int place = square::own(r);
#pragma unroll
    for (int k = 0; k < square::capacity; ++k) {
      if (place == k || place == k + exchanged[k]) place ^= k ^ (k + exchanged[k]);
    }
    pivots(r, 1) = static_cast<R>(place - context.padding());
  }
}

template <class Context, class V, class R>
__device__ PIVLET_INLINE void permute_in_subwarp(const Context& context, array_view<R> pivots,
                                                 bool undo, array_view<V> x) {
  V* const line = context.template line<V>();
  const auto place = [&](int r, bool is_exchanged) PIVLET_INLINE_LAMBDA -> V& {
    return line[is_exchanged ? static_cast<int>(pivots(r, 1)) : context.row_of(r)];
  };
  context.sync();
  context.for_each(0, context.order(), [&](int r) PIVLET_INLINE_LAMBDA { place(r, !undo) = x(r); });
  context.sync();
  context.for_each(0, context.order(), [&](int r) PIVLET_INLINE_LAMBDA { x(r) = place(r, undo); });
}

/// Solves with one triangle, in place. Each unknown is broadcast, and the rows beyond it subtract
/// its products.
template <bool IsUpper, class Context, class Matrix, class V>
__device__ PIVLET_INLINE void substitute_in_subwarp(const Context& context, Matrix t,
                                                    std::bool_constant<IsUpper> /*is_upper*/,
                                                    bool is_unit, array_view<V> x) {
  using square = typename Context::layout;
  constexpr region part = IsUpper ? region::above_diagonal : region::below_diagonal;
  typename square::lines rows;
  V sums[std::size_t{square::lane_rows}];
  divisor<V> pivots[std::size_t{square::lane_rows}];
#pragma unroll
  for (int r = 0; r < square::lane_rows; ++r) {
    context.read_row(source_of(t), r, rows[r]);
    sums[r] = context.has_row(r) ? x(r) : constant<V>(0);
    pivots[r] = divisor<V>(context.has_row(r) ? diagonal_of(t, context.row_of(r)) : constant<V>(1));
  }
  const auto unknown = [&](int r) PIVLET_INLINE_LAMBDA {
    return is_unit ? sums[r] : pivots[r].divide(sums[r]);
  };
#pragma unroll
  for (int step = 0; step < square::capacity - 1; ++step) {
    const int k = IsUpper ? square::capacity - 1 - step : step;
    const V solved = square::members::from(k % square::lanes, unknown(k / square::lanes));
#pragma unroll
    for (int r = 0; r < square::lane_rows; ++r) {
      if (square::template has<part>(context.rank(), r, k))
        sums[r] = multiply_subtract(as_read_from(t, rows[r][k]), solved, sums[r]);
    }
  }
  context.for_each(0, context.order(), [&](int r) PIVLET_INLINE_LAMBDA { x(r) = unknown(r); });
}

/// Each lane solves for its own columns of the identity, while the factors' rows are broadcast. If
/// `IsExchanged`, they are an LU's, and the identity's rows have been exchanged.
template <class Square, bool IsExchanged>
struct subwarp_inverse {
  using V = typename Square::value;
  static constexpr int capacity = Square::capacity;
  static constexpr int lane_rows = Square::lane_rows;

  /// The rows in which this lane's columns have their ones.
  struct ones {
    int rows[std::size_t{lane_rows}];
  };

  /// `inverse` may be `factors`.
  __device__ PIVLET_OUT_OF_LINE static void run(const V* factors, V* inverse, diagonal_kind lower,
                                                diagonal_kind upper, ones start, int padding,
                                                int skipped) {
    factors = ptx::computed_once(factors);
    typename Square::lines x;
    divisor<V> pivots[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      pivots[r] =
          divisor<V>(Square::own(r) < padding ? constant<V>(1)
                                              : factors[Square::own(r) * (Square::pitch + 1)]);
      const unsigned one = ptx::computed_once(1U << (IsExchanged ? start.rows[r] : Square::own(r)));
#pragma unroll
      for (int i = 0; i < capacity; ++i)
        x[r][i] =
            constant<V>((IsExchanged || i / Square::lanes == r) && (one & 1U << i) != 0 ? 1 : 0);
    }
    if constexpr (!IsExchanged) {
      if (lower != diagonal_kind::absent)
        substitute<false>(factors, pivots, lower == diagonal_kind::unit, skipped, x);
      if (upper != diagonal_kind::absent)
        substitute<true>(factors, pivots, upper == diagonal_kind::unit, skipped, x);
    } else {
      substitute<false>(factors, pivots, true, skipped, x);
      substitute<true>(factors, pivots, false, skipped, x);
    }
    Square::members::sync();
    inverse = ptx::computed_once(inverse);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r)
      Square::write_line(inverse + Square::own(r), Square::pitch, x[r]);
    Square::members::sync();
  }

 private:
  template <bool IsUpper>
  __device__ PIVLET_INLINE static void substitute(const V* factors, const divisor<V>* pivots,
                                                  bool is_unit, int skipped,
                                                  typename Square::lines& x) {
    // Without exchanges, going forward, every lane's column r is zero above its own rows.
    const auto is_zero_at = [](int r, int i) {
      return !IsUpper && !IsExchanged && i < r * Square::lanes;
    };
#pragma unroll
    for (int step = 0; step < capacity; ++step) {
      const int i = IsUpper ? capacity - 1 - step : step;
      if (Square::skips(i | 3, skipped))
        continue;  // Four rows at a time, so that their sums overlap.
      piece<V, Square::wide> entries;
#pragma unroll
      for (int done = 0; done < step; ++done) {
        const int k = IsUpper ? capacity - 1 - done : done;
        if (done % Square::wide == 0) entries = Square::piece_of(factors, i, k);
#pragma unroll
        for (int r = 0; r < lane_rows; ++r) {
          if (!is_zero_at(r, k))
            x[r][i] = multiply_subtract(entries.values[k % Square::wide], x[r][k], x[r][i]);
        }
      }
      if (is_unit) continue;
      const divisor<V> pivot = Square::members::from(i % Square::lanes, pivots[i / Square::lanes]);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        if (!is_zero_at(r, i)) x[r][i] = pivot.divide(x[r][i]);
      }
    }
  }
};

template <class Context, class System, class V, class... Pivots>
__device__ PIVLET_INLINE void invert_in_subwarp(const Context& context, System system,
                                                array_view<V> x, Pivots... pivots) {
  using routine = subwarp_inverse<typename Context::layout, sizeof...(Pivots) != 0>;
  typename routine::ones start{};
#pragma unroll
  for (int r = 0; r < Context::layout::lane_rows; ++r)
    ((start.rows[r] = context.padding() +
                      (context.has_row(r) ? static_cast<int>(pivots(r, 1)) : context.row_of(r))),
     ...);
  context.sync();
  routine::run(context.start_of(system.entries), context.start_of(x), system.lower, system.upper,
               start, context.padding(), context.skipped());
}

PIVLET_NAMESPACE_END

#endif
