// A GPU call only launches: it stays on the caller's stream, so a graph can capture it.
#include <simulator/probe.hpp>

#include "harness/checks.hpp"
#include "harness/cuda_check.hpp"

namespace pivlet_test {
namespace {

struct own_stream {
  own_stream() { require_success(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;
  ~own_stream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
};

/// Captures the call in the mode that forbids allocation, synchronisation and blocking copies.
void check_capture(const batch_case& c, int count) {
  const own_stream stream;
  const std::vector<sample> samples = make_mixed_samples(c.type, c.how, c.size, count);
  staged_call staged(c.where, c.how, to_items(samples));
  staged.arguments.stream = stream.handle;

  simulator::reset_counters();
  require_success(cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal));
  const pivlet::error error = staged.enqueue();
  cudaGraph_t graph = nullptr;
  require_success(cudaStreamEndCapture(stream.handle, &graph));
  REQUIRE_FALSE(error.failed());
  if (simulator::is_active()) {
    const simulator::call_counters calls = simulator::read_counters().calls;
    // Blocks take these, and a second launch their doubtful systems.
    const bool is_by_blocks =
        c.size.n > 32 && c.type.is_float_or_double() && c.how.options == 0 &&
        (c.how.op == operation::solve || c.how.op == operation::solve_positive_definite);
    CHECK(calls.launches == (is_by_blocks ? 2 : 1));
    CHECK(calls.allocations + calls.copies + calls.synchronizations == 0);
  }
  c.where.wait();
  CHECK(staged.nothing_was_written());

  cudaGraphExec_t executable = nullptr;
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  for (int replay = 0; replay < (c.is_fused ? 2 : 1); ++replay) {
    require_success(cudaGraphLaunch(executable, stream.handle));
    require_success(cudaStreamSynchronize(stream.handle));
    CHECK(first_fault(c.type, c.how, samples, staged.collect()) == "");
  }
  require_success(cudaGraphExecDestroy(executable));
  require_success(cudaGraphDestroy(graph));
}

TEST_CASE("a call runs on the caller's stream") {
  const own_stream stream;
  for_each_batch_case(every_operation(), sweep::few, [&](const batch_case& c) {
    if (c.size.n > (c.is_fused ? 13 : 7)) return;
    const std::vector<sample> samples = c.mixed();
    staged_call staged(c.where, c.how, to_items(samples));
    staged.arguments.stream = stream.handle;
    REQUIRE_FALSE(staged.enqueue().failed());
    require_success(cudaStreamSynchronize(stream.handle));
    CHECK(first_fault(c.type, c.how, samples, staged.collect()) == "");
  });
}

TEST_CASE("a graph captures a call, which does nothing until the graph is launched") {
  const auto check = [](const batch_case& c) {
    // One right-hand side above order 32 goes to a block first, and then to the teams.
    if (c.size.n <= 32 || c.size.columns > 1 || !takes_rhs(c.how.op))
      check_capture(c, c.is_fused ? 8 : 3);
  };
  for_each_batch_case(in_both_modes(fused_operations()), sweep::assorted, check);
  for_each_batch_case(every_operation(0, view_kind::column_major_pointers), sweep::none, check);
  for_each_batch_case(every_operation(with::orders | with::condition), sweep::none, check);
}

TEST_CASE("a graph captures a call with a workspace") {
  simulator::set_device_size(48 * 1024,
                             0);  // So that a matrix that is quick to simulate needs one.
  const request how(operation::solve, with::unchecked);
  for (const backend& where : batch_backends_for(how)) {
    const shape size{first_order_with_workspace(where, how, 2), 2};
    INFO(describe(where, how, size));
    check_capture({where, *where.type, how, size, false}, 1);
  }
  simulator::set_device_size(0, 0);
}

TEST_CASE("a failed launch is passed on, and not blamed on the next call" *
          doctest::skip(!simulator::is_active())) {
  for_each_batch_case(every_operation(), sweep::few, [](const batch_case& c) {
    if (c.size.n > 7) return;
    const std::vector<sample> samples = c.regular(3);
    const staged_call staged(c.where, c.how, to_items(samples));
    simulator::fail_next_launch(cudaErrorNoKernelImageForDevice);
    const pivlet::error error = staged.run();
    CHECK(error.code() == pivlet::error_code::cuda);
    CHECK(error.cuda_error() == static_cast<int>(cudaErrorNoKernelImageForDevice));
    CHECK(staged.nothing_was_written());

    CHECK_FALSE(staged.run().failed());
    CHECK(first_fault(c.type, c.how, samples, staged.collect()) == "");
    // Nor does a good call swallow an earlier error that the caller has yet to read.
    CHECK(cudaGetLastError() == cudaErrorNoKernelImageForDevice);
  });
}

TEST_CASE("many columns take a few launches, and few instructions each") {
  for (const request& how : in_both_modes(every_operation())) {
    // The solves are the operations with right-hand sides that take `unchecked`.
    if (!takes_rhs(how.op) || !how.described().takes(with::unchecked)) continue;
    for (const backend& where : in_float_and_double(batch_backends_for(how))) {
      constexpr shape size{3, 1'024};
      INFO(describe(where, how, size));
      const staged_call staged(where, how, to_items(make_samples(*where.type, how, size, 1)));
      simulator::reset_counters();
      REQUIRE_FALSE(staged.run().failed());
      if (!simulator::is_active()) continue;
      const auto counted = simulator::read_counters();
      CHECK(counted.calls.launches == (how.has(with::unchecked) ? 1 : 3));
      CHECK(counted.calls.allocations == 0);
      CHECK(counted.kernels.instructions() < 50 * size.columns);
    }
  }
}

}  // namespace
}  // namespace pivlet_test
