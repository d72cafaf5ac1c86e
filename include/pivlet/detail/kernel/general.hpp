// The kernels that run any operation from its `attempt`: with a subwarp, a thread or a SIMD lane
// for each matrix, and with a team.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/cpu/gathering_driver.hpp"
#include "pivlet/detail/cpu/per_thread_program.hpp"
#include "pivlet/detail/cpu/team.hpp"
#include "pivlet/detail/cpu/team_driver.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/per_thread_program.hpp"
#include "pivlet/detail/gpu/subwarp_program.hpp"
#include "pivlet/detail/gpu/team_driver.hpp"
#include "pivlet/detail/gpu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Runs a call by value as a team of one, with scratch memory on the stack. If `IsRejected`, it
/// only recovers.
template <class Routine, int Order, bool IsRejected, int Rows = 0, class Answer, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE void run_on_stack(item_for<Routine>&& work, Answer& answer,
                                                        const Inputs&... inputs) {
  point_at<Routine>(work, answer, inputs...);
  storage_for<Routine, host::team, Order, Rows> storage;
  if (work.options.bad_option() != nullptr) {
    findings unused;
    fill_outputs<false>(context_for<Routine, host::team>({}, storage.memory(), work, unused),
                        typename Routine::operands{});
    answer.status = status::invalid_argument;
  } else if constexpr (IsRejected) {
    answer.status = recover_item<Routine>(host::team{}, storage.memory(), work, 0);
  } else {
    answer.status = run_item<Routine>(host::team{}, storage.memory(), work);
  }
}

/// A few lanes of a GPU's warp for each square matrix that is too large for one thread. It takes
/// `orders` and the measuring options too, at any order.
template <class Call>
struct subwarp_kernel : kernel_defaults {
  static constexpr bool measures =
      (Call::options & option::of_measures) != 0 && Call::routine::has_measures;
  using routine = std::conditional_t<
      measures, detail::routine<typename Call::operation, typename Call::stored, mode::measuring>,
      typename Call::routine>;
  static constexpr int squares = routine::squares_held;
  static constexpr unsigned refused_options = measures ? 0 : option::of_measures;
  static constexpr bool has_one_order =
      Call::has_static_size && (Call::options & option::orders) == 0;
  static constexpr bool is_specialised = has_one_order && !measures;

  /// A static order stays in one thread while its squares take up to half of the registers.
  static constexpr bool fits_in_thread =
      Call::sizes.largest <= device::largest_order_in_thread ||
      (Call::sizes.largest <= largest_order_in_registers<typename Call::stored> &&
       squares * Call::n * Call::n * int{sizeof(computed_as<typename Call::stored>)} <= 128 * 4);

  static constexpr size_range every_size{
      1, device::largest_order_in(
             device::subwarp_table<sizeof(computed_as<typename Call::stored>), squares>())};
  static constexpr size_range sizes = Call::who != caller::gpu_batch ||
                                              Call::operation::squares_held(mode::checked) == 0 ||
                                              (is_specialised && fits_in_thread)
                                          ? size_range{}
                                      : has_one_order ? every_size.within(Call::sizes)
                                                      : every_size;
  static constexpr size_range assured_sizes =
      is_specialised || measures || (Call::options & option::orders) != 0 ? sizes : size_range{};

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static bool accepts(const job_for<routine>& batch) {
    return batch.shape.n > device::largest_order_in_thread ||
           batch.options.has(option::orders | option::of_measures);
  }

  static error run(gpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    return device::run_in_subwarps<routine, sizes.smallest, sizes.largest>(where, batch);
  }
#endif
};

/// Whether static extents are within the operation's `register_bytes`. A CPU has few registers, and
/// gains from unrolling only up to 32 numbers.
template <class Call>
PIVLET_HOST_DEVICE constexpr bool has_few_entries() {
  using S = typename Call::stored;
#if defined(__CUDA_ARCH__)
  constexpr bool is_on_gpu = Call::who != caller::cpu_batch;
#else
  constexpr bool is_on_gpu = Call::who == caller::gpu_batch;
#endif
  const int bytes = (Call::m == 0 ? Call::n : Call::m) * Call::n * int{sizeof(S)};
  return Call::sizes.largest <= 16 &&
         bytes <= (is_on_gpu ? Call::operation::register_bytes : 32 * int{sizeof(real_for<S>)});
}

/// A thread or a SIMD lane for each matrix. Small static extents are unrolled into registers, and
/// so are the smallest run-time orders of squares. Above those the CPU has a version with loops,
/// which also takes `orders` and the measuring options. `Faster` are the kernels tried before it.
template <class Call, class... Faster>
struct per_thread_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr unsigned refused_options =
      Call::who != caller::cpu_batch     ? kernel_defaults::refused_options
      : host::measures_in_lanes<routine> ? 0
                                         : option::of_measures;
  static constexpr int largest_unrolled =
      Call::who == caller::by_value
          ? largest_unrolled_by_value<computed_as<typename Call::stored>>
          : most(largest_order_in_registers<typename Call::stored>,
                 Call::who == caller::cpu_batch && is_real<typename Call::stored>
                     ? Call::operation::largest_unrolled_on_cpu
                     : 0);
  static constexpr bool is_specialised =
      Call::has_static_size && (Call::options & kernel_defaults::refused_options) == 0 &&
      (Call::operation::is_decomposition ? has_few_entries<Call>()
                                         : Call::sizes.largest <= largest_unrolled);
  static constexpr int largest_in_loops =
      Call::who == caller::cpu_batch                   ? host::largest_order_in_lanes<routine>
      : Call::who == caller::gpu_batch && Call::m == 0 ? device::largest_order_in_thread
                                                       : 0;
  static constexpr size_range sizes =
      is_specialised ? Call::sizes : size_range{1, Call::has_fast_kernels ? largest_in_loops : 0};
  static constexpr size_range assured_sizes = sizes;

  static error run(cpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    if constexpr (is_specialised) {
      using program = host::per_thread_program<routine, fixed_extent<Call::n>,
                                               fixed_extent<Call::m == 0 ? Call::n : Call::m>>;
      return host::run_in_lanes<program>(where, batch, batch.shape.size());
    } else {
      return run_from<1>(where, batch);
    }
  }

  /// Whether `Kernel` takes every job of this order that unrolled code could.
  template <class Kernel>
  static constexpr bool is_covered_by(int order) {
    constexpr bool leaves_packed =
        routine::operands::has_symmetric && (Kernel::refused_options & option::packed) != 0;
    return !leaves_packed && Kernel::assured_sizes.holds(order);
  }

  template <int Order>
  static error run_from(cpu where, const job_for<routine>& batch) {
    constexpr bool may_unroll = Call::m == 0 && !Call::has_static_size &&
                                is_real<typename Call::stored> &&
                                Order <= Call::most_unrolled_orders &&
                                (Call::options & kernel_defaults::refused_options) == 0;
    if constexpr (Order <= Call::operation::largest_unrolled_on_cpu &&
                  (is_covered_by<Faster>(Order) || ...)) {
      return run_from<Order + 1>(where, batch);
    } else if constexpr (may_unroll && Order <= Call::operation::largest_unrolled_on_cpu) {
      if (batch.shape.n != Order || batch.options.has(kernel_defaults::refused_options))
        return run_from<Order + 1>(where, batch);
      using program = host::per_thread_program<routine, fixed_extent<Order>, fixed_extent<Order>>;
      return host::run_in_lanes<program>(where, batch, Order);
    } else {
      using loops = bounded_extent<largest_in_loops>;
      return host::run_in_gathered_lanes<host::per_thread_program<routine, loops, loops>,
                                         largest_in_loops>(where, batch);
    }
  }

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static error run(gpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    constexpr size_range orders = is_specialised ? size_range{Call::n, Call::n} : sizes;
    return device::run_per_thread<routine, Call::m, orders.smallest, orders.largest>(where, batch);
  }
#endif

  template <class Answer, class... Inputs>
  PIVLET_HOST_DEVICE PIVLET_INLINE static Answer run_by_value(const item_for<routine>& blank,
                                                              const Inputs&... inputs) {
    Answer answer{};
    item_for<routine> work = blank;
    point_at<routine>(work, answer, inputs...);
    using access =
        value_access<typename routine::real, Call::operation::solves_identity ? Call::n : Call::k,
                     Call::operation::item_operands>;
    const thread_context<typename Call::stored, Call::n, Call::m, access> context({}, {{work}});
    if (PIVLET_UNLIKELY(work.options.bad_option() != nullptr)) {
      fill_outputs<false>(context, typename routine::operands{});
      answer.status = status::invalid_argument;
      return answer;
    }
    const auto tried = Call::operation::template attempt<routine::chosen_mode>(context);
    answer.status = status_of_accepted(tried.is_ill_conditioned);
    if (PIVLET_UNLIKELY(!tried.accepted)) {
      if constexpr (Call::operation::decides) {
        fill_outputs<Call::operation::is_gradient>(context, typename routine::operands{});
        answer.status = static_cast<status>(static_cast<int>(tried.finished_rhs));
      } else if constexpr (routine::recovers) {
        // On copies, so that the caller's matrices need no address and can stay in registers.
        Answer recovered{};
        run_on_stack<routine, Call::n, true, Call::m>(item_for<routine>(blank), recovered,
                                                      Inputs(inputs)...);
        answer = recovered;
      } else {
        answer.status = give_up<routine>(context);
      }
    }
    return answer;
  }
};

/// A team for each matrix. It takes every size and option, so it comes last.
template <class Call>
struct team_kernel : kernel_defaults {
  using routine = typename Call::team_routine;
  static constexpr size_range sizes{1, largest_order};
  static constexpr size_range assured_sizes = sizes;
  static constexpr unsigned refused_options = 0;
  static constexpr bool uses_workspace = true;

  static error run(cpu where, const job_for<routine>& batch, workspace_request given) {
    return host::run_in_teams<routine>(where, batch, given);
  }

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  static error run(gpu where, const job_for<routine>& batch, workspace_request given) {
    return device::run_in_teams<routine>(where, batch, given);
  }
#endif

  template <class Answer, class... Inputs>
  PIVLET_HOST_DEVICE PIVLET_INLINE static Answer run_by_value(const item_for<routine>& blank,
                                                              const Inputs&... inputs) {
    Answer answer{};
    run_on_stack<routine, Call::n, false, Call::m>(item_for<routine>(blank), answer, inputs...);
    return answer;
  }
};

/// An operation's kernels: any faster ones, and then these three.
template <class Call, class... Faster>
using general_kernels = type_list<Faster..., subwarp_kernel<Call>,
                                  per_thread_kernel<Call, Faster...>, team_kernel<Call>>;

PIVLET_NAMESPACE_END
