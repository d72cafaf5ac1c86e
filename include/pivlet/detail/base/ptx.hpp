// All of pivlet's inline PTX.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail::ptx)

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

/// Right to two units in the last place. Subnormal arguments count as zero.
__device__ PIVLET_INLINE float approximate_reciprocal_root(float value) {
  float root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
  return root;
}

/// A cast would flush a subnormal number under -ftz.
__device__ PIVLET_INLINE double to_double(float value) {
  double wide;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(value));
  return wide;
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

/// The same bits, but the compiler no longer knows where they came from. It emits no instruction.
template <class Bits>
__device__ PIVLET_INLINE Bits opaque_bits(Bits bits) {
  if constexpr (sizeof(Bits) == 8) {
    asm("" : "+l"(bits));
  } else {
    asm("" : "+r"(bits));
  }
  return bits;
}

/// In a block of any shape.
__device__ PIVLET_INLINE unsigned lane() {
  unsigned number;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

/// Keeps an address whole. The compiler would split off its offset, and add that again, in 64 bits,
/// at every use.
template <class T>
__device__ PIVLET_INLINE T* pinned(T* address) {
  asm("" : "+l"(address));
  return address;
}

/// Keeps an address in shared memory in a register. The compiler would work it out at every use.
template <class T>
__device__ PIVLET_INLINE T* computed_once(T* shared) {
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("" : "+r"(address));
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

/// Hides how a value was made, so that the compiler cannot rewrite its uses into costlier code.
__device__ PIVLET_INLINE unsigned computed_once(unsigned value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// The same for any address. Steps then stay additions, and no multiples of them take registers.
template <class T>
__device__ PIVLET_INLINE const T* after_bytes(const T* address, std::int64_t bytes) {
  const char* moved = reinterpret_cast<const char*>(address) + bytes;
  asm volatile("" : "+l"(moved));
  return reinterpret_cast<const T*>(moved);
}

/// Loads 16 bytes from shared memory, even if only some are used.
__device__ PIVLET_INLINE void load_whole(const void* shared, float (&values)[4]) {
  asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(values[0]), "=f"(values[1]), "=f"(values[2]), "=f"(values[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared)))
               : "memory");
}

__device__ PIVLET_INLINE void load_whole(const void* shared, double (&values)[2]) {
  asm volatile("ld.volatile.shared.v2.f64 {%0, %1}, [%2];"
               : "=d"(values[0]), "=d"(values[1])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(shared)))
               : "memory");
}

/// A predicated store of 4, 8 or 16 bytes to shared memory; the compiler would branch around
/// several of them. It stores if `wanted` is not zero.
template <class Flag, std::size_t Count, class T>
__device__ PIVLET_INLINE void store_if(Flag wanted, void* shared, const T (&values)[Count]) {
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  const int flag = static_cast<int>(wanted);
#define PIVLET_STORE_IF(type, operands, ...)                                               \
  asm volatile("{.reg .pred p; setp.ne.s32 p, %0, 0; @p st.shared" type " [%1], " operands \
               ";}" ::"r"(flag),                                                           \
               "r"(to), __VA_ARGS__                                                        \
               : "memory")
  if constexpr (sizeof(T) == 8 && Count == 1) {
    PIVLET_STORE_IF(".f64", "%2", "d"(values[0]));
  } else if constexpr (sizeof(T) == 8) {
    PIVLET_STORE_IF(".v2.f64", "{%2, %3}", "d"(values[0]), "d"(values[1]));
  } else if constexpr (Count == 1) {
    PIVLET_STORE_IF(".f32", "%2", "f"(values[0]));
  } else if constexpr (Count == 2) {
    PIVLET_STORE_IF(".v2.f32", "{%2, %3}", "f"(values[0]), "f"(values[1]));
  } else {
    PIVLET_STORE_IF(".v4.f32", "{%2, %3, %4, %5}", "f"(values[0]), "f"(values[1]), "f"(values[2]),
                    "f"(values[3]));
  }
#undef PIVLET_STORE_IF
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

PIVLET_NAMESPACE_END

#endif
