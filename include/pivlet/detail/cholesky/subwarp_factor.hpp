// A = L L^H and the inverse from it, by a subwarp, as cholesky/factor.hpp describes.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/gpu/subwarp_square.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Each lane holds a few rows in registers. Each step's column of L goes to the square as a row of
/// L^H, from where all the lanes read it.
///
/// If `FindsDiagonal`, a row goes on being updated after its own step, which it skips. Its later
/// multipliers are then its row of L^-H, times minus its pivot.
template <class Square, bool FindsDiagonal>
struct subwarp_cholesky {
  using V = typename Square::value;
  using T = part_of<V>;
  static constexpr int lane_rows = Square::lane_rows;

  struct findings {
    T inverse_diagonal[std::size_t{lane_rows}];
    bool is_positive;
  };

  __device__ PIVLET_OUT_OF_LINE static findings run(V* generic, int padding, int skipped) {
    V* const square = ptx::computed_once(generic);
    const rank_tests<typename Square::members> rank{};
    typename Square::lines rows;
    T pivots[std::size_t{lane_rows}];
    T squares[std::size_t{lane_rows}] = {};  // Of the later multipliers.
    Square::pad_with_identity(square, padding);
    Square::read_rows(square, rows);
#pragma unroll
    for (T& pivot : pivots) pivot = 1;
    Square::members::sync();

#pragma unroll
    for (int k = 0; k < Square::capacity; ++k) {
      if (Square::skips(k, skipped)) continue;
      const int slot = k / Square::lanes;
      const bool is_owner = rank.is(k % Square::lanes) != 0;
      const T pivot = Square::members::from(k % Square::lanes, real_part(rows[slot][k]));
      if (is_owner) pivots[slot] = pivot;
      const T root = square_root(pivot);
      const T shrink = reciprocal_of_normal(root);
      V multipliers[std::size_t{lane_rows}];
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        multipliers[r] = rows[r][k] * shrink;
        const bool is_diagonal = r == slot && is_owner;
        // What lands below the diagonal is overwritten at the end.
        const V entry = is_diagonal ? from_real<V>(root) : conjugate(multipliers[r]);
        if (r >= slot) write_pieces<1>(square + k * Square::pitch + Square::own(r), &entry);
        if (FindsDiagonal && is_diagonal) multipliers[r] = constant<V>(0);
        if (FindsDiagonal && Square::template has<region::above_diagonal>(rank, r, k))
          squares[r] = add_squared_modulus(multipliers[r], squares[r]);
      }
      Square::members::sync();
      // Without the diagonal, nothing uses a row's entries past its own step, and they are dropped.
      piece<V, Square::wide> upper;
#pragma unroll
      PIVLET_FOR_FROM (j, k + 1, Square::capacity) {
        if (j == k + 1 || j % Square::wide == 0) upper = Square::piece_of(square, k, j);
#pragma unroll
        for (int r = 0; r < lane_rows; ++r)
          rows[r][j] =
              multiply_subtract(multipliers[r], upper.values[j % Square::wide], rows[r][j]);
      }
    }

    findings found{{}, true};
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      found.is_positive = both(found.is_positive, detail::is_positive(pivots[r]));
      if constexpr (FindsDiagonal) {
        // A complex row is not exactly the conjugate of its column, which can cost this much.
        constexpr T slack = is_complex<V> ? 1.25 : 1;
        const T inverse = reciprocal_of_normal(pivots[r]);
        found.inverse_diagonal[r] = multiply_add(squares[r], inverse, T{1}) * inverse * slack;
      }
    }
    return found;
  }
};

template <class Context, class V, class... Diagonal>
__device__ PIVLET_INLINE bool cholesky_in_subwarp(const Context& context, array_view<V> a,
                                                  Diagonal... inverse_diagonal) {
  const auto found = subwarp_cholesky<typename Context::layout, sizeof...(Diagonal) != 0>::run(
      context.start_of(a), context.padding(), context.skipped());
  context.reflect(a, region::above_diagonal);
  context.for_each(0, context.order(), [&]([[maybe_unused]] int r) PIVLET_INLINE_LAMBDA {
    ((inverse_diagonal(r) = found.inverse_diagonal[r]), ...);
  });
  return context.all(found.is_positive);
}

/// Each lane holds its columns of X, from the last row up. It leaves only the upper triangle.
template <class Square, class V>
__device__ PIVLET_OUT_OF_LINE void invert_upper_triangle(V* generic, int skipped) {
  using T = part_of<V>;
  V* const square = ptx::computed_once(generic);
  typename Square::lines x = {};
#pragma unroll
  for (int k = Square::capacity - 1; k >= 0; --k) {
    if (Square::skips(k, skipped)) continue;
    V* const row = square + k * Square::pitch;
    const int slot = k / Square::lanes;
    V upper[std::size_t{Square::capacity}];
    Square::read_line(row, 1, upper);
    const T shrink = reciprocal_of_normal(real_part(upper[k]));
    V growth = constant<V>(0);
#pragma unroll
    PIVLET_FOR_FROM (r, slot, Square::lane_rows) {
      V sum = constant<V>(0);
#pragma unroll
      PIVLET_FOR_FROM (m, k + 1, Square::capacity) sum = multiply_subtract(upper[m], x[r][m], sum);
      growth = multiply_subtract(row[Square::own(r)], conjugate(sum), growth);
      x[r][k] = sum * shrink;
    }
    const T diagonal = (Square::members::sum(real_part(growth)) + 1) * shrink * shrink;
    const bool is_owner = Square::members::rank() == k % Square::lanes;
    if (is_owner) x[slot][k] = from_real<V>(diagonal);
    Square::members::sync();
#pragma unroll
    PIVLET_FOR_FROM (r, slot, Square::lane_rows) write_pieces<1>(row + Square::own(r), &x[r][k]);
    Square::members::sync();
    if (is_owner) {
      Square::read_line(row, 1, upper);
#pragma unroll
      PIVLET_FOR_FROM (m, k + 1, Square::capacity) x[slot][m] = conjugate(upper[m]);
    }
  }
}

template <class Context, class V>
__device__ PIVLET_INLINE void invert_cholesky_in_subwarp(const Context& context, array_view<V> a) {
  invert_upper_triangle<typename Context::layout>(context.start_of(a), context.skipped());
  context.reflect(a, region::above_diagonal);
}

PIVLET_NAMESPACE_END

#endif
