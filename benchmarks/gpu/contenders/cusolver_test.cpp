// cuSOLVER needs a driver, so stand-ins for its Jacobi routines note what they are given.
#include <cusolverDn.h>
#include <doctest/doctest.h>

#include <vector>

#include "gpu/contender.hpp"

namespace {

/// The limit that is reported of syevjBatched.
constexpr int most_matrices = 2'000'000;

struct call {
  std::vector<const float*> outputs;  // In the order of `benchmark_case::outputs`.
  const float* a;
  const int* infos;
  int count;
};
std::vector<call> calls;

cusolverStatus_t accept_count(int count) {
  return count <= most_matrices ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_INVALID_VALUE;
}

cusolverStatus_t size_workspace(int* length, int count) {
  *length = count;
  return accept_count(count);
}

cusolverStatus_t note(const call& made, int work_length) {
  calls.push_back(made);
  return work_length >= made.count ? accept_count(made.count) : CUSOLVER_STATUS_INVALID_VALUE;
}

}  // namespace

// NOLINTBEGIN(readability-*): cuSOLVER's declarations.
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t*) { return CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t, cudaStream_t) {
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSsyevjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t,
                                                    cublasFillMode_t, int, const float*, int,
                                                    const float*, int* length, syevjInfo_t,
                                                    int count) {
  return size_workspace(length, count);
}
cusolverStatus_t cusolverDnSsyevjBatched(cusolverDnHandle_t, cusolverEigMode_t, cublasFillMode_t,
                                         int, float* a, int, float* values, float*, int length,
                                         int* infos, syevjInfo_t, int count) {
  return note({{values, a}, a, infos, count}, length);
}

cusolverStatus_t cusolverDnSgesvdjBatched_bufferSize(cusolverDnHandle_t, cusolverEigMode_t, int,
                                                     int, const float*, int, const float*,
                                                     const float*, int, const float*, int,
                                                     int* length, gesvdjInfo_t, int count) {
  return size_workspace(length, count);
}
cusolverStatus_t cusolverDnSgesvdjBatched(cusolverDnHandle_t, cusolverEigMode_t, int, int, float* a,
                                          int, float* values, float* u, int, float* v, int, float*,
                                          int length, int* infos, gesvdjInfo_t, int count) {
  return note({{u, values, v}, a, infos, count}, length);
}
// NOLINTEND(readability-*)

namespace pivlet_benchmarks {

TEST_CASE("cuSOLVER's Jacobi routines get a large batch in chunks that cover it once") {
  for (const operation op : {operation::symmetric_eigen, operation::svd}) {
    const benchmark_case job{op, element_type::real_float, 2, data_kind::gaussian, 1 << 21};
    const device_batch batch(job, 1, "");
    const operands given = batch.set(0, matrix_layout::by_columns);
    calls.clear();
    for (const contender& who : contenders()) {
      if (who.takes(job)) who.set_up(batch)->run(0);
    }

    std::ptrdiff_t done = 0;
    for (const call& made : calls) {
      CHECK(made.a == calls.front().a + done * job.n * job.n);
      CHECK(made.infos == calls.front().infos + done);
      for (std::size_t i = 0; i < made.outputs.size(); ++i)
        CHECK(made.outputs[i] ==
              batch.output<float>(given, i) + done * job.n * job.outputs()[i].columns);
      done += made.count;
    }
    CHECK(done == job.count);
  }
}

}  // namespace pivlet_benchmarks
