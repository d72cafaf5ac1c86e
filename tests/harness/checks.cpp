#include "harness/checks.hpp"

namespace pivlet_test {

std::string describe(const backend& where, const request& how, shape size) {
  std::string text = where.name() + ", " + how.described().name + ", n = " + std::to_string(size.n);
  const auto add = [&](const char* name, auto value) {
    if (static_cast<int>(value) != 0) text += name + std::to_string(static_cast<int>(value));
  };
  add(", columns ", takes_rhs(how.op) ? size.columns : 0);
  add(", options ", how.options);
  add(", views ", how.views);
  add(", layout ", how.arrangement);
  add(", transposition ", how.transpose);
  add(", count ", how.count);
  if (how.is_upper) text += ", upper";
  if (how.has_unit_diagonal) text += ", unit diagonal";
  if (how.is_in_place) text += ", in place";
  return text;
}

std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items) {
  const staged_call staged(where, how, items);
  REQUIRE(std::string(staged.run().message()) == "");
  return staged.collect();
}

std::vector<answer> run(const backend& where, const request& how,
                        const std::vector<sample>& samples) {
  return run(where, how, to_items(samples));
}

answer run_one(const backend& where, const request& how, const item& only) {
  return run(where, how, std::vector<item>{only}).front();
}

std::vector<answer> run_and_check(const backend& where, const request& how,
                                  const std::vector<sample>& samples) {
  INFO(describe(where, how, shape_of(how.op, samples.at(0))));
  std::vector<answer> answers = run(where, how, samples);
  CHECK(first_fault(*where.type, how, samples, answers) == "");
  return answers;
}

void run_and_check_in_place(const backend& where, request how, const std::vector<sample>& samples) {
  const std::vector<answer> apart = run(where, how, samples);
  how.is_in_place = true;
  INFO(describe(where, how, shape_of(how.op, samples.at(0))));
  CHECK(first_difference(run_and_check(where, how, samples), apart) == "");
}

int first_order_with_workspace(const backend& where, const request& how, int columns) {
  if (!how.described().takes(with::query)) return 0;
  request unallocated = how;
  unallocated.workspace_bytes = 0;
  const staged_call staged(where, unallocated, {blank_item(how.op, {1, columns})});
  const auto needs_workspace = [&](int n) {
    std::size_t bytes = 0;
    query(where, reshaped(staged.arguments, {n, columns}, 1), bytes).throw_if_failed();
    return bytes > 0;
  };
  int fits = 1;
  int needs = 512;
  if (!needs_workspace(needs)) return 0;
  while (needs - fits > 1) {
    const int middle = (fits + needs) / 2;
    (needs_workspace(middle) ? needs : fits) = middle;
  }
  return needs;
}

}  // namespace pivlet_test
