// glm, and a memory copy.
#define GLM_FORCE_INTRINSICS  // Its SIMD code is off by default.

#include <algorithm>
#include <cstring>
#include <glm/matrix.hpp>

#include "cpu/contenders.hpp"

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

/// glm reads a row-major matrix as its transpose, and so writes its inverse row-major.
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
  add_copies<operation::solve, float, double, complex_float, complex_double>(all);
  add_copies<operation::inverse, float, double, complex_float, complex_double>(all);
  add_copies<operation::cholesky, float, double>(all);
}

std::string describe_build() {
  return std::string(instruction_set) + "; " PIVLET_BUILT_WITH "; Eigen " + eigen_version() +
         "; glm " + std::to_string(GLM_VERSION_MAJOR) + "." + std::to_string(GLM_VERSION_MINOR) +
         "." + std::to_string(GLM_VERSION_PATCH) + "; " + lapack_version();
}

}  // namespace pivlet_benchmarks
