// glm, and a memory copy.
#define GLM_FORCE_INTRINSICS  // Its SIMD code is off by default.

#include <algorithm>
#include <cstring>
#include <glm/matrix.hpp>

#include "cpu/contenders/forms.hpp"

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

template <class T, int N>
task set_up_glm(const batch& data) {
  using matrix = glm::mat<N, N, T, fastest_qualifier<T, N>>;
  static_assert(sizeof(matrix) == N * N * sizeof(T));
  return [data] {
    const auto* const a = static_cast<const matrix*>(data.a);
    std::transform(a, a + data.job.count, static_cast<matrix*>(data.x),
                   [](const matrix& each) { return glm::inverse(each); });
  };
}

template <class T, int... Orders>
void add_glm() {
  (contenders().push_back(
       {"glm", role::peer, fits_form<operation::inverse, T, Orders, 1>, set_up_glm<T, Orders>}),
   ...);
}

/// Reads half of the job's bytes from its matrices, and writes as many.
task set_up_copy(const batch& data) {
  return [from = data.a, to = std::make_shared<buffer>(data.job.moved_bytes() / 2)] {
    std::memcpy(to->data(), from, to->bytes());
  };
}

std::string describe() {
  return std::string(instruction_set) + "; " PIVLET_BUILT_WITH "; glm " +
         std::to_string(GLM_VERSION_MAJOR) + "." + std::to_string(GLM_VERSION_MINOR) + "." +
         std::to_string(GLM_VERSION_PATCH);
}

[[maybe_unused]] const bool added = [] {
  add_glm<float, 2, 3, 4>();
  add_glm<double, 2, 3, 4>();
  const auto can_copy = [](const benchmark_case& job) {
    return job.moved_bytes() / 2 <= job.a_bytes();
  };
  contenders().push_back({"copy", role::floor, can_copy, set_up_copy});
  descriptions().push_back(describe);
  return true;
}();

}  // namespace
}  // namespace pivlet_benchmarks
