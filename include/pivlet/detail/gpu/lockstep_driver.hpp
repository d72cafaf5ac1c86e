// The driver that runs a batch on the GPU with a `lockstep_team` for each matrix. Unlike the
// general teams' kernel, this one is compiled knowing that its memory is shared, and any static
// extents.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/storage.hpp"
#include "pivlet/detail/gpu/lockstep_team.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/detail/gpu/warp_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A block is one warp.
struct lockstep_plan {
  static constexpr int lanes = 32;

  scratch_size needed;
  int team_size;

  template <class Routine>
  PIVLET_HOST_DEVICE static constexpr lockstep_plan of(extents shape) {
    using operation = typename Routine::operation;
    const scratch_size bytes = scratch_for<Routine>(shape);
    return {bytes, team_size_for(bytes.total(), least(operation::useful_threads(shape), +lanes),
                                 operation::fewest_threads(shape))};
  }

  /// Where a team's memory starts. Neighbours are 64 bytes apart on the banks, and pairs 16 more.
  PIVLET_HOST_DEVICE constexpr unsigned offset_of(unsigned team) const {
    return team * ((static_cast<unsigned>(needed.total()) + 63) / 64 | 1) * 64 + team / 2 * 16;
  }
  PIVLET_HOST_DEVICE constexpr std::size_t shared_bytes() const {
    return offset_of(static_cast<unsigned>(lanes / team_size) - 1) + needed.total();
  }
  /// Beyond this, too few warps would fit on a multiprocessor, and a block of threads is better.
  PIVLET_HOST_DEVICE constexpr bool fits() const {
    return shared_bytes() <= std::size_t{40} * 1024;
  }
};

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

/// `M`, `N` and `K` are the static extents, or 0, 0 and 0.
template <class Routine, int M, int N, int K>
PIVLET_KERNEL void __launch_bounds__(warp_size, is_relocatable ? 8 : 12)
    lockstep_kernel(const PIVLET_GRID_CONSTANT job_for<Routine> batch, const lockstep_plan given) {
  // NOLINTNEXTLINE(readability-redundant-declaration): each kernel declares it for itself.
  extern __shared__ scratch_storage<scratch_alignment> pivlet_team_memory[];
  constexpr lockstep_plan fixed = lockstep_plan::of<Routine>({M, most(N, 1), most(K, 1)});
  const lockstep_plan plan = N == 0 ? given : lockstep_plan{fixed.needed, fixed.team_size};
  const auto place = static_cast<unsigned>(lane_in_warp()) / static_cast<unsigned>(plan.team_size);
  const std::int64_t first = std::int64_t{blockIdx.x} * (warp_size / plan.team_size);
  const bool is_present = first + place < batch.count;

  item_for<Routine> work =
      item_of<Routine>(batch, is_present ? first + place : batch.count - 1, batch.shape.n);
  if (N != 0) work.shape = {M, N, K};
  findings unused;
  const lockstep_team members(plan.team_size);
  char* const shared = reinterpret_cast<char*>(pivlet_team_memory);
  const auto tried =
      Routine::operation::template attempt<Routine::chosen_mode>(lockstep_context<Routine>{
          {members, scratch_memory::at(shared + plan.offset_of(place), plan.needed), work, unused},
          is_present});

  const bool reports = is_present && members.is_leader();
  if (reports && tried.accepted)
    batch.statuses.write(first + place, status_of_accepted(tried.is_ill_conditioned));
  PIVLET_ROLLED
  for (unsigned rejected = __ballot_sync(whole_warp, reports && !tried.accepted);
       PIVLET_UNLIKELY(rejected != 0); rejected &= rejected - 1) {
    const int lane = __ffs(static_cast<int>(rejected)) - 1;
    recover_in_batch<Routine>(team::of_subwarp(warp_size), scratch_memory::at(shared, plan.needed),
                              batch, first + lane / plan.team_size,
                              __shfl_sync(whole_warp, static_cast<int>(tried.finished_rhs), lane));
  }
}

template <class Routine, int M, int N, int K>
error run_in_lockstep(gpu where, const job_for<Routine>& batch) {
  const lockstep_plan plan = lockstep_plan::of<Routine>(batch.shape);
  const int teams = warp_size / plan.team_size;
  return launch_in_parts(batch, most_blocks * teams, [&](const job_for<Routine>& part) {
    return launch(lockstep_kernel<Routine, M, N, K>,
                  {groups_of(teams, part.count), warp_size, plan.shared_bytes()}, where, part,
                  plan);
  });
}

#endif

PIVLET_NAMESPACE_END
