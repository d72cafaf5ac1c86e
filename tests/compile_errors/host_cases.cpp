// Misuse that must not compile; check.cmake tries each case.
#include <complex>

#include "pivlet/pivlet.hpp"

// NOLINTNEXTLINE(readability-function-size): a list of cases.
void by_value([[maybe_unused]] pivlet::matrix<float, 4, 4> m,
              [[maybe_unused]] pivlet::vector<float, 4> v) {
#ifdef DOUBLE_B_BY_VALUE
  // error: double data in a float call
  { const auto [value, status] = pivlet::solve(m, pivlet::vector<double, 4>{}); }
#endif
#ifdef DOUBLE_FILL_BY_VALUE
  // error: double data in a float call
  { const auto [value, status] = pivlet::inverse(m, pivlet::fill_value{0.0}); }
#endif
#ifdef FLOAT_B_BY_VALUE
  // error: mixed precisions
  { const auto [value, status] = pivlet::solve(pivlet::matrix<double, 4, 4>{}, v); }
#endif
#ifdef INTEGER_INVERSE_BY_VALUE
  // error: elements must be float or double
  { const auto [value, status] = pivlet::inverse(pivlet::matrix<int, 4, 4>{}); }
#endif
#ifdef INTEGER_SOLVE_BY_VALUE
  // error: elements must be float or double
  {
    const auto [value, status] =
        pivlet::solve(pivlet::matrix<int, 4, 4>{}, pivlet::vector<int, 4>{});
  }
#endif
#ifdef OBLONG_INVERSE_BY_VALUE
  // error: the matrix a must be square
  { const auto [value, status] = pivlet::inverse(pivlet::matrix<float, 3, 4>{}); }
#endif
#ifdef OBLONG_SOLVE_BY_VALUE
  // error: the matrix a must be square
  { const auto [value, status] = pivlet::solve(pivlet::matrix<float, 4, 3>{}, v); }
#endif
#ifdef SHORT_VECTOR_BY_VALUE
  // error: mismatched extents
  { const auto [value, status] = pivlet::solve(m, pivlet::vector<float, 3>{}); }
#endif
#ifdef SHORT_MATRIX_BY_VALUE
  // error: mismatched extents
  { const auto [value, status] = pivlet::solve(m, pivlet::matrix<float, 3, 4>{}); }
#endif
#ifdef LARGE_INVERSE_BY_VALUE
  // error: by value takes matrices up to 64x64
  { const auto [value, status] = pivlet::inverse(pivlet::matrix<float, 65, 65>{}); }
#endif
#ifdef MATRIX_FOR_FACTORS
  // error: takes a pivlet::matrix
  { const auto [value, status] = pivlet::lu_solve(m, v); }
#endif
#ifdef VECTOR_TO_FACTOR
  // error: takes a pivlet::matrix
  { const auto [value, status] = pivlet::lu_factor(v); }
#endif
#ifdef INTEGER_SLOGDET
  // error: elements must be float or double
  { const auto [value, status] = pivlet::slogdet(pivlet::matrix<int, 4, 4>{}); }
#endif
#ifdef COMPLEX_B_BY_VALUE
  // error: mixed precisions
  { const auto [value, status] = pivlet::solve(m, pivlet::vector<std::complex<float>, 4>{}); }
#endif
#ifdef NO_TRIANGLE
  // error: say which triangle
  { const auto [value, status] = pivlet::solve_triangular(m, v); }
#endif
#ifdef TRANSPOSED_DETERMINANT
  // error: does not take that option
  { const auto [value, status] = pivlet::determinant(m, pivlet::transposition::transposed); }
#endif
#ifdef UNCHECKED_REFINEMENT
  // error: unchecked cannot go with
  { const auto [value, status] = pivlet::solve(m, v, pivlet::unchecked, pivlet::refine); }
#endif
#ifdef MIXED_PRECISION_IN_FLOAT
  // error: mixed_precision is for double
  { const auto [value, status] = pivlet::solve(m, v, pivlet::mixed_precision); }
#endif
#ifdef WORKSPACE_BY_VALUE
  // error: only a batch call takes
  { const auto [value, status] = pivlet::solve(m, v, pivlet::host_workspace{}); }
#endif
#ifdef DOUBLE_REPORT_BY_VALUE
  // error: a report goes to
  {
    double condition = 0;
    const auto [value, status] = pivlet::solve(m, v, pivlet::report_condition{&condition});
  }
#endif
#ifdef ARRAY_BY_VALUE
  // error: takes a pivlet::matrix
  {
    const float array[4][4] = {};
    const auto [value, status] = pivlet::inverse(array);
  }
#endif
#ifdef UNKNOWN_OPTION
  // error: the options are
  { const auto [value, status] = pivlet::inverse(m, true); }
#endif
#ifdef INTEGER_FILL
  // error: a fill_value has the call's element type
  { const auto [value, status] = pivlet::inverse(m, pivlet::fill_value{0}); }
#endif
#ifdef VIEW_OF_OTHER_OBJECTS
  // error: has their extents and layout
  { const auto view = pivlet::host_matrices<3, 3>(&m, 1); }
#endif
#ifdef TWO_FILLS
  // error: given twice
  {
    const auto [value, status] =
        pivlet::inverse(m, pivlet::fill_value{0.0F}, pivlet::fill_value{1.0F});
  }
#endif
#if defined(CONTROL)
  const auto [value, status] = pivlet::inverse(m, pivlet::fill_value{0.0F});
  const auto [x, solved] = pivlet::solve(m, v);
#endif
}

// NOLINTNEXTLINE(readability-function-size): a list of cases.
pivlet::error batch(float* floats, [[maybe_unused]] double* doubles, pivlet::status* statuses) {
  const float* inputs = floats;
  const pivlet::cpu cpu{};
  const auto a = pivlet::host_matrices<4, 4>(inputs, 8);
  const auto b = pivlet::host_vectors<4>(inputs, 8);
  const auto x = pivlet::host_vectors<4>(floats, 8);
  const auto inverses = pivlet::host_matrices<4, 4>(floats, 8);
  const auto s = pivlet::host_array(statuses, 8);
  pivlet::error e;
#ifdef DOUBLE_B
  // error: double data in a float call
  e = pivlet::solve(cpu, a, pivlet::host_vectors<4>(doubles, 8), x, s);
#endif
#ifdef DOUBLE_INVERSES
  // error: double data in a float call
  e = pivlet::inverse(cpu, a, pivlet::host_matrices<4, 4>(doubles, 8), s);
#endif
#ifdef FLOAT_X
  // error: mixed precisions
  e = pivlet::solve(cpu, pivlet::host_matrices(doubles, 8, 4, 4),
                    pivlet::host_vectors(doubles, 8, 4), x, s);
#endif
#ifdef INTEGER_INVERSE
  // error: elements must be float or double
  {
    const auto integer_a = pivlet::host_matrices<4, 4>(static_cast<int*>(nullptr), 8);
    e = pivlet::inverse(cpu, integer_a, integer_a, s);
  }
#endif
#ifdef INTEGER_B
  // error: elements must be float or double
  e = pivlet::solve(cpu, a, pivlet::host_vectors<4>(static_cast<int*>(nullptr), 8), x, s);
#endif
#ifdef CONST_X
  // error: an output is const
  e = pivlet::solve(cpu, a, b, b, s);
#endif
#ifdef CONST_INVERSES
  // error: an output is const
  e = pivlet::inverse(cpu, a, a, s);
#endif
#ifdef CONST_STATUSES
  // error: an output is const
  e = pivlet::solve(cpu, a, b, x,
                    pivlet::host_array(static_cast<const pivlet::status*>(statuses), 8));
#endif
#ifdef OBLONG_INVERSE
  // error: the matrix a must be square
  {
    const auto poses = pivlet::host_matrices<3, 4>(floats, 8);
    e = pivlet::inverse(cpu, poses, poses, s);
  }
#endif
#ifdef OBLONG_SOLVE
  // error: the matrix a must be square
  e = pivlet::solve(cpu, pivlet::host_matrices<4, 3>(floats, 8), b, x, s);
#endif
#ifdef SHORT_B
  // error: mismatched extents
  e = pivlet::solve(cpu, a, pivlet::host_vectors<3>(floats, 8), x, s);
#endif
#ifdef SHORT_X_WITH_RUN_TIME_A
  // error: mismatched extents
  e = pivlet::solve(cpu, pivlet::host_matrices(floats, 8, 4, 4), b,
                    pivlet::host_vectors<3>(floats, 8), s);
#endif
#ifdef SMALL_INVERSES
  // error: mismatched extents
  e = pivlet::inverse(cpu, a, pivlet::host_matrices<3, 3>(floats, 8), s);
#endif
#ifdef LARGE_INVERSE
  // error: for larger ones, use cuSOLVER
  {
    const auto large = pivlet::host_matrices<513, 513>(floats, 8);
    e = pivlet::inverse(cpu, large, large, s);
  }
#endif
#ifdef LONG_PIVOTS
  // error: pivots are of type int
  e = pivlet::lu_factor(cpu, a, inverses, pivlet::host_vectors<4>(static_cast<long*>(nullptr), 8),
                        s);
#endif
#ifdef DOUBLE_LOGARITHMS
  // error: a logarithm is real
  e = pivlet::slogdet(cpu, a, pivlet::host_array(floats, 8), pivlet::host_array(doubles, 8), s);
#endif
#ifdef NARROW_X
  // error: mismatched extents
  e = pivlet::solve(cpu, a, a, pivlet::host_matrices<4, 3>(floats, 8), s);
#endif
#ifdef POINTER_FOR_A_BATCH_REPORT
  // error: a report goes to
  e = pivlet::solve(cpu, a, b, x, s, pivlet::report_backward_error{floats});
#endif
#ifdef FLOAT_ORDERS
  // error: orders takes
  e = pivlet::solve(cpu, a, b, x, s, pivlet::orders{pivlet::host_array(floats, 8)});
#endif
#ifdef DEVICE_WORKSPACE_ON_CPU
  // error: pivlet::cpu a host_workspace
  e = pivlet::solve(cpu, a, b, x, s, pivlet::device_workspace{});
#endif
#ifdef INTERLEAVED_POINTERS
  // error: cannot be interleaved
  { const auto view = pivlet::host_matrices<4, 4>(&floats, 8, pivlet::interleaved); }
#endif
#ifdef DEVICE_A_ON_CPU
  // error: a device view in a CPU call
  e = pivlet::solve(cpu, pivlet::device_matrices<4, 4>(floats, 8), b, x, s);
#endif
#ifdef DEVICE_STATUSES_ON_CPU
  // error: a device view in a CPU call
  e = pivlet::inverse(cpu, a, inverses, pivlet::device_array(statuses, 8));
#endif
#ifdef GPU_CALL_WITHOUT_CUDA
  // error: move it to a .cu file
  {
    const auto poses = pivlet::device_matrices<4, 4>(floats, 8);
    e = pivlet::inverse(pivlet::gpu{}, poses, poses, pivlet::ignore_status);
  }
#endif
#ifdef POINTER_FOR_A_VIEW
  // error: a batch call takes views
  e = pivlet::solve(cpu, a, b, floats, s);
#endif
#ifdef MATRICES_FOR_VECTORS
  // error: wrong kind of view
  e = pivlet::solve(cpu, a, a, x, s);
#endif
#ifdef NO_STATUSES
  // error: or pivlet::ignore_status
  e = pivlet::solve(cpu, a, b, x);
#endif
#ifdef NO_BACKEND
  // error: takes a pivlet::matrix
  pivlet::solve(a, b, x, s);
#endif
#ifdef ERROR_IGNORED
  // error: nodiscard
#pragma GCC diagnostic error "-Wunused-result"
  pivlet::solve(cpu, a, b, x, s);
#endif
#if defined(CONTROL)
  e = pivlet::inverse(cpu, a, inverses, s);
  e = pivlet::solve(cpu, a, b, x, s);
#endif
  return e;
}
