// The status contract on hard families, each in every disguise, on the linked batch backend.
#include <doctest/doctest.h>

#include <cstddef>
#include <string>
#include <vector>

#include "numerics/families.hpp"
#include "numerics/fault_list.hpp"
#include "numerics/judge.hpp"
#include "support/checks.hpp"

namespace pivlet_test::numerics {
namespace {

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

template <class T>
void check_contract(shape size) {
  const backend<T> where = batch_backends<T>().front();
  const bool is_on_host = where.memory == &host_memory;
  const int rounds = effort() * (is_on_host ? 5 + 400 / (size.n * size.n) : 1);
  generator random(static_cast<unsigned>(100 * size.n + size.columns));

  fault_list faults;
  for (int round = 0; round < rounds; ++round) {
    const std::vector<trial<T>> trials = make_trials<T>(random, size.n, round);
    const outcomes<T> results = run(where, to_problem(size, trials));
    for (std::size_t i = 0; i < trials.size(); ++i) {
      faults.add(find_fault(trials[i], size, results[i]), trials[i].description);
    }
  }
  CHECK(faults.report() == "");
}

TEST_CASE_TEMPLATE("inverses keep the status contract on hard matrices", T, float, double) {
  for (const int n : {2, 3, 4}) check_contract<T>(shape::inverse(n));
}

TEST_CASE_TEMPLATE("solves keep the status contract on hard matrices", T, float, double) {
  for (const int n : {1, 2, 3, 4, 5, 8, 11, 16, 21, 32}) check_contract<T>(shape::solve(n));
}

}  // namespace
}  // namespace pivlet_test::numerics
