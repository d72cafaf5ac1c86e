// Hunts for breaches of the status contract. docs/internals/testing.md describes the long mode.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "search/hunt.hpp"

namespace pivlet_test::search {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : text;
}

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// One way to search, on one target, over many rounds.
struct campaign {
  std::string name;
  target where;
  void (*method)(const hunt&);
  double weight;  // Its share of the work.
  findings found = {};
  double seconds = 0;
};

std::vector<campaign> campaigns_for(const request& how) {
  std::vector<campaign> chosen;
  for (const target& where : targets_for(how)) {
    // Solves with static extents have the batch's code, and a backend for each of many orders.
    if (where.largest_order < 4 || (how.op == operation::solve && where.smallest_order > 0))
      continue;
    const bool flushes = flushes_subnormals();
    const bool is_wide = !where.type.is_narrow();
    const bool is_usual = &where.type == &float_type && where.largest_order >= 40;
    const auto add = [&](const char* way, void (*method)(const hunt&), double weight) {
      const std::string name = where.name + ", " + way;
      if (name.find(setting("PIVLET_SEARCH_ONLY", "")) != std::string::npos)
        chosen.push_back({name, where, method, is_usual ? weight : weight / 8});
    };
    add("wrong", climb_to_wrong_answer, flushes ? 0.2 : 1);
    add("underflow", climb_near_underflow, flushes ? 1 : 0.2);
    // An inverse from factors promises only the limit of 10%.
    if (is_wide && !flushes && how.op != operation::lu_inverse_pair)
      add("accuracy", climb_to_needless_loss, 0.3);
    if (is_wide && how.op != operation::triangular) add("singular", anneal_singular, 0.1);
  }
  return chosen;
}

/// Takes roughly `seconds`, but counts steps, so that a seed can be repeated.
void run_round(campaign& each, request how, int n, double seconds, dice& random) {
  if (!each.found.fault.empty()) return;
  const target& where = each.where;
  n = std::clamp(n, where.smallest_order, where.largest_order);
  how.is_column_major = random.one_in(2);
  how.is_upper = (how.is_hermitian() || how.op == operation::triangular) && random.one_in(2);
  const double simulator_slowdown = where.is_gpu ? 100 : 1;
  const double evaluations = seconds / ((2 + n * n / 10.0) * 1e-6 * simulator_slowdown);
  const int population = std::clamp(static_cast<int>(std::sqrt(evaluations) / 5), 2, 256);
  const int steps = std::max(static_cast<int>(evaluations) / population, 1);

  const double start = processor_seconds();
  each.method({where, how, n, population, steps, random, each.found});
  each.seconds += processor_seconds() - start;
}

/// The quick search is broad and shallow, but for one deep round: an estimate takes tens of
/// thousands of steps to beat.
void search(const request& how, int deep_order = 5, double deep_seconds = 0.1) {
  std::vector<campaign> campaigns = campaigns_for(how);
  REQUIRE_MESSAGE(!campaigns.empty(), "no backend is linked for this, or chosen");
  const double limit = std::stod(setting("PIVLET_SEARCH_SECONDS", "0"));
  const double end = processor_seconds() + limit;
  const auto seed = std::stoull(setting("PIVLET_SEARCH_SEED", "1"));
  dice random(seed);
  double top_weight = 0;
  for (const campaign& each : campaigns) top_weight = std::max(top_weight, each.weight);

  for (campaign& each : campaigns) {
    if (limit > 0) break;
    random = dice(seed);  // So that what else is linked changes nothing.
    if (each.weight == 1 && !each.where.is_gpu)
      run_round(each, how, deep_order, deep_seconds, random);
    for (const int n : {4, 7, 13, 28, 35}) {
      if (!each.where.is_gpu || each.weight >= 0.1 || n == 7)
        run_round(each, how, n, 0.01 * each.weight, random);
    }
  }
  const auto is_open = [](const campaign& each) { return each.found.fault.empty(); };
  // The orders are spread evenly from 4 to 40 on a log scale: a search gets further at small ones.
  for (double place = random.fraction(); limit > 0 && processor_seconds() < end &&
                                         std::any_of(campaigns.begin(), campaigns.end(), is_open);
       place = std::fmod(place + 0.618034, 1)) {
    const int n = static_cast<int>(4 * std::pow(41 / 4.0, place));
    const double seconds = std::min(limit / 20, 0.5 * n * random.fraction());
    for (campaign& each : campaigns)
      run_round(each, how, n, seconds * each.weight / top_weight, random);
  }

  for (const campaign& each : campaigns) {
    const findings& found = each.found;
    if (limit > 0 || !found.fault.empty()) {
      std::printf(
          "%s: %.2f s, %ld evaluations, %ld ok, %ld undecided; worst ok error %.3Lg, "
          "worst score %.3Lg\n",
          each.name.c_str(), each.seconds, found.evaluations, found.accepted, found.undecided,
          found.worst_error, found.worst_share);
    }
    CHECK(found.fault == "");
  }
}

TEST_CASE("search: solve with one right-hand side keeps the contract") {
  search({operation::solve}, 8, 1.5);
}
TEST_CASE("search: solve with several right-hand sides keeps the contract") {
  for (const int columns : {3, 5}) search({operation::solve, columns});
}
TEST_CASE("search: inverse keeps the contract") { search({operation::inverse}); }
TEST_CASE("search: determinant keeps the contract") { search({operation::determinant}); }
TEST_CASE("search: solve_triangular keeps the contract") { search({operation::triangular}); }
TEST_CASE("search: solve_triangular, transposed, keeps the contract") {
  search({operation::triangular, 3, true});
}
TEST_CASE("search: lu_factor and lu_solve keep the contract") {
  search({operation::lu_pair}, 4, 0.3);
}
TEST_CASE("search: lu_factor and lu_solve, transposed, keep the contract") {
  search({operation::lu_pair, 1, true}, 5, 0.15);
}
TEST_CASE("search: lu_factor and lu_solve with several right-hand sides keep the contract") {
  search({operation::lu_pair, 3});
}
TEST_CASE("search: lu_factor and lu_inverse keep the contract") {
  search({operation::lu_inverse_pair});
}
TEST_CASE("search: cholesky and cholesky_solve keep the contract") {
  search({operation::cholesky_pair}, 5, 0.3);
}
TEST_CASE("search: solve_positive_definite with one right-hand side keeps the contract") {
  search({operation::definite_solve});
}
TEST_CASE("search: solve_positive_definite with several right-hand sides keeps the contract") {
  for (const int columns : {3, 5}) search({operation::definite_solve, columns});
}
TEST_CASE("search: inverse_positive_definite keeps the contract") {
  search({operation::definite_inverse});
}
TEST_CASE("search: logdet_positive_definite keeps the contract") { search({operation::logdet}); }

}  // namespace
}  // namespace pivlet_test::search
