// Hard matrices as a batch for a backend, and the verdict on each result.
#pragma once

#include <string>
#include <vector>

#include "numerics/families.hpp"
#include "numerics/judge.hpp"
#include "support/checks.hpp"

namespace pivlet_test::numerics {

/// Every family in every scaling. The kind of right-hand side turns over between them.
template <class T>
std::vector<trial<T>> make_trials(generator& random, int n, int round) {
  std::vector<trial<T>> trials;
  for (const family& source : families()) {
    for (int scale = 0; scale < scaling_count && n >= source.smallest_order; ++scale) {
      const auto side = static_cast<right_side>((round + scale + n) % right_side_count);
      trials.push_back(make_trial<T>(random, source, n, static_cast<scaling>(scale), side));
    }
  }
  return trials;
}

template <class T>
problem<T> to_problem(shape size, const std::vector<trial<T>>& trials) {
  problem<T> batch{size, {}};
  for (const trial<T>& each : trials) {
    sample<T>& added = batch.samples.emplace_back();
    added.a = scaled_matrices<T>({each});
    if (size.op == operation::solve) added.b = scaled_right_sides<T>({each});
  }
  return batch;
}

template <class T>
std::string find_fault(const trial<T>& source, shape size, const outcome<T>& result) {
  const judge truth(to_system(source));
  const dense x = to_dense(size.n, size.columns, result.values.data());
  const precision u{unit_roundoff<T>};
  return size.op == operation::solve ? truth.solution_fault(x, result.status, u)
                                     : truth.inverse_fault(x, result.status, u);
}

}  // namespace pivlet_test::numerics
