// A = LU, with integer factors and a last row of U that is zero. Rounding leaves a last pivot in
// proportion to the last row of L⁻¹. If that row is large while an estimate of L⁻¹ is small, A
// looks regular.
#include <algorithm>
#include <cmath>
#include <vector>

#include "search/hunt.hpp"

namespace pivlet_test::search {
namespace {

using numerics::tabulate;

constexpr int diagonal = 7;  // Of both factors. Sevenths make the multipliers round.

/// LINPACK's estimate solves L y = e, and gives each entry of e the sign that makes y grow. Row by
/// row, this anneals L so that L⁻¹ grows and y does not.
dense deceptive_factor(int n, dice& random) {
  dense l = number(diagonal) * numerics::identity(n);
  // A row of the unit factor's inverse, and then its entry of y.
  std::vector<std::vector<double>> solved;
  const int steep_rows = 16 + random.below(14);  // Beyond these, growth would swamp a float.
  for (int i = 0; i < n; ++i) {
    std::vector<double> row(static_cast<std::size_t>(n + 1));
    const auto set = [&](int j, long double entry) {
      const auto change = static_cast<double>(entry - l(i, j).real()) / diagonal;
      const std::vector<double>& above = solved[static_cast<std::size_t>(j)];
      for (std::size_t k = 0; k < row.size(); ++k) row[k] -= change * above[k];
      l(i, j) = entry;
    };
    const int moves = i < n - steep_rows ? std::min(i, 1) : 40 * i;
    double merit = -HUGE_VAL;
    for (int move = 0; move < moves; ++move) {
      const int j = move == 0 ? 0 : random.below(i);
      const long double before = l(i, j).real();
      // The first column sets the rows' sizes. Those stay alike, so that no rows are exchanged.
      set(j,
          j > 0 ? random.within(diagonal - 1) : (5 + random.below(2)) * (1 - 2 * random.below(2)));
      double growth = 1;
      for (auto entry = row.begin(); entry + 1 != row.end(); ++entry) growth += std::abs(*entry);
      const double moved = growth / std::max(std::abs(row.back()) / (i < n - 1 ? 8 : 0.5), 1.0);
      if (moved > merit * (1 - 0.3 * random.fraction() * (moves - move) / moves)) {
        merit = moved;
      } else {
        set(j, before);
      }
    }
    row[static_cast<std::size_t>(i)] = 1;
    // The sizes in e are irregular: from 1 to 1.5, by the golden ratio.
    row.back() += std::copysign(1 + i * 40503 % 65536 / 131072.0, row.back());
    solved.push_back(row);
  }
  return l;
}

linear_system singular_system(const hunt& round, const dense& l) {
  const int n = round.n;
  dice& random = round.random;
  const int spacing = 1 + random.below(2 * n);
  const dense u = tabulate(n, n, [&](int i, int j) {
    if (i == n - 1 || j < i) return 0.0L;
    if (round.how.is_hermitian()) return l(j, i).real() * (1 + (i + spacing) % (1 + spacing % 5));
    if (i == j) return i == 0 ? 8192.0L : diagonal;
    return random.one_in(j == n - 1 ? 1 : spacing) ? random.within(diagonal) : 0.0L;
  });
  std::vector<int> units(static_cast<std::size_t>(n));
  for (int& each : units) each = spacing % 4 == 0 ? random.within(17) : 0;
  const dense a = scaled(l * u, units, round.how.is_hermitian() ? units : std::vector<int>{});
  const dense b(n, round.how.columns, random.below(2));
  return {round.how.is_transposed ? transposed(a) : a, scaled(b, units, {})};
}

}  // namespace

void anneal_singular(const hunt& round) {
  for (int step = 0; step < round.steps && round.found.fault.empty(); ++step) {
    // How the roundings fall is luck, so each L is tried with many U.
    const dense l = deceptive_factor(round.n, round.random);
    std::vector<linear_system> systems(static_cast<std::size_t>(round.population));
    batch listed;
    for (linear_system& each : systems) listed.push_back(&(each = singular_system(round, l)));
    round.evaluate(listed, promise::never_wrong);
  }
}

}  // namespace pivlet_test::search
