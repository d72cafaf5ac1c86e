// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include "pivlet/polar.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

void misuse([[maybe_unused]] float* p) {
#ifdef EIGEN_OF_ORDER_4
  // error: an operand has the wrong shape
  (void)pivlet::symmetric_eigen(pivlet::matrix<float, 4, 4>{});
#endif
#ifdef PACKED_IN_4
  // error: an operand has the wrong shape
  (void)pivlet::symmetric_eigen(pivlet::vector<float, 4>{});
#endif
#ifdef SVD_OF_A_RECTANGLE
  // error: an operand has the wrong shape
  (void)pivlet::svd(pivlet::matrix<double, 2, 3>{});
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
