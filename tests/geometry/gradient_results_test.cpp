// What batches of inverse_vjp, solve_vjp and slogdet_vjp give for good problems.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

#include "geometry/gradient_samples.hpp"

namespace pivlet_test::gradients {
namespace {

/// Along a random direction in `a` and `b` together, so that every entry counts.
void check_slope(const call& given, const problem& one, const answer& found, std::mt19937& random) {
  constexpr long double step = 1e-6L;
  std::normal_distribution<double> normal;
  long double slope = 0;
  long double size = 0;
  std::vector<long double> ahead[2];
  std::vector<long double> behind[2];
  const auto move = [&](int input, const values& entries, const values& gradient) {
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const long double direction = normal(random);
      ahead[input].push_back(entries[k] + step * direction);
      behind[input].push_back(entries[k] - step * direction);
      slope += gradient[k] * direction;
      size += std::fabs(gradient[k] * direction);
    }
  };
  move(0, one.a, found.a_gradient);
  move(1, one.b, found.b_gradient);
  const long double rise =
      loss(given, one, ahead[0], ahead[1]) - loss(given, one, behind[0], behind[1]);
  CHECK(std::fabs(rise / (2 * step) - slope) < (given.in_double ? 1e-8 : 1e-5) * size);
}

bool have_same_bits(const answer& a, const answer& b) {
  return a.status == b.status && a.a_gradient == b.a_gradient && a.b_gradient == b.b_gradient;
}

TEST_CASE("solvers' gradients agree with central differences, and with the formulas") {
  for_each_call({1, 2, 3, 4, 5, 9, 17, 21, 40}, 2, 3, [](const call& given) {
    const outcome found = run(given);
    check_answers(given, found);
    std::mt19937 random(1);
    for (std::size_t trial = 0; trial < 4; ++trial)
      check_slope(given, given.problems[trial % 2], found.answers[trial % 2], random);
  });
}

TEST_CASE("a solve's gradient adds up more right-hand sides than are solved at once") {
  for_each_call({3, 33}, 2, 19, [](const call& given) {
    if (given.columns > 1) check_answers(given, run(given));
  });
}

TEST_CASE("solvers' gradients are right in every layout, in place, and wherever a matrix is") {
  for_each_call({4, 6}, 35, 2, [](call given) {
    const outcome plain = run(given);
    check_answers(given, plain);
    for (const layout stored : {layout::by_rows, layout::by_columns, layout::interleaved}) {
      given.stored = stored;
      given.in_place = stored != layout::by_columns;
      check_answers(given, run(given));
    }
    given.stored = layout::by_rows;
    given.problems = {given.problems[5]};
    CHECK(have_same_bits(run(given).answers[0], plain.answers[5]));
  });
}

TEST_CASE("solvers' gradients take a size for each matrix") {
  for_each_call({6}, 4, 2, [](call given) {
    given.orders = {6, 0, 7, 5};
    // The last matrix is block diagonal, so its first block has the same gradient alone.
    problem& last = given.problems[3];
    for (std::size_t k = 0; k < 6; ++k) {
      last.a[30 + k] = last.a[6 * k + 5] = 0;
      last.a[7 * k] = 16;
    }
    const outcome found = run(given);
    check_answer(given, found.answers[0], expected_answer(given, given.problems[0]));
    CHECK(found.answers[1].status == pivlet::status::ok);
    CHECK(found.answers[2].status == pivlet::status::invalid_argument);
    CHECK(is_all(found.answers[1].a_gradient, untouched));
    CHECK(is_all(found.answers[2].a_gradient, untouched));
    const answer whole = expected_answer(given, last);
    CHECK(found.answers[3].status == pivlet::status::ok);
    for (std::size_t k = 0; k < 36; ++k) {
      const double expected = k / 6 < 5 && k % 6 < 5 ? whole.a_gradient[k] : untouched;
      CHECK(std::fabs(found.answers[3].a_gradient[k] - expected) < tolerance(given));
    }
  });
}

TEST_CASE("a large gradient asks for its workspace, and refuses one that is too small") {
  for_each_call({400}, 1, 1, [](call given) {
    given.workspace_bytes = 1000;
    const outcome refused = run(given);
    CHECK(refused.wanted_workspace_bytes > 400 * 400 * sizeof(float));
    CHECK(refused.refused_argument == "workspace");
    CHECK(is_all(refused.answers[0].a_gradient, untouched));
  });
}

TEST_CASE("a large gradient is right in the workspace that it asked for") {
  for_each_call({100}, 1, 1, [](const call& given) {
    if (given.in_double) check_answers(given, run(given));
  });
}

TEST_CASE("a gradient with a short output is refused by name, and writes nothing") {
  for_each_call({4}, 3, 1, [](call given) {
    given.missing_outputs = 1;
    const outcome refused = run(given);
    CHECK(refused.refused_argument == (given.of == function::solve ? "b_gradient" : "a_gradient"));
    CHECK(is_all(refused.answers[0].a_gradient, untouched));
  });
}

}  // namespace
}  // namespace pivlet_test::gradients
