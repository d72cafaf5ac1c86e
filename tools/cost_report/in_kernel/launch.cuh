// What the programs that launch users' kernels for the cost report share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace cost {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s failed\n", what);
  std::exit(1);
}

/// Zeroed memory that the host and the GPU share. It lasts as long as the program.
template <class T>
T* shared_array(int count) {
  void* memory = nullptr;
  const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(count);
  require(cudaMallocManaged(&memory, bytes) == cudaSuccess, "an allocation");
  std::memset(memory, 0, bytes);
  return static_cast<T*>(memory);
}

/// Runs one block, and tells the report its name and how many items it took.
template <class... Parameters, class... Arguments>
void launch(const char* name, int items, int threads, void (*kernel)(Parameters...),
            Arguments... arguments) {
  kernel<<<1, static_cast<unsigned>(threads)>>>(arguments...);
  require(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess, name);
  std::printf("kernel|%s|%d\n", name, items);
}

}  // namespace cost
