// Each gradient against central differences in complex double.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <functional>

#include "decompositions/exact_fit.hpp"
#include "decompositions/run.hpp"

namespace pivlet_test::decompositions {
namespace {

using numerics::identity;
using numerics::tabulate;

long double inner(const dense& a, const dense& b) {
  long double sum = 0;
  for (std::size_t k = 0; k < a.values.size(); ++k)
    sum += (std::conj(a.values[k]) * b.values[k]).real();
  return sum;
}

void check_slope(const compiled_call& compiled, const dense& gradient, const dense& at,
                 const std::function<long double(const dense&)>& loss) {
  generator random(9);
  dense direction = gaussian(*compiled.type, at.rows, at.columns, random);
  if (signature_of(compiled.which).is_square() && compiled.which != call::determinant_vjp)
    direction = direction + adjoint(direction);
  const number step(0x1p-22L);
  const long double slope =
      (loss(at + step * direction) - loss(at - step * direction)) / (2 * step.real());
  const long double size = std::sqrt(inner(gradient, gradient) * inner(direction, direction));
  CHECK(std::abs(inner(gradient, direction) - slope) <=
        (compiled.type->is_double() ? 1e-7L : 2e-5L) * size);
}

using gradient_check = std::function<void(const compiled_call&, shape, inputs&)>;
void for_each_gradient(call which, const gradient_check& check) {
  std::vector<shape> sizes = few_sizes();
  sizes.insert(sizes.end(), {{1, 1}, {17, 17, 18}});
  for_each_case(which, sizes, [&](const compiled_call& compiled, shape size) {
    generator random(8);
    inputs given = ordinary_inputs(which, *compiled.type, size, random);
    check(compiled, size, given);
  });
}

std::vector<dense> gradients(const compiled_call& compiled, shape size, const inputs& given,
                             choices chosen = {}) {
  const answer found = run_one(compiled, size, given, chosen);
  CHECK(found.verdict == status::ok);
  return found.outputs;
}

/// Entry j is column j of `weights`, adjoint, times that of `vectors`.
dense overlaps(const dense& weights, const dense& vectors) {
  const dense all = adjoint(weights) * vectors;
  return tabulate(all.rows, 1, [&](int j, int /*column*/) { return all(j, j); });
}

dense cholesky_factor(dense a) {
  for (int j = 0; j < a.rows; ++j) {
    for (int i = j; i < a.rows; ++i) {
      for (int k = 0; k < j; ++k) a(i, j) -= a(i, k) * std::conj(a(j, k));
      a(i, j) = i == j ? std::sqrt(a(j, j).real()) : a(i, j) / a(j, j);
      if (i > j) a(j, i) = 0;
    }
  }
  return a;
}

TEST_CASE("the gradient of Q and R") {
  for_each_gradient(call::qr_vjp, [](const compiled_call& compiled, shape size, const inputs& in) {
    check_slope(compiled, gradients(compiled, size, in)[0], in[0] * in[1], [&](const dense& a) {
      const std::vector<dense> out = run_precisely(call::qr, size, {a}).outputs;
      // Rounding Q and R to float must not have changed a sign.
      const dense signs = diagonal_of(tabulate(size.p(), 1, [&](int j, int /*k*/) {
        return (out[1](j, j) * in[1](j, j)).real() < 0 ? -1 : 1;
      }));
      return inner(in[2], out[0] * signs) + inner(in[3], signs * out[1]);
    });
  });
}

TEST_CASE("the gradients of least squares, damped or not, and on the careful path") {
  for_each_gradient(
      call::least_squares_vjp, [](const compiled_call& compiled, shape size, inputs& in) {
        choices chosen;
        for (const double damping : {0.0, 0.5, 0x1p40}) {
          chosen.damping = damping;
          const std::vector<dense> found = gradients(compiled, size, in, chosen);
          check_slope(compiled, found[0], in[0],
                      [&](const dense& a) { return inner(in[2], exact_fit(a, in[1], damping)); });
          check_slope(compiled, found[1], in[1],
                      [&](const dense& b) { return inner(in[2], exact_fit(in[0], b, damping)); });
        }
        const dense plain = gradients(compiled, size, in)[0];
        for (const int exponent : {-90, 90}) {
          const number scale = numerics::scaled(1, exponent);
          CHECK(largest_entry(
                    scale * gradients(compiled, size, {scale * in[0], scale * in[1], in[2]})[0] -
                    plain) <= 1e-4L * largest_entry(plain));
        }
      });
}

TEST_CASE("a gradient is right wherever it is in range, though products of its inputs are not") {
  // With each input times 2 to its exponent, the first gradient is times 2 to the last one.
  const auto check_scales = [](call which, const std::vector<std::vector<int>>& cases) {
    for_each_gradient(which, [&](const compiled_call& compiled, shape size, inputs& in) {
      if (which == call::cholesky_vjp) in[0] = cholesky_factor(in[0]);
      if (which == call::qr_vjp) in[2] = number(0) * in[2];
      const dense plain = gradients(compiled, size, in)[0];
      for (const std::vector<int>& exponents : cases) {
        inputs moved = in;
        for (std::size_t i = 0; i < in.size(); ++i)
          moved[i] = numerics::scaled(1, exponents[i]) * in[i];
        CHECK(largest_entry(numerics::scaled(1, -exponents.back()) *
                                gradients(compiled, size, moved)[0] -
                            plain) <= 1e-4L * largest_entry(plain));
      }
    });
  };
  check_scales(call::qr_vjp, {{0, -80, 0, -80, -80}, {0, 80, 0, 80, 80}});
  check_scales(call::cholesky_vjp, {{-50, -105, -55}, {50, 105, 55}});
  check_scales(call::least_squares_vjp, {{-50, -90, -90, -80}, {60, 100, 100, 80}});
}

TEST_CASE("a column that is a small difference of two others does not determine Q") {
  for_each_gradient(call::qr_vjp, [](const compiled_call& compiled, shape size, inputs& in) {
    if (size.p() < 3) return;
    const long double u = compiled.type->roundoff();
    in[1] = tabulate(size.p(), size.n, [&](int i, int j) -> long double {
      if (i < 3 && j < 3)
        return std::array{
            1e3L, 1e3L, 1.0L, 0.0L, 1.0L, 1.0L, 0.0L, 0.0L, 1e3L * u}[static_cast<std::size_t>(
            3 * i + j)];
      return i == j ? 1 : 0;
    });
    CHECK(run_one(compiled, size, in).verdict == status::ill_conditioned);
  });
}

TEST_CASE("the gradients of values alone") {
  for (const call which : {call::symmetric_eigen_vjp, call::svd_vjp}) {
    for_each_gradient(which, [&](const compiled_call& compiled, shape size, const inputs& in) {
      check_slope(compiled, gradients(compiled, size, in)[0], in[0], [&](const dense& a) {
        return inner(in[1], run_precisely(which == call::svd_vjp ? call::singular_values
                                                                 : call::symmetric_eigenvalues,
                                          size, {a})
                                .outputs[0]);
      });
    });
  }
}

TEST_CASE("the gradient of eigenvectors") {
  for_each_gradient(call::eigenvectors_vjp, [](const compiled_call& compiled, shape size,
                                               inputs& in) {
    const dense weights = in[2];
    in[2] = number(2) * weights * diagonal_of(overlaps(weights, in[0]));
    check_slope(
        compiled, gradients(compiled, size, in)[0], in[0] * diagonal_of(in[1]) * adjoint(in[0]),
        [&](const dense& a) {
          const std::vector<dense> out = run_precisely(call::symmetric_eigen, size, {a}).outputs;
          return inner(in[3], out[0]) + inner(overlaps(weights, out[1]), overlaps(weights, out[1]));
        });
  });
}

TEST_CASE("the gradient of singular vectors") {
  for_each_gradient(
      call::singular_vectors_vjp, [](const compiled_call& compiled, shape size, inputs& in) {
        const dense of_u = in[3];
        const dense of_v = in[5];
        in[3] = of_u * diagonal_of(overlaps(of_v, in[2]));
        in[5] = of_v * diagonal_of(overlaps(of_u, in[0]));
        check_slope(compiled, gradients(compiled, size, in)[0],
                    in[0] * diagonal_of(in[1]) * adjoint(in[2]), [&](const dense& a) {
                      const std::vector<dense> out = run_precisely(call::svd, size, {a}).outputs;
                      return inner(in[4], out[1]) +
                             inner(overlaps(of_u, out[0]), overlaps(of_v, out[2]));
                    });
      });
}

TEST_CASE("at repeated values a gradient is finite, and ok if their vectors have none") {
  for_each_gradient(call::eigenvectors_vjp, [](const compiled_call& compiled, shape size,
                                               inputs& in) {
    if (size.n < 3) return;
    // As far apart as the solver may leave equal ones.
    const long double noise = 75 * compiled.type->roundoff();
    in[1] =
        tabulate(size.n, 1, [&](int i, int /*j*/) { return 1 + (size.n > 16 ? i * noise : 0); });
    CHECK(run_one(compiled, size, in).verdict == status::ill_conditioned);
    in[1] = tabulate(size.n, 1, [](int i, int /*j*/) { return i == 0 ? 1 : 3; });
    CHECK(run_one(compiled, size, in).verdict == status::ill_conditioned);
    const dense weights = in[2];
    const dense only_first = tabulate(size.n, 1, [](int i, int /*j*/) { return i == 0 ? 1 : 0; });
    in[2] = number(2) * weights * diagonal_of(overlaps(weights, in[0])) * diagonal_of(only_first);
    in[3] = dense(size.n, 1);
    check_slope(compiled, gradients(compiled, size, in)[0],
                in[0] * diagonal_of(in[1]) * adjoint(in[0]), [&](const dense& a) {
                  return std::norm(overlaps(
                      weights, run_precisely(call::symmetric_eigen, size, {a}).outputs[1])(0, 0));
                });
  });
  // U V^H is smooth where all the values are equal.
  for_each_gradient(
      call::singular_vectors_vjp, [](const compiled_call& compiled, shape size, const inputs& in) {
        const dense weights = in[3] * adjoint(in[5]);
        const answer found = run_one(compiled, size,
                                     {in[0], dense(size.p(), 1, 1), in[2], weights * in[2],
                                      dense(size.p(), 1), adjoint(weights) * in[0]});
        if (size.p() == 1) return;
        check_slope(compiled, found.outputs[0], in[0] * adjoint(in[2]), [&](const dense& a) {
          const std::vector<dense> out = run_precisely(call::svd, size, {a}).outputs;
          return inner(weights, out[0] * adjoint(out[2]));
        });
      });
}

TEST_CASE("values that differ only far below the largest keep their term") {
  // With unit vectors, a gradient of 1 for entry (1, 0) of V gives A's entry 1 / (2 (v0 - v1)).
  for (const call which : {call::eigenvectors_vjp, call::singular_vectors_vjp}) {
    for_each_gradient(which, [&](const compiled_call& compiled, shape size, const inputs& /*in*/) {
      const int n = size.n;
      if (size.m != n || n < 3) return;
      const dense one = diagonal_of(dense(n, 1, 1));
      const dense values =
          tabulate(n, 1, [](int i, int /*j*/) { return i < 2 ? 3.0L - 2 * i : 1e20L * i; });
      const dense turn = tabulate(n, n, [](int i, int j) { return i == 1 && j == 0 ? 1 : 0; });
      const bool is_svd = which == call::singular_vectors_vjp;
      const answer found = run_one(compiled, size,
                                   is_svd ? inputs{one, values, one, turn, dense(n, 1), turn}
                                          : inputs{one, values, turn, dense(n, 1)});
      CHECK(found.verdict == status::ill_conditioned);
      CHECK(std::abs(found.outputs[0](1, 0) - number(is_svd ? 0.5L : 0.25L)) < 1e-6L);
    });
  }
}

TEST_CASE("the gradient of a Cholesky factor, lower or upper") {
  for_each_gradient(call::cholesky_vjp, [](const compiled_call& compiled, shape size,
                                           const inputs& in) {
    const dense factor = cholesky_factor(in[0]);
    const dense found = gradients(compiled, size, {factor, in[1]})[0];
    check_slope(compiled, found, in[0],
                [&](const dense& a) { return inner(in[1], cholesky_factor(a)); });
    CHECK(run_one(compiled, size, {number(0) * factor, in[1]}).verdict ==
          status::not_positive_definite);
    choices upper;
    upper.part = pivlet::triangle::upper;
    if (compiled.fixed.m == 0)
      CHECK(largest_entry(gradients(compiled, size, {adjoint(factor), adjoint(in[1])}, upper)[0] -
                          found) == 0);
  });
}

TEST_CASE("a determinant's gradient is its cofactors, at any rank and in any units") {
  for_each_gradient(call::determinant_vjp, [](const compiled_call& compiled, shape size,
                                              const inputs& in) {
    const int n = size.n;
    generator random(7);
    const auto integers = [&](int rows, int columns) {
      return tabulate(rows, columns,
                      [&](int /*i*/, int /*j*/) { return numerics::integer(random, -4, 4); });
    };
    const auto cofactors = [&](const dense& a) {
      return tabulate(n, n, [&](int row, int column) {
        const auto of_minor = invert(tabulate(
            n, n, [&](int i, int j) { return i == row ? number(j == column ? 1 : 0) : a(i, j); }));
        return of_minor.inverse.rows == 0
                   ? 0
                   : in[1](0, 0) * of_minor.sign * std::exp(of_minor.log_magnitude);
      });
    };
    std::vector<int> units(static_cast<std::size_t>(n), -1);
    units[0] = 20;
    dense deficient = number(4) * identity(n) + in[0];
    for (int j = 0; j < n; ++j)
      deficient(n - 1, j) = n == 1 ? 0 : deficient(0, j) = compiled.type->rounded(deficient(0, j));
    for (const dense& a :
         {in[0], deficient, scaled(deficient, {}, units), scaled(in[0], units, units)}) {
      const dense expected = cofactors(compiled.type->rounded(a));
      CHECK(largest_entry(gradients(compiled, size, {a, in[1]})[0] - expected) <=
            200 * n * compiled.type->roundoff() * largest_entry(expected));
    }
    if (n < 3) return;
    const answer of_low_rank = run_one(compiled, size, {integers(n, 1) * integers(1, n), in[1]});
    CHECK(of_low_rank.verdict == status::ill_conditioned);
    CHECK(largest_entry(of_low_rank.outputs[0]) < 1e-3L);
  });
}

}  // namespace
}  // namespace pivlet_test::decompositions
