// What each operation says, and writes, when it cannot give a good answer.
#include <cmath>

#include "family/support/checks.hpp"

namespace pivlet_test::family {
namespace {

using numerics::tabulate;

std::vector<int> no_exchanges(int n) {
  std::vector<int> pivots;
  for (int k = 1; k <= n; ++k) pivots.push_back(k);
  return pivots;
}

TEST_CASE("a failed matrix gets the chosen fill, and an unchecked call reports a zero pivot") {
  for (const unsigned options : {with::fill, with::unchecked, with::unchecked | with::fill}) {
    for (const request& how : every_operation(options)) {
      for (const backend& where : backends_for(how)) {
        for (const int n : assorted_orders(where)) {
          run_and_check(where, how, make_mixed_samples(*where.type, how, {n, by_value_columns}, 5));
        }
      }
    }
  }
}

TEST_CASE("without statuses the checks still run") {
  for (const request& how : every_operation(with::no_statuses)) {
    for (const backend& where : backends_for(how)) {
      for (const int n : assorted_orders(where)) {
        const std::vector<sample> samples = make_mixed_samples(*where.type, how.op, {n, 2}, 5);
        std::vector<answer> expected = run(where, how.op, samples);
        for (answer& each : expected) each.status = status::ok;
        CHECK(first_difference(run(where, how, samples), expected) == "");
      }
    }
  }
}

TEST_CASE("a solution that overflows in its last column fills them all") {
  for (const operation op : {operation::solve, operation::lu_solve, operation::triangular}) {
    for (const backend& where : backends_for(op)) {
      for (const int n : assorted_orders(where)) {
        INFO(describe(where, op, {n, by_value_columns}));
        item asked{0.125L * numerics::identity(n), dense(n, by_value_columns, 1), no_exchanges(n)};
        asked.b(n - 1, by_value_columns - 1) = where.type->largest() / 2;
        asked.b = where.type->rounded(asked.b);
        const answer given = run_one(where, op, asked);
        CHECK(given.status == status::singular);
        CHECK(is_filled(*where.type, op, given));
      }
    }
  }
}

TEST_CASE("lu_factor doubts factors that grew, though the matrix is well conditioned") {
  for (const backend& where : batch_backends_for(operation::lu_factor)) {
    const int n = where.type->digits + 4;  // The last column doubles at each step.
    INFO(describe(where, operation::lu_factor, {n}));
    const dense a = tabulate(n, n, [&](int i, int j) {
      return j == n - 1 ? 0.75 + 0.2 * std::sin(i) : i == j ? 1 : i > j ? -1 : 0;
    });
    const item asked{where.type->rounded(a)};
    CHECK(numerics::judge({asked.a, {}, {}, {}}).condition() < 10 * n);
    CHECK(run_one(where, operation::lu_factor, asked).status == status::ill_conditioned);
  }
}

TEST_CASE("lu_solve doubts an answer that one rounding of the factors would spoil") {
  for (const transposition transpose : every_transposition) {
    request how(operation::lu_solve);
    how.transpose = transpose;
    for (const backend& where : backends_for(how)) {
      for (const int n : assorted_orders(where)) {
        INFO(describe(where, how, {n}));
        // The first unknown is 1, and the difference of two terms of size `large`.
        const auto status_at = [&](long double large) {
          dense u = numerics::identity(n);
          u(0, 1) = large;
          u(0, 2) = -large;
          const dense lu = oriented(u, transpose);
          return run_one(where, how, {lu, dense(n, 1, 1), no_exchanges(n)}).status;
        };
        CHECK(status_at(0.5L / where.type->roundoff()) == status::ill_conditioned);
        CHECK(status_at(0x1p-16L / where.type->roundoff()) == status::ok);
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::family
