// A case's operands on the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "common/case.hpp"
#include "common/workload.hpp"
#include "gpu/device.hpp"

namespace pivlet_benchmarks {

/// What a contender's statuses must say. A peer has none of pivlet's.
enum class status_kind { none, unchecked, checked };

/// Holds `sets` batches, which a contender takes in turn, so that the last call has not left this
/// one's input in the cache. A sample that is made on the host is repeated to fill them.
class device_batch {
 public:
  /// The case's count is a power of two.
  device_batch(const benchmark_case& job, std::size_t sets, std::string data_folder);

  const benchmark_case& job() const { return job_; }
  std::size_t sets() const { return sets_; }
  const std::string& data_folder() const { return data_folder_; }
  cudaStream_t stream() const { return stream_.get(); }
  operands set(std::size_t index, matrix_layout layout) const;

  /// One of a set's outputs.
  template <class T>
  T* output(const operands& given, std::size_t index) const {
    return reinterpret_cast<T*>(static_cast<char*>(given.x) + outputs_[index].offset);
  }

  void poison_outputs() const;
  /// Judges the first and the last sample's worth of results. Returns "" if they are right.
  std::string find_fault(matrix_layout layout, status_kind statuses) const;

 private:
  /// The inputs in one layout.
  struct inputs {
    workload sample;
    device_buffer a;
    device_buffer b;
  };

  inputs upload(matrix_layout layout) const;
  const inputs& in(matrix_layout layout) const {
    return layout == matrix_layout::by_rows ? by_rows_ : by_columns_;
  }
  /// Copies the first `filled` bytes over the rest.
  void repeat(char* memory, std::size_t filled, std::size_t bytes) const;
  void transfer(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind) const;

  benchmark_case job_;
  std::vector<operand> outputs_;
  std::size_t sets_;
  std::string data_folder_;
  owned<cudaStream_t, cudaStreamDestroy> stream_;
  inputs by_rows_;
  inputs by_columns_;
  device_buffer x_;
  device_buffer statuses_;
};

}  // namespace pivlet_benchmarks
