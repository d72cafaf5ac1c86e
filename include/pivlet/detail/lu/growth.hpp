// Tests whether an elimination's entries grew, in the measures that later uses of the factors feel.
//
// A solve with the factors errs in proportion to |A^-1| |L| |U| |x|, where the problem itself is
// only as sensitive as |A^-1| |A| |x| (Higham, chapter 9). The two can be far apart although no
// entry grew large: if an unknown's column is tiny, a pivot that mixes other rows into its equation
// spoils it. With y the column sums of |A^-1|, they are close for every x if y^T |L| |U| is close
// to y^T |A|. For transposed solves and determinants, |L| |U| z must be close to |A| z, where z
// holds the row sums. The test is our own; see docs/internals/numerics.md.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/estimate.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/residual.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// The limit on a column's growth. Partial pivoting seldom exceeds n, except on contrived matrices.
PIVLET_HOST_DEVICE constexpr int modest_growth(int order) { return 4 * order + 4; }

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size growth_scratch(scratch_shapes shapes) {
  return shapes.column<part_of<V>>(5) + shapes.column<V>(2);
}

/// `A` is the caller's matrix, and the factors are of its scaled rows. The test with z always runs.
/// `ForSolves` adds that with y, and leaves in `better_weights` a row scaling for a second try. The
/// best is y for one test and 1 / (|A| z) for the other (Bauer, 1963; Skeel, 1979), and their
/// geometric mean nearly always passes both.
template <bool ForSolves, class Context, class A>
class growth_test {
  using V = typename Context::value;
  using R = typename Context::real;
  using mask = typename Context::mask;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE growth_test(Context& context, A a, factored_matrix<V, R> factors,
                                               array_view<R> row_scales, R largest_scale,
                                               array_view<R> better_weights)
      : context_(context),
        a_(a),
        factors_(factors),
        row_scales_(row_scales),
        better_weights_(better_weights),
        units_(context.template column<R>()),
        y_(context.template column<R>()),
        z_(context.template column<R>()),
        of_factors_(context.template column<R>()),
        of_matrix_(context.template column<R>()) {
    context_.for_each(0, context_.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      units_(i) = ForSolves ? row_scales(i) * reciprocal_of_power(largest_scale) : constant<R>(1);
    });
    if constexpr (ForSolves) permute(context_, factors_.pivots, false, units_.view(), 1);
  }

  /// The rows' scales in the factors' order, over the largest.
  PIVLET_HOST_DEVICE PIVLET_INLINE array_view<R> units() { return units_.view(); }

  /// Runs the tests, with y and z from the factors' computed inverse `x`. `sums` is |x| 1, and
  /// `terms` is |L| |U| times that: they serve for z if the rows were all scaled alike.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask passes([[maybe_unused]] array_view<V> x, array_view<R> sums,
                                               array_view<R> terms) {
    mask are_alike(true);
    context_.for_each(0, context_.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      are_alike = both(are_alike, units_(i) == constant<R>(1));
      z_(i) = sums(i);
      of_factors_(i) = terms(i);
    });
    if constexpr (ForSolves) {
      if (any(context_, !context_.all(are_alike))) {
        multiply_magnitudes(context_, x, units_.view(), z_.view());
        weigh_factors();
      }
      sum_magnitudes(context_, x.transposed(),
                     [&](int j, R sum) PIVLET_INLINE_LAMBDA { y_(j) = sum; });
    }
    return compare();
  }

  /// Runs the tests, with y and z estimated from two solves. For teams only.
  PIVLET_HOST_DEVICE bool passes_by_estimate() {
    const int n = context_.order();
    Context context = context_;
    const array_view<V> p = context.template column<V>();
    const array_view<V> z = context.template column<V>();
    fill(context, p, 0);
    factors_.both_triangles().solve_transposed(context, p, {true, nullptr});
    context.for_each(0, n, [&](int i) { y_(i) = magnitude(p(i)); });
    keep_signs(context, p);
    context.for_each(0, n, [&](int i) { z(i) = p(i) = p(i) * units_(i); });
    factors_.both_triangles().solve(context, z, 1);
    context.for_each(0, n, [&](int i) { z_(i) = magnitude(z(i)); });
    weigh_factors();
    if (!compare()) return false;
    if constexpr (ForSolves && std::is_same_v<R, float>) {
      // A later solve assumes that the factors' roundings mostly cancel. In a long sum of like
      // terms they may not. This residual finds that, and the careful path then factors in double.
      constexpr R piled_up = acceptance::roundings<V>(6);
      // It allows for more roundings of a term that dominates its row, such as a heavy diagonal's.
      const R of_one_term = acceptance::independent_error<R>(n);
      const array_view<R> allowed = of_factors_;
      context.for_each(0, n, [&](int i) {
        allowed(i) =
            larger(piled_up * of_factors_(i), of_one_term * magnitude(factors_.lu(i, i) * z(i)));
      });
      permute(context, factors_.pivots, true, p, 1);
      permute(context, factors_.pivots, true, allowed, 1);
      bool is_small = true;
      find_residuals<false>(
          context, a_, row_scales_, z, 1, [&](int i, int /*rhs*/) { return p(i); },
          [&](int i, int /*rhs*/, V residual, R /*weight*/) {
            is_small = is_small && !is_smaller(allowed(i), magnitude(residual));
          },
          1);
      return context.all(is_small);
    }
    return true;
  }

 private:
  /// Sets `of_factors_` to |L| |U| z.
  PIVLET_HOST_DEVICE PIVLET_INLINE void weigh_factors() {
    multiply_magnitudes(context_, factors_.both_triangles(), z_.view(), of_matrix_.view(),
                        of_factors_.view());
  }

  /// Runs the tests on `y_`, `z_` and `of_factors_`, and keeps the last.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compare() {
    const int n = context_.order();
    multiply_magnitudes(context_, a_, z_.view(), of_matrix_.view());
    context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      of_matrix_(i) = of_matrix_(i) * row_scales_(i);
      if constexpr (ForSolves) better_weights_(i) = of_matrix_(i);
    });
    permute(context_, factors_.pivots, false, of_matrix_.view(), 1);
    mask is_modest = are_close(of_factors_.view());

    if constexpr (ForSolves) {
      const array_view<R> of_columns = z_.view();
      multiply_magnitudes(context_, factors_.both_triangles().transposed(), y_.view(),
                          of_matrix_.view(), of_columns);
      permute(context_, factors_.pivots, true, y_.view(), 1);
      context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA { y_(i) = y_(i) * row_scales_(i); });
      multiply_magnitudes(context_, a_.transposed(), y_.view(), of_matrix_.view());
      is_modest = both(is_modest, are_close(of_columns));
      if (any(context_, !is_modest)) {
        context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
          const R y = opaque(y_(i) * reciprocal_of_power(row_scales_(i)));
          better_weights_(i) =
              square_root(y) * reciprocal_of_normal(square_root(better_weights_(i)));
        });
      }
    }
    return is_modest;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask are_close(array_view<R> of_factors) {
    // Gaussian matrices have a ratio of about n / 2, and orthogonal ones a larger one as n grows.
    const int n = context_.order();
    const R limit = constant<R>(least(2 * n + 4 + n * n / 16, modest_growth(n)));
    mask is_close(true);
    context_.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R allowed = opaque(limit * of_matrix_(i));
      is_close =
          both(is_close, both(is_far_from_overflow(allowed), !is_smaller(allowed, of_factors(i))));
    });
    return context_.all(is_close);
  }

  const Context& context_;
  A a_;
  factored_matrix<V, R> factors_;
  array_view<R> row_scales_;
  array_view<R> better_weights_;
  column_of<Context, R> units_;
  column_of<Context, R> y_;
  column_of<Context, R> z_;
  column_of<Context, R> of_factors_;
  column_of<Context, R> of_matrix_;
};

PIVLET_NAMESPACE_END
