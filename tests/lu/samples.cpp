#include "lu/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pivlet_test::lu {
namespace {

using numerics::integer;
using numerics::scaled_system;
using numerics::tabulate;

constexpr long double nan = std::numeric_limits<long double>::quiet_NaN();

/// A diagonal of modulus 1, and a perturbation whose norm is about twice `spread`.
dense near_diagonal(const element_type& type, int n, double spread, generator& random) {
  dense a = number(spread / std::sqrt(n)) * gaussian(type, n, n, random);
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
  if (what == kind::doubtful) {  // The columns of U are those of A.
    const std::vector<int> exponents = random_exponents(n, random);
    lu = lower_factor(lu) - numerics::identity(n) + scaled(upper_factor(lu), {}, exponents);
    (how.transpose == transposition::none ? system.columns : system.rows) = exponents;
  }
  const dense b = system.rhs();
  return {{lu, b, pivots}, what, std::make_shared<numerics::judge>(std::move(system))};
}

sample make_matrix(const request& how, scaled_system system, kind what, generator& random) {
  dense& a = system.core;
  const int n = a.rows;
  const bool is_triangular = how.op == operation::solve_triangular;
  if (is_triangular) {
    const bool is_upper = how.is_upper == (how.transpose == transposition::none);
    a = is_upper ? upper_factor(a) : transposed(upper_factor(a));
    for (int k = 0; k < n && how.has_unit_diagonal; ++k) a(k, k) = 1;
  } else {
    a = unpivoted(a, random_pivots(n, random));
  }
  for (int i = 0; i < n && what == kind::singular; ++i) a(i, n / 2) = 0;
  if (what == kind::doubtful) {
    system.rows = random_exponents(n, random);
    system.columns = random_exponents(n, random);
    if (is_triangular && how.has_unit_diagonal) {
      std::transform(system.rows.begin(), system.rows.end(), system.columns.begin(),
                     [](int exponent) { return -exponent; });
    }
  }
  return to_sample(how, system, what);
}

}  // namespace

sample make_lu_sample(const element_type& type, const request& how, shape size, kind what,
                      generator& random) {
  if (what == kind::singular && how.has_unit_diagonal) what = kind::regular;
  // One rounding of narrow factors would otherwise be enough for a doubt at the larger orders.
  const bool is_factored = how.op == operation::lu_solve || how.op == operation::lu_inverse;
  const double spread = type.is_narrow() && is_factored ? 0.125 : 0.25;
  scaled_system system{near_diagonal(type, size.n, spread, random),
                       gaussian(type, size.n, size.columns, random),
                       {},
                       {},
                       what == kind::singular};
  const auto make = is_factored ? make_factors : make_matrix;
  return make(how, std::move(system), what, random);
}

sample gaussian_sample(const element_type& type, shape size, generator& random) {
  // Keeps the condition number times float's roundoff below the 1e-4 up to which `ok` is promised.
  constexpr int condition_limit_per_row = 48;
  while (true) {
    const dense a = gaussian(type, size.n, size.n, random);
    sample made = posing(a, gaussian(type, size.n, size.columns, random));
    if (made.truth->condition() <= condition_limit_per_row * size.n) return made;
  }
}

sample posing(const dense& a, const dense& b, kind what) {
  return to_sample(operation::solve, {a, b, {}, {}}, what);
}

sample to_sample(const request& how, const scaled_system& system, kind what) {
  dense a = oriented(system.matrix(), how.transpose);
  if (how.op == operation::solve_triangular) {
    a = tabulate(a.rows, a.columns, [&](int i, int j) {
      const bool is_ignored = i == j ? how.has_unit_diagonal : how.is_upper != (i < j);
      return is_ignored ? number(nan, nan) : a(i, j);
    });
  }
  const dense b = system.rhs();
  return {{a, b}, what, std::make_shared<numerics::judge>(system)};
}

dense oriented(const dense& a, transposition transpose) {
  if (transpose == transposition::none) return a;
  return transpose == transposition::transposed ? transposed(a) : adjoint(a);
}

bool are_valid_pivots(const std::vector<int>& pivots) {
  int row = 0;
  return std::all_of(pivots.begin(), pivots.end(), [&](int pivot) {
    return pivot >= ++row && pivot <= static_cast<int>(pivots.size());
  });
}

}  // namespace pivlet_test::lu
