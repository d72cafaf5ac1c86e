// Runs any operation's `attempt` with a subwarp for each matrix.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/subwarp_context.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/detail/gpu/warp_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class Routine, class Shape>
class subwarp_program {
  using V = computed_as<typename Routine::stored>;
  using members = subwarp<Shape::lanes>;
  using context = subwarp_context<Routine, subwarp_square<V, Shape::lanes, Shape::rows_per_lane>,
                                  Routine::squares_held, Shape::smallest_order == Shape::capacity>;

 public:
  union storage {
    scratch_storage<sizeof(V) * context::memory_size * Shape::matrices_per_warp> working;
    storage_for<Routine, team, Shape::largest_order> recovery;
  };

  __device__ PIVLET_INLINE static void run(storage& shared, const job_for<Routine>& batch,
                                           unsigned warp, bool /*is_plain*/) {
    const std::int64_t first = std::int64_t{warp} * Shape::matrices_per_warp;
    if (first >= batch.count) return;
    // Subwarps past the end repeat the last matrix, so that the warp stays together.
    const std::int64_t index = least(first + members::index_in_warp(), batch.count - 1);
    const bool exists = index == first + members::index_in_warp();
    const int order = Shape::smallest_order == Shape::capacity
                          ? Shape::capacity
                          : batch.orders.value_or(index, batch.shape.n);
    const bool is_valid =
        Shape::smallest_order == Shape::capacity || (order >= 0 && order <= batch.shape.n);

    V* const memory = reinterpret_cast<V*>(shared.working.bytes) +
                      members::index_in_warp() * context::memory_size;
    findings_in<typename Routine::real> found;
    const auto tried = Routine::operation::template attempt<Routine::chosen_mode>(
        context(memory, batch, index, is_valid ? order : 0, exists && is_valid, found));

    const bool is_rejected = exists && is_valid && !tried.accepted;
    const auto finish = [&](auto... so_far) PIVLET_INLINE_LAMBDA {
      if (exists && !is_rejected && members::rank() == 0) {
        status verdict = is_valid ? status::ok : status::invalid_argument;
        if (is_valid) ((verdict = report_in_batch<Routine>(batch, index, so_far, verdict)), ...);
        batch.statuses.write(index, verdict);
      }
      const unsigned rejected = __ballot_sync(whole_warp, is_rejected);
      if (PIVLET_UNLIKELY(rejected != 0))
        recover_as_warp<Routine, Shape::lanes>(shared.recovery.memory(), batch, first, rejected,
                                               static_cast<int>(tried.finished_rhs), so_far...);
    };
    if constexpr (context::can_measure) {
      finish(findings{found.condition, found.backward_error});
    } else {
      finish();
    }
  }
};

/// The `Work` of `warp_kernel`, and its tuning.
template <class Routine>
struct subwarp_work {
  using routine = Routine;
  using V = computed_as<typename Routine::stored>;

  template <class Shape>
  using program = subwarp_program<Routine, Shape>;
  template <class Shape>
  static constexpr int resident_blocks =
      resident_subwarp_blocks<V, Shape,
                              Routine::is_checked && Routine::operation::needs_more_registers>;

  static constexpr const auto& tuning_table() {
    return subwarp_table<sizeof(V), Routine::squares_held>();
  }
};

/// The job's order is known to lie between `Smallest` and `Largest`.
template <class Routine, int Smallest, int Largest>
error run_in_subwarps(gpu where, const job_for<Routine>& batch) {
  return with_plan<subwarp_work<Routine>, Smallest, Largest>(batch.shape.n, [&](auto plan) {
    return run_in_warps<subwarp_work<Routine>, decltype(plan)>(where, batch);
  });
}

PIVLET_NAMESPACE_END

#endif
