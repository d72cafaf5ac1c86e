// What the LU family says, and writes, when it cannot give a good answer.
#include <cmath>

#include "harness/checks.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

using numerics::tabulate;

std::vector<int> no_exchanges(int n) {
  std::vector<int> pivots;
  for (int k = 1; k <= n; ++k) pivots.push_back(k);
  return pivots;
}

TEST_CASE("a solution that overflows in its last column fills them all") {
  for (const operation op : {operation::solve, operation::lu_solve, operation::solve_triangular}) {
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

TEST_CASE("a solve in place survives a last right-hand side that needs the careful path") {
  constexpr int columns = 37;  // More than any kernel takes at once.
  for (const operation op : {operation::solve, operation::lu_solve, operation::solve_triangular}) {
    for (const backend& where : without_narrow_types(batch_backends_for(op))) {
      const element_type& type = *where.type;
      for (const int n : assorted_orders(where)) {
        std::vector<sample> samples = make_samples(type, op, {n, columns}, 3);
        auto next = samples.begin();
        // No fast path certifies a column so near the ends of the range.
        for (const int exponent : {type.max_exponent - 5, -type.max_exponent - 5}) {
          if (exponent < 0 && op == operation::lu_solve) break;  // It would doubt that column.
          sample& each = *next++;
          for (int i = 0; i < n; ++i) {
            number& entry = each.b(i, columns - 1);
            entry = type.rounded(numerics::scaled(entry, exponent));
          }
        }
        samples.back().b(n - 1, columns - 1) = std::nanl("");
        samples.back().what = kind::non_finite;
        run_and_check_in_place(where, op, samples);

        // Beside a huge column, an error in the others would not show.
        request how(op);
        how.is_in_place = true;
        answer given = run_one(where, how, samples.front());
        for (int i = 0; i < n; ++i) {
          given.values(i, columns - 1) = samples.front().b(i, columns - 1) = 0;
        }
        CHECK(find_fault(type, how, samples.front(), given) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::lu
