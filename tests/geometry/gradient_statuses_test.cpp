// What batches of inverse_vjp, solve_vjp and slogdet_vjp give for hard and for bad problems.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <vector>

#include "geometry/gradient_samples.hpp"

namespace pivlet_test::gradients {
namespace {

using pivlet::status;
using exponents = std::vector<int>;

/// Of two: about four fifths of the way to overflow.
int large_exponent(const call& given) { return given.in_double ? 800 : 100; }

void scale(values& entries, int exponent) {
  for (double& entry : entries) entry = std::ldexp(entry, exponent);
}

/// Without exponents for the columns, only the rows are scaled.
void scale(values& entries, const exponents& rows, const exponents& columns = {}) {
  const std::size_t width = entries.size() / rows.size();
  for (std::size_t k = 0; k < entries.size(); ++k)
    entries[k] =
        std::ldexp(entries[k], rows[k / width] + (columns.empty() ? 0 : columns[k % width]));
}

void set_diagonal(values& square, int order, double value) {
  for (std::size_t k = 0; k < square.size(); ++k)
    square[k] = k % static_cast<std::size_t>(order + 1) == 0 ? value : 0;
}

void check_failure(const answer& found, status expected) {
  // Rounding decides which of these two a singular matrix gets.
  const bool is_either = expected == status::ill_conditioned && found.status == status::singular;
  if (!is_either) CHECK(found.status == expected);
  CHECK(is_all(found.a_gradient, 0));
  CHECK(is_all(found.b_gradient, 0));
}

/// Spoils the problems of odd index, and returns their statuses.
std::vector<status> spoil(call& given) {
  const auto n = static_cast<std::size_t>(given.order);
  const auto at = [&](std::size_t k) -> problem& { return given.problems[2 * k + 1]; };
  const double infinity = std::numeric_limits<double>::infinity();
  at(0).a.back() = std::nan("");
  at(1).incoming.back() = -infinity;
  std::fill_n(at(2).a.begin(), n, 0);
  std::fill_n(at(3).a.begin(), n, 0);
  (given.of == function::solve ? at(3).b : at(3).incoming).back() = std::nan("");
  // Rows (1 2 3 ...), (n + 1, ...) and so on have rank 2.
  for (std::size_t k = 0; k < n * n; ++k) at(4).a[k] = static_cast<double>(n > 2 ? k + 1 : n - 1);
  // The forward call is in range, and so is the gradient of b, but not that of a.
  scale(at(5).a, -large_exponent(given) / 2);
  scale(at(5).incoming, large_exponent(given) / (given.of == function::slogdet ? 1 : 2));
  return {status::non_finite, status::non_finite,      status::singular,
          status::non_finite, status::ill_conditioned, status::singular};
}

TEST_CASE("a failure gets its status and zero gradients, and changes no bit of its neighbours") {
  for_each_call({1, 2, 4, 7, 33}, 13, 3, [](call given) {
    given.in_place = given.order % 2 == 0;
    const outcome clean = run(given);
    const std::vector<status> expected = spoil(given);
    const outcome found = run(given);
    for (std::size_t index = 0; index < found.answers.size(); ++index) {
      CAPTURE(index);
      if (index % 2 == 1) {
        check_failure(found.answers[index], expected[index / 2]);
      } else {
        CHECK(found.answers[index].status == status::ok);
        CHECK(found.answers[index].a_gradient == clean.answers[index].a_gradient);
        CHECK(found.answers[index].b_gradient == clean.answers[index].b_gradient);
      }
    }
  });
}

TEST_CASE("a matrix with wildly scaled rows and columns gets its true gradient") {
  for_each_call({2, 4, 7, 22, 35}, 2, 3, [](call given) {
    std::mt19937 random(2);
    const int limit = large_exponent(given) / 2;
    const auto draw = [&] {
      exponents drawn(static_cast<std::size_t>(given.order));
      for (int& one : drawn) one = std::uniform_int_distribution<int>(-limit, limit)(random);
      return drawn;
    };
    const exponents rows = draw();
    const exponents columns = draw();
    const call balanced = given;
    for (problem& one : given.problems) {
      scale(one.a, rows, columns);
      scale(one.b, rows);
      if (given.of == function::inverse) scale(one.incoming, columns, rows);
      if (given.of == function::solve) scale(one.incoming, columns);
    }
    given.in_place = true;
    outcome found = run(given);
    for (answer& one : found.answers) {
      scale(one.a_gradient, rows, columns);
      scale(one.b_gradient, rows);
    }
    check_answers(balanced, found);
  });
}

TEST_CASE("a solve's gradient in place survives a late right-hand side that needs care") {
  for_each_call({3, 9}, 2, 11, [](call given) {
    if (given.columns == 1) return;
    given.in_place = true;
    const int exponent = given.in_double ? -1000 : -120;
    for (std::size_t k = 10; k < given.problems[0].b.size(); k += 11) {
      given.problems[0].incoming[k] = std::ldexp(1, exponent);
      given.problems[1].b[k] = std::ldexp(1, exponent);
    }
    check_answers(given, run(given));
  });
}

TEST_CASE("an inverse's gradient is right where its first product would leave the range") {
  for_each_call({2, 4, 7}, 2, 1, [](call given) {
    if (given.of != function::inverse) return;
    const int large = large_exponent(given);
    for (std::size_t index = 0; index < 2; ++index) {
      problem& one = given.problems[index];
      const int sign = index == 0 ? 1 : -1;
      set_diagonal(one.a, given.order, 1);
      one.a[0] = std::ldexp(1, sign * large);
      one.a[static_cast<std::size_t>(given.order) + 1] = std::ldexp(1, -sign * large);
      set_diagonal(one.incoming, given.order, 0);
      one.incoming[1] = std::ldexp(3, sign * large / 2);
    }
    check_answers(given, run(given));
  });
}

TEST_CASE("a logarithm's gradient needs no inverse that is in range") {
  for_each_call({2, 4, 7}, 1, 1, [](call given) {
    if (given.of != function::slogdet) return;
    problem& one = given.problems[0];
    set_diagonal(one.a, given.order, std::ldexp(1, -large_exponent(given) * 3 / 4));
    one.a[1] = 3;
    one.incoming[0] = std::ldexp(5, -large_exponent(given));
    check_answers(given, run(given));
  });
}

TEST_CASE("a gradient of zero, or one for a that underflows, is no failure") {
  for_each_call({1, 4, 7}, 2, 2, [](call given) {
    scale(given.problems[0].incoming, -5000);
    scale(given.problems[1].a, large_exponent(given));
    if (given.of == function::slogdet) scale(given.problems[1].incoming, -large_exponent(given));
    const outcome found = run(given);
    for (std::size_t index = 0; index < 2; ++index) {
      answer expected = expected_answer(given, given.problems[index]);
      scale(expected.a_gradient, -5000);
      check_answer(given, found.answers[index], expected);
    }
  });
}

}  // namespace
}  // namespace pivlet_test::gradients
