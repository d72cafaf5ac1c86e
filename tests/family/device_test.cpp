// What only the GPU side has: graphs, and CUDA's complex types.
#include <simulator/probe.hpp>

#include <algorithm>

#include "family/support/checks.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test::family {
namespace {

/// Captures the call in the mode that forbids allocation, synchronisation and blocking copies.
void check_capture(const backend& where, const request& how, shape size, int count) {
  INFO(describe(where, how, size));
  const std::vector<sample> samples = make_mixed_samples(*where.type, how, size, count);
  staged_call staged(where, how, to_items(samples));
  cudaStream_t& stream = staged.arguments.stream;
  require_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  simulator::reset_counters();
  require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const pivlet::error error = staged.enqueue();
  cudaGraph_t graph = nullptr;
  require_success(cudaStreamEndCapture(stream, &graph));
  REQUIRE_FALSE(error.failed());
  if (simulator::is_active()) {
    const simulator::call_counters calls = simulator::read_counters().calls;
    CHECK(calls.launches == 1);
    CHECK(calls.allocations + calls.copies + calls.synchronizations == 0);
  }
  where.wait();
  CHECK(staged.nothing_was_written());

  cudaGraphExec_t executable = nullptr;
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  require_success(cudaGraphLaunch(executable, stream));
  require_success(cudaStreamSynchronize(stream));
  CHECK(first_fault(*where.type, how, samples, staged.collect()) == "");
  require_success(cudaGraphExecDestroy(executable));
  require_success(cudaGraphDestroy(graph));
  require_success(cudaStreamDestroy(stream));
}

TEST_CASE("a graph captures every operation as one launch") {
  for (const unsigned options : {0U, with::orders | with::condition}) {
    for (request how : every_operation(options)) {
      if (options == 0) how.views = view_kind::row_major_pointers;
      for (const backend& where : batch_backends_for(how)) {
        for (const int n : assorted_orders(where)) check_capture(where, how, {n, 2}, 3);
      }
    }
  }
}

TEST_CASE("a graph captures a call with a workspace") {
  const request how(operation::solve, with::unchecked);
  for (const backend& where : batch_backends_for(how)) {
    if (where.type != &complex_double_type) continue;  // It is the first to need one.
    check_capture(where, how, {first_order_with_workspace(where, how, 2), 2}, 1);
  }
}

TEST_CASE("one call can mix std::complex, thrust::complex and cuda::std::complex") {
  for (request how : every_operation()) {
    how.views = view_kind::three_complexes;
    for (const backend& where : batch_backends_for(how)) {
      for (const int n : {3, 7}) {
        run_and_check(where, how, make_mixed_samples(*where.type, how, {n, 2}, 5));
      }
    }
  }
}

TEST_CASE("a solve with lu_factor's dense factors is spared the inverse that others need") {
  constexpr int n = 24;
  for (const backend& where : batch_backends_for(operation::lu_solve)) {
    if (where.type != &float_type) continue;
    generator random(1);
    const answer factors =
        run_one(where, operation::lu_factor, {gaussian(float_type, n, n, random)});
    item given{factors.values, gaussian(float_type, n, 1, random), factors.pivots};
    const auto count = [&](transposition transpose) {
      request how(operation::lu_solve);
      how.transpose = transpose;
      simulator::reset_counters();
      CHECK(run_one(where, how, given).status == status::ok);
      return simulator::read_counters().kernels.instructions();
    };
    const auto sealed = std::max(count(transposition::none), count(transposition::transposed));
    given.a(n - 1, n - 2) = float_type.rounded(1.001L * given.a(n - 1, n - 2));
    const auto altered = count(transposition::none);
    if (simulator::is_active()) CHECK(3 * sealed < altered);
  }
}

}  // namespace
}  // namespace pivlet_test::family
