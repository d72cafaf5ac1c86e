// Each bad argument is named, and nothing is written.
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "family/support/checks.hpp"

namespace pivlet_test::family {
namespace {

/// Makes a sound call, spoils it, and returns the message of the refusal.
std::string check_refusal(const backend& where, const request& how, const std::string& argument,
                          const std::function<void(call&)>& spoil) {
  INFO(describe(where, how, {5, 2}), ", spoiling ", argument);
  staged_call staged(where, how, to_items(make_samples(*where.type, how, {5, 2}, 4)));
  spoil(staged.arguments);
  const pivlet::error error = staged.run();
  INFO(std::string(error.message()));
  CHECK(error.code() == pivlet::error_code::invalid_argument);
  CHECK(std::string(error.argument()) == argument);
  CHECK(staged.nothing_was_written());
  return error.message();
}

struct named_operand {
  const char* name;
  operand call::*member;
  bool has_rows;
};

/// All but the first, whose count and order the others are held to.
std::vector<named_operand> later_operands(operation op) {
  const named_operand b{"b", &call::b, true};
  const named_operand x{"x", &call::output, true};
  const named_operand pivots{"pivots", &call::pivots, true};
  switch (op) {
    case operation::inverse:
      return {{"inverses", &call::output, true}};
    case operation::lu_factor:
      return {{"lu", &call::output, true}, pivots};
    case operation::lu_solve:
      return {pivots, b, x};
    case operation::determinant:
      return {{"determinants", &call::output, false}};
    case operation::slogdet:
      return {{"signs", &call::output, false}, {"log_magnitudes", &call::log_magnitudes, false}};
    default:
      return {b, x};
  }
}

const char* first_name(operation op) { return op == operation::lu_solve ? "lu" : "a"; }

void check_operand(const backend& where, const request& how, const named_operand& spoiled) {
  const auto refuse = [&](auto change) {
    check_refusal(where, how, spoiled.name, [&](call& c) { change(c.*spoiled.member); });
  };
  refuse([](operand& o) { --o.count; });
  refuse([](operand& o) { o.data = nullptr; });
  refuse([](operand& o) { o.data = static_cast<std::byte*>(o.data) + 1; });
  if (spoiled.has_rows) refuse([](operand& o) { --o.rows; });
}

TEST_CASE("an operand with a wrong count, extent or pointer is named") {
  for (const request& how : every_operation()) {
    for (const backend& where : batch_backends_for(how)) {
      for (const named_operand& each : later_operands(how.op)) check_operand(where, how, each);
      check_refusal(where, how, first_name(how.op), [](call& c) { --c.a.columns; });
      check_refusal(where, how, first_name(how.op), [](call& c) { c.a.data = nullptr; });
      check_refusal(where, how, "statuses", [](call& c) { ++c.statuses.count; });
      if (takes_b(how.op)) check_refusal(where, how, "x", [](call& c) { --c.output.columns; });
    }
  }
}

TEST_CASE("an option's array with a wrong count or pointer is named") {
  const std::pair<unsigned, named_operand> options[] = {
      {with::condition, {"report_condition", &call::conditions, false}},
      {with::backward_error, {"report_backward_error", &call::backward_errors, false}},
      {with::orders, {"orders", &call::orders, false}}};
  for (const auto& [option, spoiled] : options) {
    const request how(operation::solve, option);
    for (const backend& where : batch_backends_for(how)) check_operand(where, how, spoiled);
  }
}

TEST_CASE("a condition limit below 1, or NaN, is refused") {
  for (const request& how : every_operation(with::limit)) {
    for (const backend& where : batch_backends_for(how)) {
      for (const double limit : {0.5, -1.0, std::nan("")}) {
        check_refusal(where, how, "condition_limit", [&](call& c) { c.limit = limit; });
      }
    }
  }
}

TEST_CASE("an output that overlaps itself or another argument is named") {
  for (const backend& where : batch_backends_for({operation::slogdet, with::condition})) {
    const auto refuse = [&](const request& how, const char* argument, auto spoil) {
      check_refusal(where, how, argument, spoil);
    };
    refuse(operation::lu_factor, "pivots", [](call& c) { c.pivots.step.batch = 1; });
    refuse(operation::determinant, "determinants", [](call& c) { c.output.step.batch = 0; });
    refuse(operation::determinant, "determinants", [](call& c) { c.output.data = c.a.data; });
    refuse(operation::lu_solve, "x", [](call& c) { c.output.data = c.pivots.data; });
    refuse(operation::triangular, "x", [](call& c) { c.output.data = c.a.data; });
    refuse({operation::slogdet, with::condition}, "report_condition",
           [](call& c) { c.conditions.data = c.a.data; });
    refuse(operation::lu_factor, "lu", [](call& c) {  // The same memory, but transposed.
      c.output = c.a;
      std::swap(c.output.step.row, c.output.step.column);
    });
  }
}

TEST_CASE("order 513 is refused with the limit and a pointer to cuSOLVER") {
  for (request how : every_operation()) {
    how.workspace_bytes = 0;
    const std::vector<item> items{{dense(513, 513), dense(513, 1), std::vector<int>(513, 1)}};
    const backend where = batch_backends_for(how).front();
    const staged_call staged(where, how, items);
    std::size_t bytes = 0;
    for (const pivlet::error& error : {staged.run(), staged.query(bytes)}) {
      const std::string message = error.message();
      INFO(describe(where, how, {513}), ": ", message);
      CHECK(std::string(error.argument()) == first_name(how.op));
      CHECK(message.find("512") != std::string::npos);
      CHECK(message.find("cuSOLVER") != std::string::npos);
    }
    CHECK(staged.nothing_was_written());
  }
}

TEST_CASE("an array of pointers is refused if it is null, or on the host holds a null") {
  for (request how : every_operation()) {
    how.views = view_kind::row_major_pointers;
    for (const backend& where : batch_backends_for(how)) {
      check_refusal(where, how, first_name(how.op), [](call& c) { c.a.pointers = nullptr; });
      if (where.is_gpu()) continue;
      check_refusal(where, how, first_name(how.op),
                    [](call& c) { static_cast<void**>(c.a.pointers)[3] = nullptr; });
      check_refusal(where, how, first_name(how.op),
                    [](call& c) { ++static_cast<std::byte**>(c.a.pointers)[2]; });
    }
  }
}

TEST_CASE("an empty batch succeeds, with null pointers and no workspace") {
  for (const request& how : every_operation()) {
    for (const backend& where : batch_backends_for(how)) {
      request empty = how;
      empty.largest_order = 400;
      empty.workspace_bytes = 0;
      staged_call staged(where, empty, {});
      call& c = staged.arguments;
      for (operand* each : {&c.a, &c.b, &c.pivots, &c.output, &c.log_magnitudes, &c.statuses}) {
        each->data = nullptr;
      }
      CHECK(std::string(staged.run().message()) == "");
    }
  }
}

}  // namespace
}  // namespace pivlet_test::family
