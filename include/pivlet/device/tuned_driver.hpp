// Launches a tuned routine over a batch on the GPU.
#pragma once

#if defined(__CUDACC__)

#include <cstdint>

#include "pivlet/core/backend.hpp"
#include "pivlet/core/error.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/device/launch.hpp"
#include "pivlet/device/tuned_kernel.hpp"
#include "pivlet/device/tuning.hpp"

namespace pivlet::detail::device {

template <class Tuned, class Kernel>
error launch_tuned(gpu where, job_for<Tuned> job) {
  constexpr std::int64_t per_block = std::int64_t{warps_per_block} * Kernel::matrices_per_warp;
  constexpr std::int64_t per_launch = per_block * most_blocks;

  for (std::int64_t left = job.count;; job.skip(per_launch)) {
    job.count = left < per_launch ? left : per_launch;
    const grid_shape grid{groups_of(per_block, job.count), warps_per_block * group::warp_size, 0};
    if (error e = launch(tuned_kernel<Tuned, Kernel>, grid, where, job)) return e;
    left -= job.count;
    if (left == 0) return {};
  }
}

/// The job's order is known to lie between `Smallest` and `Largest`. Only the kernels for those
/// orders are instantiated.
template <class Tuned, int Smallest, int Largest>
error run_tuned(gpu where, const job_for<Tuned>& job) {
  using kernel = typename Tuned::template kernel_shape<Smallest>;
  if constexpr (kernel::capacity < Largest) {
    if (job.order > kernel::capacity)
      return run_tuned<Tuned, kernel::capacity + 1, Largest>(where, job);
  }
  return launch_tuned<Tuned, kernel>(where, job);
}

}  // namespace pivlet::detail::device

#endif
