// lu_factor and then lu_solve on dense matrices, whose bounds are the loosest.
#include <cmath>
#include <vector>

#include "harness/checks.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

using numerics::tabulate;

/// By Gram-Schmidt.
dense unitary(const element_type& type, int n, generator& random) {
  dense q = gaussian(type, n, n, random);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k <= i; ++k) {
      number overlap = 0;
      for (int j = 0; j < n; ++j) overlap += q(i, j) * std::conj(q(k, j));
      for (int j = 0; j < n; ++j)
        q(i, j) = k < i ? q(i, j) - overlap * q(k, j) : q(i, j) / std::sqrt(overlap);
    }
  }
  return q;
}

/// Its last singular value is smaller than the others, by as much as gives that Skeel condition
/// number. That is at least κ for any x.
dense with_condition(const element_type& type, int n, long double condition, generator& random) {
  const dense left = unitary(type, n, random);
  const dense right = unitary(type, n, random);
  const auto with_last = [&](long double last) {
    return tabulate(n, n, [&](int i, int j) { return left(i, j) * (j + 1 < n ? 1 : last); }) *
           right;
  };
  const dense trial = with_last(1 / condition);
  const long double found = infinity_norm(magnitudes(invert(trial).inverse) * magnitudes(trial));
  return type.rounded(with_last(1.01L * found / condition / condition));
}

TEST_CASE("dense matrices stay ok and accurate up to the condition number that is promised") {
  for (const backend& where : without_narrow_types(batch_backends_for(operation::lu_solve))) {
    const element_type& type = *where.type;
    generator random(1);
    for (const int n : {12, 32, 40}) {
      for (int round = 0; round < (where.is_gpu() ? 1 : 6); ++round) {
        request how(operation::lu_solve);
        how.transpose = every_transposition[(round + n) % 3];
        INFO(describe(where, how, {n}), ", round ", round);
        const dense a = with_condition(type, n, numerics::must_be_ok / type.roundoff(), random);
        // A solution with no small entry is the most sensitive.
        const dense b = type.rounded(a * dense(n, 1, 1));
        const answer factors = run_one(where, operation::lu_factor, {oriented(a, how.transpose)});
        const answer given = run_one(where, how, {factors.values, b, factors.pivots});
        CHECK(factors.status == status::ok);
        CHECK(given.status == status::ok);
        CHECK(largest_entry(given.values - invert(a).inverse * b) < n * numerics::must_be_ok);
      }
    }
  }
}

TEST_CASE("a large inverse, whose columns are judged together, is ok only while it is accurate") {
  constexpr int n = 40;
  for (const backend& where : without_narrow_types(batch_backends_for(operation::lu_inverse))) {
    const element_type& type = *where.type;
    generator random(3);
    for (const long double roundings : {numerics::must_be_ok, 0.1L, 3.0L, 30.0L}) {
      INFO(describe(where, operation::lu_inverse, {n}), ", condition times u ", roundings);
      const dense a = with_condition(type, n, roundings / type.roundoff(), random);
      const dense exact = invert(a).inverse;
      const auto check = [&](const answer& given, bool has_good_factors) {
        const bool is_ok = has_good_factors && given.status == status::ok;
        CHECK((is_ok || roundings > numerics::must_be_ok));
        if (is_ok) CHECK(largest_entry(given.values - exact) < largest_entry(exact) / 10);
      };
      check(run_one(where, operation::inverse, {a}), true);
      const answer factors = run_one(where, operation::lu_factor, {a});
      check(run_one(where, operation::lu_inverse, {factors.values, {}, factors.pivots}),
            factors.status == status::ok);
    }
  }
}

TEST_CASE("factors that were altered after lu_factor are judged afresh") {
  constexpr int n = 20;
  for (const backend& where : without_narrow_types(batch_backends_for(operation::lu_solve))) {
    const element_type& type = *where.type;
    generator random(2);
    const answer factors = run_one(where, operation::lu_factor, {gaussian(type, n, n, random)});
    REQUIRE(factors.status == status::ok);
    // Each pivot in turn becomes so small that rounding decides its unknown.
    std::vector<item> items;
    for (int k = 0; k < n; ++k) {
      dense lu = factors.values;
      lu(k, k) = type.rounded(lu(k, k) * type.roundoff() / 16.0L);
      const dense a = unpivoted(lower_factor(lu) * upper_factor(lu), factors.pivots);
      items.push_back({lu, type.rounded(a * dense(n, 1, 1)), factors.pivots});
    }
    for (const answer& given : run(where, operation::lu_solve, items))
      CHECK(given.status == status::ill_conditioned);
  }
}

TEST_CASE("factors with and without a seal give the same answers together as apart") {
  constexpr int n = 20;
  for (const backend& where : without_narrow_types(batch_backends_for(operation::lu_solve))) {
    INFO(where.name());
    const element_type& type = *where.type;
    generator random(n);
    std::vector<item> items;
    for (int i = 0; i < (where.is_gpu() ? 4 : 45); ++i) {
      const answer factors = run_one(where, operation::lu_factor, {gaussian(type, n, n, random)});
      items.push_back({factors.values, gaussian(type, n, 2, random), factors.pivots});
      if (i % 3 == 0) items.back().a(n - 1, n - 1) *= i % 9 == 0 ? type.roundoff() : 2;
    }
    request how(operation::lu_solve);
    how.is_in_place = true;
    std::vector<answer> apart;
    apart.reserve(items.size());
    for (const item& each : items) apart.push_back(run_one(where, how, each));
    CHECK(first_difference(run(where, how, items), apart) == "");
    CHECK(apart[3].status == status::ok);
  }
}

}  // namespace
}  // namespace pivlet_test::lu
