// What the timing loop needs of pivlet, of a peer, or of a floor.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/case.hpp"
#include "gpu/device_batch.hpp"

namespace pivlet_benchmarks {

/// A contender that is set up for one batch. Both functions only enqueue, on the batch's stream.
class runner {
 public:
  explicit runner(const device_batch& given) : batch(given) {}
  virtual ~runner() = default;

  virtual void run(std::size_t set) = 0;
  /// A peer that overwrites its inputs puts them back here, off the clock, and returns true.
  virtual bool restore() { return false; }

 protected:
  void copy(void* to, const void* from, std::size_t bytes) const {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, batch.stream()));
  }

  /// The address of each of the items, which fill all the sets.
  template <class T>
  device_buffer pointers_into(const void* items, int elements_each) const {
    std::vector<const T*> pointers(static_cast<std::size_t>(batch.job().count) * batch.sets());
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      pointers[i] = static_cast<const T*>(items) + i * static_cast<std::size_t>(elements_each);
    }
    device_buffer result(sizeof(T*) * pointers.size());
    require(cudaMemcpy(result.at(), static_cast<const void*>(pointers.data()), result.bytes(),
                       cudaMemcpyHostToDevice));
    return result;
  }

  const device_batch& batch;
};

struct contender {
  std::string name;
  std::function<bool(const benchmark_case&)> takes;
  std::function<std::unique_ptr<runner>(const device_batch&)> set_up;
  matrix_layout layout = matrix_layout::by_columns;
  status_kind statuses = status_kind::none;
  bool has_results = true;  ///< False for a floor.
  bool suits_graphs = true;
};

/// Each source file adds its own before `main` starts, so a build can leave any of them out.
inline std::vector<contender>& contenders() {
  static std::vector<contender> all;
  return all;
}

/// A `set_up` that passes the arguments on to the runner's constructor.
template <class Runner, class... Arguments>
auto set_up_as(Arguments... arguments) {
  return [=](const device_batch& batch) -> std::unique_ptr<runner> {
    return std::make_unique<Runner>(batch, arguments...);
  };
}

/// Peers do nothing about doubtful matrices, so those batches time only pivlet.
inline bool suits_peers(const benchmark_case& job) { return job.data != data_kind::doubtful; }

inline bool suits_lu_peers(const benchmark_case& job) {
  return suits_peers(job) && (job.op == operation::solve || job.op == operation::inverse);
}

}  // namespace pivlet_benchmarks
