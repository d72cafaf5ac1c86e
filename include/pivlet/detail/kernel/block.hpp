// The GPU kernel that gives a block to each real system of order above 32 with a few right-hand
// sides. docs/internals/architecture.md lists what its algorithm must have.
#pragma once

#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/gpu/block_driver.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class Call, class Algorithm>
struct block_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr bool may_suit = Call::who == caller::gpu_batch &&
                                   is_real<typename Call::stored> &&
                                   (Call::k <= Algorithm::most_rhs || Call::k == dynamic_extent);
  static constexpr size_range sizes =
      may_suit
          ? size_range{33, device::largest_order_in(Algorithm::tuning_table())}.within(Call::sizes)
          : size_range{};

  static constexpr std::size_t shared_bytes(int order, int rhs_count) {
    return Algorithm::shared_bytes(
        order, device::find_entry(Algorithm::tuning_table(), order).row.largest_order, rhs_count);
  }

  /// The orders whose shared memory fits on any card. None for a checked call, which needs the team
  /// kernel for its recovery anyway.
  static constexpr size_range assured_sizes = [] {
    size_range fitting = routine::is_checked || Call::k != 1 ? size_range{} : sizes;
    while (!fitting.is_empty() &&
           Algorithm::shared_bytes(fitting.largest, 0) > device::assured_shared_bytes)
      --fitting.largest;
    return fitting;
  }();
  static constexpr bool is_specialised = Call::has_static_size && !routine::is_checked;
  static constexpr bool uses_workspace = routine::is_checked;

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static bool accepts(const job_for<routine>& batch) {
    return size_range{1, Algorithm::most_rhs}.holds(batch.shape.k) &&
           device::has_shared_bytes(shared_bytes(batch.shape.n, batch.shape.k));
  }

  static error run(gpu where, const job_for<routine>& batch, workspace_request given) {
    return device::run_in_blocks<Algorithm, sizes.smallest, sizes.largest>(where, batch, given);
  }
#endif
};

PIVLET_NAMESPACE_END
