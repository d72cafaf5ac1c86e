// The driver that runs a batch on the GPU with a team for each matrix: a subwarp or a block. Its
// arrays lie in shared memory if they fit, and otherwise in the caller's workspace.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/backend.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/workspace_request.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/context/worker_memory.hpp"
#include "pivlet/detail/gpu/doubt_marks.hpp"
#include "pivlet/detail/gpu/launch.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/error.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Where each team's scratch memory is.
struct team_plan {
  int team_size;
  scratch_size in_shared;  // Each part is here whole, or not at all.
  char* workspace;
  std::size_t workspace_stride;
  scratch_size in_workspace;
  bool takes_only_marked = false;
};

inline constexpr std::size_t meeting_bytes = sizeof(team::storage);

template <class Routine>
PIVLET_KERNEL void __launch_bounds__(resident_team_threads, 1)
    team_kernel(const PIVLET_GRID_CONSTANT job_for<Routine> batch, const team_plan plan) {
  // NOLINTNEXTLINE(readability-redundant-declaration): each kernel declares it for itself.
  extern __shared__ scratch_storage<scratch_alignment> pivlet_team_memory[];
  char* shared = reinterpret_cast<char*>(pivlet_team_memory);
  const auto size = static_cast<unsigned>(plan.team_size);
  const team members = plan.team_size <= warp_size
                           ? team::of_subwarp(plan.team_size)
                           : team::of_block(*reinterpret_cast<team::storage*>(shared));

  const std::int64_t teams_per_block = blockDim.x / size;
  const std::int64_t first = blockIdx.x * teams_per_block + threadIdx.x / size;
  scratch_memory memory = scratch_memory::at(
      shared + meeting_bytes + threadIdx.x / size * plan.in_shared.total(), plan.in_shared);
  if (plan.workspace != nullptr) {
    const scratch_memory global =
        scratch_memory::at(plan.workspace + static_cast<std::size_t>(first) * plan.workspace_stride,
                           plan.in_workspace);
    if (plan.in_workspace.narrow != 0) memory.narrow = global.narrow;
    memory.wide = global.wide;
  }
  const std::int64_t step = gridDim.x * teams_per_block;
  for (std::int64_t index = first; index < batch.count; index += step) {
    if constexpr (doubt_marks<Routine>::exist) {
      if (plan.takes_only_marked) {
        index = doubt_marks<Routine>::find_next(members, batch, index, step);
        if (index >= batch.count) return;
        if (members.is_leader()) doubt_marks<Routine>::restore_input(batch, index);
      }
    }
    run_in_batch<Routine>(members, memory, batch, index);
  }
}

/// Keeps as much as it can in shared memory.
inline team_plan plan_teams(int team_size, scratch_size needed, std::size_t shared_bytes) {
  team_plan plan{team_size, needed, nullptr, 0, {}};
  if (meeting_bytes + plan.in_shared.total() > shared_bytes) {
    plan.in_shared.wide = 0;
    plan.in_workspace.wide = needed.wide;
  }
  if (meeting_bytes + plan.in_shared.total() > shared_bytes) {
    plan.in_shared.narrow = 0;
    plan.in_workspace.narrow = needed.narrow;
  }
  return plan;
}

/// Launches a kernel that leaves `doubt_marks`.
template <class Routine>
using first_pass = error (*)(gpu, const job_for<Routine>&);

/// With a `first` pass, the teams take only the matrices that it marks. It is launched here, after
/// the workspace is checked, so that a refused call writes nothing.
template <class Routine>
error run_in_teams(gpu where, const job_for<Routine>& batch, workspace_request given,
                   first_pass<Routine> first = nullptr) {
  const scratch_size needed = scratch_for<Routine>(batch.shape);
  device_facts device;
  device.most_shared_bytes = int{assured_shared_bytes};
  if (first != nullptr || meeting_bytes + needed.total() > assured_shared_bytes) {
    if (error e = device.read()) return e;
  }
  const int useful = Routine::operation::useful_threads(batch.shape);
  team_plan plan = plan_teams(
      useful == 0 ? team_size_for(batch.shape.size()) : team_size_for(needed.total(), useful),
      needed, static_cast<std::size_t>(device.most_shared_bytes));

  // Subwarps share a block of up to two warps, as far as their memory allows.
  int teams_per_block = most(warps_per_block * warp_size / plan.team_size, 1);
  const auto shared_bytes = [&] {
    return meeting_bytes + static_cast<std::size_t>(teams_per_block) * plan.in_shared.total();
  };
  while (teams_per_block > 1 &&
         (shared_bytes() > assured_shared_bytes || plan.in_workspace.total() != 0))
    teams_per_block /= 2;
  std::int64_t blocks = least(groups_of(teams_per_block, batch.count), most_blocks);

  const worker_memory slots(plan.in_workspace.total());
  // Only as many blocks as can run at once: each needs its own part of the workspace. After a first
  // pass, too, most would start only to find no mark.
  if (slots.stride() != 0 || first != nullptr) {
    blocks = least<std::int64_t>(
        blocks, std::int64_t{device.multiprocessors} * (resident_team_threads / plan.team_size));
  }
  if (given.is_query()) return given.answer(slots.bytes_for(blocks));
  if (slots.stride() != 0) {
    if (error e = slots.check(given)) return e;
    blocks = slots.workers_in(given, blocks);
    plan.workspace = worker_memory::start_of(given.data);
    plan.workspace_stride = slots.stride();
  }
  if (shared_bytes() > assured_shared_bytes) {
    if (error e = allow_all_shared_memory(team_kernel<Routine>, device)) return e;
  }
  if (first != nullptr) {
    if (error e = first(where, batch)) return e;
    plan.takes_only_marked = true;
  }
  return launch(team_kernel<Routine>, {blocks, teams_per_block * plan.team_size, shared_bytes()},
                where, batch, plan);
}

PIVLET_NAMESPACE_END

#endif
