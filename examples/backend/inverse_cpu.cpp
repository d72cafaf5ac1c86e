#include <pivlet/inverse.hpp>

#include "backend/jobs.hpp"
#include "backend/stopwatch.hpp"

namespace examples {
namespace {

template <int N, class T>
void invert(const inverse_job<T>& job, int threads) {
  pivlet::inverse(pivlet::cpu{threads}, pivlet::host_matrices<N, N>(job.a, job.count),
                  pivlet::host_matrices<N, N>(job.inverses, job.count),
                  pivlet::host_array(job.statuses, job.count))
      .throw_if_failed();
}

}  // namespace

template <class T>
double run_on_cpu(const inverse_job<T>& job, int threads) {
  return seconds_on_cpu([&] {
    if (job.n == 2) invert<2>(job, threads);
    if (job.n == 3) invert<3>(job, threads);
    if (job.n == 4) invert<4>(job, threads);
  });
}

template double run_on_cpu(const inverse_job<float>&, int);
template double run_on_cpu(const inverse_job<double>&, int);

}  // namespace examples
