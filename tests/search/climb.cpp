#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "search/hunt.hpp"

namespace pivlet_test::search {
namespace {

using numerics::scaled;
using numerics::tabulate;

struct candidate : linear_system {
  dense aim;  // Unless it is empty, b is a times this, so that the solution survives a mutation.
  long double fitness = 0;
};

class climber {
 public:
  climber(const hunt& round, promise held, bool nears_underflow)
      : round_(round), held_(held), nears_underflow_(nears_underflow) {}

  void run() {
    std::vector<candidate> parents(static_cast<std::size_t>(round_.population));
    std::vector<candidate> children = parents;
    for (int step = 0; step < round_.steps && round_.found.fault.empty(); ++step) {
      batch systems;
      for (std::size_t k = 0; k < children.size(); ++k) {
        // Plain draws come first, and go on until one scores.
        const bool is_new = step <= round_.steps / 32 || parents[k].fitness == 0;
        children[k] = is_new ? draw() : parents[k];
        for (bool again = !is_new; again; again = random_.one_in(2)) mutate(children[k]);
        if (children[k].aim.rows > 0) children[k].b = held(children[k].a * children[k].aim);
        systems.push_back(&children[k]);
      }
      const std::vector<score> scores = round_.evaluate(systems, held_);
      for (std::size_t k = 0; k < scores.size(); ++k) {
        children[k].fitness = fitness_of(scores[k]);
        parents[k].fitness *= 0.97L;  // Or a parent with lucky roundings would never be replaced.
        if (children[k].fitness >= parents[k].fitness) std::swap(children[k], parents[k]);
      }
      // Lines show their worth slowly, so only now and then do the better ones spread.
      if ((step + 1) % (round_.steps / 16 + 1) != 0) continue;
      const auto any = [&]() -> candidate& {
        return parents[static_cast<std::size_t>(random_.below(round_.population))];
      };
      for (int duel = 0; duel < round_.population / 2; ++duel) {
        const candidate& challenger = any();
        if (candidate& other = any(); challenger.fitness > other.fitness) other = challenger;
      }
    }
  }

 private:
  /// An error is κu times luck, so κu is the smoother guide. It is capped, since an answer that
  /// was refined is right however large κu is.
  long double fitness_of(const score& found) const {
    if (held_ == promise::accurate || found.error == 0) return found.share;
    return found.share *
           std::pow(std::min(static_cast<double>(found.loss / found.error), 60.0), 0.9);
  }

  /// The nearest number that the type holds and that the search may use.
  number held(const number& value) const {
    const long double size = numerics::magnitude(value);
    if (size < smallest_) return 0;
    return type_.rounded(size > largest_ ? value * (largest_ / size) : value);
  }
  dense held(dense values) const {
    for (number& each : values.values) each = held(each);
    return values;
  }

  void set(dense& a, int i, int j, const number& value) const {
    if (how_.op == operation::triangular && (how_.is_upper ? i > j : i < j)) return;
    a(i, j) = held(how_.is_hermitian() && i == j ? value.real() : value);
    if (how_.is_hermitian()) a(j, i) = std::conj(a(i, j));
  }

  number any_number() {
    const double real = random_.signed_fraction();
    return {real, type_.is_complex ? random_.signed_fraction() : 0};
  }

  /// Exponents that sum to about 0, so that a determinant stays in range.
  std::vector<int> any_units() {
    const int reach = random_.one_in(4) ? 0 : std::min(random_.one_in(4) ? 30 : 17, range_ / 3);
    std::vector<int> units(static_cast<std::size_t>(n_));
    for (int& each : units) each = random_.within(reach);
    if (random_.one_in(8)) {  // A single unknown that is barely determined.
      for (int& each : units) each /= 8;
      units[static_cast<std::size_t>(random_.below(n_))] = 2 + random_.below(8) - type_.digits;
    }
    const int mean = std::accumulate(units.begin(), units.end(), 0) / n_;
    for (int& each : units) each -= mean;
    return units;
  }

  /// Dense or sparse; full, triangular or block triangular.
  dense any_pattern() {
    const int per_row = random_.one_in(2) ? n_ : 2 + random_.below(n_);
    const int block = random_.one_in(2) ? n_ : 1 + random_.below(n_ / 2);
    dense a = tabulate(n_, n_, [&](int i, int j) {
      const bool is_set = i == j || (j / block <= i / block && random_.below(n_) < per_row);
      return is_set ? any_number() : 0;
    });
    if (how_.is_hermitian()) return a * conjugated(transposed(a));
    const bool flips = how_.op == operation::triangular ? how_.is_upper : random_.one_in(2);
    return flips ? transposed(a) : a;
  }

  candidate draw() {
    std::vector<int> columns = any_units();
    std::vector<int> rows = how_.is_hermitian() ? columns : any_units();
    const int floor = std::ilogb(type_.smallest_normal());
    if (nears_underflow_ && random_.one_in(2)) {
      const int shift = floor / (how_.is_hermitian() ? 2 : 1) * random_.within(16) / 16;
      for (int& each : rows) each += shift;
      if (how_.is_hermitian()) columns = rows;
    }
    const dense a = scaled(any_pattern(), rows, columns);
    candidate made;
    made.a = dense(n_, n_);
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) set(made.a, i, j, a(i, j));
    }
    if (!how_.takes_b()) return made;

    const bool is_unit = random_.one_in(held_ == promise::accurate ? 2 : 8);
    dense chosen(n_, how_.columns);
    for (int j = 0; j < how_.columns; ++j) {
      for (int i = 0; i < n_ && !is_unit; ++i) chosen(i, j) = any_number();
      chosen(random_.below(n_), j) = 1;
    }
    if (nears_underflow_) {
      // Either x or b ends up within a few decades of the smallest normal number.
      const int of_a = is_unit || random_.one_in(2) ? 0 : std::ilogb(largest_entry(a));
      chosen = scaled(number(1), floor - of_a + type_.digits / 2 + random_.within(type_.digits)) *
               chosen;
    }
    (is_unit ? made.b : made.aim) = is_unit ? held(chosen) : chosen;
    return made;
  }

  void scale_row(candidate& c, int i, long double factor) const {
    for (int j = 0; j < n_; ++j) set(c.a, i, j, c.a(i, j) * factor);
    if (how_.is_hermitian()) set(c.a, i, i, c.a(i, i) * factor);
  }

  /// Moves row `i` towards the multiple of row `other` that agrees with it in column `j`.
  void blend_rows(dense& a, int i, int other, int j, long double weight) const {
    if (a(other, j) == 0.0L) return;
    const number ratio = weight * a(i, j) / a(other, j);
    for (int k = 0; k < n_; ++k) set(a, i, k, (a(i, k) + ratio * a(other, k)) / (1 + weight));
  }

  void mutate(candidate& c) {
    const int i = random_.below(n_);
    const int j = random_.below(n_);
    const int other = random_.below(n_);
    const long double factor =
        std::exp2(random_.one_in(2) ? random_.within(3) : 3 * random_.signed_fraction());
    const number nudge = 1.0L + scaled(any_number(), 1 - random_.below(type_.digits / 2));
    const auto jiggle = [&] { return 1 + 2 * type_.roundoff() * random_.within(2); };
    switch (random_.below(how_.takes_b() ? 10 : 8)) {
      case 0:
      case 1:
        return set(c.a, i, j, c.a(i, j) * nudge);
      case 2:  // Zeroes an entry, or revives one in the units of its row and its column.
        if (c.a(i, j) != 0.0L || c.a(other, other) == 0.0L) return set(c.a, i, j, 0);
        return set(c.a, i, j, any_number() * c.a(i, other) * c.a(other, j) / c.a(other, other));
      case 3:
        return scale_row(c, i, factor);
      case 4:
      case 5:
        if (c.aim.rows > 0 && random_.one_in(2)) {
          for (int k = 0; k < how_.columns; ++k) c.aim(j, k) /= factor;
        }
        if (how_.is_hermitian()) return scale_row(c, j, factor);
        for (int k = 0; k < n_; ++k) set(c.a, k, j, c.a(k, j) * factor);
        return;
      case 6:
        for (int k = 0; k < n_; ++k) set(c.a, i, k, c.a(i, k) * jiggle());
        return;
      case 7:  // Nearer to singular.
        if (how_.is_hermitian()) return set(c.a, i, i, c.a(i, i) * nudge);
        return blend_rows(c.a, i, other, j, factor);
      default:
        number& entry = (c.aim.rows > 0 ? c.aim : c.b)(i, random_.below(how_.columns));
        entry *= random_.one_in(2) ? nudge : factor;
        if (c.aim.rows == 0) entry = held(entry);
    }
  }

  const hunt& round_;
  promise held_;
  bool nears_underflow_;
  const request& how_ = round_.how;
  const element_type& type_ = round_.where.type;
  dice& random_ = round_.random;
  int n_ = round_.n;
  /// Refusals count only where no product of two entries leaves float's range.
  int range_ = held_ == promise::accurate ? 50 : type_.max_exponent - 1;
  long double largest_ = std::ldexp(1.0L, range_);
  long double smallest_ = held_ == promise::accurate ? 1 / largest_ : 0;
};

}  // namespace

void climb_to_wrong_answer(const hunt& round) { climber(round, promise::never_wrong, false).run(); }
void climb_near_underflow(const hunt& round) { climber(round, promise::never_wrong, true).run(); }
void climb_to_needless_loss(const hunt& round) { climber(round, promise::accurate, false).run(); }

}  // namespace pivlet_test::search
