// Takes a batch call's arguments through the run-time checks, and makes its job.
#pragma once

#include "pivlet/detail/base/make_error.hpp"
#include "pivlet/detail/call/argument.hpp"
#include "pivlet/detail/call/argument_checks.hpp"
#include "pivlet/detail/call/extent_checks.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/type_facts.hpp"
#include "pivlet/detail/call/workspace_request.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class T, int OperandCount>
class job_builder {
 public:
  job<T, OperandCount> batch{};
  workspace_request workspace;

  /// The arguments are the views of the operands, the statuses, and any options.
  template <class Operation, std::size_t... Position, class... Arguments>
  error build(bool is_on_host, std::index_sequence<Position...> /*operands*/,
              const Arguments&... arguments) {
    ((views_[Position] =
          describe(Operation::names[Position], view_in(argument_at<Position>(arguments...)),
                   Operation::operands::at(int{Position}))),
     ...);
    add_array("statuses", argument_at<std::size_t{OperandCount}>(arguments...), batch.statuses);
    (add_option(arguments), ...);
    return finish(is_on_host, Operation::solves_identity);
  }

 private:
  template <class View>
  static View view_in(const View& view) {
    return view;
  }
  template <class Order, class Vectors>
  static Vectors view_in(const quaternion_view<Order, Vectors>& view) {
    return view.components;
  }

  /// Does nothing for `ignore_status`, or for one damping that serves the whole batch.
  template <class Element, class View>
  void add_array([[maybe_unused]] const char* name, [[maybe_unused]] const View& view,
                 [[maybe_unused]] strided_array<Element>& target) {
    if constexpr (facts_of<View>.held == holder::view) {
      views_[view_count_++] = describe(name, view, !std::is_const_v<Element>);
      target = {view.data_handle(), view.stride(0)};
    }
  }

  /// Does nothing for an argument that is not an option.
  template <class Option>
  void add_option(const Option& chosen) {
    constexpr unsigned bit = option_bit<Option>;
    batch.options.add(chosen);
    if constexpr (bit == option::condition)
      add_array("report_condition", chosen.target, batch.conditions);
    if constexpr (bit == option::backward_error)
      add_array("report_backward_error", chosen.target, batch.backward_errors);
    if constexpr (bit == option::orders) add_array("orders", chosen.target, batch.orders);
    if constexpr (bit == option::relative_damping)
      add_array("relative_damping", chosen.value, batch.relative_dampings);
    if constexpr (bit == option::absolute_damping)
      add_array("absolute_damping", chosen.value, batch.absolute_dampings);
    if constexpr ((bit & option::of_workspaces) != 0) workspace.add(chosen);
  }

  PIVLET_OUT_OF_LINE error finish(bool is_on_host, bool solves_identity) {
    if (const char* name = batch.options.bad_option()) {
      return make_error::invalid_argument(
          name, !batch.options.has_valid_limit() ? "expected a number of 1 or more, got another"
                : !batch.options.has_valid_tolerance()
                    ? "expected a number from 0 to 1, got another"
                    : "expected one of the enumeration's values, got another");
    }
    if (error e = check_extents(views_, view_count_, batch.shape)) return e;
    batch.count = views_[0].geometry.extents[0];
    if (solves_identity) batch.shape.k = batch.shape.n;
    batch.has_own_dampings =
        batch.relative_dampings.data != nullptr || batch.absolute_dampings.data != nullptr;
    for (int i = 0; i < OperandCount; ++i) {
      if (views_[i].is_packed()) batch.options.given |= option::packed;
      if (!batch.options.has(option::orders)) views_[i].varying = own_stride::none;
    }
    // Empty containers often have null pointers, and a query comes before any allocation.
    if (batch.count == 0 || workspace.is_query()) return {};

    if (error e = check_addresses(views_, view_count_)) return e;
    for (int i = 0; i < OperandCount; ++i) {
      if (is_on_host) {
        if (error e = check_host_pointers(views_[i], batch.orders, batch.shape.n)) return e;
      }
      batch.operands[i] = to_operand(views_[i]);
    }
    return check_workspace_apart(workspace, views_, view_count_);
  }

  // Statuses, two reports, two dampings and the orders may follow the operands.
  argument views_[std::size_t{OperandCount} + 6];
  int view_count_ = OperandCount;
};

PIVLET_NAMESPACE_END
