// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include "pivlet/least_squares.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

void misuse([[maybe_unused]] float* p) {
#ifdef EIGEN_OF_A_RECTANGLE
  // error: an operand has the wrong shape
  (void)pivlet::symmetric_eigen(pivlet::matrix<float, 4, 3>{});
#endif
#ifdef PACKED_IN_4
  // error: is its packed triangle
  (void)pivlet::symmetric_eigen(pivlet::vector<float, 4>{});
#endif
#ifdef SVD_OF_A_VECTOR
  // error: an operand has the wrong shape
  (void)pivlet::svd(pivlet::vector<double, 3>{});
#endif
#ifdef B_OF_THE_SHORT_SIDE
  // error: an operand has the wrong shape
  (void)pivlet::least_squares(pivlet::matrix<float, 6, 3>{}, pivlet::vector<float, 3>{});
#endif
#ifdef B_IN_DOUBLE
  // error: double data in a float call
  (void)pivlet::least_squares(pivlet::matrix<float, 6, 3>{}, pivlet::vector<double, 6>{});
#endif
#ifdef TOLERANCE_WITHOUT_TRUNCATION
  // error: does not take that option
  (void)pivlet::least_squares(pivlet::matrix<float, 6, 3>{}, pivlet::vector<float, 6>{},
                              pivlet::rank_tolerance{1e-3});
#endif
#ifdef POLAR_OF_ORDER_4
  // error: an operand has the wrong shape
  const auto a = pivlet::host_matrices<4, 4>(p, 1);
  (void)pivlet::polar(pivlet::cpu{}, a, a, a, pivlet::ignore_status);
#endif
#ifdef POSE_OF_2_ROWS
  // error: an operand has the wrong shape
  (void)pivlet::nearest_rotation(pivlet::matrix<float, 2, 4>{});
#endif
}
