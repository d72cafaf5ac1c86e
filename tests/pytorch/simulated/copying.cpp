// Runs each request for CPU tensors on the GPU's kernels, on copies. The call is captured on a
// stream, so that a wait, an allocation or a launch on another stream would fail.
#include <ATen/dlpack.h>
#include <cuda_runtime_api.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <vector>

#include "../../../python/csrc/request.hpp"

namespace pivlet_torch {

template <template <class> class Family, class T>
outcome run_on_gpu(const request& wanted);

namespace {

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

using device_bytes = std::unique_ptr<void, decltype(&cudaFree)>;

device_bytes allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocManaged(&memory, bytes));
  return {memory, &cudaFree};
}

std::size_t bytes_of(const DLTensor& tensor) {
  std::int64_t last = 0;
  for (int axis = 0; axis < tensor.ndim; ++axis)
    last += (tensor.shape[axis] - 1) * tensor.strides[axis];
  return static_cast<std::size_t>(last + 1) * tensor.dtype.bits / 8;
}

outcome run_on_copies(const request& wanted, outcome (*run)(const request&)) {
  constexpr std::size_t workspace_bytes = std::size_t{1} << 26;
  static void* const workspace = allocate(workspace_bytes).release();
  request on_gpu = wanted;
  std::vector<device_bytes> copies;
  for (DLTensor& each : on_gpu.operands) {
    copies.push_back(allocate(bytes_of(each)));
    each.data = std::memcpy(copies.back().get(), each.data, bytes_of(each));
    each.device = {kDLCUDA, 0};
  }
  on_gpu.allocate = [](std::size_t bytes) {
    return bytes <= workspace_bytes ? workspace : nullptr;
  };

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamCreate(&stream));
  on_gpu.stream = stream;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const outcome found = run(on_gpu);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  check(cudaGraphLaunch(runnable, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaGraphExecDestroy(runnable));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));

  // The inputs too, so that a test sees any write to them.
  for (std::size_t index = 0; index < copies.size(); ++index)
    std::memcpy(wanted.operands[index].data, copies[index].get(), bytes_of(wanted.operands[index]));
  return found;
}

}  // namespace

template <template <class> class Family, class T>
outcome run_in(const request& wanted) {
  return run_on_copies(wanted, &run_on_gpu<Family, T>);
}

template outcome run_in<solvers, float>(const request&);
template outcome run_in<solvers, double>(const request&);
template outcome run_in<solvers, std::complex<float>>(const request&);
template outcome run_in<solvers, std::complex<double>>(const request&);
template outcome run_in<decompositions, float>(const request&);
template outcome run_in<decompositions, double>(const request&);
template outcome run_in<decompositions, std::complex<float>>(const request&);
template outcome run_in<decompositions, std::complex<double>>(const request&);
template outcome run_in<geometry, float>(const request&);
template outcome run_in<geometry, double>(const request&);

}  // namespace pivlet_torch
