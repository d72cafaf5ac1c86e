// The kernels of the decompositions, which take rectangles of any size.
#pragma once

#include "pivlet/detail/cpu/pooled_program.hpp"
#include "pivlet/detail/gpu/lockstep_driver.hpp"
#include "pivlet/detail/kernel/general.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// A matrix in each lane, for all CPU batches that are not unrolled.
template <class Call>
struct pooled_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr size_range sizes =
      Call::who == caller::cpu_batch && !per_thread_kernel<Call>::is_specialised
          ? size_range{1, largest_order}
          : size_range{};
  static constexpr size_range assured_sizes = sizes;
  static constexpr bool uses_workspace = true;

  static error run(cpu where, const job_for<routine>& batch, workspace_request given) {
    return host::pooled_program<routine>::run(where, batch, given);
  }
};

/// A part of a warp for each matrix of a GPU batch, while shared memory lasts.
template <class Call>
struct lockstep_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr int k = Call::operation::solves_identity ? Call::n : Call::k;
  static constexpr bool is_specialised = Call::has_static_size && k != dynamic_extent;
  static constexpr bool may_fit =
      device::lockstep_plan::of<routine>({most(Call::m, 0), most(Call::n, 1), most(k, 1)}).fits();
  static constexpr size_range sizes =
      Call::who == caller::gpu_batch && may_fit ? Call::sizes : size_range{};
  static constexpr size_range assured_sizes = is_specialised ? sizes : size_range{};

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static bool accepts(const job_for<routine>& batch) {
    return device::lockstep_plan::of<routine>(batch.shape).fits();
  }

  static error run(gpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    if constexpr (is_specialised) {
      return device::run_in_lockstep<routine, Call::m, Call::n, k>(where, batch);
    } else {
      return device::run_in_lockstep<routine, 0, 0, 0>(where, batch);
    }
  }
#endif
};

template <class Call, class... Faster>
using decomposition_kernels = type_list<Faster..., pooled_kernel<Call>, per_thread_kernel<Call>,
                                        lockstep_kernel<Call>, team_kernel<Call>>;

PIVLET_NAMESPACE_END
