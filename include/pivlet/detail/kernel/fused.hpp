// The kernel for an algorithm that takes whole operands of real elements in registers, and does all
// its steps in one pass. docs/internals/architecture.md lists the algorithm's members.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/cpu/column_pairs_program.hpp"
#include "pivlet/detail/cpu/fused_program.hpp"
#include "pivlet/detail/gpu/fused_program.hpp"
#include "pivlet/detail/kernel/fused_by_value.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

using host::run_fused;
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
using device::run_fused;
#endif

/// The base of every fused algorithm.
template <class Routine>
struct fused_algorithm {
  using routine = Routine;
  /// Whether it decides every status itself, as a formula does: `in_thread` then takes the fill,
  /// and returns a `verdict`. Otherwise that returns what it accepts, and the operation recovers
  /// the rest.
  static constexpr bool decides = false;
  /// The number of right-hand sides that it takes, if the operation has any.
  static constexpr int rhs_count = 1;
  /// Whether it accepts more with a `bounded_extent` than unrolled.
  static constexpr bool has_bound_in_loops = false;
};

/// By value a solve takes all the right-hand sides. A batch takes a static count of up to four, on
/// the GPU only while a thread has registers for them.
template <class Call>
inline constexpr int fused_rhs_count = [] {
  constexpr int largest_on_gpu = std::is_same_v<typename Call::stored, float> ? 6 : 4;
  const bool are_few = Call::k != dynamic_extent && Call::k <= 4 &&
                       (Call::who == caller::cpu_batch || Call::sizes.largest <= largest_on_gpu);
  return Call::who == caller::by_value || are_few ? Call::k : 1;
}();

/// The algorithms read the lower triangle of a symmetric matrix.
template <class Routine>
job_for<Routine> as_lower(job_for<Routine> batch) {
  if (Routine::operands::has_symmetric && batch.options.is_upper()) {
    batch.operands[0].transpose();
    batch.options.stored_triangle = triangle::lower;
  }
  return batch;
}

template <class Call, class Algorithm>
struct fused_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr bool may_suit = Call::has_fast_kernels && is_real<typename Call::stored> &&
                                   (Call::k == Algorithm::rhs_count || Call::k == dynamic_extent);
  static constexpr size_range sizes =
      may_suit ? Algorithm::orders.within(Call::sizes) : size_range{};
  static constexpr size_range assured_sizes = Call::k == dynamic_extent ? size_range{} : sizes;
  static constexpr bool is_specialised = Call::has_static_size;
  /// The drivers load only full matrices. By value, a packed triangle is unpacked first.
  static constexpr unsigned refused_options =
      kernel_defaults::refused_options | (Call::who == caller::by_value ? 0 : option::packed);

  static bool accepts(const job_for<routine>& batch) {
    return Call::k != dynamic_extent || batch.shape.k == Algorithm::rhs_count;
  }

  template <class Where>
  static error run(Where where, const job_for<routine>& batch, workspace_request /*given*/) {
    return run_fused<Algorithm, sizes.smallest, sizes.largest>(where, as_lower<routine>(batch));
  }

  template <class Answer, class... Inputs>
  PIVLET_HOST_DEVICE PIVLET_INLINE static Answer run_by_value(const item_for<routine>& blank,
                                                              const Inputs&... inputs) {
    if constexpr (routine::operands::has_symmetric) {
      return run_symmetric_by_value<Algorithm, Call::n, Answer>(blank.options, inputs...);
    } else {
      return run_fused_by_value<Algorithm, Call::n, Answer>(blank.options.fill.re, inputs...);
    }
  }
};

/// On the CPU, a fused solve for two right-hand sides takes the counts that `fused_kernel` leaves.
template <class Call, class Algorithm>
struct column_pairs_kernel : kernel_defaults {
  using routine = typename Call::routine;
  static constexpr bool may_suit = Call::who == caller::cpu_batch && Call::has_fast_kernels &&
                                   is_real<typename Call::stored> &&
                                   Call::k != fused_rhs_count<Call>;
  static constexpr size_range sizes =
      may_suit ? Algorithm::orders.within(Call::sizes).within({1, Call::most_unrolled_orders})
               : size_range{};
  static constexpr size_range assured_sizes = sizes.within({1, largest_unrolled_order});
  static constexpr bool is_specialised = Call::has_static_size;
  static constexpr unsigned refused_options = kernel_defaults::refused_options | option::packed;

  /// Beyond these, it is faster to factor once.
  static bool accepts(const job_for<routine>& batch) {
    return batch.shape.n <= largest_unrolled_order || batch.shape.k == 2 ||
           (batch.shape.k <= 4 && batch.shape.n <= Algorithm::largest_order_for_two_pairs);
  }

  static error run(cpu where, const job_for<routine>& batch, workspace_request /*given*/) {
    return run_fused<Algorithm, sizes.smallest, sizes.largest, host::column_pairs_program>(
        where, as_lower<routine>(batch));
  }
};

PIVLET_NAMESPACE_END
