// What no contender can beat: a copy of a job's bytes, and a kernel that does nothing.
#include <cstddef>

#include "gpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

/// Reads half of the job's bytes, and writes as many.
class copy_runner : public runner {
 public:
  explicit copy_runner(const device_batch& given)
      : runner(given), bytes_(given.job().moved_bytes() / 2), copies_(bytes_ * given.sets()) {}

  void run(std::size_t set) override {
    require(cudaMemcpyAsync(copies_.at(bytes_ * set), batch.set(set, matrix_layout::by_rows).a,
                            bytes_, cudaMemcpyDeviceToDevice, batch.stream()));
  }

 private:
  std::size_t bytes_;  // From order 2, no more than the matrices have.
  device_buffer copies_;
};

__global__ void do_nothing() {}

class empty_runner : public runner {
 public:
  using runner::runner;

  void run(std::size_t /*set*/) override {
    require(cudaLaunchKernel(do_nothing, dim3(1), dim3(32), nullptr, 0, batch.stream()));
  }
};

[[maybe_unused]] const bool added = [] {
  const auto is_single = [](const benchmark_case& job) { return job.count == 1; };
  for (contender floor : {contender{"copy", suits_peers, set_up_as<copy_runner>()},
                          contender{"empty", is_single, set_up_as<empty_runner>()}}) {
    floor.has_results = false;
    contenders().push_back(floor);
  }
  return true;
}();

}  // namespace
}  // namespace pivlet_benchmarks
