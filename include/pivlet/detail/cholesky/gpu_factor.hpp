// A block's Cholesky factorisation of a large matrix, as LAPACK's potrf, where there is a thread
// for each column. Each entry is rounded as in cholesky/team_factor.hpp.
//
// It finds a panel of rows of L^H at a time. A thread keeps its column of the panel in registers,
// subtracts all the earlier rows' products from it, and solves with the panel's triangle.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class V>
class block_cholesky {
  using R = part_of<V>;
  static constexpr int height = panel_width<V>(largest_order);
  using column = V[std::size_t{height}];

 public:
  __device__ static bool suits(const team& members, int n) {
    return n > warp_size && n <= members.in_whole_warps();
  }

  /// Returns whether every pivot was positive. Ends with a `sync`.
  __device__ PIVLET_OUT_OF_LINE static bool run(int rank, V* a, int pitch, int n) {
    // It is the first panel that is short, so that a whole one can always be loaded.
    PIVLET_ROLLED
    for (int first = 0, rows = (n - 1) % height + 1; first < n; first += rows, rows = height) {
      V* const corner = ptx::pinned(a + first * (pitch + 1));
      const bool has_column = first + rank < n;
      column own = {};
      if (first + rank / warp_size * warp_size < n) {
        const int j = least(rank, n - 1 - first);
        for_each_of<height>([&](int i) { own[i] = corner[i * pitch + j]; });
        if (__isShared(a) != 0) {
          subtract_rows(ptx::computed_once(a) + first, pitch, first, j, own,
                        [](const V* row, column& entries) {
                          for_each_of<height>([&](int i) { entries[i] = row[i]; });
                        });
        } else {  // Shuffles cost a third of what loads through a generic address do.
          subtract_rows(a + first, pitch, first, j, own, [&](const V* row, column& entries) {
            const V entry = row[rank & (height - 1)];
            for_each_of<height>([&](int i) { entries[i] = from_lane(i, entry); });
          });
        }
      }
      const auto store = [&](int k, V entry) {
        corner[rank * pitch + k] = conjugate(entry);
        corner[k * pitch + rank] = entry;
      };
      bool are_positive = true;
      if (rank < warp_size) {  // Its columns include the panel's triangle.
        __syncwarp();          // Other lanes have loaded the places that L takes.
        PIVLET_ROLLED
        for (int k = 0; k < rows; ++k) {
          const cholesky::pivot_root<R> pivot(from_lane(k, real_part(own[0])));
          are_positive = both(are_positive, pivot.is_usable);
          const V entry = select(rank == k, from_real<V>(pivot.root), own[0] * pivot.shrink);
          if (has_column && rank >= k) store(k, entry);
          shift_up(own, entry, [&](int i) { return from_lane(k + i, entry); });
        }
      }
      if (__syncthreads_or(!are_positive) != 0) return false;
      if (rank >= warp_size && has_column) {
        const V* diagonal = corner;
        PIVLET_ROLLED
        for (int k = 0; k < rows; ++k, diagonal += pitch + 1) {
          const V entry = own[0] * opaque(reciprocal_of_normal(real_part(diagonal[0])));
          shift_up(own, entry, [&](int i) { return diagonal[i]; });
          store(k, entry);
        }
      }
      __syncthreads();
    }
    return true;
  }

 private:
  /// `above` is the first of `count` finished rows, from the panel's first column on. The whole
  /// warp calls `read(row, entries)` for those above the panel's triangle.
  template <class Read>
  __device__ PIVLET_INLINE static void subtract_rows(const V* above, int pitch, int count, int j,
                                                     column& own, Read read) {
    const V* in_column = above + j;
    PIVLET_ROLLED
    for (int k = 0; k < count; ++k, above += pitch, in_column += pitch) {
      const V entry = *in_column;
      column of_row;
      read(above, of_row);
      for_each_of<height>(
          [&](int i) { own[i] = multiply_subtract(conjugate(of_row[i]), entry, own[i]); });
    }
  }

  /// Drops the finished top row, whose entry `i` places after the diagonal is `of_row(i)`, and
  /// takes its products from the others. So the next row is always on top, and the steps can be a
  /// loop.
  template <class OfRow>
  __device__ PIVLET_INLINE static void shift_up(column& own, V entry, OfRow of_row) {
    for_each_of<height>([&](int i) {
      if (i > 0) own[i - 1] = multiply_subtract(conjugate(of_row(i)), entry, own[i]);
    });
  }
};

PIVLET_NAMESPACE_END

#endif
