// The exponentials and logarithms, each compiled once for all its uses.
#pragma once

#include "geometry/everywhere.hpp"
#include "pivlet/lie.hpp"

namespace pivlet_test::geometry {

PIVLET_TEST_CALL(call_so3_exp, pivlet::so3_exp);
PIVLET_TEST_CALLS(call_so3_exp_xyzw, pivlet::so3_exp, pivlet::so3_exp<pivlet::xyzw>);
PIVLET_TEST_CALL(call_so3_exp_vjp, pivlet::so3_exp_vjp);
PIVLET_TEST_CALL(call_so3_log, pivlet::so3_log);
PIVLET_TEST_CALL(call_so3_log_vjp, pivlet::so3_log_vjp);
PIVLET_TEST_CALL(call_so3_jacobian, pivlet::so3_left_jacobian);
PIVLET_TEST_CALL(call_so3_inverse_jacobian, pivlet::so3_left_jacobian_inverse);

PIVLET_TEST_CALL(call_se3_exp, pivlet::se3_exp);
PIVLET_TEST_CALLS(call_se3_exp_3x4, pivlet::se3_exp, pivlet::se3_exp<3>);
PIVLET_TEST_CALL(call_se3_exp_vjp, pivlet::se3_exp_vjp);
PIVLET_TEST_CALL(call_se3_log, pivlet::se3_log);
PIVLET_TEST_CALL(call_se3_log_vjp, pivlet::se3_log_vjp);
PIVLET_TEST_CALL(call_se3_jacobian, pivlet::se3_left_jacobian);
PIVLET_TEST_CALL(call_se3_inverse_jacobian, pivlet::se3_left_jacobian_inverse);

}  // namespace pivlet_test::geometry
