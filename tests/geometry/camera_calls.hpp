// The camera inverses and the small algebra, each compiled once for all its uses.
#pragma once

#include "geometry/everywhere.hpp"
#include "pivlet/algebra.hpp"
#include "pivlet/camera.hpp"

namespace pivlet_test::geometry {

PIVLET_TEST_CALL(call_rigid_inverse, pivlet::rigid_inverse);
PIVLET_TEST_CALL(call_rigid_inverse_vjp, pivlet::rigid_inverse_vjp);
PIVLET_TEST_CALL(call_similarity_inverse, pivlet::similarity_inverse);
PIVLET_TEST_CALL(call_similarity_inverse_vjp, pivlet::similarity_inverse_vjp);
PIVLET_TEST_CALL(call_affine_inverse, pivlet::affine_inverse);
PIVLET_TEST_CALL(call_affine_inverse_vjp, pivlet::affine_inverse_vjp);
PIVLET_TEST_CALL(call_intrinsics_inverse, pivlet::intrinsics_inverse);
PIVLET_TEST_CALL(call_intrinsics_inverse_vjp, pivlet::intrinsics_inverse_vjp);
PIVLET_TEST_CALL(call_perspective_inverse, pivlet::perspective_inverse);
PIVLET_TEST_CALL(call_perspective_inverse_vjp, pivlet::perspective_inverse_vjp);
PIVLET_TEST_CALL(call_orthographic_inverse, pivlet::orthographic_inverse);
PIVLET_TEST_CALL(call_orthographic_inverse_vjp, pivlet::orthographic_inverse_vjp);
PIVLET_TEST_CALL(call_camera_center, pivlet::camera_center);
PIVLET_TEST_CALL(call_camera_center_vjp, pivlet::camera_center_vjp);
PIVLET_TEST_CALL(call_multiply, pivlet::multiply);
PIVLET_TEST_CALL(call_multiply_vjp, pivlet::multiply_vjp);
PIVLET_TEST_CALL(call_compose, pivlet::compose);
PIVLET_TEST_CALL(call_compose_vjp, pivlet::compose_vjp);
PIVLET_TEST_CALL(call_transpose, pivlet::transpose);
PIVLET_TEST_CALL(call_transpose_vjp, pivlet::transpose_vjp);
PIVLET_TEST_CALL(call_transform_point, pivlet::transform_point);
PIVLET_TEST_CALL(call_transform_point_vjp, pivlet::transform_point_vjp);
PIVLET_TEST_CALL(call_transform_direction, pivlet::transform_direction);
PIVLET_TEST_CALL(call_transform_direction_vjp, pivlet::transform_direction_vjp);
PIVLET_TEST_CALL(call_project, pivlet::project);
PIVLET_TEST_CALL(call_project_vjp, pivlet::project_vjp);
PIVLET_TEST_CALL(call_unproject, pivlet::unproject);
PIVLET_TEST_CALL(call_unproject_vjp, pivlet::unproject_vjp);

}  // namespace pivlet_test::geometry
