// Kernels whose executed instructions are known: see test_known_kernel.py.
#include <cuda_runtime.h>

__device__ __noinline__ double square(double value) { return value * value; }

__global__ void known(float* values, int rounds, int steps) {
  extern __shared__ float staged[];
  float value = values[threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    value = __shfl_xor_sync(~0U, value, 1);
    // The compiler unrolls this loop, and the assembler unrolls it again.
    for (int step = 0; step < steps; ++step) value = fmaf(value, value, 1.0F);
    if (threadIdx.x < 5) value = static_cast<float>(square(value));
  }
  staged[2 * threadIdx.x] = value;
  __syncthreads();
  values[threadIdx.x] = staged[2 * (threadIdx.x ^ 32)];
}

/// It does little, in 2 KiB of local memory.
__global__ void deep_stack(float* values, int index) {
  volatile float local[512];
  local[index] = values[0];
  values[0] = local[511 - index];
}

int main() {
  constexpr int threads = 64;
  float* values = nullptr;
  if (cudaMalloc(&values, threads * sizeof(float)) != cudaSuccess) return 1;
  known<<<1, threads, 2 * threads * sizeof(float)>>>(values, 7, 45);
  deep_stack<<<1, 1>>>(values, 3);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
