// The calls of the LU family that no other folder compiles for the CPU: in __half, the pair, and
// under fast math, all but the solves and inverses.
#ifdef PIVLET_TEST_NARROW
#include <cuda_fp16.h>
#endif

#include "family/backends/forms.hpp"

namespace pivlet_test::family {
namespace {

struct cpu_side : host_views {
  using element = PIVLET_TEST_ELEMENT;
  using first = element;
  using second = element;
  using third = element;
  using workspace = pivlet::host_workspace;

  static constexpr const char* name = "cpu";
  static const memory_space& memory() { return host_memory; }
  static pivlet::cpu where(const call& /*c*/) { return {}; }
  static void wait() {}
};

bool link() {
  using forms = form_list<cpu_side, PIVLET_TEST_TYPE, 0, coverage::checked>;
  forms::link<operation::lu_factor, operation::lu_solve>();
#ifndef PIVLET_TEST_NARROW
  forms::link<operation::determinant, operation::triangular>();
#endif
  return true;
}

[[maybe_unused]] const bool is_linked = link();

}  // namespace
}  // namespace pivlet_test::family
