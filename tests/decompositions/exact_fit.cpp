#include "decompositions/exact_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace pivlet_test::decompositions {
namespace {

using numerics::dense;
using numerics::number;
using numerics::tabulate;

#if defined(__x86_64__)
__extension__ using quad = __float128;
#else
using quad = long double;
#endif
using rows = std::vector<std::vector<quad>>;

/// The real matrix that acts on real and imaginary parts as `a` does on complex numbers.
rows embedded(const dense& a, int parts, bool is_operator) {
  rows made;
  for (int i = 0; i < parts * a.rows; ++i) {
    made.emplace_back();
    for (int j = 0; j < (is_operator ? parts : 1) * a.columns; ++j) {
      const number entry = a(i % a.rows, j % a.columns);
      const int turn = i / a.rows - j / a.columns;
      made.back().push_back(turn == 0 ? entry.real() : turn * entry.imag());
    }
  }
  return made;
}

/// a^T b.
rows product(const rows& a, const rows& b) {
  rows made(a[0].size(), std::vector<quad>(b[0].size()));
  for (std::size_t k = 0; k < a.size(); ++k) {
    for (std::size_t i = 0; i < made.size(); ++i) {
      for (std::size_t j = 0; j < b[k].size(); ++j) made[i][j] += a[k][i] * b[k][j];
    }
  }
  return made;
}

bool is_real(const dense& a) {
  return std::all_of(a.values.begin(), a.values.end(),
                     [](const number& z) { return z.imag() == 0; });
}

long double length_of(const dense& a, int column) {
  long double sum = 0;
  for (int i = 0; i < a.rows; ++i) sum += std::norm(a(i, column));
  return std::sqrt(sum);
}

}  // namespace

dense exact_fit(const dense& a, const dense& b, long double damping) {
  const int parts = is_real(a) && is_real(b) ? 1 : 2;
  const bool is_wide = a.rows < a.columns;
  const rows tall = embedded(is_wide ? adjoint(a) : a, parts, true);
  rows gram = product(tall, tall);
  rows x = is_wide ? embedded(b, parts, false) : product(tall, embedded(b, parts, false));
  const rows before = gram;
  for (std::size_t k = 0; k < gram.size(); ++k) {
    gram[k][k] += damping;
    if (!(gram[k][k] > before[k][k] * quad{1e-31L})) return {};
    for (std::size_t i = 0; i < gram.size(); ++i) {
      const quad multiplier = i == k ? 0 : gram[i][k] / gram[k][k];
      for (std::size_t j = k; j < gram.size(); ++j) gram[i][j] -= multiplier * gram[k][j];
      for (std::size_t j = 0; j < x[i].size(); ++j) x[i][j] -= multiplier * x[k][j];
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (quad& entry : x[i]) entry /= gram[i][i];
  }
  if (is_wide) x = product(embedded(a, parts, true), x);
  const auto at = [&](int i, int j) {
    return static_cast<long double>(x[static_cast<std::size_t>(i)][static_cast<std::size_t>(j)]);
  };
  return tabulate(a.columns, b.columns, [&](int i, int j) {
    return number(at(i, j), parts == 1 ? 0 : at(a.columns + i, j));
  });
}

long double condition_of_fit(const dense& a, const dense& b, const dense& x, long double damping) {
  const bool is_wide = a.rows < a.columns;
  const dense tall = is_wide ? adjoint(a) : a;
  const int p = tall.columns;
  const dense lengths = tabulate(
      p, 1, [&](int j, int /*k*/) { return std::hypot(length_of(tall, j), std::sqrt(damping)); });
  const dense damped_rows = tabulate(p, tall.rows + p, [&](int j, int i) {
    return (i < tall.rows        ? std::conj(tall(i, j))
            : i == tall.rows + j ? std::sqrt(damping)
                                 : 0) /
           lengths(j, 0);
  });
  const dense root = exact_fit(damped_rows, numerics::identity(p));
  if (root.rows == 0 || x.rows == 0) return std::numeric_limits<long double>::infinity();
  const dense inverse = adjoint(root) * root;
  const long double of_matrix = std::sqrt(infinity_norm(inverse) * p);
  const dense residuals = b - a * x;
  long double worst = of_matrix;
  for (int c = 0; c < b.columns; ++c) {
    const dense own = tabulate(x.rows, 1, [&](int i, int /*j*/) { return x(i, c); });
    long double moved = is_wide ? of_matrix * length_of(own, 0) : 0;
    if (is_wide && damping > 0) moved += of_matrix * length_of(residuals, c) / std::sqrt(damping);
    for (int i = 0; i < p && !is_wide; ++i) {
      const long double terms =
          length_of(b, c) + (transposed(lengths) * magnitudes(own))(0, 0).real();
      long double row_sum = 0;
      for (int j = 0; j < p; ++j) row_sum += std::abs(inverse(i, j));
      moved = std::max(
          moved, (std::sqrt(std::abs(inverse(i, i))) * terms + row_sum * length_of(residuals, c)) /
                     lengths(i, 0).real());
    }
    if (moved > 0) worst = std::max(worst, moved / largest_entry(own));
  }
  return worst;
}

}  // namespace pivlet_test::decompositions
