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
  // Rounding decides whether a singular matrix is `ill_conditioned`, and so keeps its gradient.
  if (expected == status::ill_conditioned && found.status == expected) {
    for (const double entry : found.a_gradient) CHECK(std::isfinite(entry));
    for (const double entry : found.b_gradient) CHECK(std::isfinite(entry));
    return;
  }
  CHECK(found.status == (expected == status::ill_conditioned ? status::singular : expected));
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

/// Checks an `ill_conditioned` answer as strictly as an `ok` one.
void check_kept(const call& given, answer found, const answer& expected) {
  CHECK(found.status == status::ill_conditioned);
  found.status = status::ok;
  check_answer(given, found, expected);
}

TEST_CASE("an ill-conditioned matrix keeps its gradient") {
  for_each_call({2, 4, 7, 33}, 1, 3, [](call given) {
    given.in_place = given.order % 2 == 1;
    // The corner (1 1; 1 1 + epsilon) is eliminated without rounding, so the gradient is right.
    problem& one = given.problems[0];
    const auto n = static_cast<std::size_t>(given.order);
    set_diagonal(one.a, given.order, 1);
    one.a[1] = one.a[n] = 1;
    one.a[n + 1] += given.in_double ? 0x1p-52 : 0x1p-23;
    for (values* entries : {&one.b, &one.incoming}) {
      for (std::size_t k = 0; k < entries->size(); ++k)
        (*entries)[k] = static_cast<double>(1 + k * k % 7);
    }
    check_kept(given, run(given).answers[0], expected_answer(given, one));
  });
}

TEST_CASE("a solve keeps its gradient where only the transposed matrix has no pivot") {
  for_each_call({7}, 60, 3, [](call given) {
    if (given.of != function::solve) return;
    const auto n = static_cast<std::size_t>(given.order);
    for (problem& one : given.problems) {
      for (double& entry : one.a) entry = std::round(8 * entry);
      for (std::size_t j = 0; j < n; ++j) one.a[j] = one.a[n + j] + one.a[2 * n + j];
      scale(one.incoming, -40);  // Keeps the gradients in range.
    }
    // Its status tells whether the matrix has pivots.
    call of_inverse = given;
    of_inverse.of = function::slogdet;
    of_inverse.columns = 1;
    for (problem& one : of_inverse.problems) one = {one.a, {}, {1}};
    if (!can_run(of_inverse)) return;
    const outcome inverted = run(of_inverse);

    const outcome apart = run(given);
    given.in_place = true;
    const outcome in_place = run(given);
    for (std::size_t index = 0; index < given.problems.size(); ++index) {
      const answer& found = apart.answers[index];
      CHECK(found.status == inverted.answers[index].status);
      CHECK(is_all(found.b_gradient, 0) == (found.status == status::singular));
      CHECK(found.b_gradient == in_place.answers[index].b_gradient);
    }
  });
}

TEST_CASE("a solve's gradient of b is kept if it underflows, and is singular if it overflows") {
  for_each_call({2, 4, 7}, 2, 3, [](call given) {
    if (given.of != function::solve) return;
    const int large = large_exponent(given);
    for (const int sign : {1, -1}) {
      problem& one = given.problems[sign == 1 ? 0 : 1];
      scale(one.a, sign * large);
      scale(one.b, sign * large);
      scale(one.incoming, -sign * large);
    }
    for (const bool in_place : {false, true}) {
      given.in_place = in_place;
      const outcome found = run(given);
      CHECK(found.answers[0].status == status::ill_conditioned);
      CHECK((is_all(found.answers[0].a_gradient, 0) && is_all(found.answers[0].b_gradient, 0)));
      check_failure(found.answers[1], status::singular);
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
