#include <doctest/doctest.h>

#include "geometry/exact_rotation.hpp"
#include "geometry/rotation_calls.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::matrix;
using pivlet::status;
using pivlet::vector;

template <class T>
constexpr matrix<T, 3, 3> no_rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
template <class T>
constexpr wxyz_of<T> one{1, 0, 0, 0};

TEST_CASE_TEMPLATE("a quaternion of any length is the rotation of its unit", T, float, double) {
  std::mt19937_64 random(1);
  for (const wide length : every_length<T>()) {
    for (int trial = 0; trial < 2000; ++trial) {
      const auto q = converted<wxyz_of<T>>(random_operand<wxyz_of<wide>>(random), length);
      const auto v = random_operand<vector<T, 3>>(random);
      const auto exact = rotation_of_unit(exact_unit(q));
      vector<wide, 3> moved{};
      for (int i = 0; i < 9; ++i) moved[i / 3] += exact.elements[i] * v[i % 3];

      const auto unit = call_normalize::by_value(q);
      const auto rotation = call_to_rotation::by_value(q);
      const auto rotated = call_rotate::by_value(q, v);
      REQUIRE((unit.status == status::ok && rotation.status == status::ok &&
               rotated.status == status::ok));
      REQUIRE(epsilons_between(unit.value, exact_unit(q)) <= 2);
      REQUIRE(epsilons_between(rotation.value, exact) <= 4);
      REQUIRE(epsilons_between(rotated.value, moved) <= 6);
    }
  }
}

TEST_CASE("a quarter turn about z takes x to y, in either order of components") {
  const vector<float, 3> x{1, 0, 0};
  const vector<float, 3> y{0, 1, 0};
  const pivlet::quaternion<float, pivlet::xyzw> real_last{0, 0, 1, 1};
  CHECK(epsilons_between(call_rotate::by_value(wxyz_of<float>{1, 0, 0, 1}, x).value, y) == 0);
  CHECK(epsilons_between(call_rotate::by_value(real_last, x).value, y) == 0);
  CHECK(call_to_xyzw::by_value(no_rotation<float>).value.elements[3] == 1);
}

TEST_CASE_TEMPLATE("a product is Hamilton's, and rotates by its right factor first", T, float,
                   double) {
  const auto times = [](const wxyz_of<T>& a, const wxyz_of<T>& b) {
    return call_quaternion_multiply::by_value(a, b).value;
  };
  CHECK(epsilons_between(times({0, 1, 0, 0}, {0, 0, 1, 0}), wxyz_of<T>{0, 0, 0, 1}) == 0);
  CHECK(epsilons_between(times({1, 2, 3, 4}, {5, 6, 7, 8}), wxyz_of<T>{-60, 12, 30, 24}) == 0);

  const wxyz_of<T> a{1, -2, 3, 4};
  const wxyz_of<T> b{2, 1, -1, 3};
  const vector<T, 3> v{0.5, -0.25, 0.75};
  CHECK(epsilons_between(call_rotate::by_value(times(a, b), v).value,
                         call_rotate::by_value(a, call_rotate::by_value(b, v).value).value) <= 8);
}

TEST_CASE_TEMPLATE("a bad quaternion gets a status and a finite result", T, float, double) {
  const vector<T, 3> v{1, 2, 3};
  for (const T bad : {T{0}, not_a_number<T>(), infinity<T>()}) {
    const status expected = pivlet::detail::is_finite(bad) ? status::singular : status::non_finite;
    for (int place = 0; place < 4; ++place) {
      wxyz_of<T> q{};
      q.elements[place] = bad;
      CHECK(fails_with(call_normalize::by_value(q), expected, one<T>));
      CHECK(fails_with(call_quaternion_multiply::by_value(q, one<T>), expected, one<T>));
      CHECK(fails_with(call_to_rotation::by_value(q), expected, no_rotation<T>));
      CHECK(fails_with(call_rotate::by_value(q, v), expected));
    }
  }

  constexpr T huge = std::numeric_limits<T>::max();
  for (const T extreme : {huge, std::numeric_limits<T>::min()}) {
    const wxyz_of<T> q{0, extreme, 0, 0};
    CHECK(fails_with(call_quaternion_multiply::by_value(q, q), status::singular, one<T>));
  }
  const wxyz_of<T> turn{5, 0, 0, 2};
  CHECK(fails_with(call_rotate::by_value(turn, vector<T, 3>{huge, huge, 0}), status::singular));
  CHECK(call_rotate::by_value(turn, vector<T, 3>{huge, 0, 0}).status == status::ok);
}

TEST_CASE_TEMPLATE("a rotation gives its quaternion at every angle, with w not negative", T, float,
                   double) {
  std::mt19937_64 random(2);
  for (const wide real_part : {1e8L, 1.0L, 1e-3L, 1e-8L, 1e-20L, 0.0L}) {
    for (int trial = 0; trial < 2000; ++trial) {
      auto drawn = random_operand<wxyz_of<wide>>(random);
      drawn.w() = std::abs(drawn.w()) * real_part;
      if (trial % 8 < 3) drawn.elements[1 + trial % 8] = 0;
      const auto exact = exact_unit(drawn);
      const auto [q, found] =
          call_to_wxyz::by_value(converted<matrix<T, 3, 3>>(rotation_of_unit(exact)));
      REQUIRE(found == status::ok);
      REQUIRE(q.w() >= 0);
      REQUIRE(std::fmin(epsilons_between(q, exact),
                        epsilons_between(q, converted<wxyz_of<wide>>(exact, -1))) <= 3);
      if (real_part != 0) continue;
      REQUIRE(q.w() == 0);
      REQUIRE(std::fmax(q.x(), std::fmax(q.y(), q.z())) >=
              -std::fmin(q.x(), std::fmin(q.y(), q.z())));
    }
  }
}

TEST_CASE_TEMPLATE("a matrix orthogonal to 4e-4 gives the nearest rotation's quaternion", T, float,
                   double) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    auto drawn = random_operand<wxyz_of<wide>>(random);
    drawn.w() = std::abs(drawn.w()) + 0.001L;
    const auto nearest = rotation_of_unit(exact_unit(drawn));
    // By the polar decomposition, a symmetric stretch leaves the nearest rotation as it is.
    const auto noise = random_operand<matrix<wide, 3, 3>>(random);
    matrix<wide, 3, 3> stretched = nearest;
    for (int i = 0; i < 27; ++i) {
      const int k = i / 9;
      const int j = i % 3;
      stretched.elements[i % 9] += nearest(i % 9 / 3, k) * (noise(k, j) + noise(j, k)) * 1e-4L;
    }
    const auto [q, found] = call_to_wxyz::by_value(converted<matrix<T, 3, 3>>(stretched));
    REQUIRE(found == status::ok);
    REQUIRE(epsilons_between(converted<wxyz_of<float>>(q), exact_unit(drawn)) <= 3);
  }
}

TEST_CASE_TEMPLATE("a matrix that is no rotation is of the wrong kind", T, float, double) {
  const auto diagonal = [](T x, T y, T z) { return matrix<T, 3, 3>{x, 0, 0, 0, y, 0, 0, 0, z}; };
  constexpr T huge = std::numeric_limits<T>::max();
  const T off = 0x1p-8;
  for (const matrix<T, 3, 3>& wrong :
       {diagonal(1, 1, -1), diagonal(-1, -1, -1), diagonal(0, 0, 0), diagonal(2, 2, 2),
        diagonal(1 + off, 1, 1), diagonal(1, 1 - off, 1), diagonal(1, 1, 1 + off),
        diagonal(huge, huge, huge), matrix<T, 3, 3>{1, off, 0, 0, 1, 0, 0, 0, 1},
        matrix<T, 3, 3>{1, 0, 0, 0, 1, off, 0, 0, 1}, matrix<T, 3, 3>{1, 0, 0, 0, 1, 0, off, 0, 1},
        matrix<T, 3, 3>{huge, -huge, 0, huge, huge, 0, 0, 0, 1}}) {
    CHECK(fails_with(call_to_wxyz::by_value(wrong), status::wrong_kind, one<T>));
  }
  CHECK(fails_with(call_to_wxyz::by_value(diagonal(1, not_a_number<T>(), 1)), status::non_finite,
                   one<T>));
}

}  // namespace
}  // namespace pivlet_test::geometry
