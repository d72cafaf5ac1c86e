// Holds the answers of the LU family to what the documentation promises.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "harness/faults.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

using numerics::judge;
using numerics::magnitude;

constexpr long double infinity = std::numeric_limits<long double>::infinity();

/// The relative residual that a stable elimination, and the rounding of its output, can leave.
long double stable_residual(const element_type& type, int n) {
  return 4 * (n + 2) * type.precision().computed + 2 * type.precision().narrow;
}

bool inverts(operation op) { return op == operation::inverse || op == operation::lu_inverse; }

bool is_identity(const std::vector<int>& pivots) {
  std::vector<int> identity(pivots.size());
  std::iota(identity.begin(), identity.end(), 1);
  return pivots == identity;
}

/// Entry by entry, so that it holds in any units.
std::string factors_fault(const element_type& type, const dense& a, const answer& given) {
  if (!are_valid_pivots(given.pivots)) return "pivots out of range";
  const dense lower = lower_factor(given.values);
  const dense upper = upper_factor(given.values);
  const dense residual = unpivoted(lower * upper, given.pivots) - a;
  const dense terms = unpivoted(magnitudes(lower) * magnitudes(upper), given.pivots);
  const long double underflow =
      a.rows * (1 + largest_entry(given.values)) *
      std::max(type.smallest_subnormal(), type.real_type().smallest_normal());
  const long double allowed = stable_residual(type, a.rows);
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    if (!(magnitude(residual.values[i]) <= allowed * terms.values[i].real() + underflow)) {
      return "the factors do not multiply to A";
    }
  }
  return "";
}

/// Growth is a reason for `ill_conditioned` factors, however well conditioned A is.
bool have_grown(const judge& truth, const answer& given) {
  std::vector<int> exponents = truth.system().rows;
  for (int& exponent : exponents) exponent = -exponent;
  const dense terms =
      unpivoted(magnitudes(lower_factor(given.values)) * magnitudes(upper_factor(given.values)),
                given.pivots);
  std::vector<int> columns = truth.system().columns;
  for (int& exponent : columns) exponent = -exponent;
  return largest_entry(scaled(terms, exponents, columns)) >
         4 * given.values.rows * largest_entry(truth.system().core);
}

/// The factors that LAPACK's choice of pivots gives.
dense partially_pivoted(dense a) {
  const auto size = [&](int i, int j) {
    return std::abs(a(i, j).real()) + std::abs(a(i, j).imag());
  };
  for (int k = 0; k < a.rows; ++k) {
    int pivot = k;
    for (int i = k; i < a.rows; ++i) pivot = size(i, k) > size(pivot, k) ? i : pivot;
    for (int j = 0; j < a.rows; ++j) std::swap(a(k, j), a(pivot, j));
    for (int i = k + 1; i < a.rows && a(k, k) != 0.0L; ++i) {
      a(i, k) /= a(k, k);
      for (int j = k + 1; j < a.rows; ++j) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return a;
}

/// Whether those of the core grow out of range in the caller's largest units.
bool may_overflow(const element_type& type, const judge& truth) {
  const numerics::scaled_system& system = truth.system();
  const long double growth =
      largest_entry(partially_pivoted(system.core)) / largest_entry(system.core);
  return growth * largest_entry(system.matrix()) > type.largest();
}

std::string factor_fault(const element_type& type, const sample& asked, const answer& given) {
  const judge& truth = *asked.truth;
  std::string fault = truth.status_fault(given.values, given.status);
  if (!fault.empty()) return fault;
  if (given.status == status::singular && !is_identity(given.pivots)) return "failed with pivots";
  if (given.status != status::singular) fault = factors_fault(type, asked.a, given);
  if (!fault.empty() || given.status == status::ok || !truth.knows_answers()) return fault;
  if (given.status == status::ill_conditioned && have_grown(truth, given)) return "";
  if (given.status == status::singular && may_overflow(type, truth)) return "";
  return truth.accuracy_fault(0, truth.condition(), given.status, type.precision());
}

std::string determinant_fault(const element_type& type, operation op, const judge& truth,
                              const answer& given) {
  std::string fault = truth.status_fault(given.values, given.status);
  if (!fault.empty() || !truth.knows_answers()) return fault;
  const long double log = truth.log_determinant();
  const number sign = truth.inverted_core().sign;
  const number value = given.values(0, 0);
  long double error = 0;
  if (op == operation::determinant) {
    // Near or beyond the ends of the range a failure is right, but a wrong `ok` is not.
    const bool is_in_range =
        log > std::log(2 * type.smallest_normal()) && log < std::log(type.largest() / 2);
    if (!is_in_range && given.status != status::ok) return "";
    // Fast math flushes a subnormal part of a complex number whose other part is normal.
    const number exact = sign * std::exp(log);
    const auto difference = [&](long double part, long double exact_part) {
      const bool is_flushed =
          part == 0 && value != 0.0L && std::abs(exact_part) < type.smallest_normal();
      return is_flushed ? 0 : part - exact_part;
    };
    error = magnitude(
                {difference(value.real(), exact.real()), difference(value.imag(), exact.imag())}) /
            magnitude(exact);
    if (!is_in_range && error <= 16 * type.roundoff()) return "";
  } else {
    const long double rounding = 4 * type.real_type().roundoff() * std::abs(log);
    error =
        magnitude(value - sign) + std::max(std::abs(given.log_magnitude() - log) - rounding, 0.0L);
    if (given.status == status::ok && std::abs(magnitude(value) - 1) > 8 * type.roundoff()) {
      return "the sign's modulus is not 1";
    }
  }
  if (std::isnan(error)) error = infinity;
  return truth.accuracy_fault(error, truth.condition(), given.status, type.precision());
}

std::string contract_fault(const element_type& type, operation op, const sample& asked,
                           const answer& given) {
  const judge& truth = *asked.truth;
  if (takes_rhs(op)) return truth.solution_fault(given.values, given.status, type.precision());
  if (inverts(op)) {
    return truth.inverse_fault(given.values, given.status, type.precision());
  }
  if (op == operation::lu_factor) return factor_fault(type, asked, given);
  return determinant_fault(type, op, truth, given);
}

/// A well-conditioned matrix needs no reference inverse: a small residual means a small error.
std::string regular_fault(const element_type& type, operation op, const sample& asked,
                          const answer& given) {
  if (given.status != status::ok) return "false alarm";
  if (!takes_rhs(op) && !inverts(op)) return contract_fault(type, op, asked, given);
  const dense& a = asked.truth->system().core;
  const dense b = takes_rhs(op) ? asked.b : numerics::identity(a.rows);
  const long double allowed =
      stable_residual(type, a.rows) * infinity_norm(a) * largest_entry(given.values);
  return is_finite(given.values) && largest_entry(b - a * given.values) <= allowed
             ? ""
             : "large residual";
}

/// The contract's "modest multiple" of the condition number times the roundoff is 4 for each row.
std::string gaussian_fault(const element_type& type, const request& how, const judge& truth,
                           const answer& given) {
  if (given.status != status::ok) return "false alarm";
  long double bound = 4 * given.values.rows * truth.condition() * type.roundoff();
  if (how.op == operation::solve)
    return truth.solution().error_of(given.values) <= bound ? "" : "inaccurate";
  // Bare cofactors lose the condition number again when two singular values are small.
  if (how.has(with::unchecked)) bound *= truth.condition();
  const dense balanced = scaled(given.values, truth.system().columns, truth.system().rows);
  const numerics::expectation expected{truth.inverted_core().inverse};
  return expected.error_of(balanced) <= bound ? "" : "inaccurate";
}

std::string singular_fault(const element_type& type, const request& how, const sample& asked,
                           const answer& given) {
  if (!are_valid_pivots(given.pivots)) return "pivots out of range";
  // Like LAPACK, these three have an answer for a singular matrix, unless there is a fill.
  if (given.status == status::singular && how.has(with::unchecked) && !how.has(with::fill)) {
    if (how.op == operation::lu_factor) return factors_fault(type, asked.a, given);
    const bool is_zero = largest_entry(given.values) == 0;
    if (how.op == operation::determinant) return is_zero ? "" : "not 0";
    if (how.op == operation::slogdet)
      return is_zero && given.log_magnitude() == -infinity ? "" : "not (0, -infinity)";
  }
  return failure_fault(type, how, given, status::singular);
}

std::string find_lu_fault(const element_type& type, const request& how, const sample& asked,
                          const answer& given) {
  if (asked.what == kind::regular) return regular_fault(type, how.op, asked, given);
  if (asked.what == kind::gaussian) return gaussian_fault(type, how, *asked.truth, given);
  if (asked.what == kind::singular) return singular_fault(type, how, asked, given);
  return contract_fault(type, how.op, asked, given);
}

}  // namespace
}  // namespace pivlet_test::lu

const pivlet_test::family_rules& pivlet_test::lu_rules() {
  static constexpr family_rules rules{lu::make_lu_sample, lu::find_lu_fault};
  return rules;
}
