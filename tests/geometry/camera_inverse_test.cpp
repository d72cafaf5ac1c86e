// The inverses of poses and projections, and the camera's centre.
#include <string>
#include <vector>

#include "geometry/camera_calls.hpp"
#include "geometry/camera_reference.hpp"
#include "pivlet/inverse.hpp"

namespace pivlet_test::geometry {
namespace {

template <class Call, class T, int Rows = 4>
void check_pose(const wide_4x4& wide, long double roundings = 12) {
  const auto pose = corner_of<T, Rows>(wide);
  const auto [inverse, found] = Call::by_value(pose);
  INFO(std::string(Call::text));
  REQUIRE(found == status::ok);
  REQUIRE(pose_error(pose, inverse) < roundings);
}

template <class Call, class T, int Rows = 4, int Columns = 4>
bool refuses(const wide_4x4& a, status expected) {
  return fails_as(expected, Call::by_value(corner_of<T, Rows, Columns>(a)));
}

template <class T>
bool all_refuse(const wide_4x4& pose, status expected) {
  return refuses<call_rigid_inverse, T>(pose, expected) &&
         refuses<call_similarity_inverse, T>(pose, expected) &&
         refuses<call_affine_inverse, T>(pose, expected);
}

TEST_CASE_TEMPLATE("a rigid pose is inverted to rounding, at any distance", T, float, double) {
  pose_maker make;
  for (const long double distance : {0.0L, 1e-20L, 5.0L, 5.4e6L, 1e30L}) {
    for (int trial = 0; trial < 200; ++trial) {
      wide_4x4 pose = make.rigid(distance);
      // Every other rotation is rounded to three decimals, so its transpose would not do.
      for (int k = 0; k < 9 && trial % 2 == 0; ++k)
        pose(k / 3, k % 3) = std::round(pose(k / 3, k % 3) * 1000) / 1000;
      check_pose<call_rigid_inverse, T>(pose);
      check_pose<call_rigid_inverse, T, 3>(pose);
      check_pose<call_similarity_inverse, T>(pose);
      check_pose<call_affine_inverse, T>(pose);
    }
  }
}

TEST_CASE_TEMPLATE("a uniform scale of any size is ok", T, float, double) {
  pose_maker make;
  const long double extreme =
      std::pow(static_cast<long double>(std::numeric_limits<T>::max()), 0.8L);
  for (const long double s : {0.05L, 1e-12L, 1e30L, extreme, 1 / extreme}) {
    check_pose<call_similarity_inverse, T>(scaling(s, s, s), 4);
    check_pose<call_affine_inverse, T>(scaling(s, s, s), 4);
    for (int trial = 0; trial < 50; ++trial) {
      const wide_4x4 pose = make.affine(s, s, s, s > 1 ? 5.4e6L : 5);
      check_pose<call_similarity_inverse, T, 3>(pose);
      check_pose<call_affine_inverse, T, 3>(pose);
      CHECK(refuses<call_rigid_inverse, T>(pose, status::wrong_kind));
    }
  }
}

TEST_CASE_TEMPLATE("a scaled, sheared or mirrored pose is only affine", T, float, double) {
  const wide_4x4 pose = pose_maker().rigid();
  for (const wide_4x4& change :
       {scaling(1, 1.003L, 1), scaling(2, 3, 4), scaling(1, 1, -1), scaling(-1, -1, -1),
        scaling(1e-25L, 1, 1e25L), with_entry(scaling(1, 1, 1), 0, 2, 0.003L)}) {
    const wide_4x4 changed = product_of(pose, change);
    CHECK(refuses<call_rigid_inverse, T>(changed, status::wrong_kind));
    CHECK(refuses<call_similarity_inverse, T>(changed, status::wrong_kind));
    check_pose<call_affine_inverse, T>(changed, 40);
  }
  CHECK(refuses<call_rigid_inverse, T>(scaling(1.001L, 1.001L, 1.001L), status::wrong_kind));
}

TEST_CASE_TEMPLATE("a pose's last row is exactly 0 0 0 1", T, float, double) {
  const wide_4x4 pose = pose_maker().rigid();
  CHECK(all_refuse<T>(transpose_of(pose), status::wrong_kind));
  for (int j = 0; j < 3; ++j)
    CHECK(all_refuse<T>(with_entry(pose, 3, j, 1e-30L), status::wrong_kind));
  for (const long double corner : {-1.0L, 1 - one_rounding<T>, 2.0L})
    CHECK(all_refuse<T>(with_entry(pose, 3, 3, corner), status::wrong_kind));
  CHECK(all_refuse<T>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, status::wrong_kind));
  check_pose<call_rigid_inverse, T>(with_entry(pose, 3, 1, -0.0L));
}

TEST_CASE_TEMPLATE("a flattened pose, or one whose inverse overflows, is singular", T, float,
                   double) {
  const wide_4x4 pose = pose_maker().rigid();
  CHECK(all_refuse<T>(with_entry(pose, 3, 3, 0), status::singular));
  for (int axis = 0; axis < 3; ++axis) {
    const wide_4x4 flat = with_entry(scaling(1, 1, 1), axis, axis, 0);
    CHECK(all_refuse<T>(product_of(pose, flat), status::singular));
    CHECK(all_refuse<T>(product_of(flat, pose), status::singular));
  }
  const wide_4x4 beyond =
      with_entry(scaling(0.25L, 0.25L, 0.25L), 0, 3, std::numeric_limits<T>::max());
  CHECK(refuses<call_similarity_inverse, T>(beyond, status::singular));
  CHECK(refuses<call_affine_inverse, T>(beyond, status::singular));
}

TEST_CASE_TEMPLATE("a pose whose rotation is NaN is non-finite, or gets the fill", T, float,
                   double) {
  auto pose = corner_of<T>(pose_maker().rigid());
  for (int k = 0; k < 9; ++k) pose(k / 3, k % 3) = std::numeric_limits<T>::quiet_NaN();
  CHECK(fails_as(status::non_finite, call_rigid_inverse::by_value(pose)));
  CHECK(fails_as(status::non_finite, call_similarity_inverse::by_value(pose)));
  CHECK(fails_as(status::non_finite, call_affine_inverse::by_value(pose)));
  CHECK(pivlet::rigid_inverse(pose, pivlet::fill_value{T{7}}).value(3, 3) == 7);
}

TEST_CASE_TEMPLATE("an exactly singular pose is never ok", T, float, double) {
  pose_maker make;
  for (int trial = 0; trial < 500; ++trial) {
    wide_4x4 pose = make.rigid(trial % 2 == 0 ? 0 : 1e3L);
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 2; ++i) pose(i, j) = std::round(make.between(-1e6, 1e6));
      pose(2, j) = 3 * pose(0, j) - 5 * pose(1, j);
    }
    REQUIRE(call_affine_inverse::by_value(corner_of<T>(pose)).status != status::ok);
    REQUIRE(call_camera_center::by_value(corner_of<T>(pose)).status != status::ok);
  }
}

TEST_CASE_TEMPLATE("an ill-conditioned pose keeps the contract", T, float, double) {
  pose_maker make;
  for (int trial = 0; trial < 4000; ++trial) {
    const long double least = std::pow(one_rounding<T>, make.between(0, 1.1));
    wide_4x4 wide = make.affine(1, trial % 2 == 0 ? 1 : least, least, 0);
    // The translation that cancels most: that of an ordinary centre.
    wide = product_of(wide, with_entry(scaling(1, 1, 1), trial % 3, 3, trial % 5 == 0 ? 0 : 1e6L));
    const auto pose = corner_of<T>(wide);
    const auto [inverse, found] = call_affine_inverse::by_value(pose);
    const auto [centre, located] = call_camera_center::by_value(pose);
    CAPTURE(trial);
    if (one_rounding<T> / least < 1e-5L) REQUIRE((found == status::ok && located == status::ok));

    const wide_4x4 exact = exact_inverse(widened(pose));
    const long double allowed = std::min(0.1L, 50 * one_rounding<T> / least);
    long double largest = 0;
    for (const long double entry : exact.elements) largest = std::max(largest, std::abs(entry));
    for (int k = 0; k < 16 && found == status::ok; ++k)
      REQUIRE(std::abs(inverse.elements[k] - exact.elements[k]) <= allowed * largest);
    const pivlet::vector<long double, 3> eye{exact(0, 3), exact(1, 3), exact(2, 3)};
    if (located == status::ok) REQUIRE(distance_to(centre, eye) <= allowed * distance_to(eye, {}));
  }
}

PIVLET_TEST_CALL(call_general_inverse, pivlet::inverse);

TEST_CASE("cofactors that cancel are not multiplied by a translation that cancels too") {
  const matrix<double, 4, 4> pose{-6.4e-7, 0.107257,   -0.554482, -554482,  //
                                  6.8e-6,  -0.0649321, 0.335687,  335687,   //
                                  6.9e-6,  -0.142652,  0.737424,  737424,   //
                                  0,       0,          0,         1};
  check_pose<call_affine_inverse, double>(widened(pose), 1e6L);  // Its condition is about 1e6.
  check_pose<call_general_inverse, double>(widened(pose), 1e6L);
}

TEST_CASE_TEMPLATE("the centre is where the camera stands, whatever its scale", T, float, double) {
  pose_maker make;
  for (const wide_4x4& lens :
       {scaling(1, 1, 1), scaling(1e-14L, 1e-14L, 1e-14L), skewed_intrinsics}) {
    const wide_4x4 to_world = make.rigid(5.4e6L);
    const auto [centre, found] =
        call_camera_center::by_value(corner_of<T>(product_of(lens, exact_inverse(to_world))));
    CHECK(found == status::ok);
    CHECK(distance_to(centre, {to_world(0, 3), to_world(1, 3), to_world(2, 3)}) <
          16 * 5.4e6L * one_rounding<T>);
  }
  CHECK(refuses<call_camera_center, T>(transpose_of(make.rigid()), status::wrong_kind));
}

/// Each entry of A X is judged by its own terms, so a zero must be a zero.
template <class Call, class T, int N = 4>
void check_projection(const wide_4x4& wide) {
  const auto a = corner_of<T, N, N>(wide);
  const auto [inverse, found] = Call::by_value(a);
  REQUIRE(found == status::ok);
  const wide_4x4 wide_a = widened(a);
  const wide_4x4 x = widened(inverse);
  const wide_4x4 product = product_of(wide_a, x);
  for (int k = 0; k < 16; ++k) {
    long double terms = 0;
    for (int i = 0; i < 4; ++i) terms += std::abs(wide_a(k / 4, i) * x(i, k % 4));
    CHECK(std::abs(product.elements[k] - (k % 5 == 0)) <= 6 * one_rounding<T> * terms);
  }
}

/// A change to any entry that the kind fixes, and a zero in place of any scale.
template <class Call, class T, int N = 4>
void check_refusals(const wide_4x4& a, const char* pattern) {
  for (int k = 0; k < N * N; ++k) {
    CAPTURE(k);
    const auto with = [&](long double value) { return with_entry(a, k / N, k % N, value); };
    if (pattern[k] == '-') CHECK(refuses<Call, T, N, N>(with(0.5L), status::wrong_kind));
    if (pattern[k] == 's') CHECK(refuses<Call, T, N, N>(with(0), status::singular));
    if (pattern[k] == '*')
      CHECK(Call::by_value(corner_of<T, N, N>(with(0.5L))).status == status::ok);
  }
  CHECK(refuses<Call, T, N, N>(transpose_of(a), status::wrong_kind));
  CHECK(refuses<Call, T, N, N>({}, status::singular));
}

TEST_CASE_TEMPLATE("intrinsics are inverted to rounding, skew and all", T, float, double) {
  for (const wide_4x4& k :
       {skewed_intrinsics, product_of(scaling(1e30L, -1e-30L, 1), skewed_intrinsics),
        // Dividing the skew by one focal length and then the other would overflow.
        with_entry(scaling(1e-20L, 1e10L, 1), 0, 1, 1e20L),
        with_entry(scaling(1e-25L, 1e-25L, 1), 0, 1, 1e-25L)}) {
    check_projection<call_intrinsics_inverse, T, 3>(k);
    check_projection<call_intrinsics_inverse, T, 4>(k);
  }
  check_refusals<call_intrinsics_inverse, T, 3>(skewed_intrinsics, "s**-s*---");
  check_refusals<call_intrinsics_inverse, T, 4>(skewed_intrinsics, "s**--s*---------");

  const long double far = 1 / one_rounding<T>;
  const wide_4x4 cancelling{3, 1, far, 0, 0, 1, far, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  CHECK(call_intrinsics_inverse::by_value(corner_of<T>(cancelling)).status ==
        status::ill_conditioned);
}

TEST_CASE_TEMPLATE("every convention's projection is inverted to rounding", T, float, double) {
  for (const frustum& each : frusta) {
    INFO(std::string(each.name));
    check_projection<call_perspective_inverse, T>(each.projection());
    check_projection<call_perspective_inverse, T>(with_entry(each.projection(), 0, 1, 0.02L));
    check_refusals<call_perspective_inverse, T>(each.projection(), "s**--s*---*s----");
    CHECK(refuses<call_orthographic_inverse, T>(each.projection(), status::wrong_kind));
  }
  for (const wide_4x4& units : {scaling(1, 1, 1), scaling(1e-30L, 1e30L, -1)})
    check_projection<call_orthographic_inverse, T>(product_of(orthographic_box, units));
  check_refusals<call_orthographic_inverse, T>(orthographic_box, "s--*-s-*--s*----");
  CHECK(refuses<call_perspective_inverse, T>(orthographic_box, status::wrong_kind));
}

TEST_CASE("row-vector storage works through a transposed view, in place and at any count") {
  constexpr int count = 70'000;
  const wide_4x4 pose = pose_maker().rigid();
  std::vector<matrix<float, 4, 4>> stored(count, corner_of<float>(transpose_of(pose)));
  std::vector<status> found(count);
  const auto view = pivlet::host_matrices(stored.data(), count).transposed();
  pivlet::rigid_inverse(pivlet::cpu{2}, view, view, pivlet::host_array(found.data(), count))
      .throw_if_failed();
  CHECK(std::count(found.begin(), found.end(), status::ok) == count);
  CHECK(pose_error(corner_of<float>(pose), corner_of<float>(transpose_of(widened(stored[0])))) <
        12);
  CHECK(std::equal(stored[0].elements, stored[0].elements + 16, stored.back().elements));
}

}  // namespace
}  // namespace pivlet_test::geometry
