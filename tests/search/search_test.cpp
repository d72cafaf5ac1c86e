// Hunts for breaches of the status contract. docs/testing.md describes the long mode.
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

struct method {
  const char* name;
  void (*run)(const hunt&);
  double weight;  // Its share of the work.
};

/// One method on one target, over many rounds.
struct campaign {
  target where;
  method way;
  findings found = {};
  double seconds = 0;
};

std::vector<campaign> campaigns_for(const request& how) {
  std::vector<campaign> chosen;
  for (const target& where : targets_for(how)) {
    const bool flushes = flushes_subnormals();
    const bool is_wide = !where.type.is_narrow();
    const bool is_usual = &where.type == &family::float_type && where.smallest_order == 0;
    const auto add = [&](const char* name, void (*run)(const hunt&), double weight) {
      const bool is_wanted =
          (where.name + ", " + name).find(setting("PIVLET_SEARCH_ONLY", "")) != std::string::npos;
      if (is_wanted) chosen.push_back({where, {name, run, is_usual ? weight : weight / 12}});
    };
    // A solve by value has the batch's code, and a backend for each of many orders.
    if (where.largest_order < 4 || (how.op == operation::solve && where.smallest_order > 0))
      continue;
    add("wrong", climb_to_wrong_answer, flushes ? 0.1 : 1);
    add("underflow", climb_near_underflow, 0.2);
    if (is_wide && !flushes) add("accuracy", climb_to_needless_loss, 0.2);
    if (is_wide && how.op != operation::triangular) add("singular", anneal_singular, 0.2);
  }
  return chosen;
}

/// Takes about `seconds` on a core of today, but counts steps, so that a seed can be repeated.
void run_round(campaign& each, request how, int n, double seconds, dice& random) {
  const target& where = each.where;
  n = std::clamp(n, where.smallest_order, where.largest_order);
  how.is_column_major = random.one_in(2);
  how.is_upper = (how.is_hermitian() || how.op == operation::triangular) && random.one_in(2);
  const double cost = (2 + n * n / 12.0) * (where.is_gpu ? 1e-4 : 1e-6);
  const double evaluations = seconds * each.way.weight / cost;
  const int population = std::clamp(static_cast<int>(std::sqrt(evaluations) / 4), 4, 256);
  const int steps = std::max(static_cast<int>(evaluations) / population, 1);

  const double start = processor_seconds();
  each.way.run({where, how, n, population, steps, random, each.found});
  each.seconds += processor_seconds() - start;
}

void search(const request& how, double effort = 1) {
  std::vector<campaign> campaigns = campaigns_for(how);
  if (campaigns.empty()) return;  // This program has no backend for it.
  const double limit = std::stod(setting("PIVLET_SEARCH_SECONDS", "0"));
  const double end = processor_seconds() + limit;
  dice random(std::stoull(setting("PIVLET_SEARCH_SEED", "1")));
  const auto run_all = [&](int n, double seconds) {
    bool is_open = false;
    for (campaign& each : campaigns) {
      if (!each.found.fault.empty() || (limit > 0 && processor_seconds() > end)) continue;
      run_round(each, how, n, seconds, random);
      is_open = true;
    }
    return is_open;
  };
  if (limit == 0) {
    for (const int n : {4, 6, 8, 9, 16, 35}) run_all(n, effort * (n > 4 && n < 10 ? 0.05 : 0.02));
  }
  // Orders from 4 to 40, with more of the small ones, where a search gets furthest.
  for (int round = 0; limit > 0; ++round) {
    const int n = static_cast<int>(4 * std::pow(10.25, std::fmod(0.3 + round * 0.618034, 1)));
    if (!run_all(n, std::min(limit / 40, 0.1 * n * random.fraction()))) break;
  }

  for (const campaign& each : campaigns) {
    const findings& found = each.found;
    if (limit > 0 || !found.fault.empty()) {
      std::printf("%s, %s: %.2f s, %ld evaluations, %ld ok, %ld undecided; worst ok error %.3Lg, "
                  "worst score %.3Lg\n",
                  each.where.name.c_str(), each.way.name, each.seconds, found.evaluations,
                  found.accepted, found.undecided, found.worst_error, found.worst_share);
    }
    CHECK(found.fault == "");
  }
}

TEST_CASE("search: solve with one right-hand side keeps the contract") {
  search({operation::solve}, 4);
}
TEST_CASE("search: solve with several right-hand sides keeps the contract") {
  search({operation::solve, 3});
}
TEST_CASE("search: inverse keeps the contract") { search({operation::inverse}); }
TEST_CASE("search: determinant keeps the contract") { search({operation::determinant}); }
TEST_CASE("search: solve_triangular keeps the contract") { search({operation::triangular}); }
TEST_CASE("search: solve_triangular, transposed, keeps the contract") {
  search({operation::triangular, 3, true});
}
TEST_CASE("search: lu_factor and lu_solve keep the contract") { search({operation::lu_pair}); }
TEST_CASE("search: lu_factor and lu_solve, transposed, keep the contract") {
  search({operation::lu_pair, 1, true});
}
TEST_CASE("search: cholesky and cholesky_solve keep the contract") {
  search({operation::cholesky_pair}, 2);
}
TEST_CASE("search: solve_positive_definite with one right-hand side keeps the contract") {
  search({operation::definite_solve});
}
TEST_CASE("search: solve_positive_definite with several right-hand sides keeps the contract") {
  search({operation::definite_solve, 3});
}
TEST_CASE("search: inverse_positive_definite keeps the contract") {
  search({operation::definite_inverse});
}
TEST_CASE("search: logdet_positive_definite keeps the contract") { search({operation::logdet}); }

}  // namespace
}  // namespace pivlet_test::search
