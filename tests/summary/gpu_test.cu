#include <simulator/probe.hpp>

#include "pivlet/pivlet.hpp"  // Its names must not clash with the summaries'.
#include "summary/common_cases.hpp"

namespace pivlet_test {
namespace {

// The simulator takes minutes over this; --no-skip runs it there.
TEST_CASE("counts and indices go beyond 2^31" * doctest::skip(simulator::is_active())) {
  const buffer<status> memory(long_count);
  require_success(cudaMemset(memory.data(), 0, long_count));
  check_long_batch(memory);
}

TEST_CASE("a batch with more tiles than there are blocks is counted and listed") {
  const std::vector<status> statuses = random_statuses(2'100'000, 0.0001);
  check_summaries(buffer<status>(statuses).view(), statuses);
}

TEST_CASE("the workspace never shrinks with the count, and stays under 9 kB") {
  const status* const none = nullptr;
  std::size_t last = 0;
  for (std::int64_t count = 1; count < std::int64_t{1} << 50; count += 1 + count / 7) {
    const std::size_t bytes = listing_bytes(array(none, count));
    REQUIRE(bytes >= last);
    last = bytes;
  }
  CHECK(last > 0);
  CHECK(last < 9000);
}

TEST_CASE("a workspace of any alignment, and any size from the least, gives the same list") {
  const std::vector<status> statuses = random_statuses(11'000, 0.1);
  const buffer<status> memory(statuses);
  const numbers expected = expected_indices(statuses);
  for (const std::size_t bytes : {15U, 23U, 38U, 100'000U}) {
    for (const std::size_t offset : {0U, 1U, 7U}) {
      const buffer<char> scratch(offset + bytes);
      CHECK(failures_of(memory.view(), expected.size(), {scratch.data() + offset, bytes}).indices ==
            expected);
    }
  }
}

TEST_CASE("a missing or short workspace is refused, with the size to bring") {
  const buffer<status> statuses(random_statuses(11'000, 0.1));
  const buffer<std::int64_t> out(numbers(2, untouched));
  const buffer<char> scratch(14);
  const auto list = [&](auto... options) {
    return pivlet::list_failures(where, statuses.view(), out.view().slice(0, 1),
                                 out.view().slice(1, 1), options...);
  };
  for (const pivlet::error& error : {list(), list(workspace{scratch.data(), 14})}) {
    const std::string wanted = std::to_string(listing_bytes(statuses.view())) + " bytes";
    CHECK(error.argument() == std::string("workspace"));
    CHECK(std::string(error.message()).find(wanted) != std::string::npos);
  }
  CHECK(out.read() == numbers(2, untouched));
}

struct summary_calls {
  static constexpr std::size_t count = 5000;

  void enqueue(cudaStream_t stream) const {
    const pivlet::gpu gpu{stream};
    pivlet::count_statuses(gpu, statuses.view(), counts.view()).throw_if_failed();
    pivlet::list_failures(gpu, statuses.view(), indices.view(), total.view(),
                          workspace{scratch.data(), static_cast<std::size_t>(scratch.size())})
        .throw_if_failed();
  }

  buffer<status> statuses{random_statuses(count, 0.1)};
  buffer<std::int64_t> counts{numbers(8, untouched)};
  buffer<std::int64_t> indices{count};
  buffer<std::int64_t> total{numbers{untouched}};
  buffer<char> scratch{listing_bytes(statuses.view())};
};

TEST_CASE("a graph captures both summaries, and each replay sees the statuses of its time") {
  const summary_calls calls;
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  require_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  require_success(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  calls.enqueue(stream);
  require_success(cudaStreamEndCapture(stream, &graph));
  require_success(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  CHECK(calls.total.read()[0] == untouched);

  for (const double failure_rate : {0.6, 0.01}) {
    const std::vector<status> statuses = random_statuses(summary_calls::count, failure_rate);
    calls.statuses.write(0, statuses);
    require_success(cudaDeviceSynchronize());
    require_success(cudaGraphLaunch(executable, stream));
    require_success(cudaStreamSynchronize(stream));
    CHECK(calls.counts.read() == expected_counts(statuses));
    const auto total = static_cast<std::size_t>(calls.total.read()[0]);
    CHECK(calls.indices.read(0, total) == expected_indices(statuses));
  }
  require_success(cudaGraphExecDestroy(executable));
  require_success(cudaGraphDestroy(graph));
  require_success(cudaStreamDestroy(stream));
}

TEST_CASE("each summary is two launches, with no allocation, copy or synchronisation" *
          doctest::skip(!simulator::is_active())) {
  const summary_calls calls;
  simulator::reset_counters();
  calls.enqueue(nullptr);
  const auto made = simulator::read_counters().calls;
  CHECK(made.launches == 4);
  CHECK(made.allocations == 0);
  CHECK(made.copies == 0);
  CHECK(made.synchronizations == 0);
}

TEST_CASE("a failed launch is passed on, and neither blamed on the next call nor cleared by it" *
          doctest::skip(!simulator::is_active())) {
  const summary_calls calls;
  simulator::fail_next_launch(cudaErrorNoKernelImageForDevice);
  const pivlet::error error =
      pivlet::count_statuses(where, calls.statuses.view(), calls.counts.view());
  CHECK(error.code() == pivlet::error_code::cuda);
  CHECK(error.cuda_error() == static_cast<int>(cudaErrorNoKernelImageForDevice));
  CHECK(calls.counts.read() == numbers(8, untouched));
  CHECK_NOTHROW(calls.enqueue(nullptr));
  CHECK(cudaGetLastError() == cudaErrorNoKernelImageForDevice);
}

}  // namespace
}  // namespace pivlet_test
