// The cases that stand for each family, on either backend.
#pragma once

#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

/// Each operation of the family, and the variants of `solve` and `lu_solve`.
inline std::vector<benchmark_case> calls_of(family group, element_type type) {
  std::vector<benchmark_case> calls;
  for (int index = 0; index < operation_count; ++index) {
    benchmark_case job{static_cast<operation>(index), type};
    if (!is_in(group, job.op)) continue;
    calls.push_back(job);
    job.columns = job.op == operation::solve ? 4 : 1;
    job.is_transposed = job.op == operation::lu_solve;
    if (!job.is_plain()) calls.push_back(job);
  }
  return calls;
}

/// The determinant of a Gaussian matrix overflows a float from about order 50, and `polar` is for
/// geometry alone.
inline bool is_representable(const benchmark_case& job) {
  if (job.op == operation::polar) return job.n <= 3;
  return job.op != operation::determinant || job.n <= 33;
}

/// Ordinary data that must not be much slower than Gaussian, for a case of that operation and
/// order.
inline std::vector<data_kind> unusual_data_for(const benchmark_case& job) {
  const operation op = job.op;
  if (job.n == 3) {
    return {data_kind::doubtful, data_kind::thin_100, data_kind::thin_300, data_kind::thin_1000};
  }
  std::vector<data_kind> kinds = {data_kind::banded, data_kind::sparse};
  if (row_of(op).a == matrix_kind::general) kinds.push_back(data_kind::block_triangular);
  if (has_rhs(op)) kinds.insert(kinds.end(), {data_kind::unit_b, data_kind::sparse_unit_b});
  // The units would overflow a determinant, and a triangle's diagonal does not take them.
  if (op != operation::determinant && op != operation::solve_triangular)
    kinds.push_back(data_kind::mixed_units);
  // A call that is given factors never sees a flawed matrix's.
  if (!row_of(op).factorisation && op != operation::solve_triangular)
    kinds.push_back(data_kind::doubtful);
  return kinds;
}

/// The most that a batch may cost, over a Gaussian one.
inline double limit_over_gaussian(data_kind data) {
  if (data == data_kind::doubtful) return 3;
  if (is_from_files(data)) return 1.3;
  return thinness_of(data) > 0 ? 5 : 2;
}

/// A 640 by 480 image's pixels, all multiplied by one matrix's inverse.
inline constexpr int image_pixels = 307'200;

}  // namespace pivlet_benchmarks
