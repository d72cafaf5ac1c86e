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
  /// An inverse has none.
  const void* b() const { return b_.data(); }
  flaw flaw_of(std::int64_t index) const;

 private:
  benchmark_case job_;
  std::int64_t distinct_ = 0;
  buffer a_;
  buffer b_;
};

/// Says what is wrong with a batch's packed, row-major results, or returns "" if nothing is.
/// Every sound matrix needs a small residual. `statuses` is null for a peer. For pivlet, it holds a
/// `pivlet::status` for each matrix, which is held to the contract of the mode that `checked`
/// names.
std::string find_fault(const workload& work, const void* output, const void* statuses = nullptr,
                       bool checked = false);

}  // namespace pivlet_benchmarks
