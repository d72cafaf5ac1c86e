// Compiled once for each element type, which the PIVLET_TEST_ macros name.
#ifdef PIVLET_TEST_NARROW
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#elif defined(PIVLET_TEST_COMPLEX)
#include <thrust/complex.h>

#include <complex>
#include <cuda/std/complex>
#endif

#include "backends/compiled_solves.hpp"
#include "family/backends/forms.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test::family {
namespace {

template <class T>
struct gpu_side : device_views {
  using element = T;
#ifdef PIVLET_TEST_COMPLEX
  using first = std::complex<typename T::value_type>;
  using second = thrust::complex<typename T::value_type>;
  using third = cuda::std::complex<typename T::value_type>;
#else
  using first = T;
  using second = T;
  using third = T;
#endif
  using workspace = pivlet::device_workspace;

  static constexpr const char* name = "gpu";
  static const memory_space& memory() { return device_memory; }
  static pivlet::gpu where(const call& c) { return pivlet::gpu{c.stream}; }
  static void wait() { require_success(cudaDeviceSynchronize()); }
};

bool link() {
#ifdef PIVLET_TEST_NARROW
  form_list<gpu_side<__half>, half_type, 0, coverage::checked>::link_every_operation();
  form_list<gpu_side<__nv_bfloat16>, bfloat16_type, 0, coverage::checked>::link<operation::solve>();
#else
  using side = gpu_side<PIVLET_TEST_ELEMENT>;
  form_list<side, PIVLET_TEST_TYPE, 0, coverage::PIVLET_TEST_COVERAGE>::link_every_operation();
#endif
#ifdef PIVLET_TEST_STATIC_ORDER
  link_static_order<side, PIVLET_TEST_TYPE, PIVLET_TEST_STATIC_ORDER>();
  link_static_order<side, PIVLET_TEST_TYPE, PIVLET_TEST_STATIC_ORDER + 1>();
#endif
  return true;
}

[[maybe_unused]] const bool is_linked = link();

}  // namespace
}  // namespace pivlet_test::family
