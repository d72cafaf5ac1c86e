#pragma once

#include <doctest/doctest.h>

#include "geometry/everywhere.hpp"
#include "pivlet/gradients.hpp"

namespace pivlet_test::geometry {

PIVLET_TEST_CALL(call_inverse_vjp, pivlet::inverse_vjp);

TEST_CASE("the gradient of a 4x4 inverse runs everywhere") {
  using square = pivlet::matrix<float, 4, 4>;
  const square pose{0.6F, -0.8F, 0, 5, 0.8F, 0.6F, 0, -3, 0, 0, 1, 2, 0, 0, 0, 1};
  const square tiny{0, 1e-12F, 0, 0, 2e-12F, 0, 0, 0, 0, 0, 3e-12F, 0, 0, 0, 0, 4e-12F};
  const square rank_two{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  check_everywhere<call_inverse_vjp>(std::vector{
      std::tuple{pose, rank_two}, std::tuple{tiny, rank_two}, std::tuple{square{}, rank_two}});
}

}  // namespace pivlet_test::geometry
