// Seeded 2x2 and 3x3 matrices on which decompositions go wrong, and the arithmetic to judge them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>

namespace pivlet_test::geometry {

/// A 2x2 matrix has zeros in its last row and column.
using wide_square = std::array<std::array<long double, 3>, 3>;
using wide_values = std::array<long double, 3>;

/// `left diag(values) right^T`
inline wide_square recomposed(const wide_square& left, const wide_values& values,
                              const wide_square& right) {
  wide_square product{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) product[i][j] += left[i][k] * values[k] * right[j][k];
    }
  }
  return product;
}

inline long double largest_difference(const wide_square& a, const wide_square& b) {
  long double largest = 0;
  for (int k = 0; k < 9; ++k) {
    const long double difference = std::abs(a[k / 3][k % 3] - b[k / 3][k % 3]);
    if (std::isnan(difference)) return HUGE_VALL;
    largest = std::max(largest, difference);
  }
  return largest;
}

inline wide_square identity_of(int n) {
  return {{{1, 0, 0}, {0, 1, 0}, {0, 0, n == 3 ? 1.0L : 0}}};
}

class hard_spectra {
 public:
  struct pair {
    wide_square general;
    wide_square symmetric;
  };

  /// The matrices are for a type of this many binary `digits`, and span 10^±`decades`.
  hard_spectra(int n, int digits, int decades, std::uint64_t seed)
      : n_(n), digits_(digits), decades_(decades), random_(seed) {}

  pair next() {
    pair made = below(3) == 0 ? by_entries() : by_values();
    const long double scale = below(2) == 0 ? 0 : std::pow(10.0, decades_ * end_or_between());
    for (wide_square* m : {&made.general, &made.symmetric}) {
      const long double largest = largest_difference(*m, {});
      if (largest == 0 || (scale == 0 && largest > 1e-6L)) continue;
      for (int k = 0; k < 9; ++k) (*m)[k / 3][k % 3] *= (scale == 0 ? 1 : scale) / largest;
    }
    return made;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  double between() { return std::ldexp(static_cast<double>(random_() >> 11), -52) - 1; }
  double sign() { return below(2) == 0 ? 1 : -1; }
  double end_or_between() { return below(4) == 0 ? sign() : between(); }
  /// Mostly around the rounding errors, and sometimes where squares underflow.
  double tiny() {
    return std::ldexp(between(), -below(below(8) == 0 ? 4 * decades_ : digits_ + 8));
  }

  /// Dense, sparse, of small integers, graded, or a slightly disturbed multiple of the identity.
  pair by_entries() {
    const int kind = below(6);
    const wide_values rows{tiny(), tiny(), tiny()};
    const wide_values columns = below(2) == 0 ? rows : wide_values{1, tiny(), tiny()};
    const double disturbance = tiny();
    pair made{};
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) {
        const long double entries[] = {
            between(),       below(2) == 0 ? 0 : between(),
            below(5) - 2.0L, between() * rows[i] * columns[j],
            tiny(),          (i == j ? 1.0L : 0) + between() * disturbance};
        made.general[i][j] = entries[kind];
        if (j <= i) made.symmetric[i][j] = made.symmetric[j][i] = entries[kind];
      }
    }
    return made;
  }

  /// Each value is free, zero, tiny, or in size the same as another, or nearly so. Or the three
  /// are evenly spaced, or their squares are, so that none is the most isolated.
  pair by_values() {
    wide_values values{};
    for (int k = 0; k < n_; ++k) {
      const long double other = k == 0 ? 1 : values[below(k)] * (below(3) == 0 ? -1 : 1);
      const long double choices[] = {between(), 0, tiny(), other, other * (1.0L + tiny())};
      values[k] = choices[below(5)];
    }
    if (n_ == 3 && below(8) == 0) {
      values[2] = below(2) == 0 ? (values[0] + values[1]) / 2 + tiny()
                                : std::hypot(values[0], values[1]) / std::sqrt(2.0L);
    }
    const wide_square left = rotation();
    return {recomposed(left, values, below(4) == 0 ? left : rotation()),
            recomposed(left, values, left)};
  }

  /// Any rotation, or one on or near the axes and their diagonals.
  wide_square rotation() {
    const int kind = below(4);
    long double q[4];
    for (long double& part : q) part = kind < 2 ? between() : below(3) - 1 + (kind - 2) * tiny();
    if (n_ == 2) q[1] = q[2] = 0;
    if (q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0) q[0] = 1;
    const auto [w, x, y, z] = q;
    const long double twice = 2 / (w * w + x * x + y * y + z * z);
    return {{{1 - twice * (y * y + z * z), twice * (x * y - w * z), twice * (x * z + w * y)},
             {twice * (x * y + w * z), 1 - twice * (x * x + z * z), twice * (y * z - w * x)},
             {twice * (x * z - w * y), twice * (y * z + w * x), 1 - twice * (x * x + y * y)}}};
  }

  int n_;
  int digits_;
  int decades_;
  std::mt19937_64 random_;
};

}  // namespace pivlet_test::geometry
