#pragma once

#include <doctest/doctest.h>

#include <limits>

#include "geometry/rotation_calls.hpp"

namespace pivlet_test::geometry {

TEST_CASE_TEMPLATE("functions of quaternions run everywhere", T, PIVLET_TEST_REALS) {
  using quaternion = pivlet::quaternion<T, pivlet::xyzw>;
  const T tiny = static_cast<T>(1e-33);
  const std::vector<quaternion> turns{
      {1, -2, 3, 4}, {0, 0, 0, 0}, {tiny, 0, -tiny, tiny}, {1 / tiny, 1, 2 / tiny, 0}};
  const quaternion other{2, 1, -1, 3};
  const pivlet::vector<T, 3> v{3, -1, 2};
  const pivlet::matrix<T, 3, 3> weights{1, 2, 3, -4, 5, 6, 7, 8, -9};
  check_each_everywhere<call_normalize>(turns);
  check_each_everywhere<call_normalize_vjp>(turns, other);
  check_each_everywhere<call_quaternion_multiply>(turns, other);
  check_each_everywhere<call_quaternion_multiply_vjp>(turns, other, turns[0]);
  check_each_everywhere<call_rotate>(turns, v);
  check_each_everywhere<call_rotate_vjp>(turns, v, pivlet::vector<T, 3>{1, 5, -2});
  check_each_everywhere<call_to_rotation>(turns);
  check_each_everywhere<call_to_rotation_vjp>(turns, weights);

  std::vector<pivlet::matrix<T, 3, 3>> matrices;
  for (const quaternion& q : {turns[0], quaternion{5, 1, 2, -1}, {1, -5, 2, 1}, {0, 0, 1, 0}})
    matrices.push_back(call_to_rotation::by_value(q).value);
  matrices.push_back(weights);
  matrices.push_back({1, 0, 0, 0, 1, 0, 0, 0, -1});
  check_each_everywhere<call_to_xyzw>(matrices);
  check_each_everywhere<call_to_quaternion_vjp>(matrices, other);
}

TEST_CASE_TEMPLATE("functions of normals run everywhere", T, PIVLET_TEST_REALS) {
  const T tiny = std::numeric_limits<T>::denorm_min();
  const std::vector<pivlet::vector<T, 3>> normals{{1, -2, 3},   {2, 1, -3}, {0, 0, -1},
                                                  {1, 2, -1e4}, {0, 0, 0},  {tiny, -tiny, 0}};
  check_each_everywhere<call_normal_to_wxyz>(normals);
  check_each_everywhere<call_normal_to_quaternion_vjp>(
      normals, pivlet::quaternion<T, pivlet::wxyz>{2, 1, -1, 3});
  check_each_everywhere<call_normal_to_frame>(normals);
  check_each_everywhere<call_normal_to_frame_vjp>(
      normals, pivlet::matrix<T, 3, 3>{1, 2, 3, -4, 5, 6, 7, 8, -9});
}

TEST_CASE_TEMPLATE("functions of splats run everywhere", T, PIVLET_TEST_REALS) {
  const std::vector<pivlet::quaternion<T, pivlet::wxyz>> turns{{1, -2, 3, 4}, {0, 0, 0, 0}};
  const pivlet::vector<T, 3> scales{3, 0.5, 2};
  const pivlet::vector<T, 6> packed{4, 1, -2, 5, 3, 6};
  check_each_everywhere<call_to_covariance>(turns, scales);
  check_each_everywhere<call_to_covariance_vjp>(
      turns, scales, pivlet::matrix<T, 3, 3>{1, 2, 3, -4, 5, 6, 7, 8, -9});
  check_each_everywhere<call_to_packed_covariance>(turns, scales);
  check_each_everywhere<call_to_packed_covariance_vjp>(turns, scales, packed);

  const std::vector<pivlet::matrix<T, 2, 3>> jacobians{
      {2, 0, -1, 0, 3, 1}, {std::numeric_limits<T>::max(), 0, 0, 0, 1, 0}};
  check_each_everywhere<call_transform_covariance>(jacobians, packed);
  check_each_everywhere<call_transform_covariance_vjp>(
      jacobians, pivlet::matrix<T, 3, 3>{4, 1, -2, 1, 5, 3, -2, 3, 6},
      pivlet::matrix<T, 2, 2>{1, 2, 3, -4});

  // The second's determinant cancels to a 5000th of its terms.
  check_each_everywhere<call_to_conic>(std::vector<pivlet::vector<T, 3>>{
      {4, 1, 3}, {10001, 10000.5, 10002}, {1, 2, 1}, {1, 1, 1}, {0x1p-100, 0.5, 0x1p100}});
  check_each_everywhere<call_to_conic_vjp>(
      std::vector<pivlet::matrix<T, 2, 2>>{{4, 1, 1, 3}, {4, 1, -1, 3}, {0, 0, 0, 0}},
      pivlet::matrix<T, 2, 2>{1, 2, 3, -4});
}

}  // namespace pivlet_test::geometry
