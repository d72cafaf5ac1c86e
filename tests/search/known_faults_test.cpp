// The known faults and their siblings, in each call that can take them. An honest refusal will do,
// unless κu <= 1e-4.
#include "search/known_faults.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "harness/reference/fault_list.hpp"
#include "search/reference.hpp"
#include "search/score.hpp"

namespace pivlet_test::search {
namespace {

using numerics::tabulate;

using requests = std::vector<request>;
const requests general_solves{
    {operation::solve}, {operation::solve, 3}, {operation::lu_pair}, {operation::lu_pair, 1, true}};
const requests definite_solves{{operation::cholesky_pair},
                               {operation::cholesky_pair, 1, false, true},
                               {operation::definite_solve},
                               {operation::definite_solve, 3}};
const requests triangular_solves{{operation::triangular}, {operation::triangular, 1, true}};

/// In the identity of order `n`, from row `first` on, with b repeated `columns` times.
linear_system embedded(const linear_system& small, int n, int first, int columns) {
  const auto is_inside = [&](int i) { return i >= first && i < first + small.a.rows; };
  return {
      tabulate(n, n,
               [&](int i, int j) {
                 return is_inside(i) && is_inside(j) ? small.a(i - first, j - first)
                        : i == j                     ? 1
                                                     : 0;
               }),
      tabulate(n, columns, [&](int i, int) { return is_inside(i) ? small.b(i - first, 0) : 0; })};
}

/// Runs the faults that fit order `n` as one batch, in both corners of the identity.
void run_at(const target& where, const request& how, const known_faults& faults, int n,
            numerics::fault_list& found) {
  std::vector<linear_system> systems;
  for (const known_fault& each : faults) {
    if (each.a.rows <= n) systems.push_back(embedded(each, n, 0, how.columns));
    if (each.a.rows < n && !where.is_gpu)
      systems.push_back(embedded(each, n, n - each.a.rows, how.columns));
  }
  batch listed;
  for (const linear_system& each : systems) listed.push_back(&each);
  if (listed.empty()) return;
  const std::vector<answer> answers = where.run(how, listed);
  const promise held = flushes_subnormals() ? promise::never_wrong : promise::accurate;
  for (std::size_t k = 0; k < systems.size(); ++k) {
    const score verdict = judge(where.type, how, held, systems[k], answers[k]);
    if (verdict.share > 1) found.add(verdict.fault, describe(where, how, n));
    if (verdict.is_undecided) found.add("beyond the reference", describe(where, how, n));
  }
}

/// On each backend of type `only`, or if that is null of a type that holds a float.
void check(const known_faults& faults, const requests& calls, const std::vector<int>& orders,
           const element_type* only = nullptr) {
  for (const known_fault& each : faults) {
    const auto reference = work_out(only != nullptr ? *only : float_type, {}, each);
    REQUIRE(is_exactly_singular(each.a) == each.right.values.empty());
    REQUIRE(reference.has_value() == !each.right.values.empty());
    if (reference)
      CHECK(largest_entry(reference->exact - each.right) < 1e-3 * largest_entry(each.right));
  }
  numerics::fault_list found;
  for (request how : calls) {
    for (const target& where : targets_for(how)) {
      if (only != nullptr ? &where.type != only : where.type.is_narrow()) continue;
      // The layout decides the order of a sum on the CPU.
      for (const bool is_column_major : {false, true}) {
        if (is_column_major && where.is_gpu) continue;
        how.is_column_major = is_column_major;
        for (const int n : where.smallest_order > 0 ? std::vector{where.smallest_order} : orders) {
          if (n <= where.largest_order) run_at(where, how, faults, n, found);
        }
      }
    }
  }
  CHECK(found.report() == "");
}

known_faults with_transposes(known_faults faults) {
  for (known_fault each : known_faults(faults)) {
    each.a = transposed(each.a);
    if (const auto reference = work_out(float_type, {}, each)) each.right = reference->exact;
    faults.push_back(each);
  }
  return faults;
}

TEST_CASE("tiny columns hide no error from a solve") {
  for (const known_faults& faults : {tiny_columns(), scaled_columns()}) {
    check(with_transposes(faults), general_solves, {4, 7, 8, 9, 12, 24});
    check(faults, general_solves, {40, 65});
  }
}

TEST_CASE("a badly scaled definite matrix hides no error from a solve") {
  check(scaled_definite(), definite_solves, {8, 9, 20, 40, 65});
}

TEST_CASE("an eigenvector that the estimate misses hides no error from a definite solve") {
  check({hidden_eigenvector()}, definite_solves, {38, 40});
}

TEST_CASE("the other columns of a large inverse hide no column's error") {
  check({cancelling_columns()}, {{operation::inverse}}, {33});
}

TEST_CASE("a singular matrix that cancels along a chain of rows is never ok") {
  const known_faults faults = with_transposes(chained_singular());
  check(faults, general_solves, {7, 9, 16, 32, 40});
  check(faults, {{operation::inverse}, {operation::determinant}}, {7, 16, 33});
  check(chained_singular(), {{operation::solve}, {operation::lu_pair}}, {65});
}

TEST_CASE("a triangle with columns in different units is solved to full accuracy") {
  check(with_transposes(uneven_triangles()), general_solves, {3, 9, 20, 40});
  check(uneven_triangles(), general_solves, {65});
  check(uneven_triangles(), triangular_solves, {3, 9, 40});
}

TEST_CASE("a product that underflows on the way to x makes no wrong answer ok") {
  for (const element_type* type : {&float_type, &double_type}) {
    const auto at_the_floor = [&](known_fault made) {
      const number shift = type->smallest_normal() / float_type.smallest_normal();
      return known_faults{{{made.a, shift * made.b}, shift * made.right}};
    };
    for (const requests& calls : {general_solves, triangular_solves})
      check(at_the_floor(underflowing_triangle()), calls, {2, 9, 40, 65}, type);
    check(at_the_floor(underflowing_definite()), definite_solves, {2, 9, 40, 65}, type);
  }
}

TEST_CASE("an entry of the inverse that underflows makes no wrong answer ok") {
  for (const requests& calls : {general_solves, triangular_solves})
    check({underflowing_inverse()}, calls, {4, 12, 32, 40}, &float_type);
}

TEST_CASE("a quotient that underflows under a large pivot makes no wrong answer ok") {
  for (const int n : {2, 12, 40}) {
    const known_faults faults =
        with_transposes({underflowing_quotient(n, true), underflowing_quotient(n, false)});
    check(faults, general_solves, {n}, &float_type);
    for (const requests& calls : {triangular_solves, definite_solves})
      check({underflowing_quotient(n, false)}, calls, {n}, &float_type);
  }
}

TEST_CASE("subnormal entries in a __half factor make no wrong answer ok") {
  for (const requests& calls : {definite_solves, general_solves})
    check({subnormal_half_factor()}, calls, {2, 9, 40, 65}, &half_type);
}

/// Many sizes of entry, since it takes luck for all the roundings to agree.
known_faults long_sums(const element_type& type, int n, int count, bool is_arrow) {
  const auto finer = static_cast<double>(type.roundoff() / float_type.roundoff());
  known_faults made;
  for (int k = 0; k < count; ++k) {
    const double x = k == 0 ? 0.74 : (30 + k * 37 % 70) / 100.0;
    const double entry = k == 0 ? 0.8 : (40 + k * 13 % 59) / 100.0;
    const double e = (n > 64 ? 5 + k % 7 : 2 + k % 5) * 1e-5 * finer;
    made.push_back(is_arrow ? long_sum(type, n, entry * e / (n > 64 ? 12 : 8), e * e, x, true)
                            : long_sum(type, n, entry, 2e-4 * finer, x, false));
  }
  return made;
}

TEST_CASE("roundings that all point one way in a long sum make no wrong answer ok") {
  const requests lu{{operation::lu_pair}};
  const requests cholesky{{operation::cholesky_pair}};
  check({long_sum(float_type, 40, 0.57, 1e-4, 0.32, false)}, general_solves, {40}, &float_type);
  check({long_sum(float_type, 256, 0.01, 1e-5, 0.62, false)}, lu, {256}, &float_type);
  check(long_sums(float_type, 64, 200, false), lu, {64}, &float_type);
  check(long_sums(float_type, 64, 200, true), cholesky, {64}, &float_type);
  check(long_sums(float_type, 128, 60, true), cholesky, {128}, &float_type);
  for (const element_type* type : {&float_type, &double_type}) {
    for (const int n : {20, 32, 65}) {
      for (const requests& calls : {general_solves, triangular_solves})
        check(long_sums(*type, n, 160 / n, false), calls, {n}, type);
      check(long_sums(*type, n, 160 / n, true), definite_solves, {n}, type);
    }
  }
}

}  // namespace
}  // namespace pivlet_test::search
