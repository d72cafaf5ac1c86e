#include "family/support/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pivlet_test::family {
namespace {

using numerics::integer;
using numerics::scaled_system;
using numerics::tabulate;

constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();

/// A diagonal of modulus 1, and a perturbation whose norm is about a half.
dense near_diagonal(const element_type& type, int n, generator& random) {
  dense a = number(0.25 / std::sqrt(n)) * gaussian(type, n, n, random);
  for (int k = 0; k < n; ++k) a(k, k) = (1.0L + a(k, k) / 4.0L) * random_phase(type, random);
  return type.rounded(a);
}

std::vector<int> random_pivots(int n, generator& random) {
  std::vector<int> pivots;
  for (int k = 1; k <= n; ++k) pivots.push_back(integer(random, k, n));
  return pivots;
}

/// Their sum is 0, which keeps the determinant in range.
std::vector<int> random_exponents(int n, generator& random) {
  constexpr int widest = 20;
  std::vector<int> exponents(static_cast<std::size_t>(n));
  for (std::size_t i = 1; i < exponents.size(); i += 2) {
    exponents[i] = integer(random, widest / 2, widest);
    exponents[i - 1] = -exponents[i];
  }
  std::shuffle(exponents.begin(), exponents.end(), random);
  return exponents;
}

sample make_factors(const request& how, scaled_system system, kind what, generator& random) {
  const int n = system.core.rows;
  dense lu = system.core;
  if (what == kind::singular) lu(n / 2, n / 2) = 0;
  const std::vector<int> pivots = random_pivots(n, random);
  system.core = oriented(unpivoted(lower_factor(lu) * upper_factor(lu), pivots), how.transpose);
  if (what == kind::badly_scaled) {  // The columns of U are those of A.
    const std::vector<int> exponents = random_exponents(n, random);
    lu = lower_factor(lu) - numerics::identity(n) + scaled(upper_factor(lu), {}, exponents);
    (how.transpose == transposition::none ? system.columns : system.rows) = exponents;
  }
  const dense b = system.right_side();
  return {{lu, b, pivots}, what, std::make_shared<numerics::judge>(std::move(system))};
}

sample make_matrix(const request& how, scaled_system system, kind what, generator& random) {
  dense& a = system.core;
  const int n = a.rows;
  const bool is_triangular = how.op == operation::triangular;
  if (is_triangular) {
    const bool is_upper = how.is_upper == (how.transpose == transposition::none);
    a = is_upper ? upper_factor(a) : transposed(upper_factor(a));
    for (int k = 0; k < n && how.has_unit_diagonal; ++k) a(k, k) = 1;
  } else {
    a = unpivoted(a, random_pivots(n, random));
  }
  for (int i = 0; i < n && what == kind::singular; ++i) a(i, n / 2) = 0;
  if (what == kind::badly_scaled) {
    system.rows = random_exponents(n, random);
    system.columns = random_exponents(n, random);
    if (is_triangular && how.has_unit_diagonal) {
      std::transform(system.rows.begin(), system.rows.end(), system.columns.begin(),
                     [](int exponent) { return -exponent; });
    }
  }
  return to_sample(how, system, what);
}

/// Puts a NaN or an infinity in one part of one entry that the operation reads.
void spoil(sample& spoiled, const element_type& type, const request& how, generator& random) {
  const int n = spoiled.a.rows;
  const bool in_b = takes_b(how.op) && (how.has_unit_diagonal || integer(random, 0, 1) == 0);
  dense& target = in_b ? spoiled.b : spoiled.a;
  int row = integer(random, 0, n - 1);
  int column = integer(random, 0, target.columns - 1);
  if (!in_b && how.op == operation::triangular && how.is_upper != (row <= column)) {
    std::swap(row, column);
  }
  const long double value =
      integer(random, 0, 1) == 0 ? nan : -std::numeric_limits<long double>::infinity();
  if (type.is_complex && integer(random, 0, 1) == 0) return target(row, column).imag(value);
  target(row, column).real(value);
}

}  // namespace

dense gaussian(const element_type& type, int rows, int columns, generator& random) {
  return type.rounded(tabulate(rows, columns, [&](int, int) {
    if (!type.is_complex) return number(numerics::normal(random));
    return std::sqrt(0.5L) * number{numerics::normal(random), numerics::normal(random)};
  }));
}

number random_phase(const element_type& type, generator& random) {
  if (!type.is_complex) return 2 * integer(random, 0, 1) - 1;
  return std::polar<long double>(1, numerics::uniform(random, 0, 6.283));
}

sample make_sample(const element_type& type, const request& how, shape size, kind what,
                   generator& random) {
  if (what == kind::singular && how.has_unit_diagonal) what = kind::regular;
  scaled_system system{near_diagonal(type, size.n, random),
                       gaussian(type, size.n, size.columns, random),
                       {},
                       {},
                       what == kind::singular};
  const auto make = how.op == operation::lu_solve ? make_factors : make_matrix;
  sample made = make(how, std::move(system), what, random);
  if (what == kind::non_finite) spoil(made, type, how, random);
  return made;
}

std::vector<sample> make_samples(const element_type& type, const request& how, shape size,
                                 int count, const std::vector<kind>& kinds) {
  generator random(static_cast<unsigned>(1000 * size.n + 10 * size.columns + count));
  std::vector<sample> samples;
  samples.reserve(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    samples.push_back(make_sample(type, how, size, kinds[i % kinds.size()], random));
  }
  return samples;
}

std::vector<sample> make_mixed_samples(const element_type& type, const request& how, shape size,
                                       int count) {
  const auto if_checked = [&](kind what) {
    return how.has(with::unchecked) ? kind::regular : what;
  };
  // A narrow type's statuses depend on its own roundoff and range, which a test of its own covers.
  const kind doubtful = type.is_narrow() ? kind::regular : if_checked(kind::badly_scaled);
  return make_samples(type, how, size, count,
                      {kind::regular, doubtful, kind::singular, kind::regular,
                       if_checked(kind::non_finite), kind::regular, kind::regular});
}

sample to_sample(const request& how, const scaled_system& system, kind what) {
  dense a = oriented(system.matrix(), how.transpose);
  if (how.op == operation::triangular) {
    a = tabulate(a.rows, a.columns, [&](int i, int j) {
      const bool is_ignored = i == j ? how.has_unit_diagonal : how.is_upper != (i < j);
      return is_ignored ? number(nan, nan) : a(i, j);
    });
  }
  const dense b = system.right_side();
  return {{a, b}, what, std::make_shared<numerics::judge>(system)};
}

dense oriented(const dense& a, transposition transpose) {
  if (transpose == transposition::none) return a;
  return transpose == transposition::transposed ? transposed(a) : conjugated(transposed(a));
}

dense lower_factor(const dense& lu) {
  return tabulate(lu.rows, lu.columns,
                  [&](int i, int j) { return i > j ? lu(i, j) : number(i == j ? 1 : 0); });
}

dense upper_factor(const dense& lu) {
  return tabulate(lu.rows, lu.columns, [&](int i, int j) { return i <= j ? lu(i, j) : number(); });
}

dense unpivoted(dense product, const std::vector<int>& pivots) {
  for (int k = product.rows - 1; k >= 0; --k) {
    const int other = pivots.at(static_cast<std::size_t>(k)) - 1;
    for (int j = 0; j < product.columns; ++j) std::swap(product(k, j), product(other, j));
  }
  return product;
}

}  // namespace pivlet_test::family
