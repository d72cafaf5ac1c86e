#include <doctest/doctest.h>

#include "geometry/exact_rotation.hpp"
#include "geometry/rotation_calls.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::matrix;
using pivlet::status;
using pivlet::vector;

template <class T>
vector<T, 6> upper_triangle(const matrix<T, 3, 3>& m) {
  return {m(0, 0), m(0, 1), m(0, 2), m(1, 1), m(1, 2), m(2, 2)};
}
template <class T>
vector<T, 3> upper_triangle(const matrix<T, 2, 2>& m) {
  return {m(0, 0), m(0, 1), m(1, 1)};
}

template <class T, int N>
bool is_exactly_symmetric(const matrix<T, N, N>& m) {
  for (int i = 0; i < N * N; ++i) {
    if (m(i / N, i % N) != m(i % N, i / N)) return false;
  }
  return true;
}

template <class M, class C, int Rows>
matrix<wide, Rows, Rows> exact_transform(const matrix<M, Rows, 3>& m, const matrix<C, 3, 3>& c) {
  matrix<wide, Rows, Rows> product{};
  for (int i = 0; i < Rows * Rows; ++i) {
    for (int k = 0; k < 9; ++k)
      product.elements[i] += wide{m(i / Rows, k / 3)} * c.elements[k] * m(i % Rows, k % 3);
  }
  return product;
}

TEST_CASE_TEMPLATE("a covariance is R S S^T R^T, in full or as its upper triangle", T, float,
                   double) {
  std::mt19937_64 random(4);
  for (const wide length : every_length<T>()) {
    for (int trial = 0; trial < 500; ++trial) {
      const auto q = converted<wxyz_of<T>>(random_operand<wxyz_of<wide>>(random), length);
      auto s = random_operand<vector<T, 3>>(random);
      if (trial % 4 == 0) s[2] = 0;
      const matrix<wide, 3, 3> squares{wide{s[0]} * s[0], 0, 0, 0, wide{s[1]} * s[1], 0, 0, 0,
                                       wide{s[2]} * s[2]};
      const auto exact = exact_transform(rotation_of_unit(exact_unit(q)), squares);
      const auto full = call_to_covariance::by_value(q, s);
      const auto packed = call_to_packed_covariance::by_value(q, s);
      REQUIRE((full.status == status::ok && packed.status == status::ok));
      REQUIRE(is_exactly_symmetric(full.value));
      REQUIRE(epsilons_between(full.value, exact) <= 8);
      REQUIRE(epsilons_between(packed.value, upper_triangle(exact)) <= 8);
    }
  }
}

TEST_CASE_TEMPLATE("a covariance that fails is zero", T, float, double) {
  using limits = std::numeric_limits<T>;
  const auto of = [](const wxyz_of<T>& q, const vector<T, 3>& scales) {
    return call_to_packed_covariance::by_value(q, scales);
  };
  const wxyz_of<T> q{1, 2, 3, 4};
  CHECK(fails_with(of({}, {1, 2, 3}), status::singular));
  CHECK(fails_with(of(q, {1, infinity<T>(), 3}), status::non_finite));
  CHECK(fails_with(of(q, {1, limits::max(), 3}), status::singular));
  CHECK(fails_with(of(q, {limits::min(), 0, 0}), status::singular));
  CHECK(of(q, {0, 0, 0}).status == status::ok);
}

template <class T, int Rows>
void check_transforms() {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 500; ++trial) {
    const auto m = random_operand<matrix<T, Rows, 3>>(random);
    const auto q = random_operand<wxyz_of<T>>(random);
    const auto c = call_to_covariance::by_value(q, random_operand<vector<T, 3>>(random)).value;
    const auto full = call_transform_covariance::by_value(m, c);
    const auto packed = call_transform_covariance::by_value(m, upper_triangle(c));
    REQUIRE((full.status == status::ok && packed.status == status::ok));
    REQUIRE(is_exactly_symmetric(full.value));
    REQUIRE(epsilons_between(full.value, exact_transform(m, c)) <= 8);
    REQUIRE(epsilons_between(packed.value, upper_triangle(exact_transform(m, c))) <= 8);
  }
}

TEST_CASE("a transformed covariance is M C M^T, and exactly symmetric") {
  check_transforms<float, 2>();
  check_transforms<double, 3>();
}

TEST_CASE("a full covariance must be nearly symmetric, and then its symmetric part counts") {
  const matrix<float, 2, 3> m{1, 0, 0, 0, 1, 0};
  const matrix<float, 3, 3> c{4, 1, 0, 1, 4, 0, 0, 0, 0};
  for (const int place : {1, 2, 3, 5, 6, 7}) {
    auto skewed = c;
    skewed.elements[place] += 0x1p-7F;
    CHECK(fails_with(call_transform_covariance::by_value(m, skewed), status::wrong_kind));
  }
  auto rounded = c;
  rounded(0, 1) += 0x1p-9F;
  CHECK(call_transform_covariance::by_value(m, rounded).value(1, 0) == 1 + 0x1p-10F);
}

TEST_CASE("a transformed covariance may be zero, but not overflow or underflow") {
  const vector<float, 6> needle{4, 0, 0, 0, 0, 0};
  const auto by = [&](const matrix<float, 2, 3>& m) {
    return call_transform_covariance::by_value(m, needle);
  };
  CHECK(fails_with(by({1e30F, 0, 0, 0, 1, 0}), status::singular));
  CHECK(fails_with(by({1e-30F, 0, 0, 0, 1e-30F, 0}), status::singular));
  CHECK(by({0, 1, 0, 0, 0, 1}).status == status::ok);
  CHECK(by({}).status == status::ok);
}

TEST_CASE_TEMPLATE("a conic has every digit, however thin the splat and whatever its axes' scales",
                   T, float, double) {
  using limits = std::numeric_limits<T>;
  std::mt19937_64 random(6);
  const auto power = [&] {
    constexpr int span = limits::max_exponent - limits::digits;
    return std::ldexp(wide{1}, static_cast<int>(random() % span) - span / 2);
  };
  for (int trial = 0; trial < 5000; ++trial) {
    // Integers with all of T's digits. The determinant is a sum of positive terms.
    const auto whole = static_cast<wide>(random() >> (66 - limits::digits) | 1U << 20);
    const int thinness = static_cast<int>(random() % (limits::digits - 6));
    const wide i = std::ceil(std::ldexp(whole, -thinness));
    const auto j = static_cast<wide>(random() % 9);
    const wide a = whole + i;
    const wide b = trial % 2 == 0 ? whole : -whole;
    const wide c = whole + j;
    const wide determinant = whole * (i + j) + i * j;
    const wide s = power();
    const wide t = power();
    const wide unit = limits::epsilon();
    const auto given = converted<matrix<T, 2, 2>>(
        matrix<wide, 2, 2>{a * s * s, b * s * t, b * s * t, c * t * t}, unit);
    const auto exact = converted<vector<wide, 3>>(vector<wide, 3>{c / s / s, -b / s / t, a / t / t},
                                                  1 / determinant / unit);

    const auto full = call_to_conic::by_value(given);
    const auto packed = call_to_conic::by_value(upper_triangle(given));
    REQUIRE((full.status == status::ok && packed.status == status::ok));
    REQUIRE(is_exactly_symmetric(full.value));
    for (const vector<T, 3>& conic : {upper_triangle(full.value), packed.value}) {
      for (int k = 0; k < 3; ++k) REQUIRE(std::abs(conic[k] / exact[k] - 1) <= 3 * unit);
      const status back = call_to_conic::by_value(conic).status;  // It is positive definite.
      REQUIRE((back == status::ok || back == status::ill_conditioned));
    }
  }
}

TEST_CASE_TEMPLATE("a covariance that is not positive definite has no conic", T, float, double) {
  using limits = std::numeric_limits<T>;
  const auto of = [](T a, T b, T c) { return call_to_conic::by_value(vector<T, 3>{a, b, c}); };
  const T above_one = 1 + limits::epsilon();
  CHECK(fails_with(of(1, 2, 1), status::wrong_kind));
  CHECK(fails_with(of(-1, 0, -1), status::wrong_kind));
  CHECK(fails_with(of(0, 0, -1), status::wrong_kind));
  CHECK(fails_with(of(0, 1, 0), status::wrong_kind));
  CHECK(fails_with(of(limits::min(), limits::max(), 1), status::wrong_kind));
  // Its determinant is minus the square of epsilon, which plain arithmetic takes for zero.
  CHECK(fails_with(of(1 + 2 * limits::epsilon(), above_one, 1), status::wrong_kind));
  CHECK(fails_with(of(0, 0, 0), status::singular));
  CHECK(fails_with(of(4, 6, 9), status::singular));
  CHECK(fails_with(of(limits::denorm_min(), 0, 1), status::singular));
  CHECK(fails_with(of(above_one, 1, above_one), status::ill_conditioned));
  CHECK(fails_with(of(1, not_a_number<T>(), 1), status::non_finite));
  CHECK(of(limits::min(), 0, limits::max() / 8).status == status::ok);

  const auto of_full = [](const matrix<T, 2, 2>& c) { return call_to_conic::by_value(c); };
  CHECK(fails_with(of_full({2, 1, -1, 2}), status::wrong_kind));
  CHECK(fails_with(of_full({0x1p-40, 0.5, 0, 0x1p40}), status::wrong_kind));
  CHECK(fails_with(of_full({1, 1 - 0x1p-11, 1 + 0x1p-12, 1 - 0x1p-12 + 0x1p-17}),
                   status::ill_conditioned));
  CHECK(of_full({2, 1, 1 + 0x1p-12, 2}).status == status::ok);
}

}  // namespace
}  // namespace pivlet_test::geometry
