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
  /// One that leaves its results elsewhere moves them to the outputs here, off the clock.
  virtual void gather() {}

 protected:
  void copy(void* to, const void* from, std::size_t bytes) const {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, batch.stream()));
  }

  /// Copies each set's matrices, or its right-hand sides, to the start of its outputs.
  void copy_into_outputs(const void* operands::*source, std::size_t bytes) const {
    for (std::size_t set = 0; set < batch.sets(); ++set) {
      const operands given = batch.set(set, matrix_layout::by_columns);
      copy(given.x, given.*source, bytes);
    }
  }

  /// The address of each item of each set. With no `set_bytes`, the sets follow without a gap.
  device_buffer pointers_into(const void* items, std::size_t item_bytes,
                              std::size_t set_bytes = 0) const {
    const auto count = static_cast<std::size_t>(batch.job().count);
    if (set_bytes == 0) set_bytes = item_bytes * count;
    std::vector<const void*> pointers(count * batch.sets());
    for (std::size_t i = 0; i < pointers.size(); ++i)
      pointers[i] =
          static_cast<const char*>(items) + i / count * set_bytes + i % count * item_bytes;
    device_buffer result(sizeof(void*) * pointers.size());
    require(cudaMemcpy(result.at(), static_cast<const void*>(pointers.data()), result.bytes(),
                       cudaMemcpyHostToDevice));
    return result;
  }

  /// The same for the first output of that batch.
  device_buffer pointers_to_outputs(const device_batch& owner) const {
    return pointers_into(owner.set(0, matrix_layout::by_columns).x,
                         owner.job().outputs().front().item_bytes, owner.job().output_bytes());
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

/// The first of that name that takes the case, or null.
inline const contender* find_contender(const std::string& name, const benchmark_case& job) {
  for (const contender& each : contenders()) {
    if (each.name == name && each.takes(job)) return &each;
  }
  return nullptr;
}

/// A batch whose outputs are that contender's factors of `batch`. Null if the case needs none.
inline std::unique_ptr<device_batch> factors_by(const std::string& name,
                                                const device_batch& batch) {
  if (!row_of(batch.job().op).factorisation) return nullptr;
  const benchmark_case job = batch.job().factorisation();
  const contender* const who = find_contender(name, job);
  if (who == nullptr) throw std::runtime_error(name + " has no " + job.job_name());
  auto factors = std::make_unique<device_batch>(job, batch.sets(), batch.data_folder());
  const std::unique_ptr<runner> factoriser = who->set_up(*factors);
  factoriser->restore();
  for (std::size_t set = 0; set < batch.sets(); ++set) factoriser->run(set);
  require(cudaStreamSynchronize(factors->stream()));
  return factors;
}

/// A `set_up` that passes the arguments on to the runner's constructor.
template <class Runner, class... Arguments>
auto set_up_as(Arguments... arguments) {
  return [=](const device_batch& batch) -> std::unique_ptr<runner> {
    return std::make_unique<Runner>(batch, arguments...);
  };
}

/// A peer's time does not depend on the entries, so the other kinds of data time only pivlet.
inline bool suits_peers(const benchmark_case& job) {
  return job.data == data_kind::gaussian || is_from_files(job.data);
}

}  // namespace pivlet_benchmarks
