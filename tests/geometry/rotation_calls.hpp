// The functions of quaternions, normals and splats, each compiled once for all its uses.
#pragma once

#include "geometry/everywhere.hpp"
#include "pivlet/normal.hpp"
#include "pivlet/quaternion.hpp"
#include "pivlet/splat.hpp"

namespace pivlet_test::geometry {

PIVLET_TEST_CALL(call_normalize, pivlet::normalize);
PIVLET_TEST_CALL(call_normalize_vjp, pivlet::normalize_vjp);
PIVLET_TEST_CALL(call_quaternion_multiply, pivlet::quaternion_multiply);
PIVLET_TEST_CALL(call_quaternion_multiply_vjp, pivlet::quaternion_multiply_vjp);
PIVLET_TEST_CALL(call_rotate, pivlet::rotate);
PIVLET_TEST_CALL(call_rotate_vjp, pivlet::rotate_vjp);
PIVLET_TEST_CALL(call_to_rotation, pivlet::to_rotation);
PIVLET_TEST_CALL(call_to_rotation_vjp, pivlet::to_rotation_vjp);
PIVLET_TEST_CALLS(call_to_wxyz, pivlet::to_quaternion, pivlet::to_quaternion<pivlet::wxyz>);
PIVLET_TEST_CALLS(call_to_xyzw, pivlet::to_quaternion, pivlet::to_quaternion<pivlet::xyzw>);
PIVLET_TEST_CALL(call_to_quaternion_vjp, pivlet::to_quaternion_vjp);

PIVLET_TEST_CALLS(call_normal_to_wxyz, pivlet::normal_to_quaternion,
                  pivlet::normal_to_quaternion<pivlet::wxyz>);
PIVLET_TEST_CALL(call_normal_to_quaternion_vjp, pivlet::normal_to_quaternion_vjp);
PIVLET_TEST_CALL(call_normal_to_frame, pivlet::normal_to_frame);
PIVLET_TEST_CALL(call_normal_to_frame_vjp, pivlet::normal_to_frame_vjp);

PIVLET_TEST_CALL(call_to_covariance, pivlet::to_covariance);
PIVLET_TEST_CALL(call_to_covariance_vjp, pivlet::to_covariance_vjp);
PIVLET_TEST_CALL(call_to_packed_covariance, pivlet::to_packed_covariance);
PIVLET_TEST_CALL(call_to_packed_covariance_vjp, pivlet::to_packed_covariance_vjp);
PIVLET_TEST_CALL(call_transform_covariance, pivlet::transform_covariance);
PIVLET_TEST_CALL(call_transform_covariance_vjp, pivlet::transform_covariance_vjp);
PIVLET_TEST_CALL(call_to_conic, pivlet::to_conic);
PIVLET_TEST_CALL(call_to_conic_vjp, pivlet::to_conic_vjp);

}  // namespace pivlet_test::geometry
