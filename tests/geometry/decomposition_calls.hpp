// The decompositions, each compiled once for all its uses.
#pragma once

#include "geometry/everywhere.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

namespace pivlet_test::geometry {

PIVLET_TEST_CALL(call_symmetric_eigen, pivlet::symmetric_eigen);
PIVLET_TEST_CALL(call_symmetric_eigen_vjp, pivlet::symmetric_eigen_vjp);
PIVLET_TEST_CALL(call_svd, pivlet::svd);
PIVLET_TEST_CALL(call_svd_vjp, pivlet::svd_vjp);
PIVLET_TEST_CALL(call_signed_svd, pivlet::signed_svd);
PIVLET_TEST_CALL(call_signed_svd_vjp, pivlet::signed_svd_vjp);
PIVLET_TEST_CALL(call_polar, pivlet::polar);
PIVLET_TEST_CALL(call_polar_vjp, pivlet::polar_vjp);
PIVLET_TEST_CALL(call_nearest_rotation, pivlet::nearest_rotation);
PIVLET_TEST_CALL(call_nearest_rotation_vjp, pivlet::nearest_rotation_vjp);

template <>
inline constexpr bool reads_lower_triangle<call_symmetric_eigen> = true;
template <>
inline constexpr bool reads_lower_triangle<call_symmetric_eigen_vjp> = true;

}  // namespace pivlet_test::geometry
