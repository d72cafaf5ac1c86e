// Positive definite solves above order 32 on the GPU, where a block tries each system.
#include <cmath>
#include <cstdint>
#include <simulator/probe.hpp>

#include "cholesky/hard_matrices.hpp"

namespace pivlet_test::cholesky {
namespace {

constexpr operation solve = operation::solve_positive_definite;

void for_each_block(const std::vector<int>& orders, int columns,
                    const std::function<void(const setting&)>& visit) {
  for_each_setting(orders, columns, [&](const setting& at) {
    const bool is_real = &at.type == &float_type || (&at.type == &double_type && at.n <= 64);
    if (is_real && at.n > 32 && at.where.runs == scope::batch) visit(at);
  });
}

TEST_CASE("a block reads either triangle, packed or not, in any layout, with its damping") {
  int turn = 0;
  for (const int columns : {1, 3}) {
    for_each_block(
        columns == 1 ? std::vector{33, 64, 65, 97} : std::vector{46}, columns,
        [&](const setting& at) {
          for (const unsigned options : {0U, with::unchecked, with::damping}) {
            for_each_storage(at.where, {solve}, options, [&](request how) {
              const layout layouts[] = {layout::column_major, layout::padded, layout::reversed};
              how.arrangement = layouts[turn++ % 3];
              how.is_in_place = turn % 5 == 0;
              item given = regular_items(at, solve, 1)[0];
              if (options == with::damping) {
                given.relative_damping = 0.25;
                given.absolute_damping = 3;
              }
              check_regular(at, solve, given, run_one(at.where, how, given));
            });
          }
        });
  }
}

TEST_CASE("a block refuses a negative pivot wherever it comes, even if b is zero") {
  for_each_block({37, 66}, 1, [](const setting& at) {
    for (const unsigned options : {0U, with::unchecked}) {
      for (const int row : {1, 32, at.n - 1}) {
        item given{numerics::identity(at.n), dense(at.n, 1)};
        given.a(row, 0) = given.a(0, row) = 1.5;
        check_failed(at, {solve, options}, run_one(at.where, {solve, options}, given),
                     status::not_positive_definite);
      }
    }
  });
}

TEST_CASE("a block certifies dense systems, for hardly more than a general solve" *
          doctest::skip(!simulator::is_active())) {
  for_each_block({64}, 1, [](const setting& at) {
    generator random(1);
    const dense j = gaussian(at.type, at.n + 16, at.n, random);
    std::vector<int> units(static_cast<std::size_t>(at.n));
    for (int& each : units) each = numerics::integer(random, -3, 3);
    const item given{hermitian(at.type, scaled(adjoint(j) * j, units, units)),
                     gaussian(at.type, at.n, 1, random)};
    const auto instructions = [&](operation op) {
      simulator::reset_counters();
      const answer found = run_one(at.where, op, given);
      CHECK(found.status == status::ok);
      CHECK(error_of(solve, given, found.values) < 100 * tolerance(at));
      return simulator::read_counters().kernels.instructions();
    };
    CHECK(10 * instructions(solve) < 11 * instructions(operation::solve));
  });
}

}  // namespace
}  // namespace pivlet_test::cholesky
