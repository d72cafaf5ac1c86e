#include "search/score.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include "search/reference.hpp"

namespace pivlet_test::search {
namespace {

constexpr long double infinite = std::numeric_limits<long double>::infinity();

/// The reference's own doubt counts in the library's favour.
long double error_of(const element_type& type, const request& how, const truth& right,
                     const dense& values) {
  const long double size = largest_entry(right.exact);
  const long double gap = std::max(largest_entry(values - right.exact) - right.doubt, 0.0L);
  if (how.op != operation::logdet) return gap / (size + right.doubt);
  return std::max(gap - 4 * type.real_type().roundoff() * size, 0.0L);
}

/// Near the ends of the range, an answer may be refused however small κ is.
bool is_well_in_range(const element_type& type, const dense& values) {
  for (int j = 0; j < values.columns; ++j) {
    long double size = 0;
    for (int i = 0; i < values.rows; ++i) size = std::max(size, numerics::magnitude(values(i, j)));
    if (size > type.largest() * type.roundoff()) return false;
    if (size > 0 && size < type.smallest_normal() / type.roundoff()) return false;
  }
  return true;
}

void print(std::ostream& out, const char* name, const dense& values, bool is_complex) {
  out << '\n' << name << " = {" << std::hexfloat;
  for (int i = 0; i < values.rows; ++i) {
    if (values.columns > 1) out << "\n  ";
    for (int j = 0; j < values.columns; ++j) {
      const std::complex<double> z(values(i, j));
      if (is_complex) out << '{' << z.real() << ", " << z.imag() << "}, ";
      if (!is_complex) out << z.real() << ", ";
    }
  }
  out << '}';
}

}  // namespace

score judge(const element_type& type, const request& how, promise held, const linear_system& system,
            const answer& given) {
  const bool wants_accuracy = held == promise::accurate && !type.is_narrow();
  if (!given.is_ok && !wants_accuracy) return {};
  const std::optional<truth> right = work_out(type, how, system);
  if (!right) {
    if (given.is_ok && is_exactly_singular(system.a)) return {infinite, "singular but ok"};
    return {0, "", 0, 0, given.is_ok};
  }
  if (right->is_indefinite) return given.is_ok ? score{infinite, "indefinite but ok"} : score{};

  const long double error = given.is_ok ? error_of(type, how, *right, given.values) : 0;
  const long double loss = right->kappa * type.roundoff();
  const score wrongness{error / numerics::worst_ok_error, "wrong but ok", error, loss};
  if (!wants_accuracy || wrongness.share > 1 || !is_well_in_range(type, right->exact))
    return wrongness;

  const long double easiness = numerics::must_be_ok / loss;
  if (!given.is_ok) return {easiness, "false alarm", 0, loss};
  const long double allowed = numerics::modest_multiple * system.a.rows * loss;
  return {std::min(error / allowed, easiness), "inaccurate", error, loss};
}

std::string describe(const target& where, const request& how, int n) {
  const char* const names[] = {"solve",
                               "inverse",
                               "determinant",
                               "solve_triangular",
                               "lu_solve",
                               "lu_inverse",
                               "cholesky_solve",
                               "solve_positive_definite",
                               "inverse_positive_definite",
                               "logdet_positive_definite"};
  return names[static_cast<int>(how.op)] + (", " + where.name) + ", order " + std::to_string(n) +
         (how.columns > 1 ? ", several right-hand sides" : "") +
         (how.is_transposed ? ", given the adjoint to transpose" : "") +
         (how.is_upper ? ", upper" : "") + (how.is_column_major ? ", column-major" : "");
}

std::string describe(const target& where, const request& how, const linear_system& system,
                     const score& found) {
  std::ostringstream out;
  out << found.fault << ": " << describe(where, how, system.a.rows);
  if (found.error > 0) out << "; error " << found.error;
  if (found.loss > 0) out << "; kappa u " << found.loss;
  print(out, "a", system.a, where.type.is_complex);
  if (how.takes_b()) print(out, "b", system.b, where.type.is_complex);
  if (const auto right = work_out(where.type, how, system))
    print(out, "right", right->exact, where.type.is_complex);
  return out.str();
}

}  // namespace pivlet_test::search
