#pragma once

#include <doctest/doctest.h>

#include <tuple>
#include <vector>

#include "geometry/camera_calls.hpp"
#include "geometry/camera_samples.hpp"

namespace pivlet_test::geometry {

/// A sample for each camera, in the shape `Camera`, all with the same other inputs.
template <class Call, class Camera, class... Rest>
void check_cameras(const std::vector<wide_4x4>& cameras, const Rest&... rest) {
  std::vector<std::tuple<Camera, Rest...>> samples;
  samples.reserve(cameras.size());
  for (const wide_4x4& camera : cameras) {
    samples.emplace_back(
        corner_of<typename Camera::value_type, Camera::rows(), Camera::columns()>(camera), rest...);
  }
  check_everywhere<Call>(samples);
}

inline std::vector<wide_4x4> assorted_poses() {
  pose_maker make;
  const wide_4x4 pose = make.rigid();
  return {pose,
          make.rigid(5.4e6L),
          make.affine(1e-12L, 1e-12L, 1e-12L),
          make.affine(1e30L, 1e30L, 1e30L),
          make.affine(1, 2, -3),
          product_of(pose, scaling(1, 0, 1)),
          with_entry(pose, 3, 3, 0),
          transpose_of(pose)};
}

inline std::vector<wide_4x4> assorted_projections(const wide_4x4& first) {
  return {first, with_entry(first, 0, 0, 1e38L), with_entry(first, 1, 1, 0), transpose_of(first)};
}

inline constexpr wide_4x4 camera_weights{1, -2, 3, 4, 5, 6, -7, 8, 9, 1, 2, -3, 4, -5, 6, 7};

TEST_CASE_TEMPLATE("camera inverses run everywhere", T, PIVLET_TEST_REALS) {
  using whole = matrix<T, 4, 4>;
  using top = matrix<T, 3, 4>;
  using block = matrix<T, 3, 3>;
  const auto poses = assorted_poses();
  const auto weights = corner_of<T>(camera_weights);
  check_cameras<call_rigid_inverse, whole>(poses);
  check_cameras<call_rigid_inverse_vjp, top>(poses, corner_of<T, 3>(weights));
  check_cameras<call_similarity_inverse, top>(poses);
  check_cameras<call_similarity_inverse_vjp, whole>(poses, weights);
  check_cameras<call_affine_inverse, whole>(poses);
  check_cameras<call_affine_inverse_vjp, whole>(poses, weights);
  check_cameras<call_camera_center, top>(poses);
  check_cameras<call_camera_center_vjp, top>(poses, pivlet::vector<T, 3>{1, 5, -2});

  const auto intrinsics = assorted_projections(skewed_intrinsics);
  const auto perspectives = assorted_projections(frusta[0].projection());
  const auto boxes = assorted_projections(orthographic_box);
  check_cameras<call_intrinsics_inverse, block>(intrinsics);
  check_cameras<call_intrinsics_inverse_vjp, block>(intrinsics, corner_of<T, 3, 3>(weights));
  check_cameras<call_perspective_inverse, whole>(perspectives);
  check_cameras<call_perspective_inverse_vjp, whole>(perspectives, weights);
  check_cameras<call_orthographic_inverse, whole>(boxes);
  check_cameras<call_orthographic_inverse_vjp, whole>(boxes, weights);
}

template <class T>
struct call_identity {
  static constexpr const char* text = "pivlet::identity";

  PIVLET_HOST_DEVICE static pivlet::result<matrix<T, 3, 4>> by_value() {
    return {pivlet::identity<T, 3, 4>(), pivlet::status::ok};
  }
  template <class... Arguments>
  static pivlet::error batch(const Arguments&... arguments) {
    return pivlet::identity(arguments...);
  }
};

TEST_CASE_TEMPLATE("the small algebra runs everywhere", T, PIVLET_TEST_REALS) {
  using whole = matrix<T, 4, 4>;
  using top = matrix<T, 3, 4>;
  using block = matrix<T, 3, 3>;
  const auto poses = assorted_poses();
  const auto weights = corner_of<T, 3>(camera_weights);
  const pivlet::vector<T, 3> point{1, -2, 4};
  const pivlet::vector<T, 3> pull{3, 1, -2};
  check_cameras<call_multiply, block>(poses, weights);
  check_cameras<call_multiply_vjp, block>(poses, point, pull);
  check_cameras<call_compose, top>(poses, weights);
  check_cameras<call_compose_vjp, top>(poses, corner_of<T>(poses[0]), weights);
  check_cameras<call_transpose, top>(poses);
  check_cameras<call_transpose_vjp, block>(poses, corner_of<T, 3, 3>(weights));
  check_everywhere<call_identity<T>>(std::vector<std::tuple<>>(1));
  check_cameras<call_transform_point, whole>(poses, point);
  check_cameras<call_transform_point_vjp, top>(poses, point, pull);
  check_cameras<call_transform_direction, top>(poses, point);
  check_cameras<call_transform_direction_vjp, whole>(poses, point, pull);

  const auto intrinsics = assorted_projections(skewed_intrinsics);
  const pivlet::vector<T, 2> pixel{0.5, -0.25};
  check_cameras<call_project, block>(intrinsics, point);
  check_cameras<call_project_vjp, block>(intrinsics, point, pixel, T{2});
  check_cameras<call_unproject, block>(intrinsics, pixel, T{2});
  check_cameras<call_unproject_vjp, block>(intrinsics, pixel, T{2}, pull);

  const wide_4x4 forward = frusta[2].projection();
  const std::vector<wide_4x4> views{forward, frusta[0].projection(), orthographic_box,
                                    with_entry(forward, 0, 0, 0),
                                    product_of(forward, scaling(1e-15L, 1e-15L, 1e-15L))};
  check_cameras<call_project, whole>(views, point);
  check_cameras<call_project_vjp, whole>(views, point, pixel, T{2});
  check_cameras<call_unproject, whole>(views, pixel, T{0.5});
  check_cameras<call_unproject_vjp, whole>(views, pixel, T{0.5}, pull);
}

#if defined(PIVLET_TEST_EVERYTHING)
TEST_CASE("the largest product's gradient runs everywhere") {
  matrix<double, 6, 6> a{};
  for (int k = 0; k < 36; ++k) a.elements[k] = k % 7 - 3;
  check_everywhere<call_multiply_vjp>(std::vector{std::tuple{a, a, a}});
}
#endif

}  // namespace pivlet_test::geometry
