// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include "geometry/sample_formulas.hpp"
#include "pivlet/algebra.hpp"

using call = pivlet_test::geometry::sample_call<>;

void misuse([[maybe_unused]] float* p) {
  [[maybe_unused]] const pivlet::matrix<float, 2, 3> a{};
  [[maybe_unused]] const pivlet::quaternion<float, pivlet::wxyz> q{};
  [[maybe_unused]] const auto matrices = pivlet::host_matrices<2, 3>(p, 1);
  [[maybe_unused]] const auto turns = pivlet::host_quaternions<pivlet::wxyz>(p, 1);
  [[maybe_unused]] const auto numbers = pivlet::host_array(p, 1);
  [[maybe_unused]] const pivlet::matrix<float, 3, 4> pose{};
  [[maybe_unused]] const auto poses = pivlet::host_matrices<3, 4>(p, 1);
#ifdef MULTIPLY_2X4_BY_3X4
  // error: the product with a 3x4 pose is pivlet::compose
  (void)pivlet::multiply(pivlet::matrix<float, 2, 4>{}, pose);
#endif
#ifdef MULTIPLY_BATCHES_OF_POSES
  // error: the product with a 3x4 pose is pivlet::compose
  (void)pivlet::multiply(pivlet::cpu{}, poses, poses, poses, pivlet::ignore_status);
#endif
#ifdef GRADIENT_OF_MULTIPLIED_POSES
  // error: the product with a 3x4 pose is pivlet::compose
  (void)pivlet::multiply_vjp(pose, pose, pose);
#endif
#ifdef PRODUCTS_OF_ANOTHER_SHAPE
  // error: gives m by k, or a vector of m
  (void)pivlet::multiply(pivlet::cpu{}, pivlet::host_matrices<9, 7>(p, 1),
                         pivlet::host_vectors(p, 1, 7), pivlet::host_vectors<7>(p, 1),
                         pivlet::ignore_status);
#endif
#ifdef VECTOR_TIMES_MATRIX
  // error: multiply takes an m by n matrix
  (void)pivlet::multiply(pivlet::vector<float, 2>{}, a);
#endif
#ifdef MULTIPLY_INTEGERS
  // error: elements must be float or double
  (void)pivlet::multiply(pivlet::matrix<int, 2, 2>{}, pivlet::vector<int, 2>{});
#endif
#ifdef LARGE_PRODUCT_BY_VALUE
  // error: by value takes matrices up to 64x64
  (void)pivlet::multiply(pivlet::matrix<float, 65, 64>{}, pivlet::matrix<float, 64, 2>{});
#endif
#ifdef GRADIENT_OF_A_LARGE_PRODUCT
  // error: with extents of up to 6
  (void)pivlet::multiply_vjp(pivlet::matrix<float, 7, 2>{}, a, pivlet::matrix<float, 7, 3>{});
#endif
#ifdef COMPOSE_2X4_WITH_3X4
  // error: compose takes 3x4 or 4x4 matrices
  (void)pivlet::compose(pivlet::matrix<float, 2, 4>{}, pose);
#endif
#ifdef MIXED_ORDERS
  // error: wxyz and xyzw quaternions in one call
  (void)call::batch(pivlet::cpu{}, matrices, turns, numbers, matrices,
                    pivlet::host_quaternions<pivlet::xyzw>(p, 1), numbers, pivlet::ignore_status);
#endif
#ifdef VECTOR_FOR_QUATERNION
  // error: a quaternion is not a vector
  (void)call::by_value(a, pivlet::vector<float, 4>{}, 1.0F);
#endif
#ifdef WRONG_SHAPE
  // error: an operand has the wrong shape
  (void)call::by_value(pivlet::matrix<float, 3, 2>{}, q, 1.0F);
#endif
#ifdef RUN_TIME_EXTENTS
  // error: views with static extents
  (void)call::batch(pivlet::cpu{}, pivlet::host_matrices(p, 1, 2, 3), turns, numbers, matrices,
                    turns, numbers, pivlet::ignore_status);
#endif
#ifdef DOUBLE_AMONG_FLOATS
  // error: double data in a float call
  (void)call::by_value(a, q, 1.0);
#endif
#ifdef INTEGER_ELEMENTS
  // error: geometry is in float or double
  (void)call::by_value(pivlet::matrix<int, 2, 3>{}, q, 1.0F);
#endif
#ifdef VIEW_BY_VALUE
  // error: a call by value takes a pivlet::matrix, vector or quaternion
  (void)call::by_value(matrices, q, 1.0F);
#endif
#ifdef FILL_FOR_A_SAFE_FALLBACK
  // error: does not take that option
  (void)pivlet_test::geometry::sample_call<pivlet_test::geometry::fallback::zero>::by_value(
      a, q, 1.0F, pivlet::fill_value{0.0F});
#endif
#ifdef UNKNOWN_ORDER
  // error: order is pivlet::wxyz or pivlet::xyzw
  (void)pivlet::quaternion<float, int>{}.w();
#endif
}
