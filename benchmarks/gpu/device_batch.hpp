// A case's operands on the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "common/case.hpp"
#include "common/workload.hpp"
#include "gpu/device.hpp"

namespace pivlet_benchmarks {

enum class matrix_layout { by_rows, by_columns };

/// What a contender's statuses must say. A peer has none of pivlet's.
enum class status_kind { none, unchecked, checked };

/// The arguments of one call.
struct operands {
  const void* a;
  const void* b;
  void* x;
  void* statuses;
};

/// Holds `sets` batches, which a contender takes in turn, so that the last call has not left this
/// one's input in the cache. A sample that is made on the host is repeated to fill them.
class device_batch {
 public:
  /// The case's count is a power of two.
  device_batch(const benchmark_case& job, std::size_t sets, const std::string& data_folder);

  const benchmark_case& job() const { return job_; }
  std::size_t sets() const { return sets_; }
  cudaStream_t stream() const { return stream_.get(); }
  operands set(std::size_t index, matrix_layout layout) const;

  /// One of a set's outputs.
  template <class T>
  T* output(const operands& given, std::size_t index) const {
    return reinterpret_cast<T*>(static_cast<char*>(given.x) + job_.output_offset(index));
  }

  void poison_outputs() const;
  /// Judges the first and the last sample's worth of results. Returns "" if they are right.
  std::string find_fault(matrix_layout layout, status_kind statuses) const;

 private:
  void fill(const device_buffer& target, const void* sample, std::size_t bytes) const;
  void download(void* target, const void* source, std::size_t bytes) const;

  benchmark_case job_;
  std::size_t sets_;
  workload sample_;
  owned<cudaStream_t, cudaStreamDestroy> stream_;
  device_buffer a_by_rows_;
  device_buffer a_by_columns_;
  device_buffer b_;
  device_buffer x_;
  device_buffer statuses_;
};

}  // namespace pivlet_benchmarks
