// How rarely a factorisation and its solve need the careful path, in float on the CPU.
#include <doctest/doctest.h>

#include <random>

#include "numerics/fast_path_call.hpp"

namespace pivlet_test::numerics {
namespace {

struct doubtful_counts {
  std::int64_t of_factor;
  std::int64_t of_solve;
  std::int64_t of_inverse;
};

/// For Gaussian matrices, with `diagonal` added to theirs, and every third row in another `unit`.
doubtful_counts count_in_two_steps(int n, int count, float diagonal, float unit = 1) {
  std::mt19937 random(static_cast<unsigned>(n));
  const auto size = static_cast<std::size_t>(n * count);
  std::vector<float> entries(size * static_cast<std::size_t>(n + 1));
  for (float& entry : entries) entry = std::normal_distribution<float>()(random);
  std::vector<int> rows(size);
  std::vector<pivlet::status> statuses(static_cast<std::size_t>(count));
  const auto b = pivlet::host_vectors(entries.data(), count, n);
  const auto a = pivlet::host_matrices(entries.data() + size, count, n, n);
  const auto pivots = pivlet::host_vectors(rows.data(), count, n);
  const auto verdicts = pivlet::host_array(statuses.data(), count);
  for (int i = 0; i < n * count; ++i) a(i / n, i % n, i % n) += diagonal;
  for (int i = 0; i < n * n * count; ++i) {
    if (const int row = i / n % n; row % 3 == 0) a(i / n / n, row, i % n) *= unit;
  }

  run_without_careful_path<pivlet::detail::lu_factor_operation>(pivlet::cpu{}, verdicts, a, a,
                                                                pivots);
  const std::int64_t of_factor = count_not_ok(statuses.data(), count);
  if (of_factor == count) return {of_factor, 0, 0};
  std::replace(rows.begin(), rows.end(), 0, 1);  // A doubtful matrix got no pivots.
  run_without_careful_path<pivlet::detail::lu_solve_operation>(pivlet::cpu{}, verdicts, a, pivots,
                                                               b, b);
  const std::int64_t of_solve = count_not_ok(statuses.data(), count);
  run_without_careful_path<pivlet::detail::lu_inverse_operation>(pivlet::cpu{}, verdicts, a, pivots,
                                                                 a);
  return {of_factor, of_solve, count_not_ok(statuses.data(), count)};
}

TEST_CASE("few solves with the factors of Gaussian matrices are doubtful") {
  constexpr int count = 1000;
  const doubtful_counts found = count_in_two_steps(32, count, 0);
  MESSAGE("of ", count, ", ", found.of_factor, " factorisations and ", found.of_solve,
          " solves are doubtful");
  CHECK(found.of_factor <= count / 50);
  CHECK(found.of_solve <= count / 50);
  CHECK(found.of_inverse <= count / 40);
}

TEST_CASE("the units of the rows make no more inverses from factors doubtful") {
  constexpr int count = 200;
  CHECK(count_in_two_steps(20, count, 0, 0x1p20F).of_inverse <= count / 40);
}

TEST_CASE("a small solve with factors is seldom doubtful") {
  constexpr int count = 5000;
  CHECK(count_in_two_steps(8, count, 0).of_solve <= count / 250);
}

TEST_CASE("no large matrix with a heavy diagonal is doubtful") {
  for (const int n : {64, 160}) {
    CAPTURE(n);
    const doubtful_counts found = count_in_two_steps(n, 8, static_cast<float>(2 * n));
    CHECK(found.of_factor == 0);
    CHECK(found.of_solve == 0);
  }
}

}  // namespace
}  // namespace pivlet_test::numerics
