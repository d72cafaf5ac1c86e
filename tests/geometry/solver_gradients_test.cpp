// inverse_vjp, solve_vjp and slogdet_vjp by value: as formulas, in registers and on the stack.
#include <doctest/doctest.h>

#include <cmath>

#include "geometry/gradient_check.hpp"
#include "pivlet/gradients.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/solve.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::matrix;
using pivlet::status;
using pivlet::vector;

TEST_CASE("by value, the gradients are the slopes of pivlet's own inverse and solve") {
  const matrix<double, 3, 3> a{0.5, 3, -1, 4, 0.25, 1, -1, 0.75, -2};
  const matrix<double, 3, 3> g{1, -2, 3, 0.5, 4, -1, 2, 0, 1.5};
  const auto inverse = [](const auto& m) { return pivlet::inverse(m); };
  const auto inverse_vjp = [](const auto&... inputs) { return pivlet::inverse_vjp(inputs...); };
  CHECK(gradient_error(inverse, inverse_vjp, g, a) < 1e-7);

  const auto solve = [](const auto&... inputs) { return pivlet::solve(inputs...); };
  const auto solve_vjp = [](const auto&... inputs) { return pivlet::solve_vjp(inputs...); };
  CHECK(gradient_error(solve, solve_vjp, vector<double, 3>{1, -2, 3}, a,
                       vector<double, 3>{2, 5, -1}) < 1e-7);
  CHECK(gradient_error(solve, solve_vjp, matrix<double, 3, 2>{1, -2, 3, 4, 0, -1}, a,
                       matrix<double, 3, 2>{2, 5, -1, 1, 1, 3}) < 1e-7);
}

TEST_CASE("by value, a failed solve has zero gradients for a and for b") {
  const matrix<double, 3, 2> b{2, 5, -1, 1, 1, 3};
  const auto [a_gradient, b_gradient, verdict] =
      pivlet::solve_vjp(matrix<double, 3, 3>{1, 2, 3, 0, 0, 0, 7, 8, 9}, b, b);
  CHECK(verdict == status::singular);
  for (const double entry : a_gradient.elements) CHECK(entry == 0);
  for (const double entry : b_gradient.elements) CHECK(entry == 0);
}

TEST_CASE("by value, a singular matrix has a gradient wherever rounding gives it a result") {
  int with_result = 0;
  for (int k = 0; k < 200; ++k) {
    matrix<double, 3, 3> a;
    for (int j = 0; j < 6; ++j) a.elements[j] = std::round(20 * std::sin(k + 3.0 * j * j));
    for (int j = 0; j < 3; ++j) a(2, j) = 3 * a(0, j) - 7 * a(1, j);
    const vector<double, 3> b{2, 5, -1};
    CAPTURE(k);
    if (pivlet::inverse(a).status == status::ill_conditioned) {
      ++with_result;
      CHECK(pivlet::inverse_vjp(a, a).status == status::ill_conditioned);
    }
    if (pivlet::solve(a, b).status == status::ill_conditioned)
      CHECK(pivlet::solve_vjp(a, b, b).status == status::ill_conditioned);
  }
  CHECK(with_result > 0);
}

TEST_CASE("by value, the gradient of a logarithm is a multiple of the transposed inverse") {
  matrix<double, 9, 9> a{};
  for (int i = 0; i < 9; ++i) {
    for (int j = 0; j < 9; ++j) a(i, j) = std::sin(i + 2.0 * j * j) + (j == (i + 1) % 9 ? 5 : 0);
  }
  const auto [gradient, verdict] = pivlet::slogdet_vjp(a, -0.5);
  CHECK(verdict == status::ok);
  for (int k = 0; k < 81; ++k) {
    double sum = 0;
    for (int j = 0; j < 9; ++j) sum += a(k / 9, j) * gradient(k % 9, j);
    CHECK(std::fabs(sum - (k % 10 == 0 ? -0.5 : 0)) < 1e-14);
  }
}

TEST_CASE("the gradient of a distant pose's inverse is right in float") {
  // The loss is the first entry of the inverse's translation, -R^T t.
  const matrix<float, 4, 4> pose{0, -1, 0, 5e6F, 1, 0, 0, -3e6F, 0, 0, 1, 100, 0, 0, 0, 1};
  matrix<float, 4, 4> g{};
  g(0, 3) = 1;
  const float row[] = {0, 1, 0, 3e6F};
  const float column[] = {3e6F, 5e6F, -100, 1};
  const auto [gradient, verdict] = pivlet::inverse_vjp(pose, g);
  CHECK(verdict == status::ok);
  for (int k = 0; k < 16; ++k)
    CHECK(gradient.elements[k] == doctest::Approx(-row[k / 4] * column[k % 4]));
}

}  // namespace
}  // namespace pivlet_test::geometry
