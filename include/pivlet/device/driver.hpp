// Launches any operation over a batch on the GPU.
#pragma once

#if defined(__CUDACC__)

#include <cuda_runtime.h>

#include <cstdint>

#include "pivlet/core/backend.hpp"
#include "pivlet/core/error.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/device/kernel.hpp"
#include "pivlet/device/tuning.hpp"

namespace pivlet::detail::device {

template <class Operation, class Kernel>
error launch(gpu where, job_for<Operation> job) {
  constexpr std::int64_t per_block = std::int64_t{warps_per_block} * Kernel::matrices_per_warp;
  constexpr std::int64_t per_launch = per_block * INT32_MAX;  // The most blocks in a grid.

  for (std::int64_t left = job.count;; job.skip(per_launch)) {
    job.count = left < per_launch ? left : per_launch;
    const auto blocks = static_cast<unsigned>((job.count + per_block - 1) / per_block);
    void* parameters[] = {&job};
    // Unlike <<<>>> with cudaGetLastError, this neither reports nor clears an earlier error.
    const cudaError_t code =
        cudaLaunchKernel(batch_kernel<Operation, Kernel>, dim3(blocks),
                         dim3(warps_per_block * group::warp_size), parameters, 0, where.stream);
    if (code != cudaSuccess) {
      return make_error::cuda(code, cudaGetErrorName(code), cudaGetErrorString(code));
    }
    left -= job.count;
    if (left == 0) return {};
  }
}

/// The job's order is known to lie between `Smallest` and `Largest`. Only the kernels for those
/// orders are instantiated.
template <class Operation, int Smallest, int Largest>
error run(gpu where, const job_for<Operation>& job) {
  using kernel = typename Operation::template kernel_shape<Smallest>;
  if constexpr (kernel::capacity < Largest) {
    if (job.order > kernel::capacity)
      return run<Operation, kernel::capacity + 1, Largest>(where, job);
  }
  return launch<Operation, kernel>(where, job);
}

}  // namespace pivlet::detail::device

#endif
