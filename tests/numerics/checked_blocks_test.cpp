// Checked solves above order 32 on the GPU: a block tries each system, and teams take the rest.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <simulator/probe.hpp>
#include <string>
#include <vector>

#include "numerics/families.hpp"
#include "numerics/fault_list.hpp"
#include "numerics/hard_batch.hpp"
#include "support/checks.hpp"

namespace pivlet_test::numerics {
namespace {

template <class T>
constexpr int largest_order = sizeof(T) == 4 ? 128 : 64;
/// Compute capability 7.5 has the least shared memory, and a team of this order needs no workspace.
template <class T>
constexpr int roomy_order = sizeof(T) == 4 ? 67 : 61;

setup strided(layout all = layout::row_major) {
  setup how;
  how.views = view_types::strided;
  how.a = how.b = how.output = all;
  return how;
}

template <class T>
struct counted {
  outcomes<T> results;
  simulator::kernel_counters kernels;

  /// Only the teams call functions. A real GPU counts nothing.
  [[nodiscard]] bool needed_teams() const { return kernels.function_calls != 0; }
};

template <class T>
counted<T> run_counted(const problem<T>& batch, const setup& how = strided()) {
  simulator::reset_counters();
  const outcomes<T> results = run(batch_backends<T>().front(), batch, how);
  return {results, simulator::read_counters().kernels};
}

/// Whether this card solves that order without a workspace.
template <class T>
bool fits(int n) {
  if (n <= roomy_order<T> || simulator::is_active()) return true;
  const backend<T> where = batch_backends<T>().front();
  const staged_call<T> staged(where, make_problem<T>(shape::solve(n), 1), strided());
  return !where.run(staged.arguments);
}

/// The identity, with `corner` and `b` in its first rows.
problem<float> in_identity(int n, const std::vector<std::vector<float>>& corner,
                           std::vector<float> b) {
  problem<float> batch{shape::solve(n), {}};
  sample<float>& system = batch.samples.emplace_back();
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) system.a.push_back(i == j ? 1 : 0);
  }
  for (std::size_t i = 0; i < corner.size(); ++i)
    std::copy(corner[i].begin(), corner[i].end(), &system.a[i * n]);
  b.resize(n);
  system.b = b;
  return batch;
}

TEST_CASE_TEMPLATE("a block certifies a regular system of any order by itself", T, float, double) {
  for (const int n : {33, 34, 35, 36, 41, 54, 63, 64, 65, 66, 79, 96, 97, 127, 128}) {
    if (n > largest_order<T> || !fits<T>(n)) continue;
    CAPTURE(n);
    const problem<T> batch = make_problem<T>(shape::solve(n), 1);
    const counted<T> found = run_counted(batch);
    CHECK(first_fault(batch, found.results) == "");
    CHECK_FALSE(found.needed_teams());
  }
}

TEST_CASE_TEMPLATE("blocks keep the status contract on hard matrices", T, float, double) {
  std::vector<int> orders{35, roomy_order<T>};
  if (effort() > 1) orders.insert(orders.end(), {33, 64, largest_order<T>});
  for (const int n : orders) {
    if (!fits<T>(n)) continue;
    generator random(static_cast<unsigned>(n));
    fault_list faults;
    for (int round = 0; round < effort(); ++round) {
      const std::vector<trial<T>> every = make_trials<T>(random, n, round);
      // The careful path is slow to simulate. Every fifth takes the scalings in turn.
      std::vector<trial<T>> trials;
      for (std::size_t i = 0; i < every.size(); i += n < 40 ? 1 : 5) trials.push_back(every[i]);
      const outcomes<T> results = run_counted(to_problem(shape::solve(n), trials)).results;
      for (std::size_t i = 0; i < trials.size(); ++i)
        faults.add(find_fault(trials[i], shape::solve(n), results[i]), trials[i].description);
    }
    CHECK(faults.report() == "");
  }
}

TEST_CASE_TEMPLATE("a singular matrix is not ok even if b is zero", T, float, double) {
  for (const int n : {38, roomy_order<T>}) {
    generator random(static_cast<unsigned>(n));
    std::vector<trial<T>> trials;
    for (const family& source : families()) {
      if (source.is_singular)
        trials.push_back(make_trial<T>(random, source, n, scaling::none, right_side::zero));
    }
    for (const outcome<T>& result : run_counted(to_problem(shape::solve(n), trials)).results)
      CHECK(result.status != pivlet::status::ok);
  }
}

TEST_CASE_TEMPLATE("a block's corrections mend an elimination that grew", T, float, double) {
  constexpr int n = 40;
  constexpr int doublings = sizeof(T) == 4 ? 16 : 36;  // Of the last column, as in Wilkinson's.
  generator random(n);
  const std::vector<int> unscaled(n, 0);
  trial<T> grown{&family_named("pivot growth"), n, {}, {}, unscaled, unscaled, {}};
  std::vector<T>& a = grown.core;
  for (int i = 0; i < n; ++i) {
    const int below = i < doublings ? i : i == n - 1 ? doublings : 0;
    for (int j = 0; j < n - 1; ++j) a.push_back(i == j ? 1 : j < below ? -0.97F : 0);
    // The rows' sums then lie between the same powers of two, so the pivots come in order.
    a.push_back(static_cast<T>(uniform(random, 40, 50) - below));
    grown.b.push_back(static_cast<T>(normal(random)));
  }
  const counted<T> found = run_counted(to_problem<T>(shape::solve(n), {grown}));
  CHECK(found.results[0].status == pivlet::status::ok);
  CHECK(find_fault(grown, shape::solve(n), found.results[0]) == "");
  CHECK_FALSE(found.needed_teams());
}

TEST_CASE("a correction does not spoil a solution beside a tiny column") {
  const counted<float> found =
      run_counted(in_identity(54, {{2, 0, 0}, {5, 1e-12F, 0}, {9, -4e-12F, -6}}, {0, 0, 1}));
  CHECK(found.results[0].status == pivlet::status::ok);
  CHECK(std::abs(found.results[0].values[1]) < 1e-6F);
  CHECK(found.results[0].values[2] == doctest::Approx(-1.0 / 6));
}

TEST_CASE("a block certifies nothing that depends on a subnormal entry" *
          doctest::skip(!simulator::is_active())) {
  // Fast math reads such an entry as zero.
  constexpr float tiny = std::numeric_limits<float>::min();
  CHECK(run_counted(in_identity(40, {{tiny, tiny / 2}}, {0, 1})).needed_teams());
  CHECK(run_counted(in_identity(40, {{tiny}}, {tiny / 2, 1})).needed_teams());
  CHECK(run_counted(in_identity(40, {{tiny, tiny / 2}, {2, 1}}, {})).needed_teams());
}

TEST_CASE_TEMPLATE("teams find what a block left in doubt, however x is stored", T, float, double) {
  const std::vector<kind> kinds{kind::regular,  kind::rank_deficient, kind::badly_scaled,
                                kind::nan_in_a, kind::regular,        kind::nan_in_b,
                                kind::zero_row, kind::infinity_in_a,  kind::zero_column};
  simulator::set_device_size(0, 1);  // So that a team looks at several marks.
  for (const int n : {37, roomy_order<T>}) {
    const problem<T> batch = make_problem<T>(shape::solve(n), n < 40 ? 10 : 4, kinds);
    const outcomes<T> plain = run_counted(batch).results;
    CHECK(first_fault(batch, plain) == "");

    setup in_place = strided();
    in_place.place = storage::in_place;
    std::fill(std::begin(in_place.margins), std::end(in_place.margins), 0);
    for (const setup& how : {strided(layout::padded_column_major), strided(layout::interleaved),
                             strided(layout::reversed), in_place}) {
      INFO(describe("gpu", batch, how));
      CHECK(first_difference(plain, run_counted(batch, how).results) == "");
    }
    CHECK(first_difference({plain[2], plain[0]}, run_counted(pick(batch, {2, 0})).results) == "");

    for (setup how : {strided(), in_place}) {
      how.ignore_status = true;
      INFO(describe("gpu", batch, how));
      outcomes<T> results = run_counted(batch, how).results;
      for (std::size_t i = 0; i < results.size(); ++i) results[i].status = plain[i].status;
      CHECK(first_fault(batch, results) == "");
      if (how.place == storage::separate) CHECK(first_difference(plain, results) == "");
    }
  }
  simulator::set_device_size(0, 0);
}

TEST_CASE("no block starts if the teams would lack a workspace" *
          doctest::skip(!simulator::is_active())) {
  const backend<float> where = batch_backends<float>().front();
  const staged_call<float> staged(where, make_problem<float>(shape::solve(96), 1), strided());
  simulator::set_device_size(64 * 1024, 0);
  const pivlet::error error = where.run(staged.arguments);
  simulator::set_device_size(0, 0);
  CHECK(std::string(error.message()).find("workspace") != std::string::npos);
  CHECK(staged.nothing_was_written());
}

TEST_CASE("few Gaussian systems need the teams" * doctest::skip(!simulator::is_active())) {
  for (const int n : {64, 128}) {
    if (!fits<float>(n)) continue;
    generator random(static_cast<unsigned>(n));
    const int count = effort() * 2560 / n;
    int doubtful = 0;
    for (int i = 0; i < count; ++i) {
      const trial<float> made = make_trial<float>(random, family_named("gaussian"), n,
                                                  scaling::none, right_side::gaussian);
      doubtful += run_counted(to_problem<float>(shape::solve(n), {made})).needed_teams() ? 1 : 0;
    }
    MESSAGE("order ", n, ": ", doubtful, " of ", count, " need the teams");
    CHECK(doubtful <= 1 + count / 50);
  }
}

TEST_CASE("the check's share of the instructions stays small" *
          doctest::skip(!simulator::is_active())) {
  // PTX has more address arithmetic than the machine code, whose ratios are about 2 at most.
  for (const int n : {64, 128}) {
    if (!fits<float>(n)) continue;
    problem<float> batch = make_problem<float>(shape::solve(n), 2);
    setup unchecked = strided();
    unchecked.checked = false;
    const std::uint64_t plain = run_counted(batch, unchecked).kernels.instructions();
    CHECK(10 * run_counted(batch).kernels.instructions() < (n == 64 ? 27U : 19U) * plain);

    // The cheap bound settles these.
    for (sample<float>& system : batch.samples) {
      for (int i = 0; i < n; ++i) system.a[i * n + i] += static_cast<float>(4 * n);
    }
    CHECK(10 * run_counted(batch).kernels.instructions() < (n == 64 ? 19U : 16U) * plain);
  }
}

}  // namespace
}  // namespace pivlet_test::numerics
