#pragma once

#include <doctest/doctest.h>

#include "geometry/lie_calls.hpp"

namespace pivlet_test::geometry {

TEST_CASE_TEMPLATE("exponentials and logarithms run everywhere", T, PIVLET_TEST_REALS) {
  using pose = pivlet::matrix<T, 4, 4>;
  const std::vector<pivlet::vector<T, 3>> turns{{1, -2, 0.5}, {0, 0, 0}, {4, 2, 1}, {1e18F, 0, 0}};
  const std::vector<pivlet::quaternion<T, pivlet::xyzw>> quaternions{{1, -2, 3, -4}, {0, 0, 0, 0}};
  check_each_everywhere<call_so3_exp_xyzw>(turns);
  check_each_everywhere<call_so3_exp_vjp>(turns, quaternions[0]);
  check_each_everywhere<call_so3_log_vjp>(quaternions, turns[0]);

  const std::vector<pivlet::vector<T, 6>> twists{{3, 1, -2, 1, -2, 0.5}, {1, 2, 3, 0, 0, 0}};
  const pose moved = call_se3_exp::by_value(twists[0]).value;
  const std::vector<pose> poses{moved, moved.transposed(), pivlet::identity<T, 4>()};
  check_each_everywhere<call_se3_exp>(twists);
  check_each_everywhere<call_se3_exp_vjp>(twists, moved);
  check_each_everywhere<call_se3_log>(poses);
  check_each_everywhere<call_se3_log_vjp>(poses, twists[0]);
  check_each_everywhere<call_se3_inverse_jacobian>(twists);
}

}  // namespace pivlet_test::geometry
