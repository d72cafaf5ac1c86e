// A block's LU factorisation of a large matrix, as LAPACK's getrf, where there is a thread for each
// row. Each entry is rounded as in lu/team_factor.hpp.
//
// A panel of columns is factored in registers, a row in each thread. It then goes to shared memory,
// from where 16-byte loads broadcast it to threads that hold columns of U in registers.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/triangular/gpu_substitute.hpp"
#include "pivlet/detail/triangular/pivots.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class V>
class block_lu {
  static constexpr int width = panel_width<V>(largest_order);

  struct alignas(16) panel_row {
    V entries[std::size_t{width}];
  };
  /// A warp's best row for the next pivot.
  struct candidate {
    panel_row row;
    std::int64_t key;
    int home;  // Where it lies in the panel.
  };

 public:
  /// `memory` is that of a `panel`.
  __device__ static bool suits(const team& members, int n, const V* memory) {
    return n > warp_size && n <= members.in_whole_warps() && __isShared(memory) != 0;
  }

  /// Ends with a `sync`.
  template <class R>
  __device__ PIVLET_OUT_OF_LINE static void run(int rank, int threads, V* a, int pitch, int n,
                                                R* pivots, V* memory) {
    auto* const panel = ptx::computed_once(reinterpret_cast<panel_row*>(memory));
    PIVLET_ROLLED
    for (int first = 0; first < n; first += width) {
      V* const corner = ptx::pinned(a + first * (pitch + 1));
      const int rows = n - first;
      factor_panel(rank, corner, pitch, rows, reinterpret_cast<candidate*>(panel), pivots, first);
      __syncthreads();
      exchange_in_warps(rank, threads, a, pitch, n, pivots, first, least(first + width, n), false);
      __syncthreads();
      if (rows <= width) break;
      if (rank < rows) {
        const V* const source = ptx::pinned(corner + rank * pitch);
        V own[std::size_t{width}];
        for_each_of<width>([&](int j) { own[j] = source[j]; });
        write_pieces<width>(panel[rank].entries, own);
      }
      __syncthreads();
      if (rank < rows - width) solve_column(panel, ptx::pinned(corner + width + rank), pitch);
      __syncthreads();
      update_rest(rank, threads, panel + width, corner + width, pitch, rows - width);
      __syncthreads();
    }
  }

 private:
  /// Leaves the panel's rows where they are: a thread only tracks the `place` to which the
  /// exchanges will take its own. Each step shifts that row one register down, so that the steps
  /// can be a loop. Two sets of `candidates` alternate, so that a step needs one barrier.
  template <class R>
  __device__ PIVLET_INLINE static void factor_panel(int rank, V* corner, int pitch, int rows,
                                                    candidate* candidates, R* pivots, int first) {
    const int count = least(rows, +width);
    const int lane = rank % warp_size;
    const int last_warp = (rows - 1) / warp_size;
    const bool has_rows = rank - lane < rows;
    V* const own_row = ptx::pinned(corner + least(rank, rows - 1) * pitch);
    V own[std::size_t{width}] = {};
    if (rank < rows && count == width) {  // The addresses are then constant offsets.
      for_each_of<width>([&](int j) { own[j] = own_row[j]; });
    } else if (rank < rows) {
      for_each_of<width>([&](int j) { own[j] = own_row[least(j, count - 1)]; });
    }
    int place = rank < rows ? rank : -1;
    int chosen = 0;  // By the step whose number is this thread's rank.
    PIVLET_ROLLED
    for (int k = 0; k < count; ++k) {
      candidate* const in_use = candidates + (k & 1);
      if (has_rows) {
        const std::int64_t key = place >= k ? pivot_key(own[0], place) : -1;
        const std::int64_t best = largest_in_warp(key);
        candidate& offered = in_use[rank / warp_size * 2];
        if (lane == 0) offered.key = best;
        if (key == best && place >= k) {
          write_pieces<width>(offered.row.entries, own);
          offered.home = rank;
        }
      }
      __syncthreads();
      if (!has_rows) continue;
      const std::int64_t key = in_use[least(lane, last_warp) * 2].key;
      const std::int64_t best = largest_in_warp(key);
      const candidate& winner =
          in_use[(__ffs(static_cast<int>(__ballot_sync(whole_warp, key == best))) - 1) * 2];
      if (rank < count - k) corner[winner.home * pitch + k + rank] = winner.row.entries[rank];
      const int row = row_of_key(best);
      chosen = rank == k ? row : chosen;
      place = place == row ? k : place == k ? row : place;
      V upper[std::size_t{width}];
      read_pieces<width>(winner.row.entries, upper);
      const V multiplier = pivot_divisor(upper[0]).divide(own[0]);
      if (place > k) own_row[k] = multiplier;
      for_each_of<width>([&](int j) {
        if (j > 0) own[j - 1] = multiply_subtract(upper[j], multiplier, own[j]);
      });
    }
    if (rank < count) pivots[first + rank] = static_cast<R>(first + chosen);
  }

  /// Finishes the panel's rows of U in one column.
  __device__ PIVLET_INLINE static void solve_column(const panel_row* lower, V* column, int pitch) {
    V solved[std::size_t{width}];
    for_each_of<width>([&](int i) { solved[i] = column[i * pitch]; });
    for_each_of<width>([&](int i) {
      V row[std::size_t{width}];
      read_pieces<width>(lower[i].entries, row);
      for_each_of<width>([&](int k) {
        if (k < i) solved[i] = multiply_subtract(row[k], solved[k], solved[i]);
      });
      if (i > 0) column[i * pitch] = solved[i];
    });
  }

  /// Subtracts the product of `lower` and the panel's rows of U from the square below those. A
  /// thread keeps a few columns of U, `across` apart so that its neighbours' are next to them.
  __device__ PIVLET_INLINE static void update_rest(int rank, int threads, const panel_row* lower,
                                                   V* upper, int pitch, int order) {
    constexpr int kept = sizeof(V) <= 8 ? 4 : 2;
    constexpr int fewest_rows = 8;  // For each thread, to repay loading its columns.
    const int across = (order + kept - 1) / kept;
    const int down = least(threads / across, (order + fewest_rows - 1) / fewest_rows);
    const int top = rank / across;
    if (top >= down) return;
    V* places[kept];
    V columns[kept][std::size_t{width}];
#pragma unroll
    for (int q = 0; q < kept; ++q) {
      // Past the edge, a thread repeats its first column, and stores the same value again.
      const int j = rank - top * across;
      places[q] = ptx::pinned(upper + (j + q * across < order ? j + q * across : j));
      for_each_of<width>([&](int k) { columns[q][k] = places[q][k * pitch]; });
    }
    PIVLET_ROLLED
    for (int i = top; i < order; i += down) {
      const int offset = (width + i) * pitch;
      V sums[kept];
      V row[std::size_t{width}];
#pragma unroll
      for (int q = 0; q < kept; ++q) sums[q] = places[q][offset];
      read_pieces<width>(lower[i].entries, row);
#pragma unroll
      for (int q = 0; q < kept; ++q) {
        for_each_of<width>(
            [&](int k) { sums[q] = multiply_subtract(row[k], columns[q][k], sums[q]); });
        places[q][offset] = sums[q];
      }
    }
  }
};

PIVLET_NAMESPACE_END

#endif
