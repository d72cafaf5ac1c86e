// How many matrices there are, and where one sits among them, must make no difference to it.
#include <algorithm>
#include <numeric>

#include "harness/checks.hpp"

namespace pivlet_test {
namespace {

/// A read past either end then stops the test.
request without_margins(request how) {
  how.margins.assign(how.margins.size(), 0);
  return how;
}

/// Runs the samples as a batch of `count`, and compares the answers with `expected`.
void check_count(const batch_case& c, const std::vector<sample>& samples,
                 std::vector<answer> expected, int count) {
  request how = without_margins(c.how);
  how.count = count;
  CAPTURE(count);
  expected.resize(std::min<std::size_t>(expected.size(), count));
  CHECK(first_difference(run(c.where, how, samples), expected) == "");
}

TEST_CASE("every operation in the list has a batch on this backend") {
  for (const request& how : every_operation()) {
    CAPTURE(std::string(how.described().name));
    CHECK_FALSE(batch_backends_for(how).empty());
  }
}

TEST_CASE("counts at SIMD, warp and block edges are computed in full") {
  for_each_batch_case(in_both_modes(every_operation()), sweep::assorted, [](const batch_case& c) {
    if (!c.is_fused && c.size.n > 4) return;
    const std::vector<sample> samples = c.regular(11);
    const std::vector<answer> expected = run_and_check(c.where, c.how, samples);
    const int last_edge = c.is_fused && c.size.n <= 8 ? 512 : c.is_fused ? 64 : 32;
    for (int edge = 2; edge <= last_edge; edge *= 2) {
      for (int count = edge - 1; count <= edge + 1; ++count)
        check_count(c, samples, expected, count);
    }
  });
}

TEST_CASE("nothing is read beyond a batch of any size or layout") {
  std::vector<request> requests = every_operation();
  for (request how : every_operation()) {
    how.arrangement = layout::reversed;
    requests.push_back(how);
  }
  for (const request& how : fused_operations(0, view_kind::column_major)) requests.push_back(how);
  for_each_batch_case(in_both_modes(requests), sweep::every, [](const batch_case& c) {
    run_and_check(c.where, without_margins(c.how),
                  make_samples(c.type, c.how, c.size, 3, {kind::regular, kind::doubtful}));
  });
}

TEST_CASE("70,000 matrices are all computed") {
  if (!is_wide_enough_for("70,000 matrices")) return;
  for_each_batch_case(every_operation(), sweep::assorted, [](const batch_case& c) {
    const bool is_chosen = c.is_fused ? c.size.n == 2 || c.size.n == (takes_rhs(c.how.op) ? 9 : 4)
                                      : c.size.n == 3 && &c.type == &float_type;
    if (!is_chosen) return;
    std::vector<kind> kinds(101, kind::regular);
    kinds.back() = kind::singular;
    const std::vector<sample> samples = make_samples(c.type, c.how, c.size, 101, kinds);
    check_count(c, samples, run_and_check(c.where, c.how, samples), 70'000);
  });
}

TEST_CASE("a matrix gives the same bits alone, and anywhere among bad neighbours") {
  generator random(1);
  for_each_batch_case(in_both_modes(every_operation()), sweep::assorted, [&](const batch_case& c) {
    const std::vector<item> items =
        to_items(make_mixed_samples(c.type, c.how, c.size, c.is_fused ? c.count() : 5));
    std::vector<std::size_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    std::vector<item> shuffled;
    shuffled.reserve(order.size());
    for (const std::size_t index : order) shuffled.push_back(items[index]);

    request how = c.how;
    // More than a block's or a SIMD register's worth, and a ragged end.
    if (!c.is_fused) how.count = c.size.n <= 4 ? 133 : c.size.n <= 8 || !c.where.is_gpu() ? 19 : 5;
    const std::vector<answer> together = run(c.where, how, shuffled);
    const std::vector<answer> in_order = c.is_fused ? run(c.where, c.how, items) : together;
    for (std::size_t i = 0; i < order.size(); ++i) {
      CAPTURE(order[i]);
      if (c.is_fused) CHECK(have_same_bits(together[i], in_order[order[i]]));
      if (order[i] < 5) CHECK(have_same_bits(together[i], run_one(c.where, c.how, shuffled[i])));
    }
  });
}

TEST_CASE("any number of right-hand sides is solved") {
  for (const request& how : every_operation()) {
    if (!takes_rhs(how.op)) continue;
    for (const backend& where : batch_backends_for(how)) {
      for (const shape size : {shape{2, 1}, {4, 9}, {7, 1}, {8, 33}, {3, 600}, {19, 1}, {35, 70}}) {
        run_and_check(where, how, make_samples(*where.type, how, size, 2));
      }
    }
  }
}

/// Sample j has a subnormal column j, which no fast path certifies. One more has none.
void check_each_column_in_doubt(const backend& where, const request& how, shape size) {
  const element_type& type = *where.type;
  std::vector<sample> samples = make_samples(type, how, size, size.columns + 1);
  for (int j = 0; j < size.columns; ++j) {
    for (int i = 0; i < size.n; ++i) {
      number& entry = samples[j].b(i, j);
      entry = type.rounded(numerics::scaled(entry, -type.max_exponent - 5));
    }
  }
  run_and_check_in_place(where, how, samples);
}

TEST_CASE("any one of a few right-hand sides may need the careful path, in place too") {
  for (const operation op : {operation::solve, operation::solve_positive_definite}) {
    for (const backend& where : without_narrow_types(batch_backends_for(op))) {
      const std::vector<int> orders =
          where.is_gpu() || where.type->is_complex ? std::vector{3} : std::vector{1, 4, 8, 9, 15};
      for (const int n : orders) {
        for (int columns = 2; columns <= 5; ++columns)
          check_each_column_in_doubt(where, op, {n, columns});
      }
    }
  }
}

TEST_CASE("an empty batch succeeds and writes nothing, with null pointers and no workspace") {
  for (request how : in_both_modes(every_operation())) {
    how.workspace_bytes = 0;
    for (const backend& where : batch_backends_for(how)) {
      for (const int n : {1, 4, 32, 400}) {
        INFO(describe(where, how, {n}));
        how.largest_order = n;
        const staged_call staged(where, how, {});
        CHECK(std::string(staged.run().message()) == "");
        CHECK(staged.nothing_was_written());
        call with_nulls = staged.arguments;
        with_nulls.statuses.data = nullptr;
        for (operand& each : with_nulls.operands) each.data = nullptr;
        CHECK(std::string(staged.run(with_nulls).message()) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
