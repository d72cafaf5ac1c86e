// Inputs at the edge of what the fast kernels decide by themselves.
#include <cmath>

#include "harness/checks.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

TEST_CASE("the pivot is the first of the largest candidates, to the last bit") {
  for (const unsigned mode : {0U, with::unchecked}) {
    const request how(operation::lu_factor, mode);
    for (const backend& where : in_float_and_double(batch_backends_for(how))) {
      const element_type& type = *where.type;
      for (const int n : orders_around_changes(where)) {
        if (n < 3 || n > 33) continue;
        INFO(describe(where, how, {n}));
        generator random(1);
        std::vector<item> items;
        for (int row = 0; row < 3; ++row) {
          dense a = gaussian(type, n, n, random);
          // Well conditioned, so that the checks have no reason to weight the rows.
          for (int i = 0; i < n; ++i) {
            a(0, i) = -1;
            a(i, i) = n;
            a(i, 0) = i % 2 == 0 ? 1 : -1;
          }
          a(row * (n - 1) / 2, 0) = a(n - 1, 0) = 1 + 2 * type.roundoff();
          items.push_back({a});
        }
        int row = 0;
        for (const answer& given : run(where, how, items))
          CHECK(given.pivots[0] == 1 + row++ * (n - 1) / 2);
      }
    }
  }
}

/// The covariance of an ellipsoid with these axes, turned by a random reflection.
dense covariance(const element_type& type, const std::vector<long double>& axes,
                 generator& random) {
  const dense v = gaussian(type, 3, 1, random);
  dense shape =
      numerics::identity(3) - (2 / (transposed(v) * v)(0, 0).real()) * (v * transposed(v));
  for (int k = 0; k < 9; ++k) shape(k / 3, k % 3) *= axes[static_cast<std::size_t>(k % 3)];
  return type.rounded(shape * transposed(shape));
}

TEST_CASE(
    "covariances with axes up to 1:1,000 are inverted, and thinner ones get an honest status") {
  for (const backend& where : in_float_and_double(backends_for(operation::inverse))) {
    if (where.static_order != 0 && where.static_order != 3) continue;
    generator random(2);
    for (const long double ratio : {1e2L, 3e2L, 1e3L, 3e3L, 1e4L, 1e6L}) {
      INFO(describe(where, operation::inverse, {3}), ", axes 1 to ", ratio);
      std::vector<sample> samples;
      for (int i = 0; i < 20; ++i) {
        const dense a = covariance(*where.type, {1, i % 2 == 0 ? 1 : 1 / ratio, 1 / ratio}, random);
        samples.push_back(posing(a, {}, kind::hard));
      }
      for (const answer& given : run_and_check(where, operation::inverse, samples)) {
        if (ratio <= 1e3L) CHECK(given.status == status::ok);
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::lu
