// The inputs of a case.
#pragma once

#include <cstdint>
#include <string>

#include "common/buffer.hpp"
#include "common/case.hpp"

namespace pivlet_benchmarks {

/// What is wrong with a matrix of a doubtful batch.
enum class flaw { none, nearly_singular, singular, not_a_number };

/// The same case always gives the same matrices, in either layout, and its factorisation gives them
/// too. A large batch repeats its first `distinct` items.
class workload {
 public:
  /// Throws if the case needs files that `data_folder` does not have.
  explicit workload(const benchmark_case& job, matrix_layout layout = matrix_layout::by_rows,
                    const std::string& data_folder = {});

  const benchmark_case& job() const { return job_; }
  matrix_layout layout() const { return layout_; }
  std::int64_t distinct() const { return distinct_; }
  const void* a() const { return a_.data(); }
  /// The case's other inputs.
  const void* b() const { return b_.data(); }
  flaw flaw_of(std::int64_t index) const;

 private:
  template <class T>
  void generate();
  template <class T>
  void read(const std::string& data_folder);

  benchmark_case job_;
  matrix_layout layout_;
  std::int64_t distinct_ = 0;
  buffer a_;
  buffer b_;
};

}  // namespace pivlet_benchmarks
