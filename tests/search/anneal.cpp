// A = LU, with integer factors and a last row of U that is zero. Rounding leaves a last pivot in
// proportion to the last row of L⁻¹. If that row is large, and an estimate of L⁻¹ is small, A
// looks regular.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "search/hunt.hpp"

namespace pivlet_test::search {
namespace {

constexpr int diagonal = 7;  // Of both factors. Sevenths make the multipliers round.

class lower_factor {
 public:
  lower_factor(int n, dice& random) : n_(n), entries_(static_cast<std::size_t>(n * n)) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) redraw(i, j, random);
      at(i, i) = diagonal;
    }
  }

  double& at(int i, int j) { return entries_[static_cast<std::size_t>(i * n_ + j)]; }

  /// The first column sets the rows' sizes. Those stay alike, and no rows are exchanged.
  void redraw(int i, int j, dice& random) {
    at(i, j) = j > 0 ? random.within(diagonal - 1) : (5 + random.below(2)) * (1 - 2 * random.below(2));
  }

  /// The logarithm of how far LINPACK's estimate falls short: it solves L y = e, and gives each
  /// entry of e the sign that makes y grow. Their sizes are irregular, here by the golden ratio.
  double shortfall() {
    std::vector<double> scratch(static_cast<std::size_t>(2 * n_));
    double* const y = scratch.data();
    double* const last_row = y + n_;
    double estimate = 0;
    double size = 0;
    last_row[n_ - 1] = 1;
    for (int i = 0, back = n_ - 1; i < n_; ++i, --back) {
      double sum = 0;
      for (int j = 0; j < i; ++j) sum -= at(i, j) * y[j];
      y[i] = sum / diagonal + std::copysign(1 + i * 40503 % 65536 / 131072.0, sum);
      estimate = std::max(estimate, std::abs(y[i]));
      const double entry = last_row[back] / diagonal;
      for (int j = 0; j < back; ++j) last_row[j] -= at(back, j) * entry;
      size += std::abs(last_row[back]);
    }
    return std::log(size / (estimate * std::max(1.0, estimate / 16) * std::abs(y[n_ - 1])));
  }

 private:
  int n_;
  std::vector<double> entries_;
};

linear_system singular_system(const hunt& round, lower_factor& factor) {
  const int n = round.n;
  dice& random = round.random;
  const dense l = numerics::tabulate(n, n, [&](int i, int j) { return factor.at(i, j); });
  const int spacing = 1 + random.below(2 * n);
  const dense u = numerics::tabulate(n, n, [&](int i, int j) {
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
  dice& random = round.random;
  lower_factor l(round.n, random);
  double shortfall = l.shortfall();
  for (int step = 0; step < round.steps && round.found.fault.empty(); ++step) {
    const double temperature = 0.3 * (round.steps - step) / round.steps;
    for (int move = 0; move < 16 * round.population; ++move) {
      const int i = 1 + random.below(round.n - 1);
      const int j = random.below(i);
      const double before = l.at(i, j);
      l.redraw(i, j, random);
      const double moved = l.shortfall();
      if (moved > shortfall + temperature * std::log(random.fraction())) {
        shortfall = moved;
      } else {
        l.at(i, j) = before;
      }
    }
    // How the roundings fall is luck, so each L is tried with many U.
    std::vector<linear_system> systems(static_cast<std::size_t>(round.population / 4 + 1));
    batch listed;
    for (linear_system& each : systems) listed.push_back(&(each = singular_system(round, l)));
    round.evaluate(listed, promise::never_wrong);
  }
}

}  // namespace pivlet_test::search
