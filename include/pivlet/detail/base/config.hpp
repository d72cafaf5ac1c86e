// What differs between compilers: execution spaces, inlining and unrolling. Every header
// includes this, directly or not, before it opens a namespace.
#pragma once

// MSVC's __cplusplus says 1997 unless it is given /Zc:__cplusplus.
#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "pivlet needs C++17 or later: compile with -std=c++17"
#endif

#include "pivlet/detail/base/build.hpp"
#include "pivlet/detail/base/standard.hpp"

#if defined(__CUDACC__)
#define PIVLET_HOST_DEVICE __host__ __device__
#define PIVLET_DEVICE __device__
#else
#define PIVLET_HOST_DEVICE
#define PIVLET_DEVICE
#endif

// A kernel's arrays stay in registers only if every helper is inlined. On the host, forcing that
// takes half of the compile time, which a build that does not ask for speed is spared.
#if defined(PIVLET_HOST_AVOIDS_INLINING) && !defined(__CUDA_ARCH__)
#define PIVLET_INLINE inline
#define PIVLET_INLINE_LAMBDA
#elif defined(__CUDACC__) && !defined(_MSC_VER)
#define PIVLET_INLINE __forceinline__
#define PIVLET_INLINE_LAMBDA __attribute__((always_inline))
#elif defined(_MSC_VER)
#define PIVLET_INLINE __forceinline
#define PIVLET_INLINE_LAMBDA
#else
#define PIVLET_INLINE inline __attribute__((always_inline))
#define PIVLET_INLINE_LAMBDA __attribute__((always_inline))
#endif

#if defined(_MSC_VER)
#define PIVLET_OUT_OF_LINE __declspec(noinline)
#define PIVLET_UNLIKELY(condition) (condition)
#else
#define PIVLET_OUT_OF_LINE __attribute__((noinline))
#define PIVLET_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), false)
#endif

// For a long routine of the CPU's. GCC would compile another copy for each constant argument.
#if defined(__GNUC__) && !defined(__clang__)
#define PIVLET_ONE_COPY __attribute__((noinline, noclone))
#else
#define PIVLET_ONE_COPY PIVLET_OUT_OF_LINE
#endif

// For host code that is rare or short of work. At -O3 it would take longer to compile than a
// kernel.
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
#define PIVLET_COLD __attribute__((noinline, cold))
#else
#define PIVLET_COLD PIVLET_OUT_OF_LINE
#endif

// Keeps a kernel private to its shared library, which registers it with its own CUDA runtime.
#if defined(_WIN32)
#define PIVLET_HIDDEN
#else
#define PIVLET_HIDDEN __attribute__((visibility("hidden")))
#endif

// Before version 13, nvcc copies a kernel's attributes to a static stub, and GCC then warns.
#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ < 13
#define PIVLET_KERNEL static __global__
#else
#define PIVLET_KERNEL PIVLET_HIDDEN __global__
#endif

#define PIVLET_PRAGMA(text) _Pragma(#text)

// Unrolls the next loop, whose length depends on `Extent`, if that is a `fixed_extent`: an array
// stays in registers only while every index is a constant. GCC takes no dependent factor, and
// needs the loop's bound in a plain int.
#if defined(__CUDA_ARCH__)
#define PIVLET_UNROLL(Extent) PIVLET_PRAGMA(unroll)
#elif defined(__clang__) && !defined(PIVLET_READ_BY_NVCC)
#define PIVLET_UNROLL(Extent) PIVLET_PRAGMA(unroll Extent::unroll_factor)
#elif defined(__GNUC__) && !defined(__clang__) && defined(PIVLET_READ_BY_NVCC)
#define PIVLET_UNROLL(Extent) PIVLET_PRAGMA(nv_diag_suppress 1675) PIVLET_PRAGMA(GCC unroll 10)
#elif defined(__GNUC__) && !defined(__clang__)
#define PIVLET_UNROLL(Extent) PIVLET_PRAGMA(GCC unroll 10)
#else
#define PIVLET_UNROLL(Extent)
#endif

// Unrolls the next loop fully on the GPU if the condition holds, and otherwise not at all.
#if defined(__CUDA_ARCH__)
#define PIVLET_UNROLL_IF(condition) PIVLET_PRAGMA(unroll((condition) ? 1024 : 1))
#else
#define PIVLET_UNROLL_IF(condition)
#endif

// `for (int index = first; index < last; ++index)`, for an unrolled loop whose `first`, which is
// not negative, depends on an outer index. For Blackwell, nvcc unrolls the inner loop first, only
// partly if its start is unknown, and never returns to it; its arrays then stay in local memory.
// No pragma prevents that, but a constant start does.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
#define PIVLET_FOR_FROM(index, first, last)    \
  for (int index = 0; index < (last); ++index) \
    if (index < (first)) {                     \
    } else
#else
#define PIVLET_FOR_FROM(index, first, last) for (int index = (first); index < (last); ++index)
#endif
// NOLINTEND(bugprone-macro-parentheses)

// Keeps the next loop a loop. The GPU's compiler would unroll it, whatever the size of its body.
#if defined(__CUDA_ARCH__)
#define PIVLET_ROLLED PIVLET_PRAGMA(unroll 1)
#else
#define PIVLET_ROLLED
#endif

// The same for the host's compiler, in code that only it compiles.
#if defined(__GNUC__) && !defined(PIVLET_READ_BY_NVCC) && !defined(__CUDA_ARCH__)
#define PIVLET_ROLLED_ON_HOST PIVLET_PRAGMA(GCC unroll 1)
#else
#define PIVLET_ROLLED_ON_HOST
#endif
