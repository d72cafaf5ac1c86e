// What no contender can beat: a copy of a job's bytes, and a kernel that does nothing.
#include <cstddef>

#include "gpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

/// Reads half of the job's bytes, and writes as many.
class copy_runner : public runner {
 public:
  explicit copy_runner(const device_batch& given)
      : runner(given),
        bytes_(given.job().moved_bytes() / 2),
        sources_(bytes_ > given.job().a_bytes() ? bytes_ * given.sets() : 0),
        copies_(bytes_ * given.sets()) {
    if (sources_.bytes() > 0) require(cudaMemset(sources_.at(), 0x5a, sources_.bytes()));
  }

  void run(std::size_t set) override {
    const void* source = sources_.bytes() == 0 ? batch.set(set, matrix_layout::by_rows).a
                                               : sources_.at(bytes_ * set);
    copy(copies_.at(bytes_ * set), source, bytes_);
  }

 private:
  std::size_t bytes_;
  device_buffer sources_;  // For a job whose matrices have fewer bytes than that.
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
