// The recovery of a solve from given factors. The solve is repeated in double, and judged by its
// own residual and the running error bound of recovery/factor_error.hpp.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/base/mapped_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/recovery/analyse.hpp"
#include "pivlet/detail/recovery/factor_error.hpp"
#include "pivlet/detail/triangular/given_check.hpp"
#include "pivlet/detail/triangular/inverse_bound.hpp"
#include "pivlet/detail/triangular/rhs.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

/// A team's context, with its arithmetic in double.
template <class Context>
struct widened_context : Context {
  using value = widened<typename Context::value>;
  using real = double;
};

/// Scratch memory for `solve_with_factors`, which is enough for the fast path too.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size factored_solve_scratch(scratch_shapes shapes) {
  return substitution_check_scratch<widened<V>>(shapes) + with_inverse<widened<V>>(shapes, 0);
}

/// Sets the check's `residuals` to the measured |b - L U x|, plus a bound on |A - L U| |x|.
template <class S, class Context, class Solver, class Check, class B>
PIVLET_HOST_DEVICE void measure_residuals(Context context, Solver& solver, Check& check, B b,
                                          int width) {
  using W = typename Context::value;
  const int n = context.order();
  const auto system = solver.system;
  const auto entry = [&](int i, int j, diagonal_kind kind) {
    return i == j && kind == diagonal_kind::unit ? constant<W>(1) : system.entries.get(i, j);
  };
  const array_view<W> residual = context.template column<W>();
  const double per_unit = 1 / check.residual_error();
  check.find_unknowns(width);
  context.sync();
  context.for_each(0, n, [&](int i) {
    double error = 0;
    double lost = 1;  // What underflow can hide from the residual, in units of `check.floor()`.
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      error += error_of_entry<S>(least(i, j) + 1, [&](int k) {
        return entry(i, k, system.lower) * (entry(k, j, system.upper) * check.unknowns(j));
      });
      if (j <= i) lost += magnitude(entry(i, j, system.lower));
    }
    check.residuals(i) = multiply_add(lost, check.floor(), error * per_unit);
  });
  const array_view<double> worst = context.template column<double>();
  fill(context, worst, 0);
  PIVLET_ROLLED
  for (int rhs = 0; rhs < width; ++rhs) {
    find_factored_residual<residual_sum<S>>(context, solver, b, rhs, residual);
    context.for_each(0, n, [&](int i) {
      worst(i) = larger_magnitude(worst(i), magnitude(opaque(residual(i) * check.shrinks(rhs))));
    });
  }
  context.for_each(0, n,
                   [&](int i) { check.residuals(i) += worst(i) * (per_unit / Check::headroom); });
}

/// Solves for the `Reader`'s right-hand sides from column `finished_rhs` on, and stores the result
/// unless it overflows or vanishes. `prepare(solver)` reads any pivots, and returns whether they
/// are valid.
template <class Reader, bool HasPivots, class Context, class Matrix, class Prepare>
PIVLET_HOST_DEVICE status solve_with_factors(const Context& context, Matrix factors,
                                             diagonal_kind lower, int target, int finished_rhs,
                                             Prepare prepare) {
  using S = typename Context::stored;
  using wide_context = widened_context<Context>;
  using solver_type = substitution<wide_context, mapped_matrix<Matrix, in_double>, HasPivots>;
  const int n = context.order();
  wide_context wide{context};
  solver_type solver(wide, {factors}, lower, diagonal_kind::stored);
  if (!prepare(solver)) return status::invalid_argument;
  const auto remaining_b = Reader::read(context, finished_rhs);
  if (!all_finite(context, n, n, [&](int i, int j) { return factors.get(i, j); }) ||
      !all_finite(context, n, context.columns() - finished_rhs,
                  [&](int i, int j) { return remaining_b.get(i, j); })) {
    return status::non_finite;
  }

  substitution_check<wide_context, solver_type, true> check(wide, solver);
  const auto result = [&](int i, int rhs) {
    return rounded_to<S>(opaque(convert<computed_as<S>>(solver.solution(i, rhs))));
  };
  // A CPU that flushes subnormal numbers reads them as zero even in double.
  bool is_accurate = true;
  if (!reads_subnormals<double>()) {
    context.for_each_entry(n, n, [&](int i, int j) {
      const double size = larger_part(widen(factors.get(i, j)));
      is_accurate = is_accurate && !(is_subnormal(size) && is_zero(opaque(size + size)));
    });
    is_accurate = context.all(is_accurate);
  }
  const auto judge = [&](auto b, int width) {
    const bool keeps_digits = check.measure(b, width);
    running_largest<double> rounding;
    context.for_each_entry(n, width, [&](int i, int rhs) {
      const auto lost = widen(result(i, rhs)) + -solver.solution(i, rhs);
      rounding.add(magnitude(lost) * check.shrinks(rhs));
    });
    const double known_error = wide.largest_of(rounding.value()) + check.storage_losses;
    is_accurate = is_accurate && keeps_digits;
    if (is_accurate) {
      if (!acceptance::is_large(context)) measure_residuals<S>(wide, solver, check, b, width);
      is_accurate = check.passes_as_last_resort(b, width, known_error);
    }
    check.report_condition(width, true);
  };
  const auto solve = [&](auto b, int width, bool /*wanted*/) {
    solver.solve(b, width);
    judge(b, width);
    solver.unpermute(width);
    bool underflows = false;
    context.for_each(0, width, [&](int rhs) {
      underflows =
          underflows || (is_zero(largest_in_turn(
                             context, n, [&](int i) { return larger_part(result(i, rhs)); })) &&
                         !is_zero(largest_in_turn(
                             context, n, [&](int i) { return larger_part(b.get(i, rhs)); })));
    });
    return context.all(!underflows) && all_finite(context, n, width, result);
  };
  const bool is_stored = solve_each_rhs<Reader>(context, finished_rhs, solver.has_usable_diagonal(),
                                                target, solve, result)
                             .accepted;
  return !is_stored ? status::singular : is_accurate ? status::ok : status::ill_conditioned;
}

PIVLET_NAMESPACE_END
