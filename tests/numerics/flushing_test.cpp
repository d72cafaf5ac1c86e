// Linking with -ffast-math makes the whole process read subnormal numbers as zero. They still
// count.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "pivlet/cholesky.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/solve.hpp"

namespace {

using pivlet::matrix;
using pivlet::status;
using pivlet::vector;

/// So many eighths of the smallest normal number. It is made from bits, and at run time.
template <class T>
T eighths(int count) {
  using traits = pivlet::detail::real_traits<T>;
  const volatile auto bits = typename traits::bits{count} << (traits::mantissa_bits - 3);
  REQUIRE(count <= 16);
  REQUIRE_FALSE(pivlet::detail::reads_subnormals<T>());
  return pivlet::detail::bit_cast<T>(typename traits::bits{bits});
}

template <class T>
constexpr T smallest = std::numeric_limits<T>::min();

template <class T, int N>
matrix<T, N, N> diagonal(T entry) {
  matrix<T, N, N> a{};
  for (int i = 0; i < N; ++i) a(i, i) = entry;
  return a;
}

template <class T, int N>
void check_subnormal_entry() {
  CAPTURE(N);
  auto a = diagonal<T, N>(1);
  vector<T, N> b{};
  a(0, 0) = eighths<T>(8);
  a(0, 1) = eighths<T>(4);
  b[1] = T{0x1p60};
  b[0] = 2 * smallest<T> * b[1];
  const auto solved = pivlet::solve(a, b);
  CHECK(solved.status == status::ok);
  CHECK(solved.value[0] == T{1.5} * b[1]);

  // Without that entry, this matrix would be regular.
  a(1, 0) = 2;
  CHECK(pivlet::solve(a, vector<T, N>{}).status != status::ok);
}

TEST_CASE_TEMPLATE("a subnormal entry of a tiny row counts in a solve", T, float, double) {
  check_subnormal_entry<T, 2>();
  check_subnormal_entry<T, 9>();
}

TEST_CASE_TEMPLATE("a subnormal entry of b counts", T, float, double) {
  const auto a = diagonal<T, 2>(T{0x1p-60});
  for (const int first : {0, 8}) {
    CAPTURE(first);
    const vector<T, 2> b{eighths<T>(first), eighths<T>(4)};
    for (const auto& solved : {pivlet::solve(a, b), pivlet::solve_positive_definite(a, b)}) {
      CHECK(solved.status == status::ok);
      CHECK(solved.value[1] == smallest<T> * T{0x1p59});
    }
  }
}

TEST_CASE_TEMPLATE("a subnormal entry counts in an inverse by cofactors", T, float, double) {
  auto a = diagonal<T, 4>(T{0x1p40});
  a(0, 0) = 16 * smallest<T>;
  a(0, 1) = eighths<T>(4);
  a(1, 0) = a(1, 1);
  const auto inverted = pivlet::inverse(a);
  CHECK(inverted.status == status::ok);
  CHECK(inverted.value(0, 0) * smallest<T> == doctest::Approx(1 / 15.5));
}

TEST_CASE_TEMPLATE("subnormal terms of a damped diagonal count", T, float, double) {
  const auto check = [](T entry, T relative, T absolute, T sum_over_smallest) {
    const vector<T, 1> b{sum_over_smallest * T{0x1p40} * smallest<T>};
    matrix<T, 1, 1> a{entry};
    const pivlet::relative_damping lambda{relative};
    const pivlet::absolute_damping mu{absolute};
    pivlet::result<vector<T, 1>> in_batch;
    pivlet::solve_positive_definite(pivlet::cpu{1}, pivlet::host_matrices(&a, 1),
                                    pivlet::host_vectors(&b, 1),
                                    pivlet::host_vectors(&in_batch.value, 1),
                                    pivlet::host_array(&in_batch.status, 1), lambda, mu)
        .throw_if_failed();
    for (const auto& solved : {in_batch, pivlet::solve_positive_definite(a, b, lambda, mu)}) {
      CHECK(solved.status == status::ok);
      CHECK(solved.value[0] == doctest::Approx(0x1p40));
    }
  };
  check(eighths<T>(4), 0, eighths<T>(8), T{1.5});
  check(eighths<T>(8), 0, eighths<T>(4), T{1.5});
  constexpr T huge = T{0x1p20} / std::numeric_limits<T>::epsilon();
  check(eighths<T>(4), huge, huge * smallest<T>, T{1.5} * huge);
}

TEST_CASE_TEMPLATE("damping keeps a subnormal result", T, float, double) {
  using pivlet::detail::bits_of;
  using pivlet::detail::damped_exactly;
  CHECK(bits_of(damped_exactly(eighths<T>(3), {0, 0})) == bits_of(eighths<T>(3)));
  CHECK(bits_of(damped_exactly(eighths<T>(2), {1, eighths<T>(3)})) == bits_of(eighths<T>(7)));
}

}  // namespace
