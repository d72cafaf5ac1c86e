// All of pivlet's inline PTX.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>

#include "pivlet/core/config.hpp"

namespace pivlet::detail::ptx {

/// Right to one unit in the last place. Subnormal arguments and results count as zero.
__device__ PIVLET_INLINE float approximate_reciprocal(float value) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
}

/// Right to about 20 bits. Subnormal arguments and results count as zero.
__device__ PIVLET_INLINE double approximate_reciprocal(double value) {
  double reciprocal;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(value));
  return reciprocal;
}

__device__ PIVLET_INLINE float from_half(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

__device__ PIVLET_INLINE unsigned short to_half(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

/// Starts copying an object of 4, 8 or 16 bytes from global to shared memory. From sm_80 on, it
/// passes through no register, so any number of copies can be in flight.
template <class Object>
__device__ PIVLET_INLINE void start_copy(Object* shared, const Object* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  const std::size_t from = __cvta_generic_to_global(global);
  if constexpr (sizeof(Object) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from),
                 "n"(sizeof(Object))
                 : "memory");
  }
#else
  *shared = *global;
#endif
}

/// Waits for this thread's copies. Other lanes see them after the next `__syncwarp`.
__device__ PIVLET_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace pivlet::detail::ptx

#endif
