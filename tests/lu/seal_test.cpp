// What `lu_solve` saves by recognising the factors of `lu_factor`, by the simulator's count.
#include <simulator/probe.hpp>

#include <algorithm>

#include "harness/checks.hpp"

namespace pivlet_test::lu {
namespace {

TEST_CASE("a solve with lu_factor's dense factors is spared the inverse that others need") {
  constexpr int n = 24;
  for (const backend& where : batch_backends_for(operation::lu_solve)) {
    if (where.type != &float_type) continue;
    generator random(1);
    const answer factors =
        run_one(where, operation::lu_factor, {gaussian(float_type, n, n, random)});
    item given{factors.values, gaussian(float_type, n, 1, random), factors.pivots};
    const auto count = [&](transposition transpose) {
      request how(operation::lu_solve);
      how.transpose = transpose;
      simulator::reset_counters();
      CHECK(run_one(where, how, given).status == status::ok);
      return simulator::read_counters().kernels.instructions();
    };
    const auto sealed = std::max(count(transposition::none), count(transposition::transposed));
    given.a(n - 1, n - 2) = float_type.rounded(1.001L * given.a(n - 1, n - 2));
    const auto altered = count(transposition::none);
    if (simulator::is_active()) CHECK(2 * sealed < altered);
  }
}

}  // namespace
}  // namespace pivlet_test::lu
