#include "gpu/contenders/cusolverdx/build.hpp"

#include <doctest/doctest.h>

namespace pivlet_benchmarks::cusolverdx {

TEST_CASE("cuSolverDx's kernels compile and link without a GPU") {
  const request requests[] = {
      {{operation::inverse, element_type::real_float, 4}, execution::thread, 90},
      {{operation::svd, element_type::real_float, 8}, execution::block, 90},
      {{operation::solve, element_type::real_double, 32}, execution::block, 80},
      {{operation::solve, element_type::complex_float, 7}, execution::block, 90}};
  for (const request& wanted : requests) {
    const std::string cubin = build_kernel(wanted, shape_for(wanted));
    CHECK(cubin.substr(1, 3) == "ELF");
    CHECK(cubin.find(kernel_name) != std::string::npos);
  }
}

}  // namespace pivlet_benchmarks::cusolverdx
