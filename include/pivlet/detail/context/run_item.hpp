// Takes one matrix through an operation as a team, and finishes it: the recovery, the fill, the
// reports and the status. Whatever kernel rejects a matrix, it ends here.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/context/storage.hpp"
#include "pivlet/detail/context/team_context.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Fills an output after a failure. Pivots get the identity, so that they stay a valid permutation.
template <class Operand, bool WithZeros, class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE void fill_operand(const Context& context, int position) {
  using real = typename Context::real;
  if constexpr (Operand::is_output) {
    const auto entry = [&]([[maybe_unused]] int i, int /*j*/) {
      if constexpr (Operand::kind == form::pivots) {
        return static_cast<real>(i + 1);
      } else if constexpr (Operand::kind == form::count) {
        return real{0};
      } else if constexpr (WithZeros) {
        return constant<typename Context::value>(0);
      } else if constexpr (Operand::kind == form::real) {
        return context.options().template fill_as<real>();
      } else {
        return context.options().template fill_as<typename Context::value>();
      }
    };
    const auto write = [&](int first) PIVLET_INLINE_LAMBDA {
      context.template write<typename Operand::shape>(position, true, entry, first);
      return true;
    };
    if constexpr (Operand::column_extent == dim::k) {
      for_each_panel(context, 0, write);
    } else {
      write(0);
    }
  }
}

template <bool WithZeros, class Context, std::size_t... Position, class... Operands>
PIVLET_HOST_DEVICE PIVLET_INLINE void fill_outputs(
    const Context& context,
    indexed_operands<std::index_sequence<Position...>, Operands...> /*operands*/) {
  const auto fill_all = [context]() PIVLET_INLINE_LAMBDA {
    (fill_operand<Operands, WithZeros>(context, int{Position}), ...);
  };
  // A lean context's item stays in registers only if no function takes its address.
  if constexpr (Context::is_lean) {
    fill_all();
  } else {
    call_out_of_line(fill_all);
  }
}

/// Finishes a matrix that was not accepted, in a routine that does not recover. It takes no scratch
/// memory.
template <class Routine, class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE status give_up(const Context& context) {
  using operation = typename Routine::operation;
  const status verdict = !operation::has_valid_operands(context) ? status::invalid_argument
                         : Routine::is_checked                   ? status::unproven
                                                                 : operation::unchecked_failure;
  context.sync();
  if (Routine::is_checked || !operation::has_singular_results ||
      context.options().has(option::fill))
    fill_outputs<operation::is_gradient>(context, typename Routine::operands{});
  return verdict;
}

/// Writes what the accuracy options ask for, and applies the `condition_limit`.
template <class Team, class T, int Count>
PIVLET_HOST_DEVICE PIVLET_INLINE status report(Team team, const item<T, Count>& work,
                                               findings found, status verdict) {
  // The limit applies to the estimate that the caller sees.
  const T condition = is_finite(static_cast<T>(found.condition))
                          ? opaque(static_cast<T>(found.condition))
                          : infinity<T>();
  if (verdict == status::ok && work.options.has(option::condition_limit) &&
      is_smaller(work.options.threshold, static_cast<double>(condition))) {
    verdict = status::ill_conditioned;
  }
  if (team.is_leader()) {
    if (work.condition != nullptr) *work.condition = condition;
    if (work.backward_error != nullptr) *work.backward_error = static_cast<T>(found.backward_error);
  }
  team.sync();
  return verdict;
}

/// Recovers the matrix unless it was `accepted`, fills its outputs if that fails, and reports.
template <class Routine, int Order = 0, int Capacity = largest_order, class Team>
PIVLET_HOST_DEVICE PIVLET_INLINE status finish_item(Team team, scratch_memory memory,
                                                    const item_for<Routine>& work, findings& found,
                                                    bool accepted,
                                                    [[maybe_unused]] int finished_rhs) {
  using operation [[maybe_unused]] = typename Routine::operation;
  const context_for<Routine, Team, Order, Capacity> context(team, memory, work, found);
  team.sync();
  status verdict = status::ok;
  if (!accepted) {
    if constexpr (Routine::recovers) {
      if (finished_rhs == 0) found = {};  // Estimates from factors that were not trusted.
      verdict = operation::recover(context, finished_rhs);
      team.sync();
      if (!has_result(verdict)) {
        fill_outputs<operation::is_gradient>(context, typename Routine::operands{});
        found = {infinity<double>(), infinity<double>()};
      }
    } else {
      verdict = give_up<Routine>(context);
    }
  }
  if constexpr (team_traits<Team>::is_lean) {
    return verdict;
  } else {
    return report(team, work, found, verdict);
  }
}

template <class Routine, class Team, class... Findings>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE status recover_out_of_line(Team team, scratch_memory memory,
                                                                 const item_for<Routine>& work,
                                                                 int finished_rhs,
                                                                 Findings... so_far) {
#if defined(__CUDA_ARCH__)
  constexpr int capacity =
      Routine::chosen_mode != mode::measuring ? largest_compact_order : largest_order;
#else
  constexpr int capacity =
      largest_order;  // A CPU has stack to spare, and shares the team kernel's code.
#endif
  findings found{so_far...};
  return finish_item<Routine, 0, capacity>(team, memory, work, found, false, finished_rhs);
}

/// Finishes a matrix that a kernel did not accept. Its first `finished_rhs` columns are stored
/// already, and a kernel that measures gives its findings `so_far`. An `Order` other than 0 is its
/// order, as a constant.
template <class Routine, int Order = 0, class Team, class... Findings>
PIVLET_HOST_DEVICE PIVLET_INLINE status recover_item(Team team, scratch_memory memory,
                                                     const item_for<Routine>& work,
                                                     int finished_rhs,
                                                     [[maybe_unused]] Findings... so_far) {
  if constexpr (team_traits<Team>::is_lean) {
    findings found;
    return finish_item<Routine, Order>(team, memory, work, found, false, finished_rhs);
  } else {
    return recover_out_of_line<Routine>(team, memory, work, finished_rhs, so_far...);
  }
}

/// The same for matrix `index` of a batch, whose status it writes.
template <class Routine, bool HasOrders = false, class Team, class... Findings>
PIVLET_HOST_DEVICE PIVLET_INLINE void recover_in_batch(Team team, scratch_memory memory,
                                                       const job_for<Routine>& batch,
                                                       std::int64_t index, int finished_rhs,
                                                       Findings... so_far) {
  const int order = HasOrders ? batch.orders.value_or(index, batch.shape.n) : batch.shape.n;
  const status verdict = recover_item<Routine>(
      team, memory, item_of<Routine, HasOrders>(batch, index, order), finished_rhs, so_far...);
  if (team.is_leader()) batch.statuses.write(index, verdict);
}

/// For one thread: `report` for matrix `index` of a batch, which a kernel that measures accepted.
template <class Routine>
PIVLET_HOST_DEVICE PIVLET_INLINE status report_in_batch(const job_for<Routine>& batch,
                                                        std::int64_t index, findings found,
                                                        status verdict) {
  return report(solo_team{}, item_of<Routine>(batch, index, batch.shape.n), found, verdict);
}

/// Runs the attempt, and then `finish_item`. The whole team calls it. It starts and ends with a
/// `sync`.
template <class Routine, class Team>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE status run_item(Team team, scratch_memory memory,
                                                      const item_for<Routine>& work) {
  findings found;
  team.sync();
  const auto tried = Routine::operation::template attempt<Routine::chosen_mode>(
      context_for<Routine, Team>(team, memory, work, found));
  const status verdict = finish_item<Routine>(team, memory, work, found, tried.accepted,
                                              static_cast<int>(tried.finished_rhs));
  return Routine::operation::decides && tried.is_ill_conditioned ? status::ill_conditioned
                                                                 : verdict;
}

/// The same for matrix `index` of a batch, whose status it writes.
template <class Routine, class Team>
PIVLET_HOST_DEVICE PIVLET_INLINE void run_in_batch(Team team, scratch_memory memory,
                                                   const job_for<Routine>& batch,
                                                   std::int64_t index) {
  const int order = batch.orders.value_or(index, batch.shape.n);
  status verdict = status::invalid_argument;
  if (order >= 0 && order <= batch.shape.n)
    verdict = run_item<Routine>(team, memory, item_of<Routine, true>(batch, index, order));
  if (team.is_leader()) batch.statuses.write(index, verdict);
}

PIVLET_NAMESPACE_END
