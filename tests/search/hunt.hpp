// Searches for a system on which one operation breaks the status contract.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "search/score.hpp"

namespace pivlet_test::search {

/// Draws the same numbers with any standard library.
class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  int below(int limit) { return static_cast<int>(engine_() % static_cast<unsigned>(limit)); }
  int within(int reach) { return below(2 * reach + 1) - reach; }
  bool one_in(int cases) { return below(cases) == 0; }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  double signed_fraction() { return 2 * fraction() - 1; }

 private:
  std::mt19937_64 engine_;
};

struct findings {
  long evaluations = 0;
  long accepted = 0;
  long undecided = 0;
  long double worst_error = 0;
  long double worst_share = 0;
  std::string fault;  // The first, which ends the search.
};

/// One round of a search.
struct hunt {
  const target& where;
  request how;
  int n;
  int population;
  int steps;
  dice& random;
  findings& found;

  /// Runs the systems as one batch, and adds them to the findings.
  std::vector<score> evaluate(const batch& systems, promise held) const {
    const std::vector<answer> answers = where.run(how, systems);
    std::vector<score> scores;
    for (std::size_t k = 0; k < systems.size() && found.fault.empty(); ++k) {
      const score& each =
          scores.emplace_back(judge(where.type, how, held, *systems[k], answers[k]));
      ++found.evaluations;
      found.accepted += answers[k].is_ok;
      found.undecided += each.is_undecided;
      found.worst_error = std::max(found.worst_error, each.error);
      found.worst_share = std::max(found.worst_share, each.share);
      if (each.share > 1) found.fault = describe(where, how, *systems[k], each);
    }
    return scores;
  }
};

/// These mutate a population of sparse, badly scaled systems, and keep the worse.
void climb_to_wrong_answer(const hunt& round);
void climb_near_underflow(const hunt& round);
void climb_to_needless_loss(const hunt& round);

/// Anneals exactly singular integer matrices that a condition estimate takes for regular.
void anneal_singular(const hunt& round);

}  // namespace pivlet_test::search
