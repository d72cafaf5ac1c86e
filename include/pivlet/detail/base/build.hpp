// Names the way in which this file is being compiled, as PIVLET_BUILD. All of pivlet's functions
// are in an inline namespace of that name, so the linker never takes one file's copy for that of a
// file with other flags. The public types are outside it, so they pass between such files.
//
// Every macro that an `#if` in pivlet reads must change that name, which `scripts/check-compilers`
// checks. So must any flag that changes results or calls, if a macro shows it. The exception is
// __CUDA_ARCH__: a kernel's name has to be the same in all of nvcc's passes.
#pragma once

#include "pivlet/version.hpp"

// nvcc defines __NVCC__ for a .cpp file too, though it hands that straight to the host's compiler.
#if defined(__NVCC__) && defined(__CUDACC__)
#define PIVLET_READ_BY_NVCC
#endif

// Clang lacks GCC's extensions when it stands in for MSVC.
#if defined(__clang__) && defined(__GNUC__)
#define PIVLET_BUILD_COMPILER _clang
#elif defined(__clang__)
#define PIVLET_BUILD_COMPILER _clangcl
#elif defined(__GNUC__)
#define PIVLET_BUILD_COMPILER _gcc, __GNUC__
#else
#define PIVLET_BUILD_COMPILER
#endif

#if defined(__AVX512VL__)
#define PIVLET_BUILD_PROCESSOR _avx512vl
#elif defined(__AVX512F__)
#define PIVLET_BUILD_PROCESSOR _avx512
#elif defined(__AVX2__)
#define PIVLET_BUILD_PROCESSOR _avx2
#elif defined(__AVX__)
#define PIVLET_BUILD_PROCESSOR _avx
#elif defined(__SSE4_2__)
#define PIVLET_BUILD_PROCESSOR _sse42
#elif defined(__SSE4_1__)
#define PIVLET_BUILD_PROCESSOR _sse41
#elif defined(__SSSE3__)
#define PIVLET_BUILD_PROCESSOR _ssse3
#elif defined(__SSE3__)
#define PIVLET_BUILD_PROCESSOR _sse3
#elif defined(__SSE2__)
#define PIVLET_BUILD_PROCESSOR _sse2
#elif defined(__ARM_FEATURE_SVE)
#define PIVLET_BUILD_PROCESSOR _sve
#elif defined(__ARM_NEON)
#define PIVLET_BUILD_PROCESSOR _neon
#else
#define PIVLET_BUILD_PROCESSOR
#endif

// The second is another set of fused instructions, such as AMD's FMA4.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define PIVLET_BUILD_FMA _fma
#elif defined(__FP_FAST_FMA)
#define PIVLET_BUILD_FMA _fused
#else
#define PIVLET_BUILD_FMA
#endif

// -mfpmath=387 keeps extra bits between operations.
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#define PIVLET_BUILD_PRECISION _x87
#else
#define PIVLET_BUILD_PRECISION
#endif

#if defined(PIVLET_NO_SIMD)
#define PIVLET_BUILD_SIMD _scalar
#else
#define PIVLET_BUILD_SIMD
#endif

// Which of the CPU's kernels a batch with a run-time order compiles: see
// docs/reference/installing.md.
#if !defined(PIVLET_CPU_KERNELS)
#define PIVLET_CPU_KERNELS 2
#endif
#if PIVLET_CPU_KERNELS < 2
#define PIVLET_BUILD_KERNELS _kernels, PIVLET_CPU_KERNELS
#else
#define PIVLET_BUILD_KERNELS
#endif

// With -O0, -Os or -fno-inline.
#if defined(__NO_INLINE__) || defined(__OPTIMIZE_SIZE__)
#define PIVLET_HOST_AVOIDS_INLINING
#define PIVLET_BUILD_INLINING _unforced
#else
#define PIVLET_BUILD_INLINING
#endif

// The parts of -ffast-math that change results. Each can be given alone.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define PIVLET_HOST_HAS_LOOSE_MATH
#define PIVLET_BUILD_FINITE _finite
#else
#define PIVLET_BUILD_FINITE
#endif

#if defined(__ASSOCIATIVE_MATH__)  // It needs -fno-signed-zeros.
#define PIVLET_HOST_HAS_LOOSE_MATH
#define PIVLET_BUILD_SUMS _associative
#elif defined(__NO_SIGNED_ZEROS__)
#define PIVLET_BUILD_SUMS _unsignedzeros
#else
#define PIVLET_BUILD_SUMS
#endif

#if defined(__RECIPROCAL_MATH__)
#define PIVLET_BUILD_DIVISION _reciprocal
#else
#define PIVLET_BUILD_DIVISION
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#define PIVLET_HOST_HAS_LOOSE_MATH
#define PIVLET_BUILD_MATH _fast
#else
#define PIVLET_BUILD_MATH PIVLET_BUILD_FINITE, PIVLET_BUILD_SUMS, PIVLET_BUILD_DIVISION
#endif

#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && !defined(__CUDACC_RTC__)
#define PIVLET_HAS_EXCEPTIONS
#define PIVLET_BUILD_EXCEPTIONS
#else
#define PIVLET_BUILD_EXCEPTIONS _nothrow
#endif

#if defined(__CUDACC_RTC__)
#define PIVLET_BUILD_TOOLKIT _nvrtc, __CUDACC_VER_MAJOR__, _, __CUDACC_VER_MINOR__
#elif defined(PIVLET_READ_BY_NVCC)
#define PIVLET_BUILD_TOOLKIT _nvcc, __CUDACC_VER_MAJOR__, _, __CUDACC_VER_MINOR__
#else
#define PIVLET_BUILD_TOOLKIT
#endif

// With -G, kernels are not optimised.
#if defined(__CUDACC_DEBUG__)
#define PIVLET_BUILD_DEBUG _debug
#else
#define PIVLET_BUILD_DEBUG
#endif

// With --default-stream per-thread, CUDA's header renames cudaLaunchKernel, and a null stream is
// the thread's own. A CUDA file reads that header before its first line, so the header's own macro
// is asked: a later #define of CUDA_API_PER_THREAD_DEFAULT_STREAM changes nothing.
#if defined(__CUDACC__) && defined(__CUDART_API_PER_THREAD_DEFAULT_STREAM)
#define PIVLET_HAS_PER_THREAD_STREAM
#define PIVLET_BUILD_STREAM _perthread
#else
#define PIVLET_BUILD_STREAM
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

// Joined apart, to leave room for a long list of cards.
#define PIVLET_BUILD_FLAGS                                                                         \
  PIVLET_JOIN(PIVLET_RELEASE, PIVLET_BUILD_COMPILER, PIVLET_BUILD_PROCESSOR, PIVLET_BUILD_FMA,     \
              PIVLET_BUILD_PRECISION, PIVLET_BUILD_SIMD, PIVLET_BUILD_MATH,                        \
              PIVLET_BUILD_EXCEPTIONS, PIVLET_BUILD_VARIANT, PIVLET_BUILD_INLINING,                \
              PIVLET_BUILD_STREAM, PIVLET_BUILD_TOOLKIT, PIVLET_BUILD_DEBUG, PIVLET_BUILD_KERNELS, \
              PIVLET_BUILD_CUDA)

/// Such as v0_1_0_gcc12_avx2_fma_fast_nvcc13_0_cuda800900.
#define PIVLET_BUILD PIVLET_JOIN(PIVLET_BUILD_FLAGS, PIVLET_BUILD_CARDS)

// Public calls lie between the first pair, and private code between the second, as in
// PIVLET_NAMESPACE_BEGIN(detail::lu). Public types lie in `namespace pivlet` itself.
#define PIVLET_API_BEGIN \
  namespace pivlet {     \
  inline namespace PIVLET_BUILD {
#define PIVLET_API_END \
  }                    \
  }
#define PIVLET_NAMESPACE_BEGIN(name) \
  PIVLET_API_BEGIN                   \
  namespace name {
#define PIVLET_NAMESPACE_END \
  }                          \
  PIVLET_API_END

/// The private types that pass between builds, such as those that the public ones are made of.
namespace pivlet::type_detail {}

PIVLET_NAMESPACE_BEGIN(detail)
using namespace type_detail;  // NOLINT(google-build-using-namespace)
PIVLET_NAMESPACE_END
