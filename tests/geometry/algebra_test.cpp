// Products, transforms and projections of points.
#include <algorithm>
#include <limits>
#include <string>

#include "geometry/camera_calls.hpp"
#include "geometry/camera_reference.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::vector;
using wide_point = vector<long double, 3>;

template <class Value>
bool holds(const pivlet::result<Value>& answer, const Value& expected) {
  return answer.status == status::ok &&
         std::equal(expected.data(), expected.data() + Value::size(), answer.value.data());
}

template <class T>
vector<T, 3> rounded_point(const wide_point& point) {
  return {static_cast<T>(point[0]), static_cast<T>(point[1]), static_cast<T>(point[2])};
}

/// With the perspective divide.
template <class Point>
wide_point through(const wide_4x4& m, const Point& p) {
  const auto row = [&](int i) {
    return m(i, 0) * p[0] + m(i, 1) * p[1] + m(i, 2) * p[2] + m(i, 3);
  };
  return {row(0) / row(3), row(1) / row(3), row(2) / row(3)};
}

TEST_CASE_TEMPLATE("products, transposes and identities have the right entries", T, float, double) {
  const matrix<T, 2, 3> a{1, 2, 3, 4, 5, 6};
  CHECK(holds(pivlet::transpose(a), {1, 4, 2, 5, 3, 6}));
  CHECK(holds(pivlet::multiply(a, matrix<T, 3, 2>{7, 8, 9, 10, 11, 12}), {58, 64, 139, 154}));
  CHECK(holds(pivlet::multiply(a, vector<T, 3>{1, 0, -2}), {-5, -8}));
  constexpr auto unit = pivlet::identity<T, 3>();
  CHECK(holds(pivlet::multiply(a, unit), a));
  CHECK(holds(pivlet::multiply(a, pivlet::identity<T, 3, 4>()), {1, 2, 3, 0, 4, 5, 6, 0}));
  const T huge = std::numeric_limits<T>::max();
  CHECK(fails_as(status::singular, pivlet::multiply(a, vector<T, 3>{0, huge, 0})));
}

template <class A>
bool has_same_bits(const A& given, const A& expected) {
  using pivlet::detail::bits_of;
  return std::equal(given.data(), given.data() + A::size(), expected.data(),
                    [](auto x, auto y) { return bits_of(x) == bits_of(y); });
}

TEST_CASE_TEMPLATE("a transpose moves every entry, infinite and NaN ones too", T, float, double) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  constexpr T tiny = std::numeric_limits<T>::denorm_min();
  const matrix<T, 2, 3> a{infinity, 2, nan, tiny, 1, -infinity};
  const matrix<T, 3, 2> turned{infinity, tiny, 2, 1, nan, -infinity};

  const auto forward = pivlet::transpose(a);
  CHECK(has_same_bits(forward.value, turned));
  CHECK(forward.status == status::non_finite);
  const auto backward = pivlet::transpose_vjp(matrix<T, 2, 3>{}, turned);
  CHECK(has_same_bits(backward.value, a));
  CHECK(backward.status == status::non_finite);
}

TEST_CASE_TEMPLATE("3x4 poses compose as their 4x4 forms do", T, float, double) {
  const matrix<T, 3, 4> a{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const matrix<T, 3, 4> b{2, 0, 1, -3, 1, -1, 4, 5, 0, 3, 2, 7};
  const matrix<T, 4, 4> lens{1, 0, 2, 0, 0, 3, 1, 0, 0, 0, 2, 5, 0, 0, -1, 0};
  const auto whole_a = corner_of<T>(widened(a));
  const auto whole_b = corner_of<T>(widened(b));
  const wide_4x4 product = product_of(widened(a), widened(b));
  CHECK(holds(pivlet::compose(a, b), corner_of<T, 3>(product)));
  CHECK(holds(pivlet::compose(a, whole_b), corner_of<T, 3>(product)));
  CHECK(holds(pivlet::compose(whole_a, whole_b), corner_of<T>(product)));
  CHECK(holds(pivlet::compose(lens, b), corner_of<T>(product_of(widened(lens), widened(b)))));
  CHECK(fails_as(status::wrong_kind, pivlet::compose(a, lens)));
}

TEST_CASE_TEMPLATE("a pose translates points but not directions", T, float, double) {
  const matrix<T, 3, 4> top{0, -2, 0, 10, 1, 0, 0, 20, 0, 1, 3, 30};
  const auto whole = corner_of<T>(widened(top));
  const vector<T, 3> v{1, 2, 3};
  CHECK(holds(pivlet::transform_point(top, v), {6, 21, 41}));
  CHECK(holds(pivlet::transform_point(whole, v), {6, 21, 41}));
  CHECK(holds(pivlet::transform_direction(top, v), {-4, 1, 11}));
  CHECK(holds(pivlet::transform_direction(whole, v), {-4, 1, 11}));
  for (const wide_4x4& other : {transpose_of(widened(top)), frusta[0].projection()}) {
    CHECK(fails_as(status::wrong_kind, pivlet::transform_point(corner_of<T>(other), v)));
    CHECK(fails_as(status::wrong_kind, pivlet::transform_direction(corner_of<T>(other), v)));
  }
}

TEST_CASE_TEMPLATE("a pinhole projects and unprojects points at any depth", T, float, double) {
  const auto k = corner_of<T, 3, 3>(skewed_intrinsics);
  pose_maker make;
  for (const long double z : {1e-30L, 0.3L, 7.0L, 1e30L, std::numeric_limits<T>::max() * 0.9L}) {
    for (int trial = 0; trial < 50; ++trial) {
      const auto p = rounded_point<T>({z * make.between(-1, 1), z * make.between(-1, 1), z});
      const auto [pixel, depth, found] = call_project::by_value(k, p);
      REQUIRE(found == status::ok);
      const wide_point exact = through(skewed_intrinsics, p);
      CHECK(depth == p[2]);
      for (int i = 0; i < 2; ++i)
        CHECK(std::abs(pixel[i] - exact[i] / p[2]) < 4000 * one_rounding<T>);
      const auto [back, returned] = call_unproject::by_value(k, pixel, depth);
      REQUIRE(returned == status::ok);
      CHECK(distance_to(back, {p[0], p[1], p[2]}) < 16 * one_rounding<T> * z);
    }
  }
}

TEST_CASE_TEMPLATE("a pinhole refuses what it cannot see, and other matrices", T, float, double) {
  const auto k = corner_of<T, 3, 3>(skewed_intrinsics);
  const vector<T, 2> pixel{100, 200};
  for (const T z : {T{0}, T{-2}, std::numeric_limits<T>::denorm_min()}) {
    CHECK(fails_as(status::singular, call_project::by_value(k, vector<T, 3>{0, 0, z})));
    CHECK(fails_as(status::singular, call_unproject::by_value(k, pixel, z)));
  }
  const vector<T, 3> grazing{1e10F, 0, std::numeric_limits<T>::min()};
  CHECK(fails_as(status::singular, call_project::by_value(k, grazing)));
  const auto turned = corner_of<T, 3, 3>(transpose_of(skewed_intrinsics));
  CHECK(fails_as(status::wrong_kind, call_project::by_value(turned, vector<T, 3>{0, 0, 1})));
  CHECK(fails_as(status::wrong_kind, call_unproject::by_value(turned, pixel, T{1})));
  const auto blind = corner_of<T, 3, 3>(with_entry(skewed_intrinsics, 1, 1, 0));
  CHECK(fails_as(status::singular, call_unproject::by_value(blind, pixel, T{1})));
}

TEST_CASE_TEMPLATE("each convention sees only what is in front of it", T, float, double) {
  for (const frustum& each : frusta) {
    INFO(std::string(each.name));
    const auto m = corner_of<T>(each.projection());
    const auto at = [&](long double distance) {
      return call_project::by_value(m, rounded_point<T>({0, 0, distance * each.forward}));
    };
    CHECK(std::abs(at(frustum::near).second - static_cast<T>(each.near_depth)) <
          16 * one_rounding<T>);
    CHECK(fails_as(status::singular, at(0)));
    CHECK(fails_as(status::singular, at(-1)));

    const auto from = [&](int depth) {
      return call_unproject::by_value(m, vector<T, 2>{0.5, 0.25}, static_cast<T>(depth));
    };
    CHECK(fails_as(status::singular, from(2 * each.far_depth - each.near_depth)));
    if (each.is_infinite) {
      CHECK(fails_as(status::singular, from(each.far_depth)));
    } else {
      CHECK(std::abs(from(each.far_depth).value[2] - each.forward * frustum::far) < 0.1L);
    }
  }
}

TEST_CASE_TEMPLATE("what passes through a 4x4 camera is right, or not ok", T, float, double) {
  pose_maker make;
  int doubted[2] = {};
  for (int trial = 0; trial < 6000; ++trial) {
    const frustum& lens = frusta[trial % 6];
    const bool is_ordinary = trial % 5 == 0;
    const auto reach = [&] {
      return is_ordinary ? 3 : std::pow(one_rounding<T>, -make.between(0, 1.1));
    };
    const wide_4x4 to_world = make.rigid(reach());
    const long double z = reach();
    const auto m = corner_of<T>(product_of(lens.projection(), exact_inverse(to_world)));
    const auto p = rounded_point<T>(through(
        to_world, wide_point{z * make.between(-1, 1), z * make.between(-1, 1), z * lens.forward}));
    CAPTURE(trial);

    const auto [pixel, depth, seen] = call_project::by_value(m, p);
    doubted[0] += seen == status::ill_conditioned;
    if (is_ordinary) REQUIRE(seen == status::ok);
    if (seen != status::ok) continue;
    const wide_point device{pixel[0], pixel[1], depth};
    REQUIRE(distance_to(device, through(widened(m), p)) <
            (is_ordinary ? 64 * one_rounding<T> : 0.07L) * std::max(1.0L, distance_to(device, {})));

    const auto [back, placed] = call_unproject::by_value(m, pixel, depth);
    doubted[1] += placed == status::ill_conditioned;
    if (is_ordinary) REQUIRE(placed == status::ok);
    if (placed != status::ok) continue;
    const wide_point exact = through(exact_inverse(widened(m)), device);
    REQUIRE(distance_to(back, exact) <
            (is_ordinary ? 400 * one_rounding<T> : 0.07L) * (z + distance_to(exact, {})));
  }
  CHECK(doubted[0] > 0);
  CHECK(doubted[1] > 0);
}

TEST_CASE_TEMPLATE("the origin unprojects in any units", T, float, double) {
  const wide_4x4 ahead = with_entry(pose_maker().rigid(0), 2, 3, 3);
  for (const long double unit : {1.0L, 1e-15L, 1e15L}) {
    const auto m = corner_of<T>(
        product_of(product_of(frusta[2].projection(), ahead), scaling(unit, unit, unit)));
    const auto [pixel, depth, seen] = call_project::by_value(m, vector<T, 3>{});
    const auto [back, placed] = call_unproject::by_value(m, pixel, depth);
    CHECK(seen == status::ok);
    CHECK(placed == status::ok);
    CHECK(distance_to(back, {}) * unit < 1000 * one_rounding<T>);
  }
}

TEST_CASE_TEMPLATE("intrinsics padded to 4x4 are not taken for a projection", T, float, double) {
  const matrix<T, 4, 4> padded{500, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  CHECK(call_project::by_value(padded, vector<T, 3>{1, 0, 2}).status == status::wrong_kind);
  CHECK(call_unproject::by_value(padded, vector<T, 2>{570, 240}, T{2}).status ==
        status::wrong_kind);
}

TEST_CASE("an exact result near the largest number is not doubted") {
  const matrix<float, 3, 3> far_center{1, 0, 1e38F, 0, 1, 0, 0, 0, 1};
  CHECK(call_intrinsics_inverse::by_value(far_center).status == status::ok);
  CHECK(
      call_project::by_value(pivlet::identity<float, 4>(), vector<float, 3>{0, 0, 2e38F}).status ==
      status::ok);
}

TEST_CASE_TEMPLATE("nothing unprojects through a singular matrix", T, float, double) {
  pose_maker make;
  for (int trial = 0; trial < 2000; ++trial) {
    wide_4x4 m{};
    for (int k = 0; k < 12; ++k) m.elements[k] = std::round(make.between(-999, 999));
    for (int j = 0; j < 4; ++j) m(3, j) = m(0, j) + 2 * m(1, j) - m(2, j);
    const auto d =
        rounded_point<T>({make.between(-1, 1), make.between(-1, 1), make.between(-1, 1)});
    REQUIRE(call_unproject::by_value(corner_of<T>(m), vector<T, 2>{d[0], d[1]}, d[2]).status !=
            status::ok);
  }
}

}  // namespace
}  // namespace pivlet_test::geometry
