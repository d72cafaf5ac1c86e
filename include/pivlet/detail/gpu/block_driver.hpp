// The driver that runs a batch on the GPU with a block for each matrix. A checked algorithm marks
// the matrices that it does not accept, and the team kernel then takes those. Recovering here would
// need twice the shared memory, and so halve the resident warps even for clean batches.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/gpu/doubt_marks.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/launch.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/gpu/team_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class Algorithm, class Plan>
PIVLET_KERNEL void __launch_bounds__(
    compiled_shape<Plan>::lanes,
    resident_blocks<typename Algorithm::routine::real, compiled_shape<Plan>,
                    compiled_shape<Plan>::capacity * compiled_shape<Plan>::capacity>)
    block_kernel(const PIVLET_GRID_CONSTANT job_for<typename Algorithm::routine> batch) {
  using routine = typename Algorithm::routine;
  static_assert(compiled_shape<Plan>::capacity == Plan::largest_order);  // The host relies on it.
  // NOLINTNEXTLINE(readability-redundant-declaration): each kernel declares it for itself.
  extern __shared__ piece<unsigned, 4> pivlet_block_memory[];
  const bool is_accepted = Algorithm::template in_block<compiled_shape<Plan>>(
      ptx::computed_once(pivlet_block_memory), batch, blockIdx.x);
  if (threadIdx.x != 0) return;
  if (routine::is_checked && !is_accepted) return doubt_marks<routine>::set(batch, blockIdx.x);
  batch.statuses.write(blockIdx.x,
                       is_accepted ? status::ok : routine::operation::unchecked_failure);
}

/// Whether a block of the current card may have that much shared memory. False if the runtime fails
/// to say, so that the team driver runs and reports the error.
PIVLET_HIDDEN inline bool has_shared_bytes(std::size_t bytes) {
  if (bytes <= assured_shared_bytes) return true;
  device_facts device;
  return !device.read() && bytes <= static_cast<std::size_t>(device.most_shared_bytes);
}

template <class Algorithm, class Plan>
error launch_blocks(gpu where, const job_for<typename Algorithm::routine>& batch) {
  const auto kernel = block_kernel<Algorithm, Plan>;
  const int n = batch.shape.n;
  launch_shape shape{};
  if (error e = find_shape<Plan>(kernel, shape)) return e;
  grid_shape grid{0, warp_size * least(shape.warps, static_cast<int>(groups_of(warp_size, n))),
                  Algorithm::shared_bytes(n, Plan::largest_order, batch.shape.k)};
  if (grid.shared_bytes > assured_shared_bytes) {
    device_facts device;
    if (error e = device.read()) return e;
    if (error e = allow_all_shared_memory(kernel, device)) return e;
  }
  return launch_in_parts(batch, most_blocks, [&](const auto& part) {
    grid.blocks = part.count;
    return launch(kernel, grid, where, part);
  });
}

/// The job's order is known to lie between `Smallest` and `Largest`.
template <class Algorithm, int Smallest, int Largest>
error run_in_blocks(gpu where, const job_for<typename Algorithm::routine>& batch,
                    [[maybe_unused]] workspace_request given) {
  using routine = typename Algorithm::routine;
  const first_pass<routine> blocks = with_plan<Algorithm, Smallest, Largest>(
      batch.shape.n, [](auto plan) { return &launch_blocks<Algorithm, decltype(plan)>; });
  if constexpr (routine::is_checked) {
    return run_in_teams<routine>(where, batch, given, blocks);
  } else {
    return blocks(where, batch);
  }
}

PIVLET_NAMESPACE_END

#endif
