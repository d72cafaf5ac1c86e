// Compiled once for each element type, which the PIVLET_TEST_ macros name.
#include <complex>

#ifdef PIVLET_TEST_NARROW
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include "backends/views.hpp"
#include "cholesky/backends/batch.hpp"
#include "cholesky/backends/by_value.hpp"
#include "pivlet/instantiate.hpp"

#ifdef PIVLET_TEST_INSTANTIATE  // For calls_test.cpp.
PIVLET_INSTANTIATE(cpu, cholesky, PIVLET_TEST_ELEMENT);
PIVLET_INSTANTIATE(cpu, cholesky_solve, PIVLET_TEST_ELEMENT);
PIVLET_INSTANTIATE(cpu, solve_positive_definite, PIVLET_TEST_ELEMENT);
PIVLET_INSTANTIATE(cpu, inverse_positive_definite, PIVLET_TEST_ELEMENT);
PIVLET_INSTANTIATE(cpu, logdet_positive_definite, PIVLET_TEST_ELEMENT);
PIVLET_INSTANTIATE(cpu, solve_positive_definite_vjp, PIVLET_TEST_ELEMENT);
#endif

namespace pivlet_test::cholesky {
namespace {

using element = PIVLET_TEST_ELEMENT;
constexpr const element_type* type = &family::PIVLET_TEST_TYPE;

struct cpu_side : host_views {
  using where = pivlet::cpu;
  using workspace = pivlet::host_workspace;
  static void wait() {}
};

template <int Order, int Columns>
struct value_runner {
  using element = cholesky::element;

  template <operation Op, variant Options, bool IsPacked>
  static void run(const call& c) {
    for (int64_t index = 0; index < c.a.count; ++index)
      value_call<element, Order, Columns>::template run_item<Op, Options, IsPacked>(c, index);
  }
};

bool link() {
  link_backend<batch_runner<cpu_side, element>, every_operation, PIVLET_TEST_VARIANTS>(
      {"cpu", type, &host_memory, 0, pivlet::largest_order});
#ifdef PIVLET_TEST_STATIC_ORDER
  constexpr int n = PIVLET_TEST_STATIC_ORDER;
  link_backend<batch_runner<cpu_side, element, n>, every_operation,
               set_of(variant::plain, variant::damped)>(
      {"cpu, static order", type, &host_memory, n, n});
#endif
#ifdef PIVLET_TEST_VALUE_ORDER
  constexpr int order = PIVLET_TEST_VALUE_ORDER;
  constexpr int columns = order > 4 ? 2 : 1;
  link_backend<value_runner<order, columns>, every_operation,
               set_of(variant::plain, variant::damped, variant::unchecked)>(
      {"by value", type, &host_memory, order, order, columns});
#endif
  return true;
}

[[maybe_unused]] const bool is_linked = link();

}  // namespace
}  // namespace pivlet_test::cholesky
