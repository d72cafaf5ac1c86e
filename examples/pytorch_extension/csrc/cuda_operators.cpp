// Implements the operators for CUDA tensors: on the first tensor's device, and its current stream.
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include "operators.hpp"

namespace {

class cuda_device {
 public:
  explicit cuda_device(const at::Tensor& first) : guard_(device_of(first)) {}

  pivlet::on_cuda place() const { return pivlet::on_cuda{guard_.current_device().index()}; }
  static pivlet::gpu where() { return {c10::cuda::getCurrentCUDAStream().stream()}; }

 private:
  /// One CUDA tensor brings a call here, so the first may be elsewhere. pivlet then refuses it.
  static c10::DeviceIndex device_of(const at::Tensor& first) {
    return first.is_cuda() ? first.device().index() : c10::cuda::current_device();
  }

  c10::cuda::CUDAGuard guard_;
};

}  // namespace

TORCH_LIBRARY_IMPL(pivlet, CUDA, library) {
  pivlet_torch::implement_operators<cuda_device>(library);
}
