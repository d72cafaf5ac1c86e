// Which rotation a normal gets. normal_sweep_test.cpp has the accuracy over the whole sphere.
#include <doctest/doctest.h>

#include "geometry/exact_rotation.hpp"
#include "geometry/rotation_calls.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::status;
using pivlet::vector;

TEST_CASE_TEMPLATE("a normal gets the shortest arc, or near -z a half turn about x first", T, float,
                   double) {
  const auto error_at = [](const vector<T, 3>& normal, const wxyz_of<wide>& expected) {
    return std::fmax(
        epsilons_between(call_normal_to_wxyz::by_value(normal).value, expected),
        epsilons_between(call_normal_to_frame::by_value(normal).value, rotation_of_unit(expected)));
  };
  CHECK(error_at({0, 0, 1}, {1, 0, 0, 0}) == 0);
  CHECK(error_at({0, 0, -1}, {0, 1, 0, 0}) == 0);
  CHECK(error_at({-T{0}, -T{0}, -2}, {0, 1, 0, 0}) == 0);
  for (const vector<T, 3>& n : {vector<T, 3>{3, 4, 0}, {3, -4, 12}, {-3, 4, -12}, {3, 4, -5000}}) {
    const wide half = std::atan2(wide{5}, wide{n[2]}) / 2;
    const wide sine = std::sin(half) / 5;
    CHECK(error_at(n, {std::cos(half), -n[1] * sine, n[0] * sine, 0}) <= 4);
  }
  const wide half = std::atan2(wide{5}, wide{5200}) / 2;
  const wide sine = std::sin(half) / 5;
  CHECK(error_at({3, 4, -5200}, {-4 * sine, std::cos(half), 0, 3 * sine}) <= 4);
}

TEST_CASE_TEMPLATE("a zero or non-finite normal gets a status and the identity", T, float, double) {
  for (const T bad : {T{0}, not_a_number<T>(), infinity<T>()}) {
    const status expected = pivlet::detail::is_finite(bad) ? status::singular : status::non_finite;
    for (int place = 0; place < 3; ++place) {
      vector<T, 3> normal{};
      normal[place] = bad;
      CHECK(fails_with(call_normal_to_wxyz::by_value(normal), expected, {1, 0, 0, 0}));
      CHECK(fails_with(call_normal_to_frame::by_value(normal), expected,
                       {1, 0, 0, 0, 1, 0, 0, 0, 1}));
    }
  }
}

/// A model of the usual way, in float: a frame by Gram-Schmidt from +x, with its tangents' signs
/// fixed, and then a quaternion from the trace alone.
wxyz_of<float> from_trace_alone(const vector<float, 3>& normal) {
  const auto unit = [](const vector<float, 3>& v) {
    const float length = std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    return vector<float, 3>{v[0] / length, v[1] / length, v[2] / length};
  };
  const auto sign = [](float value) { return value == 0 ? 0 : std::copysign(1.0F, value); };
  const auto n = unit(normal);
  const auto s = unit({1 - n[0] * n[0], -n[0] * n[1], -n[0] * n[2]});
  vector<float, 3> t{n[1] * s[2] - n[2] * s[1], n[2] * s[0] - n[0] * s[2],
                     n[0] * s[1] - n[1] * s[0]};
  t = converted<vector<float, 3>>(t, sign(t[1]) * sign(n[2]));
  const float w = std::sqrt(1 + (s[0] + t[1] + n[2] + 1e-6F)) / 2;
  return {w, (t[2] - n[1]) / (4 * w), (n[0] - s[2]) / (4 * w), (s[1] - t[0]) / (4 * w)};
}

/// How far the rotated +z is from the normal.
wide miss(const wxyz_of<wide>& q, const vector<float, 3>& normal) {
  const auto rotation = rotation_of_unit(q);
  const wide length = length_of(normal);
  return length_of(vector<wide, 3>{rotation(0, 2) - normal[0] / length,
                                   rotation(1, 2) - normal[1] / length,
                                   rotation(2, 2) - normal[2] / length});
}

TEST_CASE("normals that defeat the formula from the trace alone get the right rotation") {
  const vector<float, 3> ordinary{1, 2, 3};
  REQUIRE(miss(exact_unit(from_trace_alone(ordinary)), ordinary) < 1e-5L);

  const vector<float, 3> gives_nan{1, 0, -0.001F};
  CHECK_FALSE(pivlet::detail::is_finite(from_trace_alone(gives_nan).w()));

  std::vector<vector<float, 3>> hard{{0, 0, -1}, {0, 1, 0}};
  for (const float angle : {0.7F, 1.2F, 2.0F, 3.9F, 5.0F})
    hard.push_back({std::cos(angle), std::sin(angle), 0});
  for (const auto& normal : hard) {
    const wxyz_of<float> usual = from_trace_alone(normal);
    CHECK(length_of(usual) < 2);  // Finite, so replacing NaNs would not help.
    CHECK(miss(exact_unit(usual), normal) > 0.1L);
  }

  hard.push_back(gives_nan);
  for (const auto& normal : hard) {
    const auto [q, found] = call_normal_to_wxyz::by_value(normal);
    CHECK(found == status::ok);
    CHECK(miss(converted<wxyz_of<wide>>(q), normal) <= 8 * std::numeric_limits<float>::epsilon());
  }
}

}  // namespace
}  // namespace pivlet_test::geometry
