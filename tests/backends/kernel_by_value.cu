#include "backends/by_value_call.hpp"
#include "support/backend.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test {
namespace {

constexpr int block_size = 64;

template <class Step, class T, class... Options>
__global__ void users_kernel(call<T> c, Options... options) {
  const int64_t index = int64_t{blockIdx.x} * block_size + threadIdx.x;
  if (index < c.a.count) Step::run(c, index, options...);
}

struct kernel_loop {
  template <class Step, class T, class... Options>
  static pivlet::error run(Step /*step*/, const call<T>& c, Options... options) {
    const auto blocks = static_cast<unsigned>(c.a.count / block_size + 1);
    users_kernel<Step><<<blocks, block_size>>>(c, options...);
    require_success(cudaGetLastError());
    require_success(cudaDeviceSynchronize());
    return {};
  }
};

// Each size takes nvcc several seconds, and those above 8 are the same loops.
using sizes =
    std::conditional_t<is_variant, size_list<3, 4, 13>, size_list<1, 2, 3, 4, 5, 6, 7, 8, 13, 32>>;

const backend_registration in_kernel("by value in a kernel", device_memory, sizes{},
                                     run_by_value<kernel_loop, sizes, float>,
                                     run_by_value<kernel_loop, sizes, double>);

}  // namespace
}  // namespace pivlet_test
