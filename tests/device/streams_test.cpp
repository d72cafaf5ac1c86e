// A GPU call only launches: it stays on the caller's stream, so a graph can capture it.
#include "backends/gpu.hpp"
#include "support/checks.hpp"
#include "support/cuda_check.hpp"

namespace pivlet_test {
namespace {

struct own_stream {
  own_stream() { require_success(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
  own_stream(const own_stream&) = delete;
  own_stream& operator=(const own_stream&) = delete;
  ~own_stream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
};

template <class T>
backend<T> gpu() {
  return batch_backends<T>().at(0);
}

TEST_CASE_TEMPLATE("a call runs on the caller's stream", T, float, double) {
  const own_stream stream;
  for (const shape size : shapes({4, 13})) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    const staged_call<T> staged(gpu<T>(), batch);
    REQUIRE_FALSE(enqueue(stream.handle, staged.arguments).failed());
    require_success(cudaStreamSynchronize(stream.handle));
    CHECK(first_fault(batch, staged.collect()) == "");
  }
}

TEST_CASE_TEMPLATE("a captured call does nothing until its graph is launched", T, float, double) {
  const own_stream stream;
  for (const shape size : assorted_shapes()) {
    const problem<T> batch = make_mixed_problem<T>(size, 8);
    for (const setup& how : both_modes()) {
      INFO(describe("gpu", size, how));
      const staged_call<T> staged(gpu<T>(), batch, how);

      // This mode forbids allocation, synchronisation and synchronous copies.
      require_success(cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeGlobal));
      const pivlet::error error = enqueue(stream.handle, staged.arguments);
      cudaGraph_t graph = nullptr;
      require_success(cudaStreamEndCapture(stream.handle, &graph));
      REQUIRE_FALSE(error.failed());
      require_success(cudaDeviceSynchronize());
      CHECK(staged.nothing_was_written());

      cudaGraphExec_t executable = nullptr;
      require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
      for (int replay = 0; replay < 2; ++replay) {
        require_success(cudaGraphLaunch(executable, stream.handle));
        require_success(cudaStreamSynchronize(stream.handle));
        CHECK(first_fault(batch, staged.collect(), how) == "");
      }
      require_success(cudaGraphExecDestroy(executable));
      require_success(cudaGraphDestroy(graph));
    }
  }
}

}  // namespace
}  // namespace pivlet_test
