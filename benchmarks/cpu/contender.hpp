// What is timed. Contenders are compiled apart from the timing loop, so none can be optimised into
// it. Nothing here includes pivlet, so that a change to it does not rebuild the peers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/buffer.hpp"
#include "common/case.hpp"

namespace pivlet_benchmarks {

/// A build that only checks that the benchmarks work.
inline constexpr bool is_quick_build = PIVLET_QUICK_BENCHMARKS != 0;

struct batch : operands {
  benchmark_case job;
  int threads;  ///< For pivlet alone. A peer is given a share of the batch on each thread.

  /// Where one of the outputs starts.
  template <class T>
  T* output(std::size_t index) const {
    const std::vector<operand> parts = job.outputs();
    if (index >= parts.size()) return nullptr;
    return reinterpret_cast<T*>(static_cast<char*>(x) + parts[index].offset);
  }
};

/// What is on the clock.
using task = std::function<void()>;

enum class role {
  checked,
  unchecked,
  peer,
  peer_without_pivoting,  ///< Its time does not depend on the entries, so it gets dominant ones.
  floor,                  ///< It moves the job's bytes, and solves nothing.
};

struct contender {
  std::string name;
  role kind;
  std::function<bool(const benchmark_case&)> takes;
  std::function<task(const batch&)> set_up;
  matrix_layout layout = matrix_layout::by_columns;

  bool is_pivlet() const { return kind == role::checked || kind == role::unchecked; }
  /// A peer gets a broadcast batch as one matrix with many columns, which is its fastest way.
  benchmark_case view_of(const benchmark_case& job) const;
};

/// Each source file adds its own before `main` starts, so a build can leave any of them out.
std::vector<contender>& contenders();
/// The same for what they say of their versions. These are called after the run.
std::vector<std::string (*)()>& descriptions();

/// The first of that name that takes the case, or null.
const contender* find_contender(const std::string& name, const benchmark_case& job);

/// The outputs of that contender's factorisation of the batch. Null if the case needs none.
std::shared_ptr<buffer> factors_by(const std::string& name, const batch& data);

}  // namespace pivlet_benchmarks
