// The ends of the exponent range, where squaring a complex number would overflow or vanish.
#include <cmath>

#include "harness/checks.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

/// Well conditioned, needs pivoting, and has integer parts up to 15, so it is exact when subnormal.
dense small_integers(const element_type& type, int n) {
  return type.rounded(numerics::tabulate(n, n, [&](int i, int j) {
    if ((i + 1) % n == j) return number(15, i % 2 == 0 ? 15 : -9);
    return std::abs(i - j) > 2 ? number() : number((i * 5 + j * j) % 3 - 1, (i + j) % 3 - 1);
  }));
}

int lowest_exponent(const element_type& type) { return std::ilogb(type.smallest_subnormal()); }

/// 2^of_a A x = 2^of_b b.
sample at_exponents(const element_type& type, const request& how, int n, int of_a, int of_b) {
  dense a = small_integers(type, n);
  if (how.op == operation::solve_triangular) {
    a = transposed(upper_factor(
        numerics::tabulate(n, n, [&](int i, int j) { return a((i + n - 1) % n, j); })));
  }
  const dense b = type.rounded(dense(n, 1, number(7, -6)));
  return to_sample(how, {a,
                         std::ldexp(1.0L, of_b - of_a) * b,
                         std::vector<int>(static_cast<std::size_t>(n), of_a),
                         {}});
}

TEST_CASE("a solve is ok whenever its result is a normal number, and singular beyond the range") {
  for (const operation op : {operation::solve, operation::solve_triangular}) {
    for (const backend& where : backends_for(op)) {
      const element_type& type = *where.type;
      const int highest = type.max_exponent - 4;
      const int exponents[] = {lowest_exponent(type), 2 - type.max_exponent,
                               -highest / 2 - 6,      0,
                               highest / 2 + 2,       highest};
      for (const int n : assorted_orders(where)) {
        if (n == 19) continue;
        std::vector<sample> samples;
        for (const int of_a : exponents) {
          for (const int of_b : exponents) {
            if (n < 32 || of_a == of_b) samples.push_back(at_exponents(type, op, n, of_a, of_b));
          }
        }
        const std::vector<answer> answers = run(where, op, samples);
        for (std::size_t i = 0; i < samples.size(); ++i) {
          INFO(describe(where, op, {n}), ", item ", i);
          const numerics::expectation& expected = samples[i].truth->solution();
          const long double size = largest_entry(expected.exact);
          if (size > 2 * type.largest() || size < type.smallest_subnormal() / 2) {
            CHECK(answers[i].status == status::singular);
          } else if (size > 2 * type.smallest_normal() && size < type.largest()) {
            CHECK(answers[i].status == status::ok);
          }
          if (answers[i].status != status::ok) continue;
          CHECK(expected.error_of(answers[i].values) <=
                (type.is_narrow() ? 64 : 512) * type.roundoff());
        }
      }
    }
  }
}

TEST_CASE("division and pivoting do not overflow near the largest and smallest numbers") {
  for (const request& how : in_both_modes(operations_of("lu"))) {
    if (how.op == operation::determinant || how.op == operation::lu_solve ||
        how.op == operation::lu_inverse)
      continue;
    for (const backend& where : without_narrow_types(backends_for(how))) {
      for (const int n : assorted_orders(where)) {
        // By cofactors, as documented.
        if (how.op == operation::inverse && how.has(with::unchecked) && n <= 4) continue;
        const int widest = where.type->max_exponent - 10;
        std::vector<sample> samples;
        for (const int exponent : {widest, -widest}) {
          samples.push_back(at_exponents(*where.type, how, n, exponent, exponent));
        }
        run_and_check(where, how, samples);
      }
    }
  }
}

TEST_CASE("complex pivots are compared and divided by even when |Re| + |Im| overflows") {
  for (const unsigned mode : {0U, with::unchecked}) {
    for (const backend& where : backends_for({operation::lu_factor, mode})) {
      const element_type& type = *where.type;
      if (!type.is_complex) continue;
      const long double huge = std::ldexp(1.0L, type.max_exponent - 3);
      for (const int n : assorted_orders(where)) {
        INFO(describe(where, {operation::lu_factor, mode}, {n}));
        dense a = huge * numerics::identity(n);
        a(0, 0) = huge * number(4, 4);
        a(1, 0) = huge * number(7, -7);
        const dense x(n, 1, number(0.25L, 0.125L));
        const answer factors = run_one(where, {operation::lu_factor, mode}, {a});
        CHECK(factors.status == status::ok);
        // The careful path keeps a triangular matrix as it is.
        if (mode == with::unchecked) CHECK(factors.pivots.front() == 2);

        const item factored{factors.values, a * x, factors.pivots};
        for (const answer& given : {run_one(where, {operation::lu_solve, mode}, factored),
                                    run_one(where, {operation::solve, mode}, {a, a * x})}) {
          CHECK(given.status == status::ok);
          CHECK(largest_entry(given.values - x) <= 32 * type.roundoff());
        }
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::lu
