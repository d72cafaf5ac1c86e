// By value in a kernel: GPU batches run the same code, and take far longer to compile.
#include "geometry/batch_trial.hpp"
#include "geometry/decompose.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

namespace pivlet_test::geometry {

template <class T, int N>
__global__ void decompose_each(decomposed<T, N>* items, std::int64_t count) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= count) return;
  const decomposed<T, N>& given = items[index];
  const auto [values, vectors, eigen_status] = pivlet::symmetric_eigen(given.lower);
  const auto [u, s, v, svd_status] = pivlet::svd(given.a);
  const auto [rotation, stretch, polar_status] = pivlet::polar(given.a);
  items[index] = {given.lower, values,   vectors, given.a,      u,          s,
                  v,           rotation, stretch, eigen_status, svd_status, polar_status};
}

template <class T, int N>
void decompose(decomposed<T, N>* items, std::int64_t count) {
  constexpr int threads = 128;
  decompose_each<<<static_cast<unsigned>(count / threads + 1), threads>>>(items, count);
  finish_work();
}

template void decompose(decomposed<float, 2>*, std::int64_t);
template void decompose(decomposed<float, 3>*, std::int64_t);
template void decompose(decomposed<double, 2>*, std::int64_t);
template void decompose(decomposed<double, 3>*, std::int64_t);

#if defined(PIVLET_TEST_EVERYTHING)
std::int64_t sweep_size() { return 250'000; }
#else
std::int64_t sweep_size() { return 10'000; }
#endif

}  // namespace pivlet_test::geometry
