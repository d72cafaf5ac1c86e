// The kernel for a solve in which one matrix meets many vectors: a matrix with many columns,
// or a broadcast one. It factors the matrix once, and spreads the vectors over lanes and threads.
// triangular/shared_proof.hpp has its algorithm.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/context/vector_tile.hpp"
#include "pivlet/detail/cpu/vector_driver.hpp"
#include "pivlet/detail/gpu/vector_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// It must be the first of its operation's kernels.
template <class Call, class Algorithm>
struct many_vectors_kernel : kernel_defaults {
  using routine = typename Call::routine;
  /// A checked GPU call leaves its doubts to the team kernel. That would treble the compile time of
  /// every call with static extents and strides, of which few are broadcasts.
  static constexpr bool takes_broadcasts =
      Call::may_broadcast && (Call::who == caller::cpu_batch || !routine::is_checked ||
                              !Call::has_static_size || Call::k == dynamic_extent);
  static constexpr bool may_suit =
      Call::has_fast_kernels &&
      (Call::who == caller::cpu_batch || Call::who == caller::gpu_batch) &&
      !is_narrow<typename Call::stored> &&
      (takes_broadcasts || Call::k == dynamic_extent || Call::k >= many_columns);
  static constexpr size_range sizes =
      may_suit ? size_range{1, largest_order_in_tiles<typename Call::stored>}.within(Call::sizes)
               : size_range{};

  static bool accepts(const job_for<routine>& batch) {
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
    if (Call::who == caller::gpu_batch && routine::is_checked &&
        !device::doubt_marks<routine>::have_room(batch))
      return false;
#endif
    return batch.shape.k >= many_columns || has_broadcast_matrix(batch);
  }

  static error run(cpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    return host::run_in_tiles<Algorithm>(where, batch, [](cpu on, const job_for<routine>& part) {
      return run_later_kernels(on, part, typename Call::operation::template kernels<Call>{});
    });
  }

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static error run(gpu where, const job_for<routine>& batch, workspace_request given) {
    return device::run_in_tiles<Algorithm>(where, batch, given);
  }
#endif

 private:
  template <class... Later>
  static error run_later_kernels(cpu where, const job_for<routine>& batch,
                                 type_list<many_vectors_kernel, Later...> /*kernels*/) {
    return try_kernels<Call, no_copy, Call::sizes.smallest, Later...>(where, batch, {});
  }
};

PIVLET_NAMESPACE_END
