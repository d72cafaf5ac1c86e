// The driver that runs a batch on the CPU with one matrix at a time on each thread.
#pragma once

#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/cpu/scratch_driver.hpp"
#include "pivlet/detail/cpu/team.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class Routine>
scratch_size team_scratch(const job_for<Routine>& batch) {
  return scratch_for<Routine>(batch.shape, is_padded<team>(batch.shape.n));
}

template <class Routine>
void run_one_by_one(const void* erased, int worker, std::int64_t first, std::int64_t last) {
  const auto& task = *static_cast<const scratch_task<job_for<Routine>>*>(erased);
  storage_for<Routine, team, largest_compact_order> stack;
  const scratch_memory memory =
      task.stride == 0
          ? stack.memory()
          : scratch_memory::at(task.memory_of(worker), team_scratch<Routine>(task.batch));
  for (std::int64_t index = first; index < last; ++index)
    run_in_batch<Routine>(team{}, memory, task.batch, index);
}

/// How many matrices take about 100 microseconds, which repays starting a thread.
inline std::int64_t team_chunk_for(int order) { return 1 + 20000 / (order * order + 100); }

template <class Routine>
error run_in_teams([[maybe_unused]] cpu where, [[maybe_unused]] const job_for<Routine>& batch,
                   [[maybe_unused]] workspace_request given) {
#if defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
  return {};
#else
  const int size = batch.shape.size();
  return run_with_scratch(where, batch, given,
                          size > largest_compact_order ? team_scratch<Routine>(batch).total() : 0,
                          team_chunk_for(size), run_one_by_one<Routine>);
#endif
}

PIVLET_NAMESPACE_END
