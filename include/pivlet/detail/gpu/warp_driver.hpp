// The driver that runs a batch on the GPU with one or more matrices for each warp. Warps share
// nothing. A program says what each does: see gpu/{fused,subwarp,per_thread}_program.hpp.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include <cstdlib>

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/launch.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/gpu/team.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The whole warp recovers each rejected matrix in turn, so that no thread needs a matrix's worth
/// of local memory. Each matrix has `Lanes` bits of `rejected`, and `first` is lane 0's matrix.
template <class Routine, int Lanes, bool HasOrders = false, class Team, class FinishedRhs,
          class... Findings>
__device__ PIVLET_INLINE void recover_in_warp(Team warp, scratch_memory memory,
                                              const job_for<Routine>& batch, std::int64_t first,
                                              unsigned rejected, FinishedRhs finished_rhs_of,
                                              Findings... own) {
  PIVLET_ROLLED
  while (rejected != 0) {
    const int lane = __ffs(static_cast<int>(rejected)) - 1;
    rejected &= ~(subwarp<Lanes>::first_members << lane);
    recover_in_batch<Routine, HasOrders>(
        warp, memory, batch, first + lane / Lanes, finished_rhs_of(lane),
        findings{__shfl_sync(whole_warp, own.condition, lane),
                 __shfl_sync(whole_warp, own.backward_error, lane)}...);
  }
}

/// The same as a general team, out of line. Each lane gives its own matrix's `finished_rhs`, and
/// any findings.
template <class Routine, int Lanes, class... Findings>
__device__ PIVLET_OUT_OF_LINE void recover_as_warp(scratch_memory memory,
                                                   const job_for<Routine>& batch,
                                                   std::int64_t first, unsigned rejected,
                                                   int finished_rhs, Findings... own) {
  recover_in_warp<Routine, Lanes, true>(
      team::of_subwarp(warp_size), memory, batch, first, rejected,
      [&](int lane) { return __shfl_sync(whole_warp, finished_rhs, lane); }, own...);
}

/// nvcc cannot name a member template in `__launch_bounds__`.
template <class Work, class Kernel>
inline constexpr int resident_blocks_of = Work::template resident_blocks<Kernel>;

/// `Work` gives the `routine`, and for a kernel shape its `program` and `resident_blocks`. The
/// first `plain_warps` can skip all tests of layout: they are full, each of their operands is one
/// aligned run, and any statuses are contiguous.
template <class Work, class Plan>
PIVLET_KERNEL void __launch_bounds__(compiled_shape<Plan>::warps* warp_size,
                                     resident_blocks_of<Work, compiled_shape<Plan>>)
    warp_kernel(const PIVLET_GRID_CONSTANT job_for<typename Work::routine> batch,
                const unsigned plain_warps) {
  constexpr int warps = compiled_shape<Plan>::warps;
  using program = typename Work::template program<compiled_shape<Plan>>;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised.
  __shared__ typename program::storage shared[warps];

  const unsigned warp_in_block = warps == 1 ? 0 : threadIdx.x / warp_size;
  const unsigned warp = blockIdx.x * warps + warp_in_block;
  program::run(shared[warp_in_block], batch, warp, warp < plain_warps);
}

template <class Work, class Plan>
error run_in_warps(gpu where, job_for<typename Work::routine> batch) {
  launch_shape shape{};
  if (error e = find_shape<Plan>(warp_kernel<Work, Plan>, shape)) return e;
  bool is_plain = batch.statuses.data == nullptr || batch.statuses.stride == 1;
  for (operand& each : batch.operands) {
    is_plain = is_plain && each.is_one_aligned_run;
    // A strided matrix is copied along its shorter stride. `item_packing` tells the kernel which.
    if (each.item_packing == packing::none &&
        std::llabs(each.row_stride) < std::llabs(each.column_stride))
      each.item_packing = packing::by_columns;
  }

  // A warp's number fits in 32 bits, and each part starts as aligned as the batch.
  constexpr std::int64_t most_warps = std::int64_t{1} << 30;
  return launch_in_parts(batch, most_warps * shape.matrices_per_warp, [&](const auto& part) {
    const grid_shape grid{groups_of(shape.warps, groups_of(shape.matrices_per_warp, part.count)),
                          shape.warps * warp_size, 0};
    const auto plain_warps =
        static_cast<unsigned>(is_plain ? part.count / shape.matrices_per_warp : 0);
    return launch(warp_kernel<Work, Plan>, grid, where, part, plain_warps);
  });
}

PIVLET_NAMESPACE_END

#endif
