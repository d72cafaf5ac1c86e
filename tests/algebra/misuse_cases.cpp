// Misuse that must not compile; compile_errors/check.cmake tries each case.
#include "pivlet/pivlet.hpp"

struct float3 {
  float x, y, z;
};

// NOLINTNEXTLINE(readability-function-size): a list of cases.
void misuse([[maybe_unused]] pivlet::matrix<float, 3, 3> m,
            [[maybe_unused]] pivlet::vector<float, 3> v, [[maybe_unused]] const float3* points) {
#ifdef RESULT_IN_A_SUM
  // error: this operand is a result
  static_cast<void>(pivlet::solve(m, v) + v);
#endif
#ifdef NUMBER_IN_A_SUM
  // error: a number can only multiply
  static_cast<void>(m + 1.0F);
#endif
#ifdef INTEGER_ELEMENTS
  // error: algebra is in float or double
  static_cast<void>(-pivlet::vector<int, 3>{});
#endif
#ifdef DOUBLE_FACTOR
  // error: mixed precisions: both operands
  static_cast<void>(2.0 * m);
#endif
#ifdef DOUBLE_MATRIX
  // error: mixed precisions: both operands
  static_cast<void>(m * pivlet::matrix<double, 3, 3>{});
#endif
#ifdef OTHER_SHAPE
  // error: the same rows and columns
  static_cast<void>(m - v);
#endif
#ifdef OTHER_SHAPE_ASSIGNED
  // error: the same rows and columns
  m *= pivlet::matrix<float, 3, 2>{};
#endif
#ifdef TWO_VECTORS_MULTIPLIED
  // error: a row of b for each column
  static_cast<void>(v * v);
#endif
#ifdef DIVIDED_BY_A_MATRIX
  // error: only a number can divide
  static_cast<void>(v / m);
#endif
#ifdef SHORT_CROSS
  // error: takes vectors of 3
  static_cast<void>(cross(v, v.segment<2>(0)));
#endif
#ifdef OBLONG_TRACE
  // error: takes a square matrix
  static_cast<void>(trace(m.block<2, 3>(0, 0)));
#endif
#ifdef DOT_OF_MATRICES
  // error: dot and outer take vectors
  static_cast<void>(dot(m, m));
#endif
#ifdef ASSIGNED_TO_A_COPY
  // error: is a copy, so write it back
  m.row(0) += v;
#endif
#ifdef LARGE_BLOCK
  // error: the block is larger
  static_cast<void>(m.block<4, 1>(0, 0));
#endif
#ifdef LARGE_PART
  // error: a part must fit
  m.set_block(0, 0, pivlet::vector<float, 4>{});
#endif
#ifdef LOAD_AT_RUN_TIME_EXTENTS
  // error: with static extents
  static_cast<void>(load(pivlet::host_matrices(m.data(), 1, 3, 3)[0]));
#endif
#ifdef STORE_OF_A_RESULT
  // error: store takes an item that is not const
  store(pivlet::host_vectors<3>(v.data(), 1)[0], pivlet::solve(m, v));
#endif
#ifdef NORMALIZED_VECTOR
  // error: write v / pivlet::norm
  static_cast<void>(pivlet::normalize(v));
#endif
#ifdef RESULT_FOR_FACTORS
  // error: the result of another call
  static_cast<void>(pivlet::lu_solve(pivlet::lu_factor(m), v));
#endif
#ifdef RESULT_FOR_A_MATRIX
  // error: the result of another call
  static_cast<void>(pivlet::so3_log(pivlet::so3_exp(v)));
#endif
#ifdef VIEW_OF_NAMED_VECTORS
  // error: a view takes a pointer to numbers
  static_cast<void>(pivlet::host_vectors<3>(points, 1));
#endif
#ifdef VIEW_OF_NAMED_VECTORS_ALONE
  // error: a view takes a pointer to numbers
  static_cast<void>(pivlet::host_vectors(points, 1));
#endif
#ifdef UNRECOVERED_AND_UNCHECKED
  // error: without_recovery cannot go with
  static_cast<void>(pivlet::inverse(m, pivlet::without_recovery, pivlet::unchecked));
#endif
#ifdef UNRECOVERED_BATCH
  // error: is for calls by value or in a team
  static_cast<void>(pivlet::inverse(pivlet::cpu{}, pivlet::host_matrices(&m, 1),
                                    pivlet::host_matrices(&m, 1), pivlet::ignore_status,
                                    pivlet::without_recovery));
#endif
#ifdef OTHER_ADDEND
  // error: as is any c
  static_cast<void>(pivlet::multiply_add(m, m, m.block<2, 3>(0, 0)));
#endif
}
