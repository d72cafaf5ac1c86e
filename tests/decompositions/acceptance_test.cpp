// QR, eigenvalues and the SVD on the matrices of LAPACK's own tests, by LAPACK's ratios.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "decompositions/run.hpp"
#include "harness/reference/lapack.hpp"

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

namespace pivlet_test::decompositions {
namespace {

using numerics::identity;
using numerics::tabulate;

constexpr long double threshold = 20;  // LAPACK's are 30 to 50.

/// xLATMS's modes 1 to 5: one large value, one small, geometric, evenly spaced and random.
dense generated(const element_type& type, shape size, bool is_hermitian, int mode, int band,
                long double norm) {
  int state[] = {1988, 1989 + size.m, 1990 + mode, 1991};
  lapack::column_major values(type.real_type(), dense(std::max(size.m, size.n), 1));
  lapack::column_major made(type, dense(size.m, size.n));
  const lapack::real_argument condition{1 / (2 * type.roundoff())};
  REQUIRE(lapack::with_routine(type, LAPACKE_slatms, LAPACKE_dlatms, LAPACKE_clatms, LAPACKE_zlatms,
                               [&](auto routine) {
                                 return routine(LAPACK_COL_MAJOR, size.m, size.n, 'S', state,
                                                is_hermitian ? 'H' : 'N', values, mode, condition,
                                                lapack::real_argument{1},
                                                std::min(band, size.m - 1),
                                                std::min(band, size.n - 1), 'N', made, size.m);
                               }) == 0);
  return number(norm) * made.to_dense();
}

std::vector<inputs> hard_matrices(const compiled_call& compiled, shape size) {
  const element_type& type = *compiled.type;
  const bool is_hermitian = signature_of(compiled.which).is_square();
  const long double extreme = type.is_double() ? 1e280L : 1e30L;
  const int m = size.m;
  const int n = size.n;
  generator random(static_cast<unsigned>(m * 600 + n));
  const dense noise = gaussian(type, m, n, random);
  std::vector<dense> all{generated(type, size, is_hermitian, 3, 512, 1 / extreme), noise};
  if (m * n * size.p() <= (compiled.is_on_gpu ? 5000 : 100'000)) {
    for (int mode = 1; mode <= 5; ++mode)
      all.push_back(generated(type, size, is_hermitian, mode, 512, mode == 4 ? extreme : 1));
    all.push_back(generated(type, size, is_hermitian, 3, 0, 1));
    const auto add = [&](auto entry) {
      all.push_back(tabulate(m, n, [&](int i, int j) { return number(entry(i, j)); }));
    };
    add([](int /*i*/, int /*j*/) { return 0; });
    add([](int /*i*/, int /*j*/) { return 1; });
    add([](int i, int j) { return i == j; });
    add([](int i, int j) { return j == i + 1; });
    add([](int i, int j) { return j == i + 1 || (j == i && i % 3 != 1); });
    add([&](int i, int j) {
      return i == j ? std::abs(2 * i + 1 - n) / 2.0L : std::abs(i - j) == 1;
    });                              // Wilkinson's.
    for (const int step : {1, 7}) {  // Graded, both ways.
      add([&](int i, int j) {
        return numerics::scaled(noise(i, j), -std::min(step * (i + j), 90));
      });
      add([&](int i, int j) {
        return numerics::scaled(noise(i, j), -std::min(step * (m + n - 2 - i - j), 90));
      });
    }
    std::vector<long double> clusters;
    clusters.reserve(static_cast<std::size_t>(size.p()));
    for (int i = 0; i < size.p(); ++i)
      clusters.push_back(i % 3 * (1 + i % 2 * 4 * type.roundoff()));
    all.push_back(with_values(type, size, clusters, random, is_hermitian));
  }
  std::vector<inputs> items;
  items.reserve(all.size());
  for (const dense& a : all)
    items.push_back({type.rounded(is_hermitian ? number(0.5) * (a + adjoint(a)) : a)});
  return items;
}

/// Gives `check` each matrix, its outputs, and a test of an error relative to a norm.
using ratio_test = std::function<void(const dense&, long double)>;
void for_each_result(call which,
                     const std::function<void(const dense&, const std::vector<dense>&,
                                              const element_type&, const ratio_test&)>& check) {
  for_each_case(which, usual_sizes(), [&](const compiled_call& compiled, shape size) {
    const std::vector<inputs> items = hard_matrices(compiled, size);
    choices chosen;
    chosen.is_column_major = size.m % 2 == 1;
    const std::vector<answer> answers = run(compiled, size, items, chosen);
    for (std::size_t i = 0; i < items.size(); ++i) {
      CAPTURE(i);
      CHECK(answers[i].verdict == status::ok);
      check(items[i][0], answers[i].outputs, *compiled.type,
            [&](const dense& error, long double norm) {
              CHECK(one_norm(error) <=
                    threshold * std::max(size.m, size.n) * 2 * compiled.type->roundoff() * norm);
            });
    }
  });
}

dense lost_orthogonality(const dense& q) { return adjoint(q) * q - identity(q.columns); }

bool is_rotation(const dense& q, const element_type& type) {
  return type.is_complex || q.rows != q.columns || invert(q).sign.real() > 0;
}

bool is_ordered(const dense& values, int direction) {
  return std::is_sorted(values.values.begin(), values.values.end(),
                        [&](const number& a, const number& b) {
                          return direction * a.real() < direction * b.real();
                        });
}

dense lapack_values(const dense& a, bool is_hermitian) {
  lapack::column_major copy(complex_double_type, a);
  lapack::column_major values(double_type, dense(std::min(a.rows, a.columns), 1));
  std::vector<double> work(static_cast<std::size_t>(a.rows));
  REQUIRE((is_hermitian
               ? LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', a.rows, copy, a.rows, values)
               : LAPACKE_zgesvd(LAPACK_COL_MAJOR, 'N', 'N', a.rows, a.columns, copy, a.rows, values,
                                nullptr, 1, nullptr, 1, work.data())) == 0);
  return values.to_dense();
}

TEST_CASE("Q R rebuilds each column, with an orthonormal Q and a triangular R") {
  for_each_result(call::qr, [](const dense& a, const auto& out, const element_type& /*type*/,
                               const ratio_test& is_within) {
    const dense& r = out[1];
    const dense error = out[0] * r - a;
    for (const int j : {0, a.columns - 1}) {
      const auto column = [&](const dense& of) {
        return tabulate(a.rows, 1, [&](int i, int /*j*/) { return of(i, j); });
      };
      if (one_norm(column(a)) > 1e-28L) is_within(column(error), one_norm(column(a)));
    }
    is_within(error, one_norm(a));
    is_within(lost_orthogonality(out[0]), 1);
    CHECK(largest_entry(tabulate(r.rows, r.columns, [&](int i, int j) {
            return i > j ? r(i, j) : i == j ? r(i, j).imag() : 0;
          })) == 0);
  });
}

TEST_CASE("LAPACK's own routine forms Q from the reflectors") {
  for_each_result(call::qr_factor, [](const dense& a, const auto& out, const element_type& /*type*/,
                                      const ratio_test& is_within) {
    const int p = out[1].rows;
    lapack::column_major q(complex_double_type, tabulate(a.rows, p, out[0]));
    lapack::column_major taus(complex_double_type, out[1]);
    REQUIRE(LAPACKE_zungqr(LAPACK_COL_MAJOR, a.rows, p, p, q, a.rows, taus) == 0);
    is_within(q.to_dense() * tabulate(p, a.columns,
                                      [&](int i, int j) { return i <= j ? out[0](i, j) : 0; }) -
                  a,
              one_norm(a));
    is_within(lost_orthogonality(q.to_dense()), 1);
  });
}

TEST_CASE("LAPACK's reflectors are pivlet's, and multiply_by_q applies them in each direction") {
  for_each_case(
      call::multiply_by_q, {{1, 1}, {9, 9, 20}, {70, 4, 2}, {3, 7}},
      [](const compiled_call& compiled, shape size) {
        generator random(1);
        const dense a = gaussian(*compiled.type, size.m, size.n, random);
        const dense b = gaussian(*compiled.type, size.m, size.k, random);
        lapack::column_major factors(complex_double_type, a);
        lapack::column_major taus(complex_double_type, dense(size.p(), 1));
        REQUIRE(LAPACKE_zgeqrf(LAPACK_COL_MAJOR, size.m, size.n, factors, size.m, taus) == 0);
        CHECK(largest_entry(run_precisely(call::qr_factor, size, {a}).outputs[0] -
                            factors.to_dense()) < 1e-12L);
        const dense made = factors.to_dense();
        lapack::column_major whole(complex_double_type, tabulate(size.m, size.m, [&](int i, int j) {
                                     return j < size.p() ? made(i, j) : 0;
                                   }));
        REQUIRE(LAPACKE_zungqr(LAPACK_COL_MAJOR, size.m, size.m, size.p(), whole, size.m, taus) ==
                0);
        const dense q = whole.to_dense();
        choices chosen;
        for (const dense& oriented : {q, transposed(q), adjoint(q)}) {
          const answer found = run_one(compiled, size, {made, taus.to_dense(), b}, chosen);
          CHECK(found.verdict == status::ok);
          CHECK(one_norm(found.outputs[0] - oriented * b) <
                threshold * size.m * compiled.type->roundoff() * one_norm(b));
          chosen.transposed =
              static_cast<pivlet::transposition>(static_cast<int>(chosen.transposed) + 1);
        }
      });
}

TEST_CASE("eigenvectors are a rotation that rebuilds the matrix, with the values ascending") {
  for_each_result(call::symmetric_eigen, [](const dense& a, const auto& out,
                                            const element_type& type, const ratio_test& is_within) {
    is_within(out[1] * diagonal_of(out[0]) * adjoint(out[1]) - a, one_norm(a));
    is_within(lost_orthogonality(out[1]), 1);
    CHECK(is_ordered(out[0], 1));
    CHECK(is_rotation(out[1], type));
  });
}

TEST_CASE("singular vectors are orthonormal and rebuild the matrix, with the values descending") {
  for_each_result(call::svd, [](const dense& a, const auto& out, const element_type& type,
                                const ratio_test& is_within) {
    is_within(out[0] * diagonal_of(out[1]) * adjoint(out[2]) - a, one_norm(a));
    is_within(lost_orthogonality(out[0]), 1);
    is_within(lost_orthogonality(out[2]), 1);
    CHECK(is_ordered(out[1], -1));
    CHECK(out[1].values.back().real() >= 0);
    CHECK(is_rotation(out[2], type));
  });
}

TEST_CASE("values alone are LAPACK's") {
  for (const call which : {call::symmetric_eigenvalues, call::singular_values}) {
    for_each_result(which, [&](const dense& a, const auto& out, const element_type& /*type*/,
                               const ratio_test& is_within) {
      const dense expected = lapack_values(a, which == call::symmetric_eigenvalues);
      is_within(transposed(out[0] - expected), largest_entry(expected));
    });
  }
}

TEST_CASE("right vectors alone make the columns orthogonal, and span a wide matrix's null space") {
  std::vector<shape> sizes = few_sizes();
  sizes.insert(sizes.end(), {{8, 9}, {1, 4}, {200, 9}});
  for_each_case(call::right_singular_vectors, sizes, [](const compiled_call& compiled, shape size) {
    const std::vector<inputs> items = hard_matrices(compiled, size);
    const std::vector<answer> answers = run(compiled, size, items);
    const long double allowed = threshold * std::max(size.m, size.n) * compiled.type->roundoff();
    for (std::size_t i = 0; i < items.size(); ++i) {
      const dense s = diagonal_of(answers[i].outputs[0]);
      const dense& v = answers[i].outputs[1];
      const dense turned = items[i][0] * v;
      CHECK(one_norm(adjoint(turned) * turned - s * s) <= allowed * std::norm(s(0, 0)));
      CHECK(one_norm(lost_orthogonality(v)) < allowed);
      CHECK(is_rotation(v, *compiled.type));
      if (size.m >= size.n) continue;
      CHECK(s.values.back() == number(0));
      CHECK(largest_entry(tabulate(size.m, 1, [&](int row, int /*j*/) {
              return turned(row, size.n - 1);
            })) <= allowed * s(0, 0).real());
    }
  });
}

}  // namespace
}  // namespace pivlet_test::decompositions
