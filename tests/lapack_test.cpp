// Agreement with LAPACK in the same precision, and LAPACK's own measure of a good solve.
#include <lapacke.h>

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

// What LAPACK's test suite accepts for |b - a x| / (|a| |x| u).
constexpr int residual_ratio_limit = 30;

lapack_int gesv(shape size, float* a, lapack_int* pivots, float* b) {
  return LAPACKE_sgesv(LAPACK_ROW_MAJOR, size.n, size.columns, a, size.n, pivots, b, size.columns);
}
lapack_int gesv(shape size, double* a, lapack_int* pivots, double* b) {
  return LAPACKE_dgesv(LAPACK_ROW_MAJOR, size.n, size.columns, a, size.n, pivots, b, size.columns);
}

template <class T>
wide_matrix lapack_answer(const shape& size, sample<T> s) {
  if (size.op == operation::inverse) {
    s.b.assign(s.a.size(), 0);
    for (int k = 0; k < size.n; ++k) s.b[k * size.n + k] = 1;
  }
  std::vector<lapack_int> pivots(size.n);
  REQUIRE(gesv(size, s.a.data(), pivots.data(), s.b.data()) == 0);
  return {s.b.begin(), s.b.end()};
}

template <class T>
long double residual_ratio(int n, const sample<T>& s, const outcome<T>& result) {
  const wide_matrix a(s.a.begin(), s.a.end());
  const wide_matrix x(result.values.begin(), result.values.end());
  wide_matrix residual = wide_product(a, x, n);
  for (int k = 0; k < n; ++k) residual[k] -= s.b[k];
  return infinity_norm(residual, n) / infinity_norm(a, n) / infinity_norm(x, n) / unit_roundoff<T>;
}

TEST_CASE_TEMPLATE("results of every size agree with LAPACK's", T, float, double) {
  for (const shape size : every_shape()) {
    problem<T> batch = make_problem<T>(size, 5, {kind::regular}, 2);
    for (sample<T>& s : batch.samples) s.exact = lapack_answer(size, s);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("solves of every size pass LAPACK's residual test", T, float, double) {
  for (int n = 1; n <= 32; ++n) {
    const problem<T> batch = make_problem<T>(shape::solve(n), 5, {kind::regular}, 3);
    for (const setup& how : both_modes()) {
      for (const backend<T>& where : backends_for<T>(batch)) {
        INFO(describe(where.name, batch, how));
        const outcomes<T> results = run(where, batch, how);
        for (int i = 0; i < batch.count(); ++i) {
          CHECK(residual_ratio(n, batch.samples[i], results[i]) < residual_ratio_limit);
        }
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
