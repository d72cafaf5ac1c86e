#include "cholesky/support/samples.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "family/support/samples.hpp"

namespace pivlet_test::cholesky {

dense adjoint(const dense& a) { return conjugated(transposed(a)); }

dense hermitian(const element_type& type, const dense& lower) {
  return type.rounded(numerics::tabulate(lower.rows, lower.rows, [&](int i, int j) {
    return i == j ? number(lower(i, i).real()) : i > j ? lower(i, j) : std::conj(lower(j, i));
  }));
}

std::optional<dense> exact_factor(const dense& a) {
  dense l(a.rows, a.rows);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j <= i; ++j) {
      number sum = a(i, j);
      for (int k = 0; k < j; ++k) sum -= l(i, k) * std::conj(l(j, k));
      if (i == j && !(sum.real() > 0)) return std::nullopt;
      l(i, j) = i == j ? std::sqrt(sum.real()) : sum / l(j, j).real();
    }
  }
  return l;
}

dense damped(const item& given) {
  dense a = given.a;
  for (int i = 0; i < a.rows; ++i) a(i, i) = a(i, i) * (1 + given.relative) + given.absolute;
  return a;
}

std::vector<item> regular_items(const setting& at, operation op, int count) {
  generator random(static_cast<unsigned>(at.n));
  const auto gaussian = [&](int columns) {
    return at.type.rounded(family::gaussian(at.type, at.n, columns, random));
  };
  std::vector<item> items;
  for (int k = 0; k < count; ++k) {
    const dense j = gaussian(at.n);
    const number share = 1.0L / std::max(at.n, 1);
    dense a = hermitian(at.type, numerics::identity(at.n) + share * (j * adjoint(j)));
    if (op == operation::factor_solve) a = at.type.rounded(exact_factor(a).value_or(dense()));
    items.push_back({a, gaussian(at.columns), gaussian(at.columns)});
  }
  return items;
}

dense exact_result(operation op, const item& given) {
  const dense a = op == operation::factor_solve ? given.a * adjoint(given.a) : damped(given);
  if (op == operation::factor) return exact_factor(a).value_or(dense(a.rows, a.rows));
  const numerics::inversion inverted = invert(a);
  if (op == operation::logdet) return {1, 1, inverted.log_magnitude};
  return op == operation::inverse ? inverted.inverse : inverted.inverse * given.b;
}

long double error_of(operation op, const item& given, const dense& result) {
  const dense exact = exact_result(op, given);
  const long double error = largest_entry(result - exact);
  return error == 0 ? 0
                    : error / std::max(largest_entry(exact), op == operation::logdet ? 1.0L : 0.0L);
}

long double tolerance(const setting& at) {
  return (32 + at.n) * at.type.real_type().roundoff() + at.type.roundoff();
}

void check_regular(const setting& at, operation op, const item& given, const answer& found) {
  // A narrow factor's own rounding is too much for a promise about x.
  if (op != operation::factor_solve || !at.type.is_narrow())
    CHECK(std::string(to_string(found.status)) == "ok");
  CHECK(error_of(op, given, found.values) <= tolerance(at));
}

void check_failed(const request& how, const answer& found, pivlet::status expected) {
  CHECK(std::string(to_string(found.status)) == to_string(expected));
  const bool has_triangle = how.is_packed && how.op == operation::factor;
  CHECK(is_all_nan(numerics::tabulate(found.values.rows, found.values.columns, [&](int i, int j) {
    return has_triangle && j > i ? found.values(j, i) : found.values(i, j);
  })));
}

}  // namespace pivlet_test::cholesky
