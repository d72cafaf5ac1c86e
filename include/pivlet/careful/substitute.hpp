// What becomes of a solve from given factors that the check did not accept: it is repeated in
// double, and judged by its own residual and a closer bound on the factors' errors.
#pragma once

#include "pivlet/careful/analyse.hpp"
#include "pivlet/careful/factor_error.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/lu/given_check.hpp"
#include "pivlet/lu/mapped_matrix.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

/// A team's scope, with its arithmetic in double.
template <class Scope>
struct widened_scope : Scope {
  using value = widened<typename Scope::value>;
  using real = double;
};

/// Enough for the fast path too.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size factored_solve_scratch(scratch_shapes shapes) {
  return lu::substitution_check_scratch<widened<V>>(shapes) +
         lu::with_inverse<widened<V>>(shapes, 0);
}

/// Replaces the check's worst-case residuals with measured ones, plus the factors' errors.
template <class S, class Scope, class Solver, class Check, class B>
PIVLET_HOST_DEVICE void measure_residuals(Scope scope, const Solver& solver, Check& check, B b,
                                          int width) {
  using W = typename Scope::value;
  using sum =
      std::conditional_t<std::is_same_v<real_for<S>, double>, compensated_sum<W>, plain_sum<W>>;
  const int n = scope.order();
  const auto system = solver.system;
  const auto entry = [&](int i, int j, lu::stage kind) {
    return i == j && kind == lu::stage::unit ? constant<W>(1) : system.entries.get(i, j);
  };
  const array_view<W> residual = scope.template column<W>();
  const double per_unit = 1 / check.residual_error();
  scope.for_each(0, n, [&](int i) {
    double error = 0;
    double lost = 1;  // What underflow can hide from a residual, in floors.
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      error += error_of_entry<S>(least(i, j) + 1, [&](int k) {
        return entry(i, k, system.lower) * (entry(k, j, system.upper) * check.unknowns(j));
      });
      if (j <= i) lost += magnitude(entry(i, j, system.lower));
    }
    check.residuals(i) = multiply_add(lost, check.floor(), error * per_unit);
  });
  const array_view<double> worst = scope.template column<double>();
  fill(scope, worst, 0);
  PIVLET_ROLLED
  for (int side = 0; side < width; ++side) {
    lu::find_factored_residual<sum>(scope, solver, b, side, residual);
    scope.for_each(0, n, [&](int i) {
      worst(i) = larger_magnitude(worst(i), magnitude(opaque(residual(i) * check.shrinks(side))));
    });
  }
  scope.for_each(0, n,
                 [&](int i) { check.residuals(i) += worst(i) * (per_unit / Check::headroom); });
}

/// Stores the best that the factors give for the right-hand sides at `Source`, unless that is
/// nothing. `prepare(solver)` returns whether any pivots are valid.
template <int Source, bool HasPivots, class Scope, class Matrix, class Prepare>
PIVLET_HOST_DEVICE status solve_with_factors(const Scope& scope, Matrix factors, lu::stage lower,
                                             int target, int finished_sides, Prepare prepare) {
  using S = typename Scope::stored;
  using wide_scope = widened_scope<Scope>;
  using solver_type =
      lu::substitution<wide_scope, lu::mapped_matrix<Matrix, lu::in_double>, HasPivots>;
  const int n = scope.order();
  wide_scope wide{scope};
  solver_type solver(wide, {factors}, lower, lu::stage::stored);
  if (!prepare(solver)) return status::invalid_argument;
  const auto sides = scope.read_sides(Source, finished_sides);
  if (!all_finite(scope, n, n, [&](int i, int j) { return factors.get(i, j); }) ||
      !all_finite(scope, n, scope.columns() - finished_sides,
                  [&](int i, int j) { return sides.get(i, j); })) {
    return status::non_finite;
  }

  lu::substitution_check<wide_scope, solver_type, true> check(wide, solver);
  const auto result = [&](int i, int side) {
    return rounded_to<S>(opaque(convert<computed_as<S>>(solver.solution(i, side))));
  };
  // A CPU that flushes subnormal numbers reads them as zero even in double.
  bool is_accurate = true;
  scope.for_each_entry(n, n, [&](int i, int j) {
    const double size = larger_part(widen(factors.get(i, j)));
    is_accurate = is_accurate && is_zero(size) == is_zero(opaque(size + size));
  });
  is_accurate = scope.all(is_accurate);
  const auto judge = [&](auto b, int width) {
    const bool keeps_digits = check.measure(b, width);
    running_largest<double> rounding;
    scope.for_each_entry(n, width, [&](int i, int side) {
      const auto lost = widen(result(i, side)) + -solver.solution(i, side);
      rounding.add(magnitude(lost) * check.shrinks(side));
    });
    const double known_error = wide.largest_of(rounding.value()) + check.storage_losses;
    check.find_weights(width);
    if (n <= acceptance::largest_proven_order) measure_residuals<S>(wide, solver, check, b, width);
    is_accurate = is_accurate && check.is_certified(b, width, keeps_digits, known_error);
    check.report_condition(width);
    return true;
  };
  const auto solve = [&](auto b, int width, bool /*wanted*/) {
    solver.run(b, width, [&] { return judge(b, width); });
    bool underflows = false;
    scope.for_each(0, width, [&](int side) {
      underflows =
          underflows ||
          (is_zero(
               largest_in_turn(scope, n, [&](int i) { return larger_part(result(i, side)); })) &&
           !is_zero(largest_in_turn(scope, n, [&](int i) { return larger_part(b.get(i, side)); })));
    });
    return scope.all(!underflows) && all_finite(scope, n, width, result);
  };
  const bool is_stored =
      lu::solve_sides<lu::stored_sides<Source>>(scope, finished_sides, solver.has_usable_diagonal(),
                                                target, solve, result)
          .accepted;
  return !is_stored ? status::singular : is_accurate ? status::ok : status::ill_conditioned;
}

}  // namespace pivlet::PIVLET_DETAIL::careful
