// The infinity norm of the inverse of a unit lower triangular factor, by a subwarp.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/gpu/pivot_rows.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The whole warp calls everything here. L overwrites U in shared memory, so finish with U first.
template <class T, class Kernel>
class lower_inverse {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int wide = widest_piece<T>;
  using members = members_of<Kernel>;
  using triangle = typename upper_triangles<T, Kernel>::triangle;

 public:
  __device__ PIVLET_INLINE explicit lower_inverse(triangle memory) : memory_(memory) {}

  /// Only the entries left of the diagonal matter.
  __device__ PIVLET_INLINE void set_row(int row, const T* entries) const {
#pragma unroll
    for (int j = 0; j < capacity; j += wide)
      ptx::store_if(j < row, &of_row(row, j), piece_at<wide>(entries, j).values);
  }

  /// The largest row sum of |L^-1|. Row i solves y L = e_i, and is zero past column i. Lane l takes
  /// rows l, l + lanes and so on, so that all lanes can skip the same zeros.
  __device__ PIVLET_INLINE T norm() const {
    T y[std::size_t{lane_rows}][std::size_t{capacity}];
    T sums[std::size_t{lane_rows}] = {};
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
#pragma unroll
      for (int j = 0; j < capacity; ++j)
        y[r][j] = j / Kernel::lanes == r && j % Kernel::lanes == members::rank() ? T{1} : T{0};
    }
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      piece<T, wide> lower;
#pragma unroll
      for (int j = 0; j < k; ++j) {
        if (j % wide == 0) lower = triangle::read(of_row(k, j));
#pragma unroll
        for (int r = 0; r < lane_rows; ++r) {
          if (reaches(r, k)) y[r][j] = multiply_add(-y[r][k], lower.values[j % wide], y[r][j]);
        }
      }
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        if (reaches(r, k)) sums[r] += magnitude(y[r][k]);
      }
    }
    T largest = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) largest = larger_magnitude(largest, sums[r]);
    return members::template largest_magnitude<true>(largest);
  }

 private:
  /// Whether any lane's row `r` has an entry in that column.
  __device__ PIVLET_INLINE static bool reaches(int r, int column) {
    return column < (r + 1) * Kernel::lanes;
  }

  /// With its rows and columns reversed, L has the shape of U, and fits its storage.
  __device__ PIVLET_INLINE piece<T, wide>& of_row(int row, int column) const {
    return memory_.band_of(0, (capacity - 1 - column) / wide)[capacity - 1 - row];
  }

  triangle memory_;
};

PIVLET_NAMESPACE_END

#endif
