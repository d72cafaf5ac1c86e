// glm, LAPACK from OpenBLAS, and a memory copy.
#define GLM_FORCE_INTRINSICS  // Its SIMD code is off by default.

#include <algorithm>
#include <cstring>
#include <glm/matrix.hpp>

#include "cpu/contenders.hpp"

#if PIVLET_HAS_OPENBLAS
// Fortran's interface, since LAPACKE would add a scan for NaN and an allocation to each call.
using gesv_routine = void(const int* n, const int* sides, void* a, const int* a_stride, int* pivots,
                          void* b, const int* b_stride, int* info);
using getrf_routine = void(const int* rows, const int* columns, void* a, const int* stride,
                           int* pivots, int* info);
using getri_routine = void(const int* n, void* a, const int* stride, const int* pivots, void* work,
                           const int* work_length, int* info);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
gesv_routine sgesv_, dgesv_, cgesv_, zgesv_;
getrf_routine sgetrf_, dgetrf_, cgetrf_, zgetrf_;
getri_routine sgetri_, dgetri_, cgetri_, zgetri_;
void openblas_set_num_threads(int threads);
char* openblas_get_config();
}
// NOLINTEND(readability-identifier-naming)
#endif

namespace pivlet_benchmarks {
namespace {

constexpr const char* instruction_set =
#if defined(__AVX512F__)
    "AVX-512";
#elif defined(__AVX2__)
    "AVX2";
#elif defined(__SSE2__)
    "SSE2";
#elif defined(__ARM_NEON)
    "NEON";
#else
    "no SIMD";
#endif

/// Only an aligned 4x4 float matrix has a SIMD inverse.
template <class T, int N>
constexpr glm::qualifier fastest_qualifier =
#if GLM_CONFIG_ALIGNED_GENTYPES
    N == 4 && std::is_same_v<T, float> ? glm::aligned_highp :
#endif
                                       glm::packed_highp;

/// glm and LAPACK read a row-major matrix as its transpose, and so write its inverse row-major.
template <class T, int N>
void invert_by_glm(const batch& data) {
  using matrix = glm::mat<N, N, T, fastest_qualifier<T, N>>;
  static_assert(sizeof(matrix) == N * N * sizeof(T));
  const auto* const a = static_cast<const matrix*>(data.a);
  std::transform(a, a + data.count, static_cast<matrix*>(data.output),
                 [](const matrix& item) { return glm::inverse(item); });
}

template <class T, int... Orders>
void add_glm(contender_list& all, orders<Orders...> /*compiled*/) {
  (all.push_back(
       {"glm", role::peer, operation::inverse, type_of<T>, Orders, invert_by_glm<T, Orders>}),
   ...);
}

#if PIVLET_HAS_OPENBLAS
/// gesv overwrites its inputs, which the others must keep. So it pays for a plain copy into memory
/// that stays in the cache, but not for a change of layout.
template <class T, gesv_routine& Gesv>
void solve_by_lapack(const batch& data) {
  const int n = data.n;
  const int sides = 1;
  std::vector<T> factors(static_cast<std::size_t>(n * n));
  std::vector<int> pivots(static_cast<std::size_t>(n));
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const x = static_cast<T*>(data.output) + i * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, factors.data());
    std::copy_n(static_cast<const T*>(data.b) + i * n, n, x);
    int info = 0;
    Gesv(&n, &sides, factors.data(), &n, pivots.data(), x, &n, &info);
  }
}

template <class T, getrf_routine& Getrf, getri_routine& Getri>
void invert_by_lapack(const batch& data) {
  constexpr int block_size = 64;  // getri's own.
  const int n = data.n;
  const int work_length = n * block_size;
  std::vector<T> work(static_cast<std::size_t>(work_length));
  std::vector<int> pivots(static_cast<std::size_t>(n));
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const inverse = static_cast<T*>(data.output) + i * n * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, inverse);
    int info = 0;
    Getrf(&n, &n, inverse, &n, pivots.data(), &info);
    Getri(&n, inverse, &n, pivots.data(), work.data(), &work_length, &info);
  }
}

template <class T, gesv_routine& Gesv, getrf_routine& Getrf, getri_routine& Getri>
void add_lapack(contender_list& all) {
  all.push_back({"lapack", role::column_major_peer, operation::solve, type_of<T>, any_order,
                 solve_by_lapack<T, Gesv>});
  all.push_back({"lapack", role::peer, operation::inverse, type_of<T>, any_order,
                 invert_by_lapack<T, Getrf, Getri>});
}
#endif

/// Reads half of the job's bytes and writes the other half.
template <operation Op, class T>
void copy(const batch& data) {
  const benchmark_case job{Op, type_of<T>, data.n, data_kind::gaussian, data.count};
  std::memcpy(data.output, data.a, job.moved_bytes() / 2);
}

template <operation Op, class... Types>
void add_copies(contender_list& all) {
  (all.push_back({"copy", role::floor, Op, type_of<Types>, any_order, copy<Op, Types>}), ...);
}

}  // namespace

void add_others(contender_list& all) {
  using complex_float = std::complex<float>;
  using complex_double = std::complex<double>;
  add_glm<float>(all, orders<2, 3, 4>{});
  add_glm<double>(all, orders<2, 3, 4>{});
#if PIVLET_HAS_OPENBLAS
  openblas_set_num_threads(1);
  add_lapack<float, sgesv_, sgetrf_, sgetri_>(all);
  add_lapack<double, dgesv_, dgetrf_, dgetri_>(all);
  add_lapack<complex_float, cgesv_, cgetrf_, cgetri_>(all);
  add_lapack<complex_double, zgesv_, zgetrf_, zgetri_>(all);
#endif
  add_copies<operation::solve, float, double, complex_float, complex_double>(all);
  add_copies<operation::inverse, float, double, complex_float, complex_double>(all);
}

std::string describe_build() {
#if PIVLET_HAS_OPENBLAS
  const std::string lapack = openblas_get_config();
#else
  const std::string lapack = "no OpenBLAS";
#endif
  return std::string(instruction_set) + "; " PIVLET_BUILT_WITH "; Eigen " + eigen_version() +
         "; glm " + std::to_string(GLM_VERSION_MAJOR) + "." + std::to_string(GLM_VERSION_MINOR) +
         "." + std::to_string(GLM_VERSION_PATCH) + "; " + lapack;
}

}  // namespace pivlet_benchmarks
