// A null stream must mean what the caller's own flags say, in any link order. This file stands in
// for CUDA's two launch functions and for a compiled copy, and notes the stream that they get.
#include <cstdio>
#include <pivlet/instantiate.hpp>
#include <vector>

#include "stream_unit.hpp"

namespace pivlet_test {
namespace {

cudaStream_t stream_used = nullptr;

cudaError_t note_stream(cudaStream_t given, cudaStream_t for_null) {
  stream_used = given != nullptr ? given : for_null;
  return cudaSuccess;
}

std::vector<stream_unit>& units() {
  static std::vector<stream_unit> all;
  return all;
}

bool passes(const stream_unit& unit, cudaStream_t given, cudaStream_t expected) {
  bool passed = true;
  for (const auto call : {unit.launch, unit.call_copy}) {
    float data[5] = {};
    stream_used = nullptr;
    if (!call(pivlet::gpu{given}, data) && stream_used == expected) continue;
    std::printf("%s from the %s unit: stream %p, not %p\n",
                call == unit.launch ? "a launch" : "a call to a copy",
                unit.is_per_thread ? "per-thread" : "legacy", static_cast<void*>(stream_used),
                static_cast<void*>(expected));
    passed = false;
  }
  return passed;
}

}  // namespace

bool enlist(const stream_unit& one) {
  units().push_back(one);
  return true;
}

}  // namespace pivlet_test

// NOLINTBEGIN(readability-*): CUDA's names.
extern "C" cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t,
                                        cudaStream_t stream) {
  return pivlet_test::note_stream(stream, cudaStreamLegacy);
}

extern "C" cudaError_t cudaLaunchKernel_ptsz(const void*, dim3, dim3, void**, size_t,
                                             cudaStream_t stream) {
  return pivlet_test::note_stream(stream, cudaStreamPerThread);
}
// NOLINTEND(readability-*)

// A copy may have been built either way, so a null stream is right for neither caller.
PIVLET_COPY(gpu, determinant, float);
pivlet::error PIVLET_COPY_NAME(determinant)(pivlet::gpu on, const float* /*type*/,
                                            const void* /*call*/) {
  pivlet_test::note_stream(on.stream, nullptr);
  return {};
}

int main() {
  using pivlet_test::passes;
  const auto& units = pivlet_test::units();
  cudaStream_t own = nullptr;
  bool passed = units.size() == 2 && units[0].is_per_thread != units[1].is_per_thread &&
                cudaStreamCreate(&own) == cudaSuccess;
  for (const auto& unit : units) {
    cudaStream_t for_null = unit.is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    passed = passes(unit, nullptr, for_null) && passed;
    passed = passes(unit, own, own) && passed;
  }
  return passed ? 0 : 1;
}
