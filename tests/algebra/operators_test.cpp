// The algebra of matrix and vector on the host. Entries are small integers, so results are exact.
#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <limits>

#include "pivlet/solve.hpp"

namespace {

using pivlet::matrix;
using pivlet::vector;

template <class Object>
Object integers(int seed) {
  using T = typename Object::value_type;
  Object made{};
  for (int k = 0; k < Object::size(); ++k) {
    made.elements[k] = static_cast<T>(static_cast<float>((k * k + seed * k + seed) % 11 - 5));
    if constexpr (!std::is_floating_point_v<T>)
      made.elements[k].imag(static_cast<float>(k % 3 - 1));
  }
  return made;
}

TEST_CASE_TEMPLATE("sums, products and scalings match loops in the element's own arithmetic", T,
                   float, double, std::complex<float>, std::complex<double>) {
  const auto a = integers<matrix<T, 2, 3>>(1);
  const auto other = integers<matrix<T, 2, 3>>(2);
  const auto b = integers<matrix<T, 3, 17>>(3);
  const auto v = integers<vector<T, 3>>(4);
  const T factor = b.elements[2];
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 3; ++j) {
      CHECK((a + other)(i, j) == a(i, j) + other(i, j));
      CHECK((a - other)(i, j) == a(i, j) - other(i, j));
      CHECK((-a)(i, j) == -a(i, j));
      CHECK((factor * a)(i, j) == a(i, j) * factor);
      CHECK((a * 3)(i, j) == a(i, j) * T{3});
      CHECK(std::abs((a / factor)(i, j) - a(i, j) / factor) < 1e-6F);
      CHECK(std::abs((a / std::real(T{4}))(i, j) * T{4} - a(i, j)) == 0);
      CHECK(a.transposed()(j, i) == a(i, j));
      CHECK(outer(a.column(1), v)(i, j) == a(i, 1) * v[j]);
    }
    for (int j = 0; j < 17; ++j)
      CHECK((a * b)(i, j) == a(i, 0) * b(0, j) + a(i, 1) * b(1, j) + a(i, 2) * b(2, j));
    CHECK((a * v)[i] == a(i, 0) * v[0] + a(i, 1) * v[1] + a(i, 2) * v[2]);
  }
  CHECK(trace(a * other.transposed()) == trace(other.transposed() * a));
  CHECK(trace(pivlet::identity<T, 5>()) == T{5});
  CHECK(cross(v, a.row(0)) == cross_matrix(v) * a.row(0));
  CHECK(dot(conjugate(v), cross(v, a.row(0))) == T{0});
}

TEST_CASE("cross is right-handed, and dot conjugates its first operand") {
  CHECK(cross(vector<float, 3>{1, 0, 0}, vector<float, 3>{0, 1, 0}) == vector<float, 3>{0, 0, 1});
  using complex = std::complex<double>;
  const vector<complex, 2> a{complex{0, 1}, complex{2, 0}};
  CHECK(dot(a, vector<complex, 2>{complex{1, 0}, complex{0, 3}}) == complex{0, 5});
  CHECK(norm(a) == std::sqrt(5.0));
}

TEST_CASE("an assignment may read its own target") {
  matrix<float, 2, 2> m{1, 2, 3, 4};
  m *= m;
  CHECK(m == matrix<float, 2, 2>{7, 10, 15, 22});
  m += m.transposed();
  CHECK(m == matrix<float, 2, 2>{14, 25, 25, 44});
  m -= pivlet::identity<float, 2>() * 14;
  m /= m(0, 1) / 5;
  m *= m(1, 0);
  CHECK(m == matrix<float, 2, 2>{0, 25, 25, 30});
  CHECK(m != matrix<float, 2, 2>{0, 25, 25, 31});
  CHECK(vector<int, 2>{1, 2} != vector<int, 2>{2, 2});
}

TEST_CASE("parts are copied out and written back") {
  auto m = matrix<double, 3, 4>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  CHECK(m.block<2, 2>(1, 2) == matrix<double, 2, 2>{7, 8, 11, 12});
  CHECK(m.row(1) == vector<double, 4>{5, 6, 7, 8});
  CHECK(m.column(3).segment<2>(1) == vector<double, 2>{8, 12});
  m.set_block(1, 1, m.block<2, 3>(0, 0));
  m.set_row(0, {0, 0, 0, 0});
  m.set_column(0, {-1, -2, -3});
  CHECK(m == matrix<double, 3, 4>{-1, 0, 0, 0, -2, 1, 2, 3, -3, 5, 6, 7});
  vector<double, 3> v{1, 2, 3};
  v.set_segment(1, v.segment<2>(0));
  CHECK(v == vector<double, 3>{1, 1, 2});
}

TEST_CASE_TEMPLATE("a norm is right wherever it is in range", T, float, double) {
  using limits = std::numeric_limits<T>;
  for (int exponent = limits::min_exponent; exponent < limits::max_exponent - 4; ++exponent) {
    const T unit = std::ldexp(T{1}, exponent);
    CHECK(std::abs(norm(vector<T, 3>{3 * unit, -4 * unit, 12 * unit}) / (13 * 1.0L * unit) - 1) <
          2 * limits::epsilon());
  }
  CHECK(norm(matrix<T, 2, 2>{}) == 0);
#if !defined(__FAST_MATH__)
  CHECK(norm(vector<T, 2>{3 * limits::denorm_min(), 4 * limits::denorm_min()}) ==
        5 * limits::denorm_min());
  CHECK(std::isinf(norm(vector<T, 2>{1, limits::infinity()})));
  const vector<T, 2> unknown{limits::quiet_NaN(), 0};
  CHECK(std::isnan(norm(unknown)));
  CHECK(unknown != unknown);
#endif
}

TEST_CASE("real algebra works in a constant expression, and its results can be solved with") {
  constexpr matrix<float, 3, 2> j{1, 0, 0, 2, 1, 1};
  constexpr auto hessian = j.transposed() * j + 2.0F * pivlet::identity<float, 2>();
  static_assert(hessian == matrix<float, 2, 2>{4, 1, 1, 7});
  const auto step = pivlet::solve(hessian, hessian * vector<float, 2>{1, -2});
  CHECK(step.ok());
  CHECK(norm(step.value - vector<float, 2>{1, -2}) < 1e-6F);
  CHECK_FALSE(pivlet::solve(hessian * 0, step.value).ok());
}

TEST_CASE("an item of any layout is loaded and stored") {
  float data[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const auto rows = pivlet::host_matrices<2, 3>(data, 2);
  CHECK(load(rows[1]) == matrix<float, 2, 3>{6, 7, 8, 9, 10, 11});
  CHECK(load(rows.transposed()[1]) == load(rows[1]).transposed());
  const auto woven = pivlet::host_vectors<3>(data, 4, pivlet::interleaved);
  CHECK(load(woven[1]) == vector<float, 3>{1, 5, 9});
  store(woven[2], -load(woven[1]));
  CHECK(load(rows[1]) == matrix<float, 2, 3>{-5, 7, 8, 9, -9, 11});
}

}  // namespace

// A program's own operators, written before pivlet had any, still win.
namespace {

template <class T, int N>
int operator+(const vector<T, N>& /*a*/, const vector<T, N>& /*b*/) {
  return N;
}

TEST_CASE("a user's own operator is not made ambiguous") {
  CHECK(vector<float, 2>{} + vector<float, 2>{} == 2);
}

}  // namespace
