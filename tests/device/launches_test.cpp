// What a call asks of the CUDA runtime. Only the simulator can tell, so a real GPU skips these.
#include <simulator/probe.hpp>

#include "backends/gpu.hpp"
#include "support/checks.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test {
namespace {

backend<float> gpu() { return batch_backends<float>().at(0); }

TEST_CASE("a call is one launch, with no allocation, copy or synchronisation" *
          doctest::skip(!simulator::is_active())) {
  for (const shape size : assorted_shapes()) {
    for (const setup& how : both_modes()) {
      INFO(describe("gpu", size, how));
      const staged_call<float> staged(gpu(), make_mixed_problem<float>(size, 8), how);
      simulator::reset_counters();
      REQUIRE_FALSE(enqueue(nullptr, staged.arguments).failed());
      const auto calls = simulator::read_counters().calls;
      CHECK(calls.launches == 1);
      CHECK(calls.allocations == 0);
      CHECK(calls.copies == 0);
      CHECK(calls.synchronizations == 0);
    }
  }
}

TEST_CASE("a packed batch moves each sector once, and stays out of local memory" *
          doctest::skip(!simulator::is_active())) {
  constexpr int count = 64;
  for (const shape size : shapes({2, 3, 4, 6, 8, 12, 16, 24, 32})) {
    for (const setup& how : both_modes()) {
      INFO(describe("gpu", size, how));
      const staged_call<float> staged(gpu(), make_problem<float>(size, count), how);
      simulator::reset_counters();
      REQUIRE_FALSE(enqueue(nullptr, staged.arguments).failed());
      const auto kernels = simulator::read_counters().kernels;

      constexpr int floats_per_sector = 8;
      const int inputs = size.n * size.n + (size.op == operation::solve ? size.n : 0);
      CHECK(kernels.global_load_sectors == count * inputs / floats_per_sector);
      const auto status_sectors = kernels.warps;
      CHECK(kernels.global_store_sectors <=
            count * size.n * size.columns / floats_per_sector + status_sectors);
      CHECK(kernels.function_calls == 0);
      CHECK(kernels.instructions(simulator::instruction_class::local_memory) == 0);
    }
  }
}

simulator::kernel_counters count_packed_solve(int n, int count, layout order, setup how) {
  how.views = order == layout::row_major ? view_types::row_major : view_types::column_major;
  how.a = order;
  const staged_call<float> staged(gpu(), make_problem<float>(shape::solve(n), count), how);
  simulator::reset_counters();
  REQUIRE_FALSE(enqueue(nullptr, staged.arguments).failed());
  return simulator::read_counters().kernels;
}

TEST_CASE(
    "every order moves whole sectors, by rows or by columns, and the main ones meet few conflicts" *
    doctest::skip(!simulator::is_active())) {
  constexpr int count = 32;
  for (const int n : {4, 8, 9, 11, 13, 16, 18, 22, 27, 31, 32}) {
    for (const layout order : {layout::row_major, layout::column_major}) {
      for (const setup& how : both_modes()) {
        INFO(describe("gpu", shape::solve(n), how), ", layout ", static_cast<int>(order));
        const auto kernels = count_packed_solve(n, count, order, how);
        const double sectors = count * (n * n + n) / 8.0;
        CHECK(static_cast<double>(kernels.global_load_sectors) < 1.04 * sectors);
        CHECK(kernels.function_calls == 0);
        if ((n & (n - 1)) != 0) continue;
        // Above order 8 the check stores rows in their pivots' order, which the data decide.
        const bool scatters = how.checked && n > 8;
        CHECK(kernels.shared_conflicts <= (scatters ? kernels.shared_wavefronts / 25 : 0));
      }
    }
  }
}

TEST_CASE("a failed launch is passed on, and not blamed on the next call" *
          doctest::skip(!simulator::is_active())) {
  const problem<float> batch = make_problem<float>(shape::solve(4), 3);
  const staged_call<float> staged(gpu(), batch);

  simulator::fail_next_launch(cudaErrorNoKernelImageForDevice);
  const pivlet::error error = gpu().run(staged.arguments);
  CHECK(error.code() == pivlet::error_code::cuda);
  CHECK(error.cuda_error() == static_cast<int>(cudaErrorNoKernelImageForDevice));
  CHECK(staged.nothing_was_written());

  CHECK_FALSE(gpu().run(staged.arguments).failed());
  CHECK(first_fault(batch, staged.collect()) == "");
  // Nor does a good call swallow an earlier error that the caller has yet to read.
  CHECK(cudaGetLastError() == cudaErrorNoKernelImageForDevice);
}

}  // namespace
}  // namespace pivlet_test
