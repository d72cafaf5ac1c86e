// glm::inverse, with a thread for each matrix.
#include <cuda.h>  // glm asks it for the toolkit's version.

#include <cstddef>
#include <cstdint>
#include <glm/mat2x2.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>

#include "gpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr int threads_per_block = 128;

/// Lets the compiler use 16-byte loads and stores where the size allows, as a careful user would.
template <class T, int N>
struct alignas(N % 2 == 0 ? 16 : sizeof(T)) aligned_matrix {
  glm::mat<N, N, T> value;
};

template <class Matrix>
__global__ void invert(const Matrix* __restrict__ a, Matrix* __restrict__ x, std::int64_t count) {
  const std::int64_t index = std::int64_t{blockIdx.x} * threads_per_block + threadIdx.x;
  if (index >= count) return;
  const Matrix given = a[index];
  x[index] = Matrix{glm::inverse(given.value)};
}

template <class T, int N>
class glm_runner : public runner {
 public:
  using runner::runner;

  void run(std::size_t set) override {
    using matrix = aligned_matrix<T, N>;
    static_assert(sizeof(matrix) == sizeof(T) * N * N);
    const operands given = batch.set(set, matrix_layout::by_columns);
    const std::int64_t count = batch.job().count;
    const auto blocks = static_cast<unsigned>((count - 1) / threads_per_block + 1);
    invert<<<blocks, threads_per_block, 0, batch.stream()>>>(static_cast<const matrix*>(given.a),
                                                             static_cast<matrix*>(given.x), count);
    require(cudaGetLastError());
  }
};

template <class T, int... N>
bool add_glm(element_type type) {
  const auto takes_order = [=](int n) {
    return [=](const benchmark_case& job) {
      return job.op == operation::inverse && job.type == type && job.n == n && suits_peers(job);
    };
  };
  (contenders().push_back({"glm", takes_order(N), set_up_as<glm_runner<T, N>>()}), ...);
  return true;
}

[[maybe_unused]] const bool added = add_glm<float, 2, 3, 4>(element_type::real_float) &&
                                    add_glm<double, 2, 3, 4>(element_type::real_double);

}  // namespace
}  // namespace pivlet_benchmarks
