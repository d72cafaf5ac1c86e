// Makes a call of each kind. scripts/check-compilers builds it in many ways, as C++ and as CUDA.
#include "unit.hpp"

#include <pivlet/instantiate.hpp>
#if defined(PIVLET_TEST_EVERYTHING)
#include <pivlet/summary.hpp>
#endif
#if defined(PIVLET_TEST_EVERYTHING) && defined(__CUDACC__)
#include <cooperative_groups.h>
#endif

#include "by_value_checks.hpp"

#if !defined(PIVLET_TEST_UNIT)
#define PIVLET_TEST_UNIT "unit"
#endif

#if defined(PIVLET_TEST_COPY)
PIVLET_EXTERN(cpu, determinant, float);
#endif

namespace pivlet_test {
namespace {

pivlet::error invert(const public_types& types, poses in_place, statuses verdicts) {
  return pivlet::inverse(types.cpu, in_place, in_place, verdicts);
}

#if defined(PIVLET_TEST_COPY)
pivlet::error determinants(poses a, float* found) {
  return pivlet::determinant(pivlet::cpu{}, pivlet::host_matrices(a.data_handle(), a.count(), 4, 4),
                             pivlet::host_array(found, a.count()), pivlet::ignore_status);
}
#else
constexpr auto determinants = nullptr;
#endif

void raise(const pivlet::error& found) { found.throw_if_failed(); }

float dot(pivlet::matrix<float, 2, 2> a, pivlet::vector<float, 2> b) {
  return pivlet::multiply(a, b).value[0];
}

#if defined(__CUDACC__)

struct gpu_data {
  pivlet::matrix<float, 4, 4> poses[2];
  pivlet::matrix<float, 4, 4> inverses[2];
  pivlet::matrix<float, 12, 12> a;
  pivlet::vector<float, 12> b;
  pivlet::vector<float, 12> x[3];
  pivlet::status verdicts[5];
  std::int64_t counts[2];
  int line;
};

#if defined(PIVLET_TEST_EVERYTHING)
__global__ void check_in_kernel(float one, float not_a_number, int* line) {
  *line = check_by_value(one, not_a_number);
}

__global__ void solve_in_team(gpu_data* data) {
  __shared__ pivlet::team_storage<float, 12> storage;
  const pivlet::team team{cooperative_groups::this_thread_block(), storage};
  const pivlet::status verdict = pivlet::solve(team, data->a, data->b, data->x[2]);
  if (threadIdx.x == 0) data->verdicts[4] = verdict;
}
#endif

/// Order 12 takes the kernel in which several lanes share a matrix.
int check_batches(gpu_data& data, float one, float not_a_number) {
  data.poses[0] = data.poses[1] = sample_matrix<4>(one);
  data.poses[1](2, 1) = not_a_number;
  data.a = sample_matrix<12>(one);
  for (float& entry : data.b.elements) entry = one;

  const pivlet::gpu gpu{};
  const auto verdicts = pivlet::device_array(data.verdicts, 5);
  checker check;
  check.that(!pivlet::inverse(gpu, pivlet::device_matrices(data.poses, 2),
                              pivlet::device_matrices(data.inverses, 2), verdicts.slice(0, 2)),
             __LINE__);
#if defined(PIVLET_TEST_EVERYTHING)
  const auto a = pivlet::device_matrices(&data.a, 1);
  const auto b = pivlet::device_vectors(&data.b, 1);
  const auto x = pivlet::device_vectors(data.x, 2);
  check.that(!pivlet::solve(gpu, a, b, x.slice(0, 1), verdicts.slice(2, 1)), __LINE__);
  check.that(!pivlet::solve_positive_definite(gpu, a, b, x.slice(1, 1), verdicts.slice(3, 1)),
             __LINE__);
  solve_in_team<<<1, 64>>>(&data);
  check.that(!pivlet::count_statuses(gpu, verdicts, pivlet::device_array(data.counts, 2)),
             __LINE__);
  check_in_kernel<<<1, 1>>>(one, not_a_number, &data.line);
#endif
  check.that(cudaDeviceSynchronize() == cudaSuccess, __LINE__);

  check.solves(data.poses[0], {data.inverses[0], data.verdicts[0]}, pivlet::identity<float, 4>(),
               __LINE__);
  check.that(data.verdicts[1] == pivlet::status::non_finite, __LINE__);
#if defined(PIVLET_TEST_EVERYTHING)
  for (int i = 0; i < 3; ++i)
    check.solves(data.a, {data.x[i], data.verdicts[2 + i]}, data.b, __LINE__);
  check.that(data.counts[0] == 4 && data.counts[1] == 1, __LINE__);
  check.that(data.line == 0, data.line);
#endif
  return check.failed_line;
}

int check_on_gpu(float one, float not_a_number) {
  gpu_data* data = nullptr;
  if (cudaMallocManaged(&data, sizeof *data) != cudaSuccess) return __LINE__;
  const int line = check_batches(*data, one, not_a_number);
  return cudaFree(data) == cudaSuccess ? line : __LINE__;
}

#else
constexpr auto check_on_gpu = nullptr;
#endif

#if defined(__cpp_exceptions)
constexpr bool has_exceptions = true;
#else
constexpr bool has_exceptions = false;
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
constexpr bool has_fma = true;
#else
constexpr bool has_fma = false;
#endif

int check_on_host(float one, float not_a_number) {
#if defined(PIVLET_TEST_EVERYTHING)
  return check_by_value(one, not_a_number);
#else
  return check_inverse(one, not_a_number);
#endif
}

[[maybe_unused]] const bool is_enlisted =
    enlist({PIVLET_TEST_UNIT, has_exceptions, has_fma, check_on_host, check_on_gpu, invert,
            determinants, raise, dot});

}  // namespace
}  // namespace pivlet_test
