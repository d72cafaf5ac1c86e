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

#if defined(PIVLET_TEST_EVERYTHING)
PIVLET_TEST_CALL(call_solve_vjp, pivlet::solve_vjp);
PIVLET_TEST_CALL(call_slogdet_vjp, pivlet::slogdet_vjp);

TEST_CASE_TEMPLATE("the other gradients of order 4 run everywhere", T, float, double) {
  using square = pivlet::matrix<T, 4, 4>;
  const square a{4, 1, 0, 2, -1, 5, 1, 0, 2, 0, 3, 1, 0, 1, -2, 6};
  const pivlet::vector<T, 4> b{1, 2, 3, 4};
  check_everywhere<call_solve_vjp>(std::vector{std::tuple{a, b, b}, std::tuple{square{}, b, b}});
  check_everywhere<call_slogdet_vjp>(std::vector{std::tuple{a, T{2}}, std::tuple{square{}, T{2}}});
  if constexpr (sizeof(T) == 8) check_everywhere<call_inverse_vjp>(std::vector{std::tuple{a, a}});
}
#endif

}  // namespace pivlet_test::geometry
