// The speed-ups that a checked call should reach on one core, in the cache.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/table.hpp"

namespace pivlet_benchmarks {

/// Over the faster of Eigen and LAPACK, wherever there is no other target.
inline constexpr double parity = 0.9;

struct target_row {
  operation op;
  int columns;
  double at_4_8_16_32[4];
};

/// Over Eigen's fixed-size forms, in float.
inline constexpr target_row target_rows[] = {
    {operation::solve, 1, {7, 4.2, 3.6, 3.1}},       {operation::solve, 4, {6, 4, 3, 2.5}},
    {operation::lu_factor, 1, {4, 3, 2.5, 2.2}},     {operation::lu_solve, 1, {1, 1.5, 2, 2}},
    {operation::inverse, 1, {1.3, 4.5, 3.5, 2.5}},   {operation::determinant, 1, {1, 3.5, 3, 2.5}},
    {operation::cholesky, 1, {3, 4, 3, 2.5}},        {operation::least_squares, 1, {5, 4, 3, 2}},
    {operation::symmetric_eigen, 1, {6, 5, 3.5, 2}}, {operation::svd, 1, {6, 5, 3.5, 2}},
};

/// Double's is half of float's, and no less than 1.
inline target target_over_fixed_eigen(const benchmark_case& job) {
  for (const target_row& row : target_rows) {
    for (int place = 0; place < 4; ++place) {
      if (row.op != job.op || row.columns != job.columns || job.n != 4 << place) continue;
      const double in_float = row.at_4_8_16_32[place];
      return at_least(job.type == element_type::real_float ? in_float
                                                           : std::max(in_float / 2, 1.0));
    }
  }
  return at_least(parity);
}

/// Over Eigen's iterative forms, for a 3x3 matrix.
inline std::optional<target> target_of_decomposition(const benchmark_case& job) {
  if (job.n != 3 || (job.op != operation::symmetric_eigen && job.op != operation::svd))
    return std::nullopt;
  const double in_float = job.op == operation::svd ? 5 : 3;
  return at_least(job.type == element_type::real_float ? in_float : in_float / 2);
}

/// Other calls that give what one call does. A solve from factors is held against one from the
/// matrix.
struct detour {
  operation op;
  int columns;
  std::vector<operation> through;
};

inline const detour detours[] = {
    {operation::solve, 1, {operation::lu_factor, operation::lu_solve}},
    {operation::solve, 4, std::vector(4, operation::solve)},
    {operation::lu_solve, 1, {operation::solve}},
    {operation::lu_inverse, 1, {operation::inverse}},
    {operation::inverse, 1, {operation::lu_factor, operation::lu_inverse}},
    {operation::slogdet, 1, {operation::lu_factor}},
    {operation::solve_triangular, 1, {operation::solve}},
    {operation::cholesky_solve, 1, {operation::solve_positive_definite}},
    {operation::solve_positive_definite, 1, {operation::solve}},
    {operation::solve_positive_definite, 1, {operation::cholesky, operation::cholesky_solve}},
    {operation::inverse_positive_definite, 1, {operation::inverse}},
    {operation::logdet_positive_definite, 1, {operation::slogdet}},
};

/// What a run-time order may cost over a static one, and an array of pointers over a packed batch.
inline constexpr double most_for_flexibility = 1.3;
/// For one 3x3 matrix with many columns, over LAPACK, which is what PyTorch calls.
inline constexpr double many_columns_target = 3;
inline constexpr double two_threads_target = 1.7;
/// Above what the measurement resolves, and a tenth of one byte for each of 1e7 matrices.
inline constexpr double most_extra_kibibytes = 1024;

}  // namespace pivlet_benchmarks
