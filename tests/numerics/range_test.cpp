// The ends of the exponent range, subnormal numbers included.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/reference.hpp"

namespace pivlet_test::numerics {
namespace {

#if defined(PIVLET_TEST_FLUSHES)
constexpr bool flushes = true;  // The backend flushes subnormal results, which may cost digits.
#else
constexpr bool flushes = false;
#endif

/// Exponents at which integers up to 15 are exact: from deep subnormal to the largest finite.
template <class T>
std::vector<int> extreme_exponents() {
  using limits = std::numeric_limits<T>;
  const int lowest = limits::min_exponent - limits::digits;
  const int highest = limits::max_exponent - 4;
  return {lowest, lowest + 9,  limits::min_exponent, lowest / 2,  lowest / 3,  lowest / 4,
          -1,     highest / 4, highest / 3,          highest / 2, highest - 2, highest};
}

/// Well conditioned, with integer entries up to 15.
wide_matrix small_integers(int n) {
  wide_matrix a;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) a.push_back((i + 1) % n == j ? 15 : (i * 5 + j * j) % 3 - 1);
  }
  return a;
}

template <class T>
std::vector<T> scaled(const wide_matrix& values, int exponent) {
  std::vector<T> result;
  for (const long double value : values)
    result.push_back(static_cast<T>(std::ldexp(value, exponent)));
  return result;
}

/// The exact result is `exact` times 2^exponent.
template <class T>
void check_result(const outcome<T>& result, const wide_matrix& exact, int exponent) {
  using limits = std::numeric_limits<T>;
  long double size = 0;
  long double error = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    size = std::max(size, std::ldexp(std::abs(exact[i]), exponent));
    error = std::max(error, std::abs(result.values[i] - std::ldexp(exact[i], exponent)));
  }
  CAPTURE(exponent);
  if (size > limits::max() || 2 * size < limits::denorm_min()) {
    CHECK(result.status == pivlet::status::singular);
  } else if (size >= limits::min() / (flushes ? limits::epsilon() : 1)) {
    CHECK(result.status == pivlet::status::ok);
  }
  if (result.status == pivlet::status::ok) CHECK(error <= 256 * limits::epsilon() * size);
}

TEST_CASE_TEMPLATE("a solve is ok whenever its result is representable", T, float, double) {
  const std::vector<int> exponents = extreme_exponents<T>();
  for (const int n : {1, 3, 8, 13, 33}) {
    if (flushes && n > 32) continue;  // The GPU's fast-math backend has only the tuned orders.
    const wide_matrix a = small_integers(n);
    const wide_matrix b(static_cast<std::size_t>(n), 7);
    problem<T> batch{shape::solve(n), {}};
    for (const int of_a : exponents) {
      for (const int of_b : exponents) {
        sample<T>& added = batch.samples.emplace_back();
        added.a = scaled<T>(a, of_a);
        added.b = scaled<T>(b, of_b);
      }
    }
    CAPTURE(n);
    const wide_matrix exact = wide_product(wide_inverse(a, n), b, n);
    const outcomes<T> results = run(batch_backends<T>().front(), batch);
    auto result = results.begin();
    for (const int of_a : exponents) {
      for (const int of_b : exponents) check_result(*result++, exact, of_b - of_a);
    }
  }
}

TEST_CASE_TEMPLATE("an inverse is ok whenever it is representable", T, float, double) {
  const std::vector<int> exponents = extreme_exponents<T>();
  for (const int n : {2, 3, 4}) {
    const wide_matrix a = small_integers(n);
    problem<T> batch{shape::inverse(n), {}};
    for (const int exponent : exponents) batch.samples.emplace_back().a = scaled<T>(a, exponent);
    CAPTURE(n);
    const outcomes<T> results = run(batch_backends<T>().front(), batch);
    auto result = results.begin();
    for (const int exponent : exponents) check_result(*result++, wide_inverse(a, n), -exponent);
  }
}

}  // namespace
}  // namespace pivlet_test::numerics
