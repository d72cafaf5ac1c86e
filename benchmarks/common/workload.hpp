// The inputs of a case, and the check that a contender's results must pass before it is timed.
#pragma once

#include <cstdint>
#include <string>

#include "common/buffer.hpp"
#include "common/case.hpp"

namespace pivlet_benchmarks {

/// What is wrong with a matrix of a doubtful batch.
enum class flaw { none, nearly_singular, singular, not_a_number };

/// The same case always gives the same data. A large batch repeats its first `distinct` matrices.
class workload {
 public:
  /// Throws if the case needs files that `data_folder` does not have.
  explicit workload(const benchmark_case& job, const std::string& data_folder = {});

  const benchmark_case& job() const { return job_; }
  std::int64_t distinct() const { return distinct_; }
  const void* a() const { return a_.data(); }
  /// Only a solve has one.
  const void* b() const { return b_.data(); }
  flaw flaw_of(std::int64_t index) const;

 private:
  benchmark_case job_;
  std::int64_t distinct_ = 0;
  buffer a_;
  buffer b_;
};

/// Transposes each of the case's matrices, in place.
void transpose_matrices(const benchmark_case& job, void* matrices);
/// The same for each output that is a square matrix.
void transpose_outputs(const benchmark_case& job, void* output);
buffer column_major_matrices(const workload& work);

/// Says what is wrong with a batch's packed, row-major results, or returns "" if nothing is.
/// Every sound matrix needs a small residual, or factors that rebuild it. `statuses` is null for a
/// peer. For pivlet, it holds a `pivlet::status` for each matrix, which is held to the contract of
/// the mode that `checked` names.
std::string find_fault(const workload& work, const void* output, const void* statuses = nullptr,
                       bool checked = false);

}  // namespace pivlet_benchmarks
