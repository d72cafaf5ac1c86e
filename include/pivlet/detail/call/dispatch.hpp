// The dispatcher: gives a call to the first of its operation's kernels that takes it, and compiles
// only those that the call's types leave possible.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/value_list.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/call/workspace_request.hpp"
#include "pivlet/error.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

enum class caller : std::uint8_t { by_value, team, cpu_batch, gpu_batch };

/// An inclusive range of `extents::size`, which for square matrices is the order.
struct size_range {
  int smallest = 1;
  int largest = 0;

  constexpr bool is_empty() const { return smallest > largest; }
  constexpr bool holds(int size) const { return smallest <= size && size <= largest; }
  constexpr size_range within(size_range other) const {
    return {most(smallest, other.smallest), least(largest, other.largest)};
  }
  /// What is left if `other` covers this range's start; otherwise all of it.
  constexpr size_range beyond(size_range other) const {
    return {other.holds(smallest) ? other.largest + 1 : smallest, largest};
  }
};

/// What a correct call's types say. An extent that they leave open is `dynamic_extent`.
template <class Operation, class S, caller Who, unsigned Options, int M, int N, int K,
          class QuaternionOrder = void, bool MayBroadcast = true>
struct static_call {
  using routine = std::conditional_t<
      (Options & option::without_recovery) != 0,
      unrecovered<detail::routine<Operation, S, mode::checked>>,
      detail::routine<Operation, S,
                      (Options & option::unchecked) != 0 ? mode::unchecked : mode::checked>>;
  /// Factors in float gain nothing on the faster kernels, which stay in double.
  using team_routine =
      std::conditional_t<(Options & option::mixed_precision) != 0,
                         detail::routine<Operation, S, mode::mixed_precision>, routine>;
  using operation = Operation;
  using stored = S;
  using quaternion_order = QuaternionOrder;
  static constexpr caller who = Who;
  static constexpr unsigned options = Options;
  static constexpr int m = M;
  static constexpr int n = N;
  static constexpr int k = K;
  static constexpr bool may_broadcast = MayBroadcast;  // Its first operand.

  static constexpr bool has_static_size = M != dynamic_extent && N != dynamic_extent;
  static constexpr size_range sizes{most(most(M, N), 1),
                                    has_static_size ? most(M, N) : largest_order};

  /// What `PIVLET_CPU_KERNELS` leaves a CPU batch with a run-time size, to save compile time.
  static constexpr int kernel_level =
      Who == caller::cpu_batch && !has_static_size ? PIVLET_CPU_KERNELS : 2;
  static constexpr bool has_fast_kernels = kernel_level >= 1;
  static constexpr int most_unrolled_orders = kernel_level >= 2 ? largest_order : 4;
};

/// The base of every kernel. A kernel adds `sizes`, the range that it may take in this call;
/// `run(where, job, workspace)`; and `run_by_value`, if it takes calls by value.
struct kernel_defaults {
  static constexpr unsigned refused_options = option::of_measures | option::orders;
  /// The sizes at which it `accepts` every job, so that later kernels need not be compiled.
  static constexpr size_range assured_sizes{};
  /// Whether its code depends on the call's static extents. If not, a `PIVLET_EXTERN` copy has it.
  static constexpr bool is_specialised = false;
  /// If not, the dispatcher answers a `query_workspace` with 0 itself.
  static constexpr bool uses_workspace = false;

  template <class Job>
  static bool accepts(const Job& /*batch*/) {
    return true;
  }
};

template <class Call, class Kernel>
constexpr bool may_take(size_range sizes) {
  return (Call::options & Kernel::refused_options) == 0 && !Kernel::sizes.within(sizes).is_empty();
}

struct no_copy {
  static constexpr bool exists = false;
};

/// Runs the job on `Kernel` if that takes it, and otherwise tries the `Rest`. Earlier kernels are
/// known to take every size below `Smallest`, so nothing is compiled for those.
template <class Call, class Copy, int Smallest, class Kernel, class... Rest, class Where, class Job>
error try_kernels(Where where, const Job& batch, workspace_request given) {
  constexpr size_range left{Smallest, Call::sizes.largest};
  constexpr size_range next = left.beyond(Kernel::assured_sizes);
  if constexpr (!may_take<Call, Kernel>(left)) {
    return try_kernels<Call, Copy, Smallest, Rest...>(where, batch, given);
  } else {
    if constexpr (!next.is_empty()) {
      constexpr size_range sizes = Kernel::sizes;
      if (!sizes.holds(batch.shape.size()) || batch.options.has(Kernel::refused_options) ||
          !Kernel::accepts(batch))
        return try_kernels<Call, Copy, next.smallest, Rest...>(where, batch, given);
    }
    if constexpr (Copy::exists && !Kernel::is_specialised &&
                  Kernel::routine::chosen_mode != mode::mixed_precision) {
      return Copy::run(where, batch, given);
    } else {
      if (!Kernel::uses_workspace && given.is_query()) return given.answer(0);
      return Kernel::run(where, batch, given);
    }
  }
}

template <class Call, class Kernels = typename Call::operation::template kernels<Call>>
struct kernel_choice;

template <class Call, class Kernel, class... Rest>
struct kernel_choice<Call, type_list<Kernel, Rest...>> {
  template <class Copy, class Where, class Job>
  static error on_batch(Where where, const Job& batch, workspace_request given) {
    return try_kernels<Call, Copy, Call::sizes.smallest, Kernel, Rest...>(where, batch, given);
  }

  static constexpr bool is_first_choice = may_take<Call, Kernel>(Call::sizes);

  /// The types of a call by value say everything, so there is no choice left for run time.
  PIVLET_HOST_DEVICE static auto by_value() {
    if constexpr (is_first_choice) {
      return Kernel{};
    } else {
      return kernel_choice<Call, type_list<Rest...>>::by_value();
    }
  }
};

template <class Call, class Copy = no_copy, class Where, class Job>
error dispatch(Where where, const Job& batch, workspace_request given) {
  return kernel_choice<Call>::template on_batch<Copy>(where, batch, given);
}

template <class Call>
using kernel_by_value = decltype(kernel_choice<Call>::by_value());

PIVLET_NAMESPACE_END
