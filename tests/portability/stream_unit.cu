#include <pivlet/instantiate.hpp>

#include "stream_unit.hpp"

PIVLET_EXTERN(gpu, determinant, float);

namespace pivlet_test {
namespace {

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
constexpr bool is_per_thread = true;
#else
constexpr bool is_per_thread = false;
#endif

pivlet::error launch(pivlet::gpu where, float* data) {
  return pivlet::identity(where, pivlet::device_matrices<2, 2>(data, 1), pivlet::ignore_status);
}

pivlet::error call_copy(pivlet::gpu where, float* data) {
  return pivlet::determinant(where, pivlet::device_matrices(data, 1, 2, 2),
                             pivlet::device_array(data + 4, 1), pivlet::ignore_status);
}

[[maybe_unused]] const bool is_enlisted = enlist({is_per_thread, launch, call_copy});

}  // namespace
}  // namespace pivlet_test
