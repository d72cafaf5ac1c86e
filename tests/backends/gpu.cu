#include "backends/gpu.hpp"

#include "backends/batch_call.hpp"
#include "backends/compiled_solves.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test {

template <class T>
pivlet::error enqueue(cudaStream_t stream, const call<T>& c) {
  const pivlet::gpu where = stream == nullptr ? pivlet::gpu{} : pivlet::gpu{stream};
  return batch_call<device_views, pivlet::gpu, T>(where, c).run();
}

template pivlet::error enqueue(cudaStream_t, const call<float>&);
template pivlet::error enqueue(cudaStream_t, const call<double>&);

namespace {

template <class T>
pivlet::error run_on_gpu(const call<T>& c) {
  const pivlet::error error = enqueue(nullptr, c);
  require_success(cudaDeviceSynchronize());
  return error;
}

const backend_registration gpu("gpu", device_memory, size_list<>{}, run_on_gpu<float>,
                               run_on_gpu<double>);

}  // namespace
}  // namespace pivlet_test
