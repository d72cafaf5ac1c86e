// The inverse from given LU factors, as LAPACK's getri: a solve whose right-hand sides are the
// identity.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/recovery/given_factors.hpp"
#include "pivlet/detail/triangular/given_solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The output may be the factors, so nothing is stored until the checks are done.
struct lu_inverse_operation : operation_defaults {
  enum { factors, pivots, inverses };
  using operands = operand_list<in<shape::square>, in<shape::pivots>, out<shape::square, factors>>;
  static constexpr const char* names[] = {"lu", "pivots", "inverses"};
  static constexpr unsigned options = option::of_every_operation;
  static constexpr bool solves_identity = true;

  static constexpr bool needs_more_registers = true;

  template <class Call>
  using kernels = general_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 2 : 3;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    return shapes.square<V>() + (Mode == mode::unchecked
                                     ? substitution_scratch<V>(shapes)
                                     : careful::factored_solve_scratch<V>(shapes));
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    auto x = context.template square<typename Context::value>();
    auto entries = context.read_square(factors);
    auto solver = solver_for(context, entries.view());
    auto accepted = solver.read_pivots(pivots);
    accepted = both(accepted, solver.has_usable_diagonal());
    if constexpr (Context::is_team) {
      substitute_each_rhs<false, identity_rhs>(context, solver, accepted, kept_in(context, x));
    } else {
      invert(context, solver.system, x.view(), solver.pivots());
    }
    if constexpr (Mode != mode::unchecked) {
      if (any(context, accepted)) accepted = is_certified(context, solver, x.view(), accepted);
    }
    write_square<shape::square>(context, inverses, accepted, x);
    return {accepted};
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool has_valid_operands(const Context& context) {
    return has_valid_pivots(context, pivots);
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(Context context, int /*finished_rhs*/) {
    const auto copy = context.copy_square(factors);
    return careful::solve_with_factors<identity_rhs, true>(
        context, copy, diagonal_kind::unit, inverses, 0,
        [](auto& solver) { return solver.read_pivots(pivots); });
  }

 private:
  template <class Context, class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static substitution<Context, Matrix, true> solver_for(
      Context& context, Matrix entries) {
    return {context, entries, diagonal_kind::unit, diagonal_kind::stored};
  }

  /// The error bound grows with a solution's magnitudes. So one that holds for the rows' largest
  /// entries holds for every column, beside the largest entry of all.
  template <class Context, class Solver, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask is_certified(
      Context context, Solver& solver, array_view<V> x, typename Context::mask wanted) {
    using R = typename Context::real;
    fold_rows(
        context, x, no_column{}, [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
        [](R peak, V entry, int /*v*/)
            PIVLET_INLINE_LAMBDA { return larger_magnitude(peak, larger_part(entry)); },
        [&](int i, R peak) PIVLET_INLINE_LAMBDA {
          solver.x(i) = from_real<V>(peak);
          if constexpr (is_complex<V>) solver.x(i).im = peak;
        });
    auto ones = context.template column<V>();
    fill(context, ones.view(), 1);
    context.sync();
    substitution_check<Context, Solver> check(context, solver);
    wanted = check.passes(ones.view(), 1, wanted, x);
    check.report_condition(1, wanted);
    if constexpr (Context::is_team) {
      if (wanted && acceptance::is_large(context))
        return confirms(context, solver, x, ones.view(), check.shrinks(0));
    }
    return wanted;
  }

  /// The residual that goes with an estimate. X p solves for p, and has the errors of all the
  /// columns, which seldom cancel under irregular weights. `shrink` is 1 over X's largest entry.
  template <class Context, class Solver, class V, class R>
  PIVLET_HOST_DEVICE static bool confirms(const Context& context, Solver& solver, array_view<V> x,
                                          array_view<V> p, R shrink) {
    context.for_each(0, context.order(), [&](int i) { p(i) = constant<V>(irregular_size<R>(i)); });
    context.sync();
    fold_rows(
        context, x, p, [](int /*i*/) { return constant<V>(0); },
        [](V sum, V entry, V weight) { return multiply_subtract(-entry, weight, sum); },
        [&](int i, V sum) { solver.x(i) = sum; });
    return is_smaller(find_correction<plain_sum<widened<V>>>(context, solver, p, 0, shrink),
                      R{largest_unmeasured_correction});
  }
};

PIVLET_NAMESPACE_END
