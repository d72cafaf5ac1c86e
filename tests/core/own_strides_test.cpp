// With mixed orders, a packed item behind a pointer changes its strides and a strided one does not.
#include <doctest/doctest.h>

#include <string>

#include "pivlet/solve.hpp"

namespace {

TEST_CASE("views that agree only at the largest order are not in place") {
  const float doubling[9] = {2, 0, 0, 0, 2, 0, 0, 0, 2};
  float sides[6] = {2, 4, 6, 8, 10, 12};
  float* const pointer = sides;
  const int order = 2;
  const auto solve_into = [&](auto x) {
    return pivlet::solve(pivlet::cpu{}, pivlet::host_matrices(doubling, 1, 3, 3),
                         pivlet::host_matrices(&pointer, 1, 3, 2, pivlet::column_major), x,
                         pivlet::ignore_status, pivlet::unchecked,
                         pivlet::orders{pivlet::host_array(&order, 1)});
  };

  const pivlet::error refusal =
      solve_into(pivlet::host_matrices(&pointer, 1, 3, 2, pivlet::strides{1, 3}));
  CHECK(std::string(refusal.argument()) == "x");
  CHECK(sides[0] == 2);

  CHECK_FALSE(solve_into(pivlet::host_matrices(&pointer, 1, 3, 2, pivlet::column_major)));
  CHECK(sides[3] == 4);
  CHECK(sides[4] == 10);
}

}  // namespace
