#pragma once

#include <cstdint>
#include <pivlet/core/layout.hpp>

#include "backend/jobs.hpp"

namespace examples {

/// The part of a job that one `pivlet::solve` takes: a batch of vectors, picked out by strides.
template <class T>
struct vector_batch {
  std::int64_t count;
  const T* a;
  const T* b;
  T* x;
  pivlet::status* statuses;
  pivlet::strides<3> a_strides;
  pivlet::strides<2> vector_strides;
  pivlet::strides<1> status_strides;
};

/// Covers a job with as few batches as can be, and without a copy: column by column across the
/// systems, or, if columns are the more numerous, system by system across its columns.
template <class T, class Solve>
void for_each_vector_batch(const solve_job<T>& job, const Solve& solve) {
  const std::int64_t n = job.n;
  const std::int64_t columns = job.columns;
  const std::int64_t a_step = job.shares_a ? 0 : n * n;
  const std::int64_t b_step = n * columns;
  if (job.count >= columns) {
    for (std::int64_t j = 0; j < columns; ++j) {
      solve(vector_batch<T>{job.count, job.a, job.b + j, job.x + j, job.statuses + j,
                            pivlet::strides{a_step, n, 1}, pivlet::strides{b_step, columns},
                            pivlet::strides{columns}});
    }
  } else {
    for (std::int64_t i = 0; i < job.count; ++i) {
      solve(vector_batch<T>{columns, job.a + i * a_step, job.b + i * b_step, job.x + i * b_step,
                            job.statuses + i * columns, pivlet::strides{0, n, 1},
                            pivlet::strides{1, columns}, pivlet::strides{1}});
    }
  }
}

}  // namespace examples
