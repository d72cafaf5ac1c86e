// Two O(n^2) measures of a solve with given triangles: its residual and, for teams, an estimate of
// its sensitivity to the triangles' entries. Above order 32, the two decide whether it is accepted.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/estimate.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/residual.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// `product(i)` = `start(i)` - (T v)_i, for one triangle T of `t`, accumulated in a `Sum`.
template <triangle Part, class Sum, class Context, class Matrix, class W, class Start>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_triangle(const Context& context, Matrix t,
                                                        diagonal_kind kind, array_view<W> v,
                                                        array_view<W> product, Start start) {
  constexpr bool is_upper = Part == triangle::upper;
  const int n = context.order();
  context.sync();
  bool has_products = false;
  if constexpr (has_simd_passes<Context, entry_of<Matrix>> && std::is_same_v<Sum, plain_sum<W>>) {
    has_products =
        kind != diagonal_kind::absent && is_padded<Context>(n) &&
        simd_passes_of<Context, entry_of<Matrix>>::template find_terms<total_of::products>(
            read_only(t), n, is_upper, v.data, product.data);
  }
  const auto begin = [&](int i) PIVLET_INLINE_LAMBDA {
    Sum sum(start(i));
    sum.subtract(
        kind == diagonal_kind::stored ? convert<W>(diagonal_at(context, t, i)) : constant<W>(1),
        v(i));
    return sum;
  };
  const auto add = [](Sum sum, auto entry, W factor) PIVLET_INLINE_LAMBDA {
    sum.subtract(convert<W>(entry), factor);
    return sum;
  };
  const auto take = [&](int i, Sum sum) PIVLET_INLINE_LAMBDA { product(i) = sum.value(); };
  if (has_products || kind == diagonal_kind::absent) {
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      take(i, has_products ? add(begin(i), product(i), constant<W>(1)) : begin(i));
    });
  } else {
    fold_rows<is_upper ? region::above_diagonal : region::below_diagonal>(context, t, v, begin, add,
                                                                          take);
  }
  context.sync();
}

/// b - L (U x) for one right-hand side of a `substitution`, where U x is rounded to `W`. It takes
/// two columns of scratch memory.
template <class Sum, class Context, class Solver, class B, class W>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_factored_residual(const Context& outer, Solver& solver,
                                                             B b, int rhs, array_view<W> residual) {
  compiled_once<Context>([&solver, outer, b, rhs, residual]() PIVLET_INLINE_LAMBDA {
    Context context = outer;
    auto whole = context.template column<W>();
    auto halfway = context.template column<W>();
    const auto system = solver.system;
    context.sync();
    context.for_each(0, context.order(),
                     [&](int i) PIVLET_INLINE_LAMBDA { whole(i) = -convert<W>(solver.x(i, rhs)); });
    subtract_triangle<triangle::upper, Sum>(
        context, system.entries, system.upper, whole.view(), halfway.view(),
        [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<W>(0); });
    solver.load(b.from(0, rhs), 1, whole.view());
    subtract_triangle<triangle::lower, Sum>(context, system.entries, system.lower, halfway.view(),
                                            residual, whole.view());
  });
}

/// How the terms |t_ij| v_j of a row add up to its weight.
enum class weighing : std::uint8_t {
  /// Their sum. All the roundings may point one way.
  worst,
  /// The root of their sum of squares.
  independent,
  /// Their sum in U and their largest in L, so that the weights resemble |A| v.
  like_matrix,
};

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size given_estimate_scratch(scratch_shapes shapes) {
  return (shapes.column<V>(2) + shapes.column<part_of<V>>(3)) | shapes.column<widened<V>>(4);
}

/// Estimates the largest entry of |M^-1| w, where w holds the rows' weights for `unknowns`, plus
/// `floor`. It is Hager's method (1984), as in LAPACK's xLACN2, and stops early under `harmless`,
/// or over `hopeless`.
template <class Context, class Matrix, class R>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE R estimate_substitution(Context context,
                                                              const triangles<Matrix> system,
                                                              const array_view<R> unknowns, R floor,
                                                              weighing how, R harmless,
                                                              R hopeless) {
  using V = typename Context::value;
  const int n = context.order();
  const array_view<V> signs = context.template column<V>();
  const array_view<V> probe = context.template column<V>();
  const array_view<R> halfway = context.template column<R>();
  const array_view<R> weights = context.template column<R>();
  const auto weigh = [&](auto part, diagonal_kind kind, array_view<R> v, array_view<R> totals,
                         R least) {
    constexpr triangle which = decltype(part)::value;
    bool is_done = how == weighing::like_matrix && which == triangle::lower;
    if (is_done) add_up_terms<which, total_of::largest>(context, system.entries, kind, v, totals);
    if (how == weighing::independent) {
      add_up_terms<which, total_of::squares>(context, system.entries, kind, v, totals);
      // If a sum of squares overflows or underflows, fall back on the plain sums.
      is_done = true;
      context.for_each(0, n, [&](int i) {
        is_done =
            is_done && is_smaller(real_traits<R>::smallest_safe, totals(i)) && is_finite(totals(i));
        totals(i) = square_root(totals(i));
      });
      is_done = context.all(is_done);
    }
    if (!is_done) add_up_terms<which>(context, system.entries, kind, v, totals);
    context.for_each(0, n, [&](int i) { totals(i) += least; });
  };

  find_worst_signs(context, system, signs, nullptr);
  R estimate = 0;
  constexpr int most_rounds = 3;
  PIVLET_ROLLED
  for (int round = 0; round < most_rounds; ++round) {
    weigh(std::integral_constant<triangle, triangle::upper>{}, system.upper, unknowns, halfway, 0);
    weigh(std::integral_constant<triangle, triangle::lower>{}, system.lower, halfway, weights,
          floor);
    estimate =
        larger_magnitude(estimate, estimate_amplified(context, system, signs, weights, probe));
    if (!is_smaller(estimate, hopeless)) break;
    // Rounding in the probe's own solve can hide a row's weight, if the probe has an entry far
    // above the solution's. So such entries raise the `unknowns`, and another round follows.
    bool is_settled = true;
    context.for_each(0, n, [&](int j) {
      const R share = magnitude(probe(j)) * acceptance::roundings<R>(8);
      is_settled = is_settled && !(unknowns(j) < share);
      unknowns(j) = larger(unknowns(j), share + share);
    });
    is_settled = context.all(is_settled);
    estimate = larger_magnitude(estimate,
                                static_cast<R>(sharpen_estimate(context, system, weights, probe)));
    if (is_settled && (round > 0 || is_smaller(estimate, harmless))) break;
    context.for_each(0, n, [&](int i) { signs(i) = probe(i); });
    keep_signs(context, signs);
  }
  return estimate;
}

/// The largest entry of M^-1 (b - L U x) for one right-hand side, times `shrink`.
template <class Sum, class Context, class Solver, class B, class R>
PIVLET_HOST_DEVICE R find_correction(Context context, Solver& solver, B b, int rhs, R shrink) {
  using V = typename Context::value;
  const array_view<widened<V>> residual = context.template column<widened<V>>();
  find_factored_residual<Sum>(context, solver, b, rhs, residual);
  const array_view<V> change = context.template column<V>();
  context.for_each(0, context.order(),
                   [&](int i) { change(i) = convert<V>(residual(i) * double{shrink}); });
  solver.system.solve(context, change, 1);
  return largest_over_rows(context, [&](int i) { return magnitude(change(i)); });
}

/// A check that is not `IsSolved` leaves the correction to its caller, with this limit. It fits
/// between `acceptance::largest_estimated_error` and `acceptance::largest_error`.
inline constexpr float largest_unmeasured_correction = 1.0F / 64;

/// The test of a `substitution_check` above `largest_proven_order`. The correction M^-1 (b - L U x)
/// measures the substitution's error. Where that residual is precise, only the elimination's
/// roundings are left, and they are taken to be independent. `lu_factor` tests that, in
/// lu/growth.hpp.
template <bool IsLastResort, bool IsSolved = true, class Context, class Solver, class Check,
          class B, class R>
PIVLET_HOST_DEVICE bool is_accurate_by_estimate(const Context& context, Solver& solver,
                                                Check& check, B b, int width, R known_error) {
  using S = typename Context::stored;
  using V = typename Context::value;
  using W = widened<V>;
  constexpr bool is_wide = std::is_same_v<real_for<S>, double>;
  using sum = std::conditional_t<IsLastResort, residual_sum<S>, plain_sum<W>>;
  const int n = context.order();
  check.find_unknowns(width);
  const bool are_independent = check.is_pair() && !is_narrow<S> && (!is_wide || IsLastResort);
  const R per_weight =
      Check::headroom *
      (are_independent ? acceptance::independent_error<real_for<S>>(n) : check.residual_error());
  // `floor()` assumes that weights are multiplied by `residual_error()`, so rescale it.
  const R floor_of_rows = check.floor() * (Check::headroom * check.residual_error() / per_weight);
  const R sensitivity =
      estimate_substitution(context, solver.system, check.unknowns, floor_of_rows,
                            are_independent ? weighing::independent : weighing::worst,
                            R{acceptance::negligible_error} / per_weight,
                            R{acceptance::largest_estimated_error} / per_weight);
  const R unseen = multiply_add(sensitivity, per_weight, known_error);
  if (!acceptance::seems_accurate(R{0}, unseen)) return false;

  R correction = 0;
  PIVLET_ROLLED
  for (int rhs = 0; IsSolved && rhs < width; ++rhs)
    correction = larger_magnitude(
        correction, find_correction<sum>(context, solver, b, rhs, check.shrinks(rhs)));
  return acceptance::seems_accurate(correction, unseen);
}

PIVLET_NAMESPACE_END
