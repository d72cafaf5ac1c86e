// What is timed. Each contender gets the same packed, row-major data, and is compiled apart from
// the timing loop so that none can be optimised into it.
#pragma once

#include <cstdint>
#include <vector>

#include "pivlet/core/status.hpp"

namespace pivlet_benchmarks {

enum class operation { inverse, solve };

template <class T>
struct batch {
  std::int64_t count;
  const T* a;
  const T* b;  // Unused by an inverse.
  T* output;
  pivlet::status* statuses;  // Written by pivlet alone.
};

template <class T>
struct contender {
  operation op;
  int n;
  const char* name;
  void (*run)(const batch<T>&);
};

template <class T>
std::vector<contender<T>> pivlet_contenders();
template <class T>
std::vector<contender<T>> eigen_contenders();

}  // namespace pivlet_benchmarks
