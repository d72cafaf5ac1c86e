// Row exchanges and forward substitution for a GPU team of at least one whole warp. Values pass
// within a warp by shuffles, which need no `sync`.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Applies the exchanges of the pivots from `first` to `last`, exclusive, or undoes them. A thread
/// takes a column. A vote finds the pivots that move a row, since often few do.
template <class V, class R>
__device__ PIVLET_OUT_OF_LINE void exchange_in_warps(int rank, int threads, V* x, int pitch,
                                                     int width, const R* pivots, int first,
                                                     int last, bool undo) {
  if (rank >= threads) return;
  const int lane = rank % warp_size;
  PIVLET_ROLLED
  for (int j = rank; j - lane < width; j += threads) {
    PIVLET_ROLLED
    for (int done = 0; done < last - first; done += warp_size) {
      // The highest lane has the next pivot, since the highest bit is the quickest to find.
      const int lowest = undo ? last - warp_size - done : first + done + warp_size - 1;
      const int step = undo ? 1 : -1;
      const int own = lowest + lane * step;
      const bool is_move = first <= own && own < last && static_cast<int>(pivots[own]) != own;
      unsigned moves = __ballot_sync(whole_warp, is_move);
      if (j >= width) continue;
      V* const column = ptx::pinned(x + j);
      PIVLET_ROLLED
      while (moves != 0) {
        const int bit = warp_size - 1 - __clz(static_cast<int>(moves));
        moves ^= 1U << bit;
        const int k = lowest + bit * step;
        V& one = column[k * pitch];
        V& other = column[static_cast<int>(pivots[k]) * pitch];
        const V kept = one;
        one = other;
        other = kept;
      }
    }
  }
}

/// Solves a warp's own rows, `count` in all, whose `sum`s lack only each other's terms. `row`
/// starts at the first of their columns.
template <int Unroll, class Matrix, class V, class Finish>
__device__ PIVLET_INLINE V solve_in_warp(Matrix row, int lane, int count, V sum, Finish finish) {
#pragma unroll Unroll
  for (int k = 0; k < count - 1; ++k) {
    const V solved = from_lane(k, finish(sum));
    sum = select(k < lane, multiply_subtract(row.get(0), solved, sum), sum);
    row = row.from(0, 1);
  }
  return finish(sum);
}

/// Solves with the lower triangle of `t` for one right-hand side, with a row's sum in each thread.
/// Entries near the diagonal of the other triangle are loaded, and ignored. Starts and ends with a
/// `sync`.
template <class Matrix, class V, class R>
__device__ PIVLET_OUT_OF_LINE void substitute_in_warps(const team members, const Matrix t, int n,
                                                       bool is_unit, V* x, int pitch,
                                                       const probe_rhs<R> probe) {
  const int threads = members.in_whole_warps();
  const int lane = members.rank() % warp_size;
  members.sync();
  PIVLET_ROLLED
  for (int top = 0; top < n; top += threads) {
    const int i = top + members.rank();
    const int own_first = members.rank() < threads && i - lane < n ? i - lane : -1;
    const int row = least(i, n - 1);
    const bool has_row = own_first >= 0 && i < n;
    V sum = has_row ? x[i * pitch] : constant<V>(0);
    PIVLET_ROLLED
    for (int first = 0; first < least(top + threads, n); first += warp_size) {
      Matrix terms = t.from(row, first);
      if (first == own_first) {
        const int count = least(n - first, +warp_size);
        const divisor<V> pivot(is_unit ? constant<V>(1) : diagonal_of(t, row));
        const auto divide = [&](V value) { return is_unit ? value : pivot.divide(value); };
        if (probe.is_added) {
          const R size = probe.size(row);
          sum = solve_in_warp<1>(terms, lane, count, sum,
                                 [&](V value) { return divide(value + direction(value) * size); });
        } else {
          sum = solve_in_warp<4>(terms, lane, count, sum, divide);
        }
        if (has_row) x[i * pitch] = sum;
      }
      if (first >= top) members.sync();
      if (first >= own_first) continue;
      const V solved = x[(first + lane) * pitch];
#pragma unroll 8
      for (int k = 0; k < warp_size; ++k) {
        sum = multiply_subtract(terms.get(0), from_lane(k, solved), sum);
        terms = terms.from(0, 1);
      }
    }
  }
}

PIVLET_NAMESPACE_END

#endif
