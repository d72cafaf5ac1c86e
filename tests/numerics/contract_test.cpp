// The status contract on hard families, each in every disguise, on the linked batch backend.
#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

#include "numerics/families.hpp"
#include "numerics/fault_list.hpp"
#include "numerics/hard_batch.hpp"
#include "support/checks.hpp"

namespace pivlet_test::numerics {
namespace {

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
