#include <pivlet/inverse.hpp>

#include "backend/cuda_helpers.cuh"
#include "backend/jobs.hpp"

namespace examples {
namespace {

template <int N, class T>
void invert(const inverse_job<T>& job) {
  pivlet::inverse(pivlet::gpu{}, pivlet::device_matrices<N, N>(job.a, job.count),
                  pivlet::device_matrices<N, N>(job.inverses, job.count),
                  pivlet::device_array(job.statuses, job.count))
      .throw_if_failed();
}

}  // namespace

template <class T>
double run_on_gpu(const inverse_job<T>& job, bool warm_up) {
  const device_buffer<T> a(job.a, job.count * job.n * job.n);
  const device_buffer<T> inverses(job.count * job.n * job.n);
  const device_buffer<pivlet::status> statuses(job.count);
  const inverse_job<T> on_device{job.count, job.n, a.data(), inverses.data(), statuses.data()};
  const auto launch = [&] {
    if (job.n == 2) invert<2>(on_device);
    if (job.n == 3) invert<3>(on_device);
    if (job.n == 4) invert<4>(on_device);
  };
  const double seconds = seconds_on_gpu(launch, warm_up);
  inverses.copy_to(job.inverses);
  statuses.copy_to(job.statuses);
  return seconds;
}

template double run_on_gpu(const inverse_job<float>&, bool);
template double run_on_gpu(const inverse_job<double>&, bool);

}  // namespace examples
