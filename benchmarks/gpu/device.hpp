// The CUDA runtime, with owners and exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace pivlet_benchmarks {

inline void require(cudaError_t code) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // Or a peer would take it for its own.
  throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(code));
}

template <auto Destroy>
struct destroy_with {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_with<Destroy>>;

/// Calls a function that hands out a new handle through its first argument.
template <class Handle, auto Destroy, class Create, class... Arguments>
owned<Handle, Destroy> create(Create function, Arguments... arguments) {
  Handle handle{};
  require(function(&handle, arguments...));
  return owned<Handle, Destroy>(handle);
}

class device_buffer {
 public:
  explicit device_buffer(std::size_t bytes = 0) : bytes_(bytes) {
    if (bytes > 0) memory_ = create<void*, cudaFree>(allocate, bytes);
  }

  template <class T = char>
  T* at(std::size_t index = 0) const {
    return static_cast<T*>(memory_.get()) + index;
  }
  std::size_t bytes() const { return bytes_; }

 private:
  static cudaError_t allocate(void** memory, std::size_t bytes) {
    return cudaMalloc(memory, bytes);
  }

  owned<void*, cudaFree> memory_;
  std::size_t bytes_;
};

inline cudaDeviceProp current_device() {
  int index = 0;
  require(cudaGetDevice(&index));
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, index));
  return device;
}

}  // namespace pivlet_benchmarks
