// Runs any operation's `attempt` with a GPU thread for each matrix, which it keeps in registers.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/detail/gpu/warp_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// `Rows` is m, or 0. One kernel serves several orders, so that they share one copy of the
/// recovery.
template <class Routine, int Rows, class Shape>
class per_thread_program {
 public:
  using storage = storage_for<Routine, team, most(Rows, Shape::largest_order)>;

  __device__ PIVLET_INLINE static void run(storage& shared, const job_for<Routine>& batch,
                                           unsigned warp, bool /*is_plain*/) {
    const std::int64_t index = std::int64_t{warp} * warp_size + lane_in_warp();
    outcome<typename Routine::real> tried{true};
    if (index < batch.count) {
      tried = attempt<Shape::smallest_order>(batch, index);
      if (tried.accepted) batch.statuses.write(index, status::ok);
    }
    const unsigned rejected = __ballot_sync(whole_warp, !tried.accepted);
    if (PIVLET_UNLIKELY(rejected != 0)) {
      recover_as_warp<Routine, 1>(shared.memory(), batch, index - lane_in_warp(), rejected,
                                  static_cast<int>(tried.finished_rhs));
    }
  }

 private:
  /// The job's order is `Order` or more.
  template <int Order>
  __device__ PIVLET_INLINE static auto attempt(const job_for<Routine>& batch, std::int64_t index) {
    if constexpr (Order < Shape::largest_order) {
      if (batch.shape.n > Order) return attempt<Order + 1>(batch, index);
    }
    const auto work = item_of<Routine>(batch, index, Order);
    return Routine::operation::template attempt<Routine::chosen_mode>(
        thread_context<typename Routine::stored, Order, Rows>({}, {work}));
  }
};

/// The `Work` of `warp_kernel`.
template <class Routine, int Rows>
struct per_thread_work {
  using routine = Routine;
  template <class Shape>
  using program = per_thread_program<Routine, Rows, Shape>;
  template <class Shape>
  static constexpr int resident_blocks =
      resident_thread_blocks<typename Routine::stored, most(Rows, Shape::largest_order)>;
};

/// The job's order is known to lie between `Smallest` and `Largest`.
template <class Routine, int Rows, int Smallest, int Largest>
error run_per_thread(gpu where, const job_for<Routine>& batch) {
  using plan = kernel_plan<kernel_shape<Smallest, Largest, 1, Largest, warps_per_block>>;
  return run_in_warps<per_thread_work<Routine, Rows>, plan>(where, batch);
}

PIVLET_NAMESPACE_END

#endif
