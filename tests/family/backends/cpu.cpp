// Compiled once for each element type, which the PIVLET_TEST_ macros name.
#include <complex>

#ifdef PIVLET_TEST_NARROW
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "backends/compiled_solves.hpp"
#include "family/backends/forms.hpp"

namespace pivlet_test::family {
namespace {

template <class T>
struct cpu_side : host_views {
  using element = T;
  using first = T;
  using second = T;
  using third = T;
  using workspace = pivlet::host_workspace;

  static constexpr const char* name = "cpu";
  static const memory_space& memory() { return host_memory; }
  static pivlet::cpu where(const call& c) { return pivlet::cpu{c.threads}; }
  static void wait() {}
};

bool link() {
#ifdef PIVLET_TEST_NARROW
  form_list<cpu_side<__nv_bfloat16>, bfloat16_type, 0, coverage::checked>::link_every_operation();
  form_list<cpu_side<__half>, half_type, 0, coverage::checked>::link<operation::solve>();
#else
  using side = cpu_side<PIVLET_TEST_ELEMENT>;
  form_list<side, PIVLET_TEST_TYPE, 0, coverage::PIVLET_TEST_COVERAGE>::link_every_operation();
#endif
#ifdef PIVLET_TEST_STATIC_ORDER
  link_static_order<side, PIVLET_TEST_TYPE, PIVLET_TEST_STATIC_ORDER>();
#endif
  return true;
}

[[maybe_unused]] const bool is_linked = link();

}  // namespace
}  // namespace pivlet_test::family
