// Runs any operation's `attempt` with a GPU thread for each matrix, which it keeps in registers.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/gpu/run_access.hpp"
#include "pivlet/detail/gpu/staged_access.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/detail/gpu/warp_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// `Rows` is m, or 0. One kernel serves several orders, so that they share one copy of the
/// recovery.
template <class Routine, int Rows, class Shape>
class per_thread_program {
  static constexpr bool has_runs = Routine::operation::is_decomposition;
  using runs = run_buffer<most(Rows, Shape::largest_order) *
                          Shape::largest_order* int{sizeof(typename Routine::stored)}>;
  /// The other operations stage real squares of order 2 or more.
  template <int Order>
  static constexpr bool is_staged =
      !has_runs && Rows == 0 && Order > 1 &&
      is_real<typename Routine::stored>&& Routine::operands::at(0).is_square();

 public:
  union storage {
    std::conditional_t<is_staged<Shape::largest_order>,
                       staged_squares<Routine, Shape::largest_order>, char>
        largest_squares;
    std::conditional_t<has_runs, runs, char> run;
    storage_for<Routine, team, Shape::largest_order, Rows> recovery;
  };

  __device__ PIVLET_INLINE static void run(storage& shared, const job_for<Routine>& batch,
                                           unsigned warp, bool is_plain) {
    const std::int64_t first = std::int64_t{warp} * warp_size;
    if (first >= batch.count) return;
    const auto tried = attempt<Shape::smallest_order>(shared, batch, first, is_plain);
    if (tried.accepted && first + lane_in_warp() < batch.count)
      batch.statuses.write(first + lane_in_warp(), status_of_accepted(tried.is_ill_conditioned));
    const unsigned rejected = __ballot_sync(whole_warp, !tried.accepted);
    if (PIVLET_UNLIKELY(rejected != 0))
      recover_as_warp<Routine, 1>(shared.recovery.memory(), batch, first, rejected,
                                  static_cast<int>(tried.finished_rhs));
  }

 private:
  /// The job's order is `Order` or more. Lanes past the batch's end accept.
  template <int Order>
  __device__ PIVLET_INLINE static auto attempt([[maybe_unused]] storage& shared,
                                               const job_for<Routine>& batch, std::int64_t first,
                                               [[maybe_unused]] bool is_plain) {
    if constexpr (Order < Shape::largest_order) {
      if (batch.shape.n > Order) return attempt<Order + 1>(shared, batch, first, is_plain);
    }
    using S = typename Routine::stored;
    const std::int64_t index = first + lane_in_warp();
    outcome<typename Routine::real> tried{true};
    const auto with = [&](auto access_to) PIVLET_INLINE_LAMBDA {
      if (index >= batch.count) return;
      const auto work = item_of<Routine>(batch, index, Order);
      using context = thread_context<S, Order, Rows, decltype(access_to(work))>;
      tried =
          Routine::operation::template attempt<Routine::chosen_mode>(context({}, access_to(work)));
    };
    if constexpr (is_staged<Order>) {
      using squares = staged_squares<Routine, Order>;
      auto& staged = reinterpret_cast<squares&>(shared.largest_squares);
      bool is_written = false;
      if (squares::is_used(batch)) staged.load(batch, first, is_plain);
      with([&](const auto& work) PIVLET_INLINE_LAMBDA {
        return staged_access<Routine, Order>{{work}, staged, batch, is_written};
      });
      if (squares::output != 0 && squares::is_used(batch))
        staged.store(batch, first, is_plain, is_written);
    } else if constexpr (has_runs) {
      with([&](const auto& work) PIVLET_INLINE_LAMBDA {
        return run_access<Routine, runs>{{work}, shared.run, batch, first, is_plain};
      });
    } else {
      with([](const auto& work) PIVLET_INLINE_LAMBDA {
        return item_access<typename Routine::real, Routine::operation::item_operands>{work};
      });
    }
    return tried;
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
