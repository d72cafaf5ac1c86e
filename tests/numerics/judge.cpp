#include "numerics/judge.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <functional>

#include "support/problem.hpp"
#include "support/reference.hpp"

namespace pivlet_test::numerics {
namespace {

constexpr long double must_be_ok = 1e-4L;  // Condition number times unit roundoff.
constexpr long double worst_ok_error = 0.1L;
constexpr int modest_multiple = 8;  // Times the order.

wide_matrix magnitudes(wide_matrix values) {
  for (long double& value : values) value = std::abs(value);
  return values;
}

/// Clears the rounding noise from entries that the pattern of `a` makes zero. Entry (i, j) can be
/// nonzero only if a path leads from i to j, once the rows are ordered for a nonzero diagonal.
wide_matrix without_structural_noise(wide_matrix inverse, const wide_matrix& a, std::size_t n) {
  std::vector<std::size_t> row_of(n, n);
  std::vector<bool> seen;
  const std::function<bool(std::size_t)> place = [&](std::size_t row) {
    for (std::size_t j = 0; j < n; ++j) {
      if (a[row * n + j] == 0 || seen[j]) continue;
      seen[j] = true;
      if (row_of[j] != n && !place(row_of[j])) continue;
      row_of[j] = row;
      return true;
    }
    return false;
  };
  for (std::size_t row = 0; row < n; ++row) {
    seen.assign(n, false);
    if (!place(row)) return inverse;
  }

  std::vector<std::bitset<64>> reaches(n);
  for (std::size_t i = 0; i < n * n; ++i) reaches[i / n][i % n] = a[row_of[i / n] * n + i % n] != 0;
  for (std::size_t via = 0; via < n; ++via) {
    for (auto& targets : reaches) {
      if (targets[via]) targets |= reaches[via];
    }
  }
  for (std::size_t i = 0; i < n * n; ++i) {
    if (!reaches[i / n][i % n]) inverse[i / n * n + row_of[i % n]] = 0;
  }
  return inverse;
}

/// Refined, so that entries far below the largest are right too: scaling may magnify them.
wide_matrix refined_solution(const wide_matrix& a, const wide_matrix& inverse, const wide_matrix& b,
                             int n) {
  wide_matrix x(b.size());
  for (int round = 0; round < 4; ++round) {
    wide_matrix residual = wide_product(a, x, n);
    for (std::size_t i = 0; i < b.size(); ++i) residual[i] = b[i] - residual[i];
    const wide_matrix correction = wide_product(inverse, residual, n);
    for (std::size_t i = 0; i < b.size(); ++i) x[i] += correction[i];
  }
  return x;
}

/// Measures the core's result in some scaling of it.
struct scaled_norm {
  std::vector<int> exponents;

  long double operator()(const wide_matrix& values) const {
    long double largest = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      largest = std::max(largest, std::ldexp(std::abs(values[i]), exponents[i]));
    }
    return largest;
  }
};

/// The exponents that take the core's result to the scaled system's.
template <class T>
scaled_norm callers_norm(const trial<T>& problem, operation op) {
  scaled_norm norm;
  for (const int column : problem.columns) {
    if (op == operation::solve) norm.exponents.push_back(-column);
    if (op == operation::solve) continue;
    for (const int row : problem.rows) norm.exponents.push_back(-column - row);
  }
  return norm;
}

template <class T>
std::string judge_accuracy(const trial<T>& problem, operation op, const T* result, bool is_ok) {
  constexpr long double roundoff = unit_roundoff<T>;
  const int n = problem.n;
  const wide_matrix a(problem.core.begin(), problem.core.end());
  const wide_matrix inverse = without_structural_noise(wide_inverse(a, n), a, problem.rows.size());
  const long double condition = infinity_norm(a, n) * infinity_norm(inverse, n);
  // Beyond this, long double is no reference. Triangular matrices can still be ok there.
  if (!(condition < 1e17L)) return "";

  wide_matrix b(problem.b.begin(), problem.b.end());
  if (op == operation::inverse) {
    b.assign(a.size(), 0);
    for (std::size_t i = 0; i < b.size(); i += problem.rows.size() + 1) b[i] = 1;
  }
  const wide_matrix exact = refined_solution(a, inverse, b, n);
  const wide_matrix sensitivity =
      wide_product(magnitudes(inverse), wide_product(magnitudes(a), magnitudes(exact), n), n);
  const scaled_norm callers = callers_norm(problem, op);
  const long double size = callers(exact);
  const long double loss =
      roundoff * std::max(condition, size == 0 ? 0 : callers(sensitivity) / size);
  if (!is_ok) return loss <= must_be_ok ? "false alarm" : "";

  wide_matrix error(exact.size());
  for (std::size_t i = 0; i < error.size(); ++i) {
    error[i] = std::ldexp(static_cast<long double>(result[i]), -callers.exponents[i]) - exact[i];
  }
  if (callers(error) > worst_ok_error * size) return "wrong but ok";
  if (callers(error) > modest_multiple * n * loss * size) return "inaccurate";
  const scaled_norm balanced{std::vector<int>(exact.size())};
  const bool is_unbalanced =
      op == operation::inverse &&
      balanced(error) > modest_multiple * n * roundoff * condition * balanced(exact);
  return is_unbalanced ? "inaccurate once balanced" : "";
}

}  // namespace

template <class T>
std::string find_fault(const trial<T>& problem, operation op, const T* result,
                       pivlet::status status) {
  const T* end = result + (op == operation::solve ? problem.n : problem.n * problem.n);
  if (status == pivlet::status::non_finite) return "finite data called non_finite";
  if (status == pivlet::status::singular) {
    if (!std::all_of(result, end, [](T value) { return std::isnan(value); })) return "not filled";
  } else if (!std::all_of(result, end, [](T value) { return std::isfinite(value); })) {
    return "not finite";
  }
  if (problem.source->is_singular) return status == pivlet::status::ok ? "singular but ok" : "";
  return judge_accuracy(problem, op, result, status == pivlet::status::ok);
}

template std::string find_fault(const trial<float>&, operation, const float*, pivlet::status);
template std::string find_fault(const trial<double>&, operation, const double*, pivlet::status);

}  // namespace pivlet_test::numerics
