// The kernel behind the tuned routines up to order 32. Each warp loads its matrices, computes,
// stores, and then recovers any that were not accepted. Warps share nothing.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pivlet/careful/recover.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/core/tuned_job.hpp"
#include "pivlet/device/kernel_plan.hpp"
#include "pivlet/device/launch.hpp"
#include "pivlet/device/stage.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/group/warp_team.hpp"

namespace pivlet::detail::device {

/// Members, not bases: the compiler tests a shared address for null before it converts it to a
/// base.
template <class First, class... Rest>
struct stage_list {
  First first;
  stage_list<Rest...> rest;
};

template <class Last>
struct stage_list<Last> {
  Last first;
};

template <std::size_t Index, class List>
__device__ PIVLET_INLINE auto& input(List& stages) {
  if constexpr (Index == 0) {
    return stages.first;
  } else {
    return input<Index - 1>(stages.rest);
  }
}

/// What a kernel's groups need besides the inputs: nothing, with a thread per matrix.
template <class Tuned, class Kernel, class Inputs, bool = (Kernel::lanes > 1)>
struct group_scratch {};

template <class Tuned, class Kernel, class Inputs>
struct group_scratch<Tuned, Kernel, Inputs, true> {
  /// A check reads the inputs again. Otherwise the groups can take their place.
  std::conditional_t<Tuned::is_checked, Inputs, char> kept;
  typename Tuned::template in_group<Kernel>::storage groups;
};

template <class Tuned, class Kernel, class Inputs = typename Tuned::inputs>
class warp_program;

template <class Tuned, class Kernel, std::size_t... Input, class... Shapes>
class warp_program<Tuned, Kernel, indexed_shapes<std::index_sequence<Input...>, Shapes...>> {
  using T = typename Tuned::value_type;
  using job_type = job_for<Tuned>;
  using members = group::lanes<Kernel::lanes>;
  using output_stage = stage<T, Kernel, typename Tuned::output>;
  using input_stages = stage_list<stage<T, Kernel, Shapes>...>;

 public:
  /// A warp's shared memory, which its phases use in turn.
  union storage {
    input_stages inputs;
    group_scratch<Tuned, Kernel, input_stages> working;
    output_stage output;
    careful::storage_for<Tuned, Kernel::largest_order> recovery;
  };

  /// `is_plain` says that the warp is full, that each operand is one aligned run, and that any
  /// statuses are contiguous. The host works that out once for all warps.
  __device__ PIVLET_INLINE static void run(storage& shared, const job_type& job, unsigned warp,
                                           bool is_plain) {
    const warp_slice slice{first_of(warp), Kernel::matrices_per_warp, order_of(job)};
    if (PIVLET_UNLIKELY(!is_plain)) {
      if (slice.first >= job.count) return;
      start_load(shared, job, warp);
    } else {
      (start_load_run(input<Input>(shared.inputs), job.inputs[Input], slice), ...);
    }
    ptx::finish_copies();
    __syncwarp();

    typename output_stage::lane_tile output({}, {});
    const unsigned rejected =
        __ballot_sync(group::whole_warp, !compute(shared, job, slice, output));
    __syncwarp();  // The output is about to overwrite the inputs.
    shared.output.in_form_for(slice.order,
                              [&](auto& form) { form.write(output, job.output, slice); });
    __syncwarp();

    if (PIVLET_UNLIKELY(!is_plain || rejected != 0)) {
      finish(shared, job, warp, rejected);
      return;
    }
    shared.output.in_form_for(slice.order, [&](auto& form) { form.store_run(job.output, slice); });
    if (members::rank() == 0 && job.statuses.data != nullptr)
      job.statuses.data[slice.first + members::index_in_warp()] = status::ok;
  }

 private:
  __device__ PIVLET_INLINE static std::int64_t first_of(unsigned warp) {
    return std::int64_t{warp} * Kernel::matrices_per_warp;
  }

  __device__ PIVLET_INLINE static int order_of(const job_type& job) {
    return Kernel::smallest_order == Kernel::largest_order ? Kernel::largest_order : job.order;
  }

  __device__ PIVLET_INLINE static warp_slice slice_of(const job_type& job, unsigned warp) {
    const std::int64_t left = job.count - first_of(warp);
    return {first_of(warp), static_cast<int>(least<std::int64_t>(left, Kernel::matrices_per_warp)),
            order_of(job)};
  }

  template <class Stage>
  __device__ PIVLET_INLINE static void start_load_run(Stage& staged,
                                                      const strided_batch<const T>& batch,
                                                      warp_slice slice) {
    staged.in_form_for(slice.order, [&](auto& form) { form.start_load_run(batch, slice); });
  }

  /// Returns whether this lane's matrix was accepted.
  template <class Output>
  __device__ PIVLET_INLINE static bool compute(storage& shared, const job_type& job,
                                               warp_slice slice, Output& output) {
    if constexpr (Kernel::lanes == 1) {
      return Tuned::in_thread(output,
                              reader<Input>{shared.inputs, job.inputs[Input], slice}.read()...);
    } else {
      return Tuned::template in_group<Kernel>::run(
          shared.working.groups, slice.order, output,
          reader<Input>{shared.inputs, job.inputs[Input], slice}...);
    }
  }

  /// Gives a lane its rows of an input.
  template <std::size_t Index>
  struct reader {
    input_stages& stages;
    const strided_batch<const T>& batch;
    warp_slice slice;

    __device__ PIVLET_INLINE auto read() const {
      return input<Index>(stages).in_form_for(slice.order,
                                              [&](auto& form) { return form.read(batch, slice); });
    }
    __device__ PIVLET_INLINE int row(int r) const {
      return input<Index>(stages).in_form_for(slice.order,
                                              [&](auto& form) { return form.input_row(r); });
    }
  };

  // The rest is out of line, to keep the usual path short.

  __device__ PIVLET_OUT_OF_LINE static void start_load(storage& shared, const job_type& job,
                                                       unsigned warp) {
    const warp_slice slice = slice_of(job, warp);
    (input<Input>(shared.inputs).start_load(strided_batch<const T>(job.inputs[Input]), slice), ...);
  }

  /// A rejected matrix's output waits for its recovery, because the output may be the input. The
  /// whole warp takes each in turn, so no thread needs a matrix's worth of local memory.
  __device__ PIVLET_OUT_OF_LINE static void finish(storage& shared, const job_type& job,
                                                   unsigned warp, unsigned rejected) {
    const warp_slice slice = slice_of(job, warp);
    rejected &= group::whole_warp >> (group::warp_size - slice.count * Kernel::lanes);
    const bool is_final =
        members::index_in_warp() < slice.count && (rejected >> group::lane_in_warp() & 1) == 0;
    shared.output.store(strided_batch<T>(job.output), slice, is_final, rejected == 0);
    if (is_final && members::rank() == 0)
      job.statuses.write(slice.first + members::index_in_warp(), status::ok);

    PIVLET_ROLLED
    while (rejected != 0) {
      const int lane = __ffs(static_cast<int>(rejected)) - 1;
      rejected &= ~(members::first_members << lane);
      __syncwarp();
      careful::recover_item<Tuned, group::warp_team>(
          shared.recovery, job, slice.first + lane / Kernel::lanes, typename Tuned::inputs{});
    }
  }
};

/// The first `plain_warps` are those that `warp_program::run` calls plain.
template <class Tuned, class Plan>
PIVLET_HIDDEN __global__ void __launch_bounds__(
    compiled_shape<Plan>::warps* group::warp_size,
    resident_blocks<typename Tuned::value_type, compiled_shape<Plan>>)
    warp_kernel(const PIVLET_GRID_CONSTANT job_for<Tuned> job, const unsigned plain_warps) {
  using shape = compiled_shape<Plan>;
  using program = warp_program<Tuned, shape>;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised.
  __shared__ typename program::storage shared[shape::warps];

  const unsigned warp_in_block = shape::warps == 1 ? 0 : threadIdx.x / group::warp_size;
  const unsigned warp = blockIdx.x * shape::warps + warp_in_block;
  program::run(shared[warp_in_block], job, warp, warp < plain_warps);
}

}  // namespace pivlet::detail::device

#endif
