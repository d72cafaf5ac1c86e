// Misuse that must not compile; check.cmake tries each case alone.
#include "pivlet/pivlet.hpp"

__global__ void by_value([[maybe_unused]] pivlet::matrix<float, 4, 4> m,
                         [[maybe_unused]] pivlet::vector<float, 4> v) {
#ifdef DOUBLE_B_IN_A_KERNEL
  // error: double data in a float call
  const auto [value, status] = pivlet::solve(m, pivlet::vector<double, 4>{});
#endif
#ifdef INTEGERS_IN_A_KERNEL
  // error: elements must be float or double
  const auto [value, status] = pivlet::inverse(pivlet::matrix<int, 4, 4>{});
#endif
#ifdef OBLONG_IN_A_KERNEL
  // error: the matrix a must be square
  const auto [value, status] = pivlet::inverse(pivlet::matrix<float, 3, 4>{});
#endif
#ifdef LARGE_INVERSE_IN_A_KERNEL
  // error: inverse takes 2x2, 3x3 or 4x4
  const auto [value, status] = pivlet::inverse(pivlet::matrix<float, 6, 6>{});
#endif
#if defined(CONTROL)
  const auto [value, status] = pivlet::inverse(m, pivlet::fill_value{0.0F});
  const auto [x, solved] = pivlet::solve(m, v);
#endif
}

// NOLINTNEXTLINE(readability-function-size): a list of cases.
pivlet::error batch(float* floats, [[maybe_unused]] double* doubles, pivlet::status* statuses) {
  const float* inputs = floats;
  const pivlet::gpu gpu{};
  const auto a = pivlet::device_matrices<4, 4>(inputs, 8);
  const auto b = pivlet::device_vectors<4>(inputs, 8);
  const auto x = pivlet::device_vectors<4>(floats, 8);
  const auto inverses = pivlet::device_matrices<4, 4>(floats, 8);
  const auto s = pivlet::device_array(statuses, 8);
  pivlet::error e;
#ifdef DOUBLE_INVERSES
  // error: double data in a float call
  e = pivlet::inverse(gpu, a, pivlet::device_matrices<4, 4>(doubles, 8), s);
#endif
#ifdef FLOAT_B
  // error: mixed precisions
  e = pivlet::solve(gpu, pivlet::device_matrices<4, 4>(doubles, 8), b, x, s);
#endif
#ifdef CONST_X
  // error: an output is const
  e = pivlet::solve(gpu, a, b, b, s);
#endif
#ifdef SHORT_B
  // error: mismatched extents
  e = pivlet::solve(gpu, a, pivlet::device_vectors<3>(floats, 8), x, s);
#endif
#ifdef HOST_A_ON_GPU
  // error: a host view in a GPU call
  e = pivlet::inverse(gpu, pivlet::host_matrices<4, 4>(floats, 8), inverses, s);
#endif
#ifdef HOST_X_ON_GPU
  // error: a host view in a GPU call
  e = pivlet::solve(gpu, a, b, pivlet::host_vectors<4>(floats, 8), s);
#endif
#ifdef HOST_STATUSES_ON_GPU
  // error: a host view in a GPU call
  e = pivlet::solve(gpu, a, b, x, pivlet::host_array(statuses, 8));
#endif
#ifdef DEVICE_VIEWS_ON_CPU
  // error: a device view in a CPU call
  e = pivlet::solve(pivlet::cpu{}, a, b, x, s);
#endif
#if defined(CONTROL)
  e = pivlet::inverse(gpu, a, inverses, s);
  e = pivlet::solve(gpu, a, b, x, s);
#endif
  return e;
}
