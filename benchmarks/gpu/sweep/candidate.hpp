#pragma once

#include <vector>

#include "gpu/contender.hpp"
#include "gpu/sweep/best_table.hpp"

namespace pivlet_benchmarks {

/// One compiled kernel. Those of a thread for each matrix have one order each, and share a shape.
struct candidate {
  operation op;
  element_type type;
  status_kind mode;
  band orders;
  tuning shape;
  std::function<void(const device_batch&, std::size_t set, matrix_layout)> launch;
};

/// The source files that CMake writes add them before `main` starts.
inline std::vector<candidate>& candidates() {
  static std::vector<candidate> all;
  return all;
}

}  // namespace pivlet_benchmarks
