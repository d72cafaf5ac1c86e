// A call by value from each family, checked by an identity. Every compiler builds this, NVRTC too,
// so it includes nothing but pivlet.
#pragma once

#include <pivlet/pivlet.hpp>

#if defined(__CUDACC__)
#define PIVLET_TEST_ANYWHERE __host__ __device__
#else
#define PIVLET_TEST_ANYWHERE
#endif

namespace pivlet_test {
namespace {  // NOLINT(google-build-namespaces): each build of this file is a different one.

/// Remembers the line of the first check that failed.
struct checker {
  int failed_line = 0;

  PIVLET_TEST_ANYWHERE void that(bool holds, int line) {
    if (!holds && failed_line == 0) failed_line = line;
  }

  template <class T>
  PIVLET_TEST_ANYWHERE void close(T found, T expected, int line) {
    const T limit = sizeof(T) == 4 ? T(1e-4) : T(1e-12);
    that(found - expected < limit && expected - found < limit, line);
  }

  /// That `a x` is `b`.
  template <class A, class X>
  PIVLET_TEST_ANYWHERE void solves(const A& a, const pivlet::result<X>& x, const X& b, int line) {
    that(x.status == pivlet::status::ok, line);
    for (int i = 0; i < X::size(); ++i) {
      typename X::value_type sum = 0;
      for (int k = 0; k < A::columns(); ++k)
        sum += a(i / X::columns(), k) * x.value.elements[k * X::columns() + i % X::columns()];
      close(sum, b.elements[i], line);
    }
  }
};

/// Symmetric and positive definite. `one` is 1, which the compiler must not know.
template <int Order, class T>
PIVLET_TEST_ANYWHERE pivlet::matrix<T, Order, Order> sample_matrix(T one) {
  pivlet::matrix<T, Order, Order> a{};
  for (int i = 0; i < Order; ++i) {
    for (int j = 0; j < Order; ++j) a(i, j) = one / T(1 + i + j) + (i == j ? one : T{0});
  }
  return a;
}

template <class T>
PIVLET_TEST_ANYWHERE int check_inverse(T one, T not_a_number) {
  checker check;
  auto a = sample_matrix<4>(one);
  check.solves(a, pivlet::inverse(a), pivlet::identity<T, 4, 4>(), __LINE__);
  for (int j = 0; j < 4; ++j) a(3, j) = a(0, j);
  check.that(pivlet::inverse(a).status != pivlet::status::ok, __LINE__);
  a(1, 2) = not_a_number;
  check.that(pivlet::inverse(a).status == pivlet::status::non_finite, __LINE__);
  return check.failed_line;
}

template <class T>
PIVLET_TEST_ANYWHERE int check_lu(T one) {
  checker check;
  const pivlet::matrix<T, 3, 3> a{0, 2, one, one, 0, 3, 4, one, 0};
  const pivlet::vector<T, 3> b{one, 2, 3};
  check.solves(a, pivlet::solve(a, b), b, __LINE__);
  check.solves(a, pivlet::lu_solve(pivlet::lu_factor(a).value, b), b, __LINE__);
  const pivlet::signed_log<T> logarithm = pivlet::slogdet(a).value;
  check.close(logarithm.sign * logarithm.log_magnitude, T(3.2188758248682007), __LINE__);  // Of 25.
  return check.failed_line;
}

template <class T>
PIVLET_TEST_ANYWHERE int check_geometry(T one) {
  checker check;
  const pivlet::matrix<T, 4, 4> pose{0, -one, 0, 5, one, 0, 0, 6, 0, 0, one, 7, 0, 0, 0, one};
  check.solves(pose, pivlet::rigid_inverse(pose), pivlet::identity<T, 4, 4>(), __LINE__);
  check.that(pivlet::rigid_inverse(sample_matrix<4>(one)).status == pivlet::status::wrong_kind,
             __LINE__);
  const pivlet::vector<T, 3> normal{2 * one, 3, -6};
  const auto turn = pivlet::normal_to_quaternion<pivlet::wxyz>(normal);
  const auto turned = pivlet::rotate(turn.value, pivlet::vector<T, 3>{0, 0, 7});
  for (int i = 0; i < 3; ++i) check.close(turned.value[i], normal[i], __LINE__);
  return check.failed_line;
}

template <class T>
PIVLET_TEST_ANYWHERE int check_cholesky(T one) {
  checker check;
  auto a = sample_matrix<3>(one);
  const pivlet::vector<T, 3> b{one, 2, 3};
  check.solves(a, pivlet::solve_positive_definite(a, b), b, __LINE__);
  check.solves(a, pivlet::cholesky_solve(pivlet::cholesky(a).value, b), b, __LINE__);
  a(1, 1) = -one;
  check.that(pivlet::cholesky(a).status == pivlet::status::not_positive_definite, __LINE__);
  return check.failed_line;
}

template <class T>
PIVLET_TEST_ANYWHERE int check_decompositions(T one) {
  checker check;
  const auto a = sample_matrix<3>(one);
  const auto [values, vectors, diagonalised] = pivlet::symmetric_eigen(a);
  const auto [u, s, v, decomposed] = pivlet::svd(a);
  const auto [rotation, stretch, split] = pivlet::polar(a);
  constexpr auto ok = pivlet::status::ok;
  check.that(diagonalised == ok && decomposed == ok && split == ok, __LINE__);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      T products[3] = {};
      for (int k = 0; k < 3; ++k) {
        products[0] += vectors(i, k) * values[k] * vectors(j, k);
        products[1] += u(i, k) * s[k] * v(j, k);
        products[2] += rotation(i, k) * stretch(k, j);
      }
      for (const T product : products) check.close(product, a(i, j), __LINE__);
    }
  }
  return check.failed_line;
}

/// The line of the first check that fails, or 0.
template <class T>
PIVLET_TEST_ANYWHERE int check_by_value(T one, T not_a_number) {
  if (const int line = check_inverse(one, not_a_number)) return line;
  if (const int line = check_lu(one)) return line;
  if (const int line = check_cholesky(one)) return line;
  if (const int line = check_decompositions(one)) return line;
  return check_geometry(one);
}

}  // namespace
}  // namespace pivlet_test
