// The kernel behind the tuned unchecked solve above order 32. Each block takes one system.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/device/kernel_plan.hpp"
#include "pivlet/device/launch.hpp"
#include "pivlet/group/block_solve.hpp"
#include "pivlet/group/lanes.hpp"

namespace pivlet::PIVLET_DETAIL::device {

/// Starts copying a matrix into rows `pitch` apart. A warp takes `Across` columns of `32 / Across`
/// rows at a time.
template <int Capacity, int Across, class T, class Step>
__device__ PIVLET_INLINE void start_rows(T* matrix, int pitch, int order, const T* source,
                                         std::int64_t row_step, Step column_step) {
  const auto column = static_cast<int>(threadIdx.x % Across);
  const auto rows_at_once = static_cast<int>(blockDim.x / Across);
  auto row = static_cast<int>(threadIdx.x / Across);
  source += row * row_step + column * column_step;
  PIVLET_ROLLED
  for (; row < order; row += rows_at_once, source += rows_at_once * row_step) {
    T* staged = ptx::computed_once(matrix + row * pitch + column);
    const T* next = source;
#pragma unroll
    for (int start = 0; start < Capacity; start += Across, next += Across * column_step) {
      if (start < order - column) ptx::start_copy(staged + start, next);
    }
  }
}

template <int Capacity, class T>
__device__ PIVLET_INLINE void start_matrix(T* matrix, int pitch, int order,
                                           strided_matrix<const T> a) {
  if (a.column_stride == 1) {
    start_rows<Capacity, group::warp_size>(matrix, pitch, order, a.data, a.row_stride, 1);
  } else {
    // Eight rows are in different banks, and in a column-major matrix they fill whole sectors.
    start_rows<Capacity, 4>(matrix, pitch, order, a.data, a.row_stride, a.column_stride);
  }
}

/// Its dynamic shared memory holds a `group::block_memory`.
template <class Tuned, class Plan>
PIVLET_KERNEL void __launch_bounds__(compiled_shape<Plan>::lanes,
                                     resident_blocks<Tuned, compiled_shape<Plan>>)
    block_kernel(const PIVLET_GRID_CONSTANT job_for<Tuned> job) {
  using T = typename Tuned::value_type;
  using shape = compiled_shape<Plan>;
  using solver = group::block_solver<T, shape>;
  // NOLINTNEXTLINE(readability-redundant-declaration): each kernel declares it for itself.
  extern __shared__ group::piece<unsigned, 4> pivlet_block_memory[];
  auto& meeting =
      *reinterpret_cast<typename solver::storage*>(ptx::computed_once(pivlet_block_memory));
  constexpr int side = group::block_memory<T>::side;
  T* matrix = reinterpret_cast<T*>(&meeting + 1) - side;

  const int n = job.order;
  const int pitch = group::block_memory<T>{n}.pitch();
  start_matrix<shape::capacity>(matrix, pitch, n, job.inputs[0][blockIdx.x]);
  const strided_matrix<const T> b = job.inputs[1][blockIdx.x];
  PIVLET_ROLLED
  for (auto i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x))
    ptx::start_copy(matrix + i * pitch + side, &b(i));
  ptx::finish_copies();
  __syncthreads();

  solver elimination(meeting, matrix, n);
  elimination.triangulate();
  if (threadIdx.x >= group::warp_size) return;

  T x[std::size_t{shape::capacity / group::warp_size}];
  const bool is_usable = elimination.substitute_back(x);
  const strided_matrix<T> output = job.outputs[0][blockIdx.x];
#pragma unroll
  for (int start = 0; start < shape::capacity; start += group::warp_size) {
    const int i = start + group::lane_in_warp();
    if (i < n) output(i) = is_usable ? x[start / group::warp_size] : bit_cast<T>(job.fill);
  }
  if (threadIdx.x == 0) job.statuses.write(blockIdx.x, is_usable ? status::ok : status::singular);
}

}  // namespace pivlet::PIVLET_DETAIL::device

#endif
