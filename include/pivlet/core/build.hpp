// Names the way in which this file is being compiled, as PIVLET_BUILD. All of pivlet's functions
// are in an inline namespace of that name, so the linker never takes one file's copy for that of a
// file with other flags. The public types are outside it, so they pass between such files.
//
// Whatever macro an `#if` in pivlet reads must be told apart here, but for __CUDA_ARCH__: a
// kernel's name has to be the same in all of nvcc's passes.
#pragma once

#include "pivlet/version.hpp"

// nvcc defines __NVCC__ for a .cpp file too, though it hands that straight to the host's compiler.
#if defined(__NVCC__) && defined(__CUDACC__)
#define PIVLET_READ_BY_NVCC
#endif

#if defined(__clang__)
#define PIVLET_BUILD_COMPILER _clang
#elif defined(__GNUC__)
#define PIVLET_BUILD_COMPILER _gcc
#else
#define PIVLET_BUILD_COMPILER
#endif

#if defined(__AVX512F__)
#define PIVLET_BUILD_PROCESSOR _avx512
#elif defined(__AVX2__)
#define PIVLET_BUILD_PROCESSOR _avx2
#elif defined(__AVX__)
#define PIVLET_BUILD_PROCESSOR _avx
#elif defined(__SSE4_2__)
#define PIVLET_BUILD_PROCESSOR _sse4
#elif defined(__SSE2__)
#define PIVLET_BUILD_PROCESSOR _sse2
#elif defined(__ARM_NEON)
#define PIVLET_BUILD_PROCESSOR _neon
#else
#define PIVLET_BUILD_PROCESSOR
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
#define PIVLET_BUILD_FMA _fma
#else
#define PIVLET_BUILD_FMA
#endif

#if defined(PIVLET_NO_SIMD)
#define PIVLET_BUILD_SIMD _scalar
#else
#define PIVLET_BUILD_SIMD
#endif

#if defined(PIVLET_UNFORCED_INLINING)
#define PIVLET_BUILD_INLINING _unforced
#else
#define PIVLET_BUILD_INLINING
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#define PIVLET_HOST_HAS_LOOSE_MATH
#define PIVLET_BUILD_MATH _fast
#elif (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__ASSOCIATIVE_MATH__)
#define PIVLET_HOST_HAS_LOOSE_MATH
#define PIVLET_BUILD_MATH _loose
#else
#define PIVLET_BUILD_MATH
#endif

#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && !defined(__CUDACC_RTC__)
#define PIVLET_HAS_EXCEPTIONS
#define PIVLET_BUILD_EXCEPTIONS
#else
#define PIVLET_BUILD_EXCEPTIONS _nothrow
#endif

#if defined(__CUDACC_RDC__)
#define PIVLET_BUILD_CUDA _rdc
#elif defined(__CUDACC__)
#define PIVLET_BUILD_CUDA _cuda
#else
#define PIVLET_BUILD_CUDA
#endif

#if defined(__CUDA_ARCH_LIST__)
#define PIVLET_BUILD_CARDS __CUDA_ARCH_LIST__
#else
#define PIVLET_BUILD_CARDS
#endif

// The user's own word, for flags that the preprocessor cannot see.
#if defined(PIVLET_VARIANT)
#define PIVLET_BUILD_VARIANT _, PIVLET_VARIANT
#else
#define PIVLET_BUILD_VARIANT
#endif

// Joins up to 36 words. MSVC's traditional preprocessor needs the extra expansion to split them.
// clang-format off
#define PIVLET_EXPAND(text) text
#define PIVLET_JOIN(...) PIVLET_EXPAND(PIVLET_PASTE(__VA_ARGS__,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,))
#define PIVLET_PASTE(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, \
                     A, B, C, D, E, F, G, H, I, J, ...)                                            \
  a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t##u##v##w##x##y##z##                   \
  A##B##C##D##E##F##G##H##I##J
// clang-format on

#define PIVLET_RELEASE v, PIVLET_VERSION_MAJOR, _, PIVLET_VERSION_MINOR, _, PIVLET_VERSION_PATCH

/// Such as v0_1_0_gcc_avx2_fma_fast_cuda800900.
#define PIVLET_BUILD                                                                               \
  PIVLET_JOIN(PIVLET_RELEASE, PIVLET_BUILD_COMPILER, PIVLET_BUILD_PROCESSOR, PIVLET_BUILD_FMA,     \
              PIVLET_BUILD_SIMD, PIVLET_BUILD_MATH, PIVLET_BUILD_EXCEPTIONS, PIVLET_BUILD_VARIANT, \
              PIVLET_BUILD_INLINING, PIVLET_BUILD_CUDA, PIVLET_BUILD_CARDS)

// How a header opens `detail`. By that word alone, nvcc before version 13 would make a second one,
// and Clang would leave the build out of its symbols.
#if defined(__clang__) && !defined(PIVLET_READ_BY_NVCC)
// clang-format off
#define PIVLET_DETAIL                                                           \
  _Pragma("clang diagnostic push")                                              \
  _Pragma("clang diagnostic ignored \"-Winline-namespace-reopened-noninline\"") \
  PIVLET_BUILD::detail                                                          \
  _Pragma("clang diagnostic pop")
// clang-format on
#else
#define PIVLET_DETAIL PIVLET_BUILD::detail
#endif

namespace pivlet {

/// The private types that pass between builds, such as those that the public ones are made of.
namespace type_detail {}

inline namespace PIVLET_BUILD {

namespace detail {
using namespace type_detail;  // NOLINT(google-build-using-namespace)
}

}  // namespace PIVLET_BUILD
}  // namespace pivlet
