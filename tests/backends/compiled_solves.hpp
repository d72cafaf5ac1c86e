// The real solves have a kernel for each small order, and are the slowest routines to compile. The
// programs that are built with the default flags share one copy.
#pragma once

#include "pivlet/instantiate.hpp"

#if defined(PIVLET_TEST_TUNED_ONLY)
// The other routes would take most of the time to compile, and the program never reaches them.
#define PIVLET_TEST_WITHOUT(name, T, chosen_mode, chosen_route)                                \
  template <>                                                                                  \
  inline error run_route<routine<name##_operation, T, mode::chosen_mode>, route::chosen_route, \
                         dynamic_extent, gpu>(gpu, const job<T>&, workspace_request) {         \
    return make_error::invalid_argument("a", "expected an order that is tuned, got another");  \
  }
#define PIVLET_TEST_ONLY_TUNED(T, chosen_mode)        \
  PIVLET_TEST_WITHOUT(solve, T, chosen_mode, teams)   \
  PIVLET_TEST_WITHOUT(solve, T, chosen_mode, blocks)  \
  PIVLET_TEST_WITHOUT(inverse, T, chosen_mode, teams) \
  PIVLET_TEST_WITHOUT(inverse, T, chosen_mode, lanes)
namespace pivlet::PIVLET_DETAIL {
PIVLET_TEST_ONLY_TUNED(float, checked)
PIVLET_TEST_ONLY_TUNED(float, unchecked)
PIVLET_TEST_ONLY_TUNED(double, checked)
PIVLET_TEST_ONLY_TUNED(double, unchecked)
}  // namespace pivlet::PIVLET_DETAIL
#elif defined(PIVLET_TEST_VARIANT) && !defined(PIVLET_TEST_LINKS_SOLVES)
// A variant compiles its own.
#elif defined(__CUDACC__)
PIVLET_EXTERN(gpu, solve, float);
PIVLET_EXTERN(gpu, solve, double);
#else
PIVLET_EXTERN(cpu, solve, float);
PIVLET_EXTERN(cpu, solve, double);
#endif
