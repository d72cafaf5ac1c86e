#include <pivlet/solve.hpp>

#include "backend/columns.hpp"
#include "backend/cuda_helpers.cuh"
#include "backend/jobs.hpp"

namespace examples {

template <class T>
double run_on_gpu(const solve_job<T>& job, bool warm_up) {
  const device_buffer<T> a(job.a, job.matrix_count() * job.n * job.n);
  const device_buffer<T> b(job.b, job.count * job.n * job.columns);
  const device_buffer<T> x(job.count * job.n * job.columns);
  const device_buffer<pivlet::status> statuses(job.count * job.columns);
  const solve_job<T> on_device{job.count, job.n,    job.columns, job.shares_a,
                               a.data(),  b.data(), x.data(),    statuses.data()};
  const auto solve = [&](const vector_batch<T>& batch) {
    pivlet::solve(pivlet::gpu{},
                  pivlet::device_matrices(batch.a, batch.count, job.n, job.n, batch.a_strides),
                  pivlet::device_vectors(batch.b, batch.count, job.n, batch.vector_strides),
                  pivlet::device_vectors(batch.x, batch.count, job.n, batch.vector_strides),
                  pivlet::device_array(batch.statuses, batch.count, batch.status_strides))
        .throw_if_failed();
  };
  const double seconds = seconds_on_gpu([&] { for_each_vector_batch(on_device, solve); }, warm_up);
  x.copy_to(job.x);
  statuses.copy_to(job.statuses);
  return seconds;
}

template double run_on_gpu(const solve_job<float>&, bool);
template double run_on_gpu(const solve_job<double>&, bool);

}  // namespace examples
