#pragma once

#include <cstdint>
#include <pivlet/core/status.hpp>

// The library's batch calls behind plain functions, so that each is compiled once and the programs
// are ordinary C++. Every pointer is to host memory, packed in C order. T is float or double.
// Each function returns the seconds that the computation took, and throws on an error.
namespace examples {

template <class T>
struct inverse_job {
  std::int64_t count = 0;
  int n = 4;                           ///< 2, 3 or 4.
  const T* a = nullptr;                ///< (count, n, n)
  T* inverses = nullptr;               ///< (count, n, n)
  pivlet::status* statuses = nullptr;  ///< (count)
};

template <class T>
struct solve_job {
  std::int64_t count = 0;
  std::int64_t n = 0;
  std::int64_t columns = 1;
  bool shares_a = false;               ///< One matrix serves the whole batch.
  const T* a = nullptr;                ///< (count, n, n), or (n, n) if shared
  const T* b = nullptr;                ///< (count, n, columns)
  T* x = nullptr;                      ///< (count, n, columns)
  pivlet::status* statuses = nullptr;  ///< (count, columns)

  std::int64_t matrix_count() const { return shares_a ? 1 : count; }
};

template <class T>
double run_on_cpu(const inverse_job<T>& job, int threads);
template <class T>
double run_on_cpu(const solve_job<T>& job, int threads);

/// With `warm_up`, an untimed first run loads the kernels.
template <class T>
double run_on_gpu(const inverse_job<T>& job, bool warm_up);
template <class T>
double run_on_gpu(const solve_job<T>& job, bool warm_up);

}  // namespace examples
