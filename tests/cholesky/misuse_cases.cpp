// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include <complex>

#include "pivlet/cholesky.hpp"
#include "pivlet/solve.hpp"

void misuse([[maybe_unused]] float* p) {
  [[maybe_unused]] const pivlet::matrix<float, 3, 3> a{};
  [[maybe_unused]] const pivlet::vector<float, 3> b{};
  [[maybe_unused]] const auto matrices = pivlet::host_matrices<3, 3>(p, 1);
  [[maybe_unused]] const auto packed = pivlet::host_vectors<6>(p, 1);
#ifdef NO_TRIANGLE_OF_THAT_SIZE
  // error: is its packed triangle
  (void)pivlet::cholesky(pivlet::vector<float, 5>{});
#endif
#ifdef PACKED_FOR_ANOTHER_ORDER
  // error: mismatched extents
  (void)pivlet::solve_positive_definite(pivlet::vector<float, 10>{}, b);
#endif
#ifdef PACKED_INTO_FULL
  // error: all matrices, or all packed
  (void)pivlet::cholesky(pivlet::cpu{}, packed, matrices, pivlet::ignore_status);
#endif
#ifdef FULL_INTO_PACKED
  // error: all matrices, or all packed
  (void)pivlet::inverse_positive_definite(pivlet::cpu{}, matrices, packed, pivlet::ignore_status);
#endif
#ifdef NOT_SQUARE
  // error: must be square
  (void)pivlet::logdet_positive_definite(pivlet::matrix<float, 2, 3>{});
#endif
#ifdef RESULT_FOR_FACTOR
  // error: an argument is the result of another call
  (void)pivlet::cholesky_solve(pivlet::result<pivlet::matrix<float, 3, 3>>{}, b);
#endif
#ifdef DOUBLE_DAMPING
  // error: a damping is a real number
  (void)pivlet::solve_positive_definite(a, b, pivlet::relative_damping{1e-4});
#endif
#ifdef DAMPING_ARRAY_BY_VALUE
  // error: a damping is a real number
  (void)pivlet::cholesky(a, pivlet::absolute_damping{pivlet::host_array(p, 1)});
#endif
#ifdef DEVICE_DAMPING_ON_CPU
  // error: a device view in a CPU call
  (void)pivlet::cholesky(pivlet::cpu{}, packed, packed, pivlet::ignore_status,
                         pivlet::absolute_damping{pivlet::device_array(p, 1)});
#endif
#ifdef DAMPED_FACTOR
  // error: does not take that option
  (void)pivlet::cholesky_solve(a, b, pivlet::absolute_damping{1.0F});
#endif
#ifdef MIXED_PRECISION
  // error: does not take that option
  (void)pivlet::solve_positive_definite(pivlet::matrix<double, 1, 1>{}, pivlet::vector<double, 1>{},
                                        pivlet::mixed_precision);
#endif
#ifdef COMPLEX_GRADIENT
  // error: gradients are in float or double
  const pivlet::vector<std::complex<float>, 1> z{};
  (void)pivlet::solve_positive_definite_vjp(z, z, z);
#endif
}
