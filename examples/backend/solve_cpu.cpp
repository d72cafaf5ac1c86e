#include <pivlet/solve.hpp>

#include "backend/columns.hpp"
#include "backend/jobs.hpp"
#include "backend/stopwatch.hpp"

namespace examples {

template <class T>
double run_on_cpu(const solve_job<T>& job, int threads) {
  const auto solve = [&](const vector_batch<T>& batch) {
    pivlet::solve(pivlet::cpu{threads},
                  pivlet::host_matrices(batch.a, batch.count, job.n, job.n, batch.a_strides),
                  pivlet::host_vectors(batch.b, batch.count, job.n, batch.vector_strides),
                  pivlet::host_vectors(batch.x, batch.count, job.n, batch.vector_strides),
                  pivlet::host_array(batch.statuses, batch.count, batch.status_strides))
        .throw_if_failed();
  };
  return seconds_on_cpu([&] { for_each_vector_batch(job, solve); });
}

template double run_on_cpu(const solve_job<float>&, int);
template double run_on_cpu(const solve_job<double>&, int);

}  // namespace examples
