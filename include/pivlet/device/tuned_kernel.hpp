// The kernel behind the tuned routines. Each warp loads its matrices, computes, stores, and then
// recovers any that were not accepted. Warps share nothing.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>
#include <cstdint>
#include <utility>

#include "pivlet/careful/recover.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/device/launch.hpp"
#include "pivlet/device/stage.hpp"
#include "pivlet/device/tuning.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/group/warp_team.hpp"

namespace pivlet::detail::device {

template <std::size_t Index, class Stage>
struct input_stage : Stage {};

/// What a kernel's groups need besides the stages: nothing, with a thread per matrix.
template <class Tuned, class Kernel, bool = (Kernel::lanes > 1)>
struct group_scratch {};

template <class Tuned, class Kernel>
struct group_scratch<Tuned, Kernel, true> {
  /// An odd number of pieces apart, so that the groups' broadcasts use different banks.
  struct alignas(16) spaced {
    using storage = typename Tuned::template in_group<Kernel>::storage;
    storage value;
    char gap[sizeof(storage) % 32 == 0 ? 16 : 32];
  };
  spaced groups[std::size_t{Kernel::matrices_per_warp}];
};

template <class Tuned, class Kernel, class Inputs = typename Tuned::inputs>
class warp_program;

template <class Tuned, class Kernel, std::size_t... Input, class... Shapes>
class warp_program<Tuned, Kernel, indexed_shapes<std::index_sequence<Input...>, Shapes...>> {
  using T = typename Tuned::value_type;
  using job_type = job_for<Tuned>;
  using members = group::lanes<Kernel::lanes>;
  using output_stage = stage<T, Kernel, typename Tuned::output>;

  struct working_set : input_stage<Input, stage<T, Kernel, Shapes>>...,
                       group_scratch<Tuned, Kernel> {};

 public:
  /// A warp's shared memory, which its phases use in turn.
  union storage {
    working_set working;
    output_stage output;
    careful::storage_for<Tuned, Kernel::capacity> recovery;
  };

  __device__ PIVLET_INLINE static void run(storage& shared, const job_type& job, warp_slice slice) {
    (input<Input>(shared.working).start_load(job.inputs[Input], slice), ...);
    ptx::finish_copies();
    __syncwarp();

    const bool is_present = members::index_in_warp() < slice.count;
    const unsigned rejected = compute(shared, job, slice, is_present);
    __syncwarp();

    // A rejected matrix's output waits for its recovery, because the output may be the input.
    const bool is_final = is_present && (rejected >> group::lane_in_warp() & 1) == 0;
    shared.output.store(job.output, slice, is_final, rejected == 0);
    if (is_final && members::rank() == 0) {
      job.statuses.write(slice.first + members::index_in_warp(), status::ok);
    }
    if (PIVLET_UNLIKELY(rejected != 0)) recover(shared, job, slice.first, rejected);
  }

 private:
  template <std::size_t Index, class Stage>
  __device__ PIVLET_INLINE static Stage& input(input_stage<Index, Stage>& staged) {
    return staged;
  }

  /// Stages the output. Returns the lanes whose matrices were not accepted.
  __device__ PIVLET_INLINE static unsigned compute(storage& shared, const job_type& job,
                                                   warp_slice slice, bool is_present) {
    const auto find_rejected = [&](bool accepted) {
      __syncwarp();  // The output is about to overwrite the inputs.
      return __ballot_sync(group::whole_warp, is_present && !accepted);
    };
    if constexpr (Kernel::lanes == 1) {
      typename output_stage::thread_tile output({}, {});
      const unsigned rejected = find_rejected(
          Tuned::in_thread(output, input<Input>(shared.working).read(job.inputs[Input], slice)...));
      shared.output.write(output, job.output, slice, rejected == 0);
      return rejected;
    } else {
      typename output_stage::lane_share output;
      const unsigned rejected = find_rejected(Tuned::template in_group<Kernel>::run(
          shared.working.groups[members::index_in_warp()].value, slice.order, output,
          input<Input>(shared.working).share()...));
      shared.output.write_share(output);
      return rejected;
    }
  }

  /// The whole warp takes each rejected matrix in turn, so no thread needs a matrix's worth of
  /// local memory.
  __device__ PIVLET_OUT_OF_LINE static void recover(storage& shared, const job_type& job,
                                                    std::int64_t first, unsigned rejected) {
#pragma unroll 1
    for (int item = 0; item < Kernel::matrices_per_warp; ++item) {
      if ((rejected >> (item * Kernel::lanes) & 1) == 0) continue;
      __syncwarp();
      careful::recover_item<Tuned, group::warp_team>(shared.recovery, job, first + item,
                                                     typename Tuned::inputs{});
    }
  }
};

template <class Tuned, class Kernel>
PIVLET_HIDDEN __global__ void __launch_bounds__(warps_per_block* group::warp_size,
                                                resident_blocks<typename Tuned::value_type, Kernel>)
    tuned_kernel(const PIVLET_GRID_CONSTANT job_for<Tuned> job) {
  using program = warp_program<Tuned, Kernel>;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised.
  __shared__ typename program::storage shared[warps_per_block];

  const unsigned warp = threadIdx.x / group::warp_size;
  const std::int64_t first =
      (std::int64_t{blockIdx.x} * warps_per_block + warp) * Kernel::matrices_per_warp;
  const std::int64_t left = job.count - first;
  if (left <= 0) return;
  const int count =
      left < Kernel::matrices_per_warp ? static_cast<int>(left) : Kernel::matrices_per_warp;
  program::run(shared[warp], job,
               {first, count, Kernel::lanes == 1 ? Kernel::capacity : job.order});
}

}  // namespace pivlet::detail::device

#endif
