// Checked solves above order 32 on the GPU: a block tries each system, and teams take the rest.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <simulator/probe.hpp>

#include "harness/reference/fault_list.hpp"
#include "lu/dense_cases.hpp"

namespace pivlet_test::lu {
namespace {

using numerics::effort;

/// Stands for the largest order at which a team needs no workspace on compute capability 7.5, which
/// has the least shared memory.
constexpr int roomy = 0;

/// Skips the orders that no block takes, and those for which this card needs a workspace.
void for_each_block(const std::vector<int>& orders, const std::function<void(batch_case)>& visit) {
  for_each_dense_batch(operation::solve, orders, 0, [&](batch_case c) {
    if (c.size.n == roomy) c.size.n = c.type.is_double() ? 61 : 67;
    c.how.views = view_kind::strided;
    const int first = simulator::is_active() ? 0 : first_order_with_workspace(c.where, c.how);
    c.how.workspace_bytes = 0;
    if (c.size.n <= (c.type.is_double() ? 64 : 128) && (first == 0 || c.size.n < first)) visit(c);
  });
}

void for_float_blocks(const std::vector<int>& orders,
                      const std::function<void(batch_case)>& visit) {
  for_each_block(orders, [&](const batch_case& c) {
    if (!c.type.is_double()) visit(c);
  });
}

struct counted {
  counted(const batch_case& c, const std::vector<sample>& samples) {
    simulator::reset_counters();
    answers = run(c.where, c.how, samples);
    kernels = simulator::read_counters().kernels;
  }

  /// Only the teams call functions. A real GPU counts nothing.
  bool needed_teams() const { return kernels.function_calls != 0; }

  std::vector<answer> answers;
  simulator::kernel_counters kernels;
};

/// The identity, with `corner` and `b` in its first rows.
counted in_identity(const batch_case& c, const std::vector<std::vector<long double>>& corner,
                    const std::vector<long double>& b) {
  sample system{{numerics::identity(c.size.n), dense(c.size.n, 1)}};
  int row = 0;
  for (const auto& entries : corner) std::copy(entries.begin(), entries.end(), &system.a(row++, 0));
  std::copy(b.begin(), b.end(), system.b.values.begin());
  return {c, {system}};
}

TEST_CASE("a block certifies a regular system of any order by itself") {
  const std::vector<int> orders{33, 34, 35, 36, 41, 54, 63, 64, 65, 66, 79, 96, 97, 127, 128};
  for_each_block(orders, [](const batch_case& c) {
    const std::vector<sample> samples = dense_samples(c, 1);
    const counted found(c, samples);
    CHECK(first_fault(c.type, c.how, samples, found.answers) == "");
    CHECK_FALSE(found.needed_teams());
  });
}

TEST_CASE(
    "a block takes a few right-hand sides, and in place stores none until all are certified") {
  for_each_block({33, roomy}, [](const batch_case& c) {
    if (c.where.find(c.how, 2) == nullptr) return;  // Some sets have only vectors in double.
    for (const int k : {2, 8}) {
      CAPTURE(k);
      std::vector<sample> samples = make_samples(c.type, c.how, {c.size.n, k}, 1);
      const counted found(c, samples);
      CHECK(find_fault(c.type, c.how, samples[0], found.answers[0]) == "");
      CHECK_FALSE(found.needed_teams());

      for (int i = 0; i < c.size.n; ++i) samples[0].b(i, 0) = 64 * c.type.smallest_normal();
      const counted doubted(c, samples);
      CHECK((doubted.needed_teams() || !simulator::is_active()));
      batch_case in_place = c;
      in_place.how.is_in_place = true;
      CHECK(first_difference(counted(in_place, samples).answers, doubted.answers) == "");
    }
  });
}

TEST_CASE("blocks keep the status contract on hard matrices") {
  std::vector<int> orders{35, roomy};
  if (effort() > 1) orders.insert(orders.end(), {33, 64, 128});
  for_each_block(orders, [](const batch_case& c) {
    generator random(c.size.n);
    numerics::fault_list faults;
    for (int round = 0; round < effort(); ++round) {
      // The careful path is slow to simulate. Every fifth takes the scalings in turn.
      const hard_samples hard(c, random, round, c.size.n < 40 ? 1 : 5);
      const std::vector<answer> answers = run(c.where, c.how, hard.samples);
      for (std::size_t i = 0; i < answers.size(); ++i)
        faults.add(find_fault(c.type, c.how, hard.samples[i], answers[i]), hard.descriptions[i]);
    }
    CHECK(faults.report() == "");
  });
}

TEST_CASE("a singular matrix is not ok even if b is zero") {
  for_each_block({38, roomy}, [](const batch_case& c) {
    generator random(c.size.n);
    hard_samples hard;
    for (const numerics::family& source : numerics::families()) {
      if (source.is_singular)
        hard.add(c, random, source, numerics::scaling::none, numerics::rhs_kind::zero);
    }
    for (const answer& found : run(c.where, c.how, hard.samples)) CHECK(found.status != status::ok);
  });
}

TEST_CASE("a block's corrections mend an elimination that grew") {
  constexpr int n = 40;
  for_each_block({n}, [&](const batch_case& c) {
    const int doublings = c.type.is_double() ? 36 : 16;  // Of the last column, as in Wilkinson's.
    generator random(n);
    item grown{numerics::identity(n), dense(n, 1)};
    for (int i = 0; i < n; ++i) {
      const int below = i < doublings ? i : i == n - 1 ? doublings : 0;
      for (int j = 0; j < below; ++j) grown.a(i, j) = -0.97F;
      // The rows' sums then lie between the same powers of two, so the pivots come in order.
      grown.a(i, n - 1) = numerics::uniform(random, 40, 50) - below;
      grown.b(i, 0) = numerics::normal(random);
    }
    const sample asked = posing(c.type.rounded(grown.a), c.type.rounded(grown.b), kind::hard);
    const counted found(c, {asked});
    CHECK(found.answers[0].status == status::ok);
    CHECK(find_fault(c.type, c.how, asked, found.answers[0]) == "");
    CHECK_FALSE(found.needed_teams());
  });
}

TEST_CASE("a correction does not spoil a solution beside a tiny column") {
  for_float_blocks({54}, [](const batch_case& c) {
    const answer found =
        in_identity(c, {{2, 0, 0}, {5, 1e-12F, 0}, {9, -4e-12F, -6}}, {0, 0, 1}).answers[0];
    CHECK(found.status == status::ok);
    CHECK(std::abs(found.values(1, 0)) < 1e-6F);
    CHECK(static_cast<double>(found.values(2, 0).real()) == doctest::Approx(-1.0 / 6));
  });
}

TEST_CASE("a block certifies nothing that depends on a subnormal entry" *
          doctest::skip(!simulator::is_active())) {
  // Fast math reads such an entry as zero.
  for_float_blocks({40}, [](const batch_case& c) {
    const long double tiny = c.type.smallest_normal();
    CHECK(in_identity(c, {{tiny, tiny / 2}}, {0, 1}).needed_teams());
    CHECK(in_identity(c, {{tiny}}, {tiny / 2, 1}).needed_teams());
    CHECK(in_identity(c, {{tiny, tiny / 2}, {2, 1}}, {}).needed_teams());
  });
}

void check_doubt_marks(const batch_case& c) {
  const std::vector<sample> samples =
      dense_samples(c, c.size.n < 40 ? 10 : 4,
                    {flaw::none, flaw::low_rank, flaw::row_scales, flaw::nan_in_a, flaw::none,
                     flaw::nan_in_b, flaw::zero_row, flaw::infinity_in_a, flaw::zero_column});
  const std::vector<answer> plain = run_and_check(c.where, c.how, samples);
  request in_place = c.how;
  in_place.is_in_place = true;
  in_place.margins.assign(in_place.margins.size(), 0);
  CHECK(first_difference(plain, run(c.where, in_place, samples)) == "");
  for (const layout each : {layout::padded_column_major, layout::interleaved, layout::reversed}) {
    request how = c.how;
    how.arrangement = each;
    INFO(describe(c.where, how, c.size));
    CHECK(first_difference(plain, run(c.where, how, samples)) == "");
  }
  const std::vector picked{samples[2], samples[0]};
  CHECK(first_difference({plain[2], plain[0]}, run(c.where, c.how, picked)) == "");

  for (request how : {c.how, in_place}) {
    how.options = with::no_statuses;
    if (c.where.find(how, 1) == nullptr) return report_not_compiled(how);
    INFO(describe(c.where, how, c.size));
    std::vector<answer> answers = run(c.where, how, samples);
    for (std::size_t i = 0; i < answers.size(); ++i) answers[i].status = plain[i].status;
    CHECK(first_fault(c.type, how, samples, answers) == "");
    CHECK(first_difference(plain, answers) == "");
  }
}

TEST_CASE("teams find what a block left in doubt, however x is stored") {
  simulator::set_device_size(0, 1);  // So that a team looks at several marks.
  for_each_block({37, roomy}, check_doubt_marks);
  simulator::set_device_size(0, 0);
}

TEST_CASE("in place and without statuses, a block solves alone, and its doubts lose no bit of b") {
  for_each_block({36}, [](const batch_case& c) {
    std::vector<sample> samples = dense_samples(c, 1);
    batch_case in_place = c;
    in_place.how.options = with::no_statuses;
    in_place.how.is_in_place = true;
    if (c.where.find(in_place.how, 1) == nullptr) return report_not_compiled(in_place.how);
    CHECK_FALSE(counted(in_place, samples).needed_teams());

    // A subnormal pivot leaves each system to the teams, for which x is exactly b.
    const long double tiny = c.type.smallest_normal();
    const int middle = c.type.is_double() ? 512 : 64;
    for (const int exponent : {0, 1, 2 - middle, 1 - middle, middle, middle + 1, 2 - 2 * middle}) {
      for (const int row : {0, 1, 8, 11, 12}) {
        CAPTURE(exponent);
        CAPTURE(row);
        generator random(row);
        sample system{{numerics::identity(36), gaussian(c.type, 36, 1, random)}};
        system.b(row, 0) = std::ldexp(-1.25L, exponent);
        system.b(2, 0) = system.b(35, 0) = 0;
        sample doubtful = system;
        doubtful.a(35, 35) = tiny / 2;
        for (const answer& found : run(c.where, in_place.how, std::vector{doubtful, system}))
          CHECK(found.values.values == system.b.values);
      }
    }
  });
}

TEST_CASE("no block starts if the teams would lack a workspace" *
          doctest::skip(!simulator::is_active())) {
  for_float_blocks({96}, [](const batch_case& c) {
    const staged_call staged(c.where, c.how, to_items(c.regular(1)));
    simulator::set_device_size(64 * 1024, 0);
    const pivlet::error error = staged.run();
    simulator::set_device_size(0, 0);
    CHECK(std::string(error.message()).find("workspace") != std::string::npos);
    CHECK(staged.nothing_was_written());
  });
}

TEST_CASE("few Gaussian systems need the teams" * doctest::skip(!simulator::is_active())) {
  if (!is_wide_enough_for("60 large systems")) return;
  for_float_blocks({64, 128}, [](const batch_case& c) {
    generator random(c.size.n);
    const int count = effort() * 2560 / c.size.n;
    int doubtful = 0;
    for (int i = 0; i < count; ++i) {
      hard_samples one;
      one.add(c, random, numerics::family_named("gaussian"), numerics::scaling::none,
              numerics::rhs_kind::gaussian);
      doubtful += counted(c, one.samples).needed_teams() ? 1 : 0;
    }
    MESSAGE("order ", c.size.n, ": ", doubtful, " of ", count, " need the teams");
    CHECK(doubtful <= 1 + count / 50);
  });
}

TEST_CASE("the check's share of the instructions stays small" *
          doctest::skip(!simulator::is_active())) {
  // PTX has more address arithmetic than the machine code, whose ratios are about 2 at most.
  for_float_blocks({64, 128}, [](const batch_case& c) {
    const int n = c.size.n;
    std::vector<sample> samples = dense_samples(c, 2);
    batch_case unchecked = c;
    unchecked.how.options = with::unchecked;
    const std::uint64_t plain = counted(unchecked, samples).kernels.instructions();
    CHECK(10 * counted(c, samples).kernels.instructions() < (n == 64 ? 27U : 19U) * plain);
    // The cheap bound settles these.
    for (sample& system : samples) system.a = system.a + 4.0L * n * numerics::identity(n);
    CHECK(10 * counted(c, samples).kernels.instructions() < (n == 64 ? 19U : 16U) * plain);
  });
}

}  // namespace
}  // namespace pivlet_test::lu
