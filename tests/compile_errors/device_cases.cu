// Misuse that must not compile; check.cmake tries each case.
#include <cooperative_groups.h>

#include "pivlet/pivlet.hpp"

__global__ void by_value([[maybe_unused]] pivlet::matrix<float, 4, 4> m,
                         [[maybe_unused]] pivlet::vector<float, 4> v) {
#ifdef DOUBLE_B_IN_A_KERNEL
  // error: double data in a float call
  { const auto [value, status] = pivlet::solve(m, pivlet::vector<double, 4>{}); }
#endif
#ifdef INTEGERS_IN_A_KERNEL
  // error: elements must be float or double
  { const auto [value, status] = pivlet::inverse(pivlet::matrix<int, 4, 4>{}); }
#endif
#ifdef OBLONG_IN_A_KERNEL
  // error: the matrix a must be square
  { const auto [value, status] = pivlet::inverse(pivlet::matrix<float, 3, 4>{}); }
#endif

#if defined(CONTROL)
  const auto [value, status] = pivlet::inverse(m, pivlet::fill_value{0.0F});
  const auto [x, solved] = pivlet::solve(m, v);
#endif
}

__global__ void in_team(float* floats, [[maybe_unused]] double* doubles,
                        [[maybe_unused]] pivlet::status* status) {
  __shared__ pivlet::team_storage<float, 4> storage;
  const pivlet::team team{cooperative_groups::this_thread_block(), storage};
  const auto a = pivlet::device_matrices<4, 4>(floats, 8);
#ifdef WHOLE_VIEW_IN_A_TEAM
  // error: a team works on one matrix
  *status = pivlet::inverse(team, a, a);
#endif
#ifdef OTHER_STORAGE
  // error: for another element type
  *status = pivlet::determinant(team, pivlet::device_matrices<4, 4>(doubles, 8)[0], *doubles);
#endif
#ifdef SMALL_STORAGE
  // error: for a smaller order
  *status = pivlet::determinant(team, pivlet::device_matrices<5, 5>(floats, 8)[0], *floats);
#endif
#ifdef STORAGE_FOR_ANOTHER_USE
  // error: too small for this call
  {
    __shared__ pivlet::team_storage<float, 4, pivlet::use::cholesky, pivlet::unchecked> sized;
    *status =
        pivlet::inverse(pivlet::team{cooperative_groups::this_thread_block(), sized}, a[0], a[0]);
  }
#endif
#ifdef GRID_AS_A_TEAM
  // error: a team is a cooperative_groups::thread_block
  { const pivlet::team grid{cooperative_groups::this_grid(), storage}; }
#endif
#ifdef COALESCED_THREADS_AS_A_TEAM
  // error: a team is a cooperative_groups::thread_block
  { const pivlet::team active{cooperative_groups::coalesced_threads(), storage}; }
#endif
#if defined(CONTROL)
  *status = pivlet::determinant(team, a[0], *floats, pivlet::unchecked);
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
