#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

using pivlet::status;

TEST_CASE_TEMPLATE("solves of every size agree with long double", T, float, double) {
  for (int n = 1; n <= 32; ++n) {
    const problem<T> batch = make_problem<T>(shape::solve(n), 19);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

// Here, so that every compiler and SIMD width meets the general routes.
TEST_CASE_TEMPLATE("orders beyond the tuned routines are right, failures included", T, float,
                   double) {
  for (const shape size : {shape::solve(33), shape::solve(43), shape::inverse(5),
                           shape::inverse(18), shape::inverse(35)}) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("a matrix on the right is solved for, failures included", T, float, double) {
  for (const int n : to_vector(showcase_sizes{})) {
    const problem<T> batch = make_mixed_problem<T>(shape::solve(n, 3), 19);
    REQUIRE_FALSE(backends_for<T>(batch).empty());
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

// A shuffled identity, with `elsewhere` in place of its zeros.
template <class T>
problem<T> shuffled_identities(int n, T elsewhere) {
  std::mt19937 random(n);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  problem<T> batch = make_problem<T>(shape::solve(n), 3);
  for (sample<T>& s : batch.samples) {
    std::shuffle(order.begin(), order.end(), random);
    std::vector<T> a = s.a;
    for (T& value : a) value *= elsewhere;
    for (int row = 0; row < n; ++row) a[row * n + order[row]] = row % 2 == 0 ? 1 : -1;
    s = make_sample(batch, a, s.b);
  }
  return batch;
}

TEST_CASE_TEMPLATE("pivoting passes over zeros and tiny entries", T, float, double) {
  for (int n = 2; n <= 32; ++n) {
    for (const T elsewhere : {T{0}, std::numeric_limits<T>::epsilon()}) {
      const problem<T> batch = shuffled_identities(n, elsewhere);
      for (const setup& how : both_modes()) check_on_every_backend(batch, how);
    }
  }
}

TEST_CASE_TEMPLATE("pivoting copes with candidates of equal size", T, float, double) {
  // Hadamard matrices: orthogonal, with every entry 1 or -1.
  for (const int n : {2, 4, 8, 16, 32}) {
    std::vector<T> a(n * n, 1);
    for (int k = 0; k < n * n; ++k) {
      for (int common = k / n & k % n; common != 0; common &= common - 1) a[k] = -a[k];
    }
    problem<T> batch = make_problem<T>(shape::solve(n), 1);
    batch.samples[0] = make_sample(batch, a, batch.samples[0].b);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("a zero right-hand side gives zero, and is ok", T, float, double) {
  for (const int n : {1, 3, 8, 13, 32}) {
    problem<T> batch = make_problem<T>(shape::solve(n), 2);
    for (sample<T>& s : batch.samples) s = make_sample(batch, s.a, std::vector<T>(n));
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("a singular matrix is not ok even when b is in its range", T, float, double) {
  for (const int n : {2, 3, 4, 8, 13, 32}) {
    problem<T> batch = make_problem<T>(shape::solve(n), 6, {kind::rank_deficient});
    for (int i = 0; i < batch.count(); ++i) {
      sample<T>& s = batch.samples[i];
      for (int row = 0; row < n; ++row) s.b[row] = static_cast<T>(i) * s.a[row * n];
    }
    check_on_every_backend(batch);
  }
}

TEST_CASE_TEMPLATE("a solution too large to represent is singular", T, float, double) {
  const T large = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent * 2 / 3);
  for (const int n : {1, 4, 13}) {
    problem<T> batch = make_problem<T>(shape::solve(n), 1);
    for (T& value : batch.samples[0].a) value /= large;
    for (T& value : batch.samples[0].b) value *= large;
    for (const backend<T>& where : backends_for<T>(batch)) {
      INFO(describe(where.name, batch, {}));
      const outcome<T> result = run(where, batch)[0];
      CHECK(result.status == status::singular);
      CHECK(std::isnan(result.values[0]));
    }
  }
}

TEST_CASE_TEMPLATE("only a checked solve reports a pivot that is all rounding", T, float, double) {
  // Exactly singular, but elimination must round.
  const problem<T> batch = make_problem<T>(shape::solve(13), 8, {kind::rank_deficient});
  const auto is_ok = [](const outcome<T>& result) { return result.status == status::ok; };
  for (const setup& how : both_modes()) {
    for (const backend<T>& where : backends_for<T>(batch)) {
      INFO(describe(where.name, batch, how));
      const outcomes<T> results = run(where, batch, how);
      CHECK(std::any_of(results.begin(), results.end(), is_ok) == !how.checked);
    }
  }
}

}  // namespace
}  // namespace pivlet_test
