#pragma once

#include <doctest/doctest.h>

#include <limits>

#include "geometry/decomposition_calls.hpp"

namespace pivlet_test::geometry {

/// Two ordinary matrices, with either sign of determinant, then zero, a mirror and an overflow.
template <class T, int N>
std::vector<pivlet::matrix<T, N, N>> decomposition_samples() {
  const T huge = std::numeric_limits<T>::max();
  if constexpr (N == 2) {
    return {{4, 1, -2, 7}, {1, 5, 3, -2}, {}, {1, 0, 0, -1}, {huge, huge, huge, huge / 2}};
  } else {
    return {{4, 1, -2, 2, 7, 1, 3, -1, 12},
            {1, 9, -2, 6, -1, 3, 1, 2, 3},
            {},
            {-1, 0, 0, 0, 1, 0, 0, 0, 1},
            {huge, huge, 0, huge, huge / 2, 0, 0, 0, huge}};
  }
}

/// CI takes each function in one shape, and `PIVLET_TEST_EVERYTHING` in all.
TEST_CASE_TEMPLATE("decompositions run everywhere", T, PIVLET_TEST_REALS) {
  const auto small = decomposition_samples<T, 2>();
  const auto large = decomposition_samples<T, 3>();
  const pivlet::matrix<T, 2, 2> four{1, 2, -3, 5};
  const pivlet::matrix<T, 3, 3> nine{1, 2, 3, -4, 5, 6, 7, 8, -9};
  const pivlet::vector<T, 2> two{3, -1};
  const pivlet::vector<T, 3> three{3, -1, 2};
  const T huge = std::numeric_limits<T>::max();
  const std::vector<pivlet::vector<T, 6>> packed{{4, 1, -2, 5, 3, 9}, {}, {huge, huge, 0, huge}};
  const std::vector<pivlet::matrix<T, 4, 4>> poses{
      {0.25, -1, 0, 5, 1, 0, 0.125, 6, 0, 0, 1, 7, 0, 0, 0, 1},
      {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1},
      {0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 0, 1}};

  check_each_everywhere<call_symmetric_eigen>(large);
  check_each_everywhere<call_symmetric_eigen_vjp>(packed, three);
  check_each_everywhere<call_svd>(large);
  check_each_everywhere<call_svd_vjp>(small, two);
  check_each_everywhere<call_signed_svd>(small);
  check_each_everywhere<call_signed_svd_vjp>(small, two);
  check_each_everywhere<call_polar>(large);
  check_each_everywhere<call_polar_vjp>(small, four, small[1]);
  check_each_everywhere<call_nearest_rotation>(poses);
  check_each_everywhere<call_nearest_rotation_vjp>(large, nine);

#if defined(PIVLET_TEST_EVERYTHING)
  const std::vector<pivlet::vector<T, 3>> small_packed{{4, 1, -2}, {}, {huge, huge, huge}};
  const std::vector<pivlet::matrix<T, 3, 4>> short_poses{
      {0.25, -1, 0, 5, 1, 0, 0.125, 6, 0, 0, 1, 7}, {}};
  check_each_everywhere<call_symmetric_eigen>(small);
  check_each_everywhere<call_symmetric_eigen>(packed);
  check_each_everywhere<call_symmetric_eigen>(small_packed);
  check_each_everywhere<call_symmetric_eigen_vjp>(small, two);
  check_each_everywhere<call_symmetric_eigen_vjp>(large, three);
  check_each_everywhere<call_symmetric_eigen_vjp>(small_packed, two);
  check_each_everywhere<call_svd>(small);
  check_each_everywhere<call_svd_vjp>(large, three);
  check_each_everywhere<call_signed_svd>(large);
  check_each_everywhere<call_signed_svd_vjp>(large, three);
  check_each_everywhere<call_polar>(small);
  check_each_everywhere<call_polar_vjp>(large, nine, large[1]);
  check_each_everywhere<call_nearest_rotation>(small);
  check_each_everywhere<call_nearest_rotation>(large);
  check_each_everywhere<call_nearest_rotation>(short_poses);
  check_each_everywhere<call_nearest_rotation_vjp>(small, four);
  check_each_everywhere<call_nearest_rotation_vjp>(
      short_poses, pivlet::matrix<T, 3, 4>{1, 2, 3, 4, -5, 6, 7, 8, 9, -1, 2, 3});
  check_each_everywhere<call_nearest_rotation_vjp>(poses, poses[1]);
#endif
}

}  // namespace pivlet_test::geometry
