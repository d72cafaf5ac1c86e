#pragma once

#include <cstdint>
#include <string>

#include "backend/jobs.hpp"

namespace examples {

/// Set by the build: whether nvcc compiled the GPU side.
inline constexpr bool built_with_cuda = PIVLET_EXAMPLES_WITH_CUDA;

enum class backend_choice : std::uint8_t { automatic, cpu, gpu };

/// Where a program's batches run.
class backend {
 public:
  /// Throws if the choice is the GPU and there is none.
  backend(backend_choice choice, int threads);

  /// Such as "cpu (1 thread)" or "gpu (NVIDIA H100)".
  const std::string& description() const { return description_; }

  /// Says what `run` returned, and what kind of time that is.
  std::string describe_time(double seconds) const;

  /// Returns the seconds that the computation took.
  template <class Job>
  double run(const Job& job) const {
    if constexpr (built_with_cuda) {
      if (device_ != device::cpu) return run_on_gpu(job, device_ == device::gpu);
    }
    return run_on_cpu(job, threads_);
  }

 private:
  enum class device : std::uint8_t { cpu, gpu, simulator };

  device device_ = device::cpu;
  int threads_;
  std::string description_;
};

}  // namespace examples
