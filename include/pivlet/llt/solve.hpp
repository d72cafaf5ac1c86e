// A X = B for a positive definite A, in any scope: with the check, or just as LAPACK's posv.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/llt/factor.hpp"
#include "pivlet/llt/scaled_factor.hpp"
#include "pivlet/lu/residual.hpp"
#include "pivlet/lu/sides.hpp"
#include "pivlet/scope/scope.hpp"

namespace pivlet::PIVLET_DETAIL::llt {

/// Solves for the operand at `Source`, into that at `target`.
template <int Source, class Scope, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE auto substitute_unchecked(Scope scope, array_view<V> factors,
                                                           typename Scope::mask usable,
                                                           int target) {
  auto x = scope.template block<V>();
  const auto solve = [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
    scope.for_each_entry(scope.order(), width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x(i, side) = b.get(i, side);
    });
    system_of(factors).solve(scope, x.view(), width);
    return wanted;
  };
  return lu::solve_sides<lu::stored_sides<Source>>(scope, 0, usable, target, solve,
                                                   [&](int i, int side)
                                                       PIVLET_INLINE_LAMBDA { return x(i, side); });
}

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size checked_solve_scratch(scratch_shapes shapes) {
  return scaled_factor_scratch<V>(
      shapes, shapes.square<V>() + shapes.block<V>() + shapes.per_side<part_of<V>>(), true);
}

/// The solve is stable for D^-1 x. That says too little of x itself where D spans a wide range, so
/// each row's residual is measured against what would move x's largest entry.
template <class Scope>
class checked_solver {
  using S = typename Scope::stored;
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit checked_solver(Scope& scope)
      : scope_(scope),
        a_(scope.template square<V>()),
        factor_(scope),
        x_(scope.template block<V>()),
        units_(scope.template per_side<R>()) {}

  /// Returns whether the operand at `position` is certified to be positive definite.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask prepare(int position) {
    scope_.read_hermitian(position, a_);
    const mask are_positive = factor_.compute(scope_, a_.view());
    if (!any(are_positive)) return are_positive;
    factor_.report_condition(scope_, position);
    const mask is_definite =
        factor_.template is_definite<purpose::solving>(scope_, position, a_.view());
    // The computed inverse took the matrix's place, which spares a third square.
    if (factor_.has_inverted) scope_.read_hermitian(position, a_);
    return both(are_positive, is_definite);
  }

  /// The arguments are those of `lu::solve_sides`.
  template <class Sides, class Target>
  PIVLET_HOST_DEVICE PIVLET_INLINE outcome<R> solve(Sides sides, mask wanted, Target target) {
    return lu::solve_sides(
        scope_, 0, wanted, target,
        [&](auto b, int width, mask /*wanted*/) PIVLET_INLINE_LAMBDA { return run(b, width); },
        [&](int i, int side) PIVLET_INLINE_LAMBDA { return x_(i, side); }, sides);
  }

 private:
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask run(B b, int width) {
    const int n = scope_.order();
    const auto scaled_side = [&](int i, int side) PIVLET_INLINE_LAMBDA {
      return opaque(b.get(i, side) * factor_.scales(i));
    };
    scope_.for_each_entry(n, width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x_(i, side) = scaled_side(i, side);
    });
    system_of(factor_.entries.view()).solve(scope_, x_.view(), width);
    scope_.for_each_entry(n, width, [&](int i, int side) PIVLET_INLINE_LAMBDA {
      x_(i, side) = opaque(opaque(x_(i, side)) * factor_.scales(i));
    });
    scope_.sync();
    const mask is_in_range = measure_solutions(b, width);

    const R stable_error(acceptance::stable_backward_error<R>(n));
    const R noise(lu::residual_noise(scope_));
    // Fast math reads subnormal entries of A and b as zero.
    const R flushed = opaque(factor_.largest_scale * R(+real_traits<T>::smallest_normal));
    const R flushed_per_unit = factor_.flushed(scope_);
    mask is_accurate(true);
    lu::find_residuals<true>(
        scope_, a_.view(), factor_.scales.view(), x_.view(), width, scaled_side,
        [&](int /*i*/, int side, V residual, R weight) PIVLET_INLINE_LAMBDA {
          const R size = magnitude(residual);
          const R unit = units_(side);
          const R bound =
              multiply_add(noise, weight, size) + multiply_add(flushed_per_unit, unit, flushed);
          // A unit comes from a magnitude, which may exceed the modulus.
          const mask is_small =
              acceptance::is_accurate(factor_.inverse_size * bound, factor_.drift,
                                      unit * constant<R>(is_complex<V> ? 0.7 : 1));
          const mask is_stable = !is_smaller(stable_error * (weight + unit), size);
          is_accurate = both(is_accurate, both(either(is_small, is_zero(unit)), is_stable));
        });
    const mask certified = both(is_in_range, scope_.all(is_accurate));
    if constexpr (Scope::is_team) {
      if (certified && scope_.options().has(option::backward_error)) report(b, width);
    }
    return certified;
  }

  /// Sets each solution's unit: the least change in an entry of D^-1 x that can be as large as x.
  /// Returns whether the output holds them all well, and no underflow cost one a digit.
  template <class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask measure_solutions(B b, int width) {
    const int n = scope_.order();
    const R underflow(static_cast<T>(n) * real_traits<T>::smallest_safe);
    const R lowest(most(2 * storage_traits<S>::smallest_normal, +real_traits<T>::smallest_safe));
    const R highest(storage_traits<S>::largest / 2);
    mask is_in_range(true);
    scope_.for_each(0, width, [&](int side) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(x_(i, side)); });
      const R b_size = largest_in_turn(
          scope_, n, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(b.get(i, side)); });
      const R unit = opaque(size * reciprocal_of_power(factor_.largest_scale));
      units_(side) = unit;
      const mask fits = both(both(is_smaller(lowest, size), is_smaller(size, highest)),
                             both(is_smaller(underflow, unit), is_far_from_overflow(unit)));
      is_in_range = both(is_in_range, either(fits, both(is_zero(b_size), is_zero(size))));
    });
    return scope_.all(is_in_range);
  }

  template <class B>
  PIVLET_HOST_DEVICE void report(B b, int width) {
    for (int side = 0; side < width; ++side) {
      scope_.found().add_backward_error(lu::find_backward_error(
          scope_.members(), scope_.order(), a_, [b, side](int i) { return b.get(i, side); },
          [x = x_, side](int j) { return rounded_to<S>(x(j, side)); }));
    }
  }

  const Scope& scope_;
  square_of<Scope, V> a_;
  scaled_factor<Scope> factor_;
  block_of<Scope, V> x_;
  per_side_of<Scope, R> units_;
};

}  // namespace pivlet::PIVLET_DETAIL::llt
