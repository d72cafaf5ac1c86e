// The LU factors of a matrix whose rows were scaled first, so that their units do not choose the
// pivots, and the evidence that it is nonsingular. triangular/acceptance.hpp has the notation.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/growth.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/condition.hpp"
#include "pivlet/detail/triangular/estimate.hpp"
#include "pivlet/detail/triangular/inverse_bound.hpp"
#include "pivlet/detail/triangular/residual.hpp"
#include "pivlet/detail/triangular/seal.hpp"
#include "pivlet/detail/triangular/substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Scratch memory for `scaled_factors`, and then for a step that needs `afterwards`. `has_room`
/// says that the caller lends it a square for the inverse.
template <class V, class F, factor_use Use>
PIVLET_HOST_DEVICE constexpr scratch_size scaled_factors_scratch(scratch_shapes shapes,
                                                                 scratch_size afterwards = {},
                                                                 bool has_room = false) {
  const scratch_size probing = shapes.column<F>(3) + shapes.column<part_of<V>>();
  const scratch_size testing =
      Use == factor_use::solving ? scratch_size{} : growth_scratch<V>(shapes);
  const scratch_size own = shapes.panel<F>() | probing | inverse_bound_scratch<F>(shapes, testing);
  return (has_room ? shapes.square<F>() : with_inverse<F>(shapes, 1)) +
         shapes.column<part_of<V>>(Use == factor_use::keeping ? 3 : 2) +
         shapes.column<part_of<F>>() +
         (shapes.is_padded ? own + afterwards : own | afterwards);  // Paired solves need both.
}

/// A later solve's columns, which share the passes of `seems_nonsingular` over the factors, or
/// nulls.
template <class F>
struct paired_columns {
  F* signs = nullptr;  // Gets the signs that the inverse amplifies most.
  F* rhs = nullptr;    // Is replaced by its solution.
};

/// `F` is the type of the factors, which is narrower than the context's in a mixed-precision solve.
template <class Context, class F, factor_use Use>
class scaled_factors {
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;

  /// Whether the inverse outlives the proof, for the condition.
  static constexpr bool keeps_inverse = Context::can_measure && !Context::is_team;

  template <bool Takes>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto square_if([[maybe_unused]] Context& context) {
    if constexpr (Takes) {
      return context.template square<F>();
    } else {
      return array_view<F>{};
    }
  }

 public:
  square_of<Context, F> lu;
  pivots_of<Context> pivots;
  column_of<Context, R> row_scales;             // Powers of two.
  column_of<Context, part_of<F>> column_sizes;  // In a team: each scaled column's largest entry.
  R largest_scale;
  R largest_row_sum;  // At least the largest sum of magnitudes, and any scale's reciprocal.
  R inverse_size;     // ||z||, of the scaled matrix: a bound if `is_bounded`, or an estimate.
  R drift;
  bool is_bounded = true;
  R input_error;  // The share of x by which flushing subnormal entries of A can move it.
  sealed_solves<R> proven;
  decltype(square_if<keeps_inverse>(std::declval<Context&>())) inverse;

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit scaled_factors(Context& context)
      : lu(context.template square<F>()),
        pivots(pivots_in(context)),
        row_scales(context.template column<R>()),
        column_sizes(context.template column<part_of<F>>()),
        inverse(square_if<keeps_inverse>(context)),
        better_weights_(Use == factor_use::keeping ? context.template column<R>()
                                                   : Context(context).template column<R>()) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE factored_matrix<F, R> system() {
    return {lu.view(), pivots.view()};
  }

  /// Returns whether `a` is finite, and is certified to be nonsingular and fit for the `Use`.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Context& context, A a) {
    return compute(context, a, {}, []() PIVLET_INLINE_LAMBDA { return paired_columns<F>{}; });
  }

  /// `room` is a square that it may use, or null. If an estimate is needed, it calls `start_pair()`
  /// for the `paired_columns`.
  template <class A, class StartPair>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Context& context, A a, array_view<F> room,
                                                [[maybe_unused]] StartPair start_pair) {
    find_scales(context, a);
    const mask is_in_range = is_far_from_overflow(largest_row_sum);
    // In registers, the exit would save little, and GCC would warn that the factors may be unset.
    if (!Context::is_unrolled && !any(context, is_in_range)) return is_in_range;
    constexpr int most_tries = Use == factor_use::keeping ? 2 : 1;
    verdict found{mask(false), mask(false)};
    PIVLET_ROLLED
    PIVLET_ROLLED_ON_HOST
    for (int tries = 0; tries < most_tries; ++tries) {
      if (tries > 0) {
        const mask has_grown = both(found.is_nonsingular, !found.is_fit);
        if (!any(context, has_grown)) break;
        reweigh_rows(context, has_grown);
      }
      copy_scaled(context, a);
      // A subwarp factors in `invert_factors`.
      if constexpr (!is_subwarp<Context>) factor<true>(context, lu.view(), pivots.view());
      const verdict next = judge(context, a, room, start_pair);
      // Nonsingularity is a property of the matrix, so either try may prove it.
      found = {either(found.is_nonsingular, next.is_nonsingular), next.is_fit};
    }
    input_error = inverse_size * flushed_along_row(context);
    if constexpr (keeps_inverse) {
      if (PIVLET_UNLIKELY(wants_condition(context))) report_from_inverse(context, a);
    }
    if constexpr (Use != factor_use::solving)
      found.is_fit = both(found.is_fit, has_modest_growth(context));
    return both(is_in_range, both(found.is_nonsingular, found.is_fit));
  }

 private:
  using RF = part_of<F>;

  struct verdict {
    mask is_nonsingular;
    mask is_fit;  // For the `Use`.
  };

  template <class A, class StartPair>
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict judge(const Context& context, A a, array_view<F> room,
                                                 [[maybe_unused]] StartPair start_pair) {
    verdict found = judge_by_bound(context, a, room);
    if constexpr (Context::is_team) {
      const bool is_large = acceptance::is_large(context);
      is_bounded = !is_large || (found.is_fit && acceptance::is_small_drift(drift));
      if (!is_bounded || (found.is_nonsingular && wants_condition(context))) {
        // If the bound holds, the estimate runs only to report the condition.
        const bool passes =
            seems_nonsingular(context, a, is_bounded ? paired_columns<F>{} : start_pair());
        if (!is_bounded) found = {passes, true};
      }
      if constexpr (Use != factor_use::solving) {
        Context for_test = context;
        if (is_large) found.is_fit = test_of_growth(for_test, a).passes_by_estimate();
      }
    }
    return found;
  }

  PIVLET_HOST_DEVICE static constexpr scalar_of<RF> storage_error() {
    return Use == factor_use::keeping ? acceptance::storage_error<typename Context::stored>() : 0;
  }

  /// Fast math reads a subnormal entry as zero, which matters in a row that is tiny throughout.
  PIVLET_HOST_DEVICE PIVLET_INLINE R flushed_along_row(const Context& context) const {
    return largest_scale * R(static_cast<T>(context.order()) * real_traits<T>::smallest_normal);
  }

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto test_of_growth(Context& context, A a) {
    return growth_test<Use == factor_use::keeping, Context, A>(
        context, a, system(), row_scales.view(), largest_scale, better_weights_.view());
  }

  /// Sets `sums` to the row sums of |X|, for the inverse X of the factors, and `x` to X. A subwarp
  /// finds them along with the factors, and stores X only if it is needed again.
  PIVLET_HOST_DEVICE PIVLET_INLINE void invert_factors(const Context& context,
                                                       [[maybe_unused]] array_view<F> x,
                                                       array_view<RF> sums) {
    if constexpr (!is_subwarp<Context>) {
      invert(context, system().both_triangles(), x);
      context.sync();
      sum_magnitudes(context, x, [&](int i, RF sum) PIVLET_INLINE_LAMBDA { sums(i) = sum; });
    } else if constexpr (Use == factor_use::keeping || keeps_inverse) {
      factor_and_invert(context, lu, pivots.view(), sums, x);
    } else {
      factor_and_invert(context, lu, pivots.view(), sums);
    }
  }

  /// A solve tries the O(n^2) bound first, except in a subwarp; if its code is unrolled, it tries
  /// only that. The other uses need the inverse for the growth test anyway.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict judge_by_bound(Context context, [[maybe_unused]] A a,
                                                          [[maybe_unused]] array_view<F> room) {
    constexpr bool always_inverts = Use != factor_use::solving || is_subwarp<Context>;
    const bool is_large = acceptance::is_large(context);
    const RF lost =
        convert<RF>(flushed_along_row(context)) + RF(+real_traits<scalar_of<RF>>::smallest_safe);
    inverse_bounds<Use, Context, F> bounds(context, system().both_triangles(),
                                           {storage_error(), lost});
    inverse_bound<RF> bound = bounds.none();
    if constexpr (!always_inverts || Context::is_team) {
      if (!always_inverts || is_large) bound = bounds.by_magnitudes();
    }

    mask is_fit(true);
    proven = {};
    if constexpr (always_inverts || !Context::is_unrolled) {
      const mask is_taken = always_inverts || (keeps_inverse && wants_condition(context))
                                ? mask(true)
                                : !acceptance::is_small_drift(bound.drift);
      if (!is_large && (always_inverts || any(is_taken))) {
        auto own_room = square_if < !keeps_inverse &&
                        (!is_subwarp<Context> || Use == factor_use::keeping) > (context);
        const array_view<F> x = keeps_inverse                              ? inverse.view()
                                : Context::is_team && room.data != nullptr ? room
                                                                           : own_room.view();
        invert_factors(context, x, bounds.z.view());
        const inverse_bound<RF> closer = bounds.by_inverse();
        // A lane's verdict may not depend on whether its neighbours asked for the inverse.
        bound = {select(is_taken, closer.size, bound.size),
                 select(is_taken, closer.drift, bound.drift), closer.determinant_error};
        if constexpr (Use != factor_use::solving) {
          auto growth = test_of_growth(context, a);
          is_fit = growth.passes(x, bounds.z.view(), bounds.terms.view());
          if constexpr (Use == factor_use::keeping && has_seals<Context>) {
            if (any(context, can_be_sealed(context.order()))) {
              const auto both_triangles = system().both_triangles();
              proven = {both(mask(can_be_sealed(context.order())),
                             proves_solves(context, both_triangles, x, bound)),
                        proves_transposed_solves(context, both_triangles, x, growth.units())};
            }
          }
        }
      }
    }
    inverse_size = convert<R>(bound.size);
    drift = convert<R>(bound.drift);
    if constexpr (Use == factor_use::determinant) {
      // Complex pivots are chosen by |re| + |im|, so a multiplier's modulus can reach the root
      // of 2.
      const R error = bound.determinant_error * constant<R>(is_complex<V> ? 1.42 : 1);
      is_fit = both(is_fit, acceptance::is_accurate(error, drift, constant<R>(1)));
    }
    return {acceptance::is_nonsingular(drift), is_fit};
  }

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE void find_scales(const Context& context, A a) {
    const int n = context.order();
    running_largest<R> largest_sum;
    sum_magnitudes(context, a, [&](int i, R sum) PIVLET_INLINE_LAMBDA {
      row_scales(i) = reciprocal_of_power(unit_of(sum));
      largest_sum.add(sum);
    });
    largest_row_sum = context.largest_of(largest_sum.value());
    largest_scale =
        largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return row_scales(i); });
    if constexpr (Use != factor_use::solving) {
      // Rows of similar size are scaled alike, which gives LAPACK's pivots.
      const R smallest_scale = reciprocal_of_power(unit_of(largest_row_sum));
      const mask are_similar = !(smallest_scale * constant<R>(16) < largest_scale);
      context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        row_scales(i) = select(are_similar, smallest_scale, row_scales(i));
      });
      context.sync();
    }
  }

  /// Multiplies the scales by `better_weights_`, shrunk to 1 at most, so rows still sum to under 2.
  PIVLET_HOST_DEVICE PIVLET_INLINE void reweigh_rows(const Context& context, mask wanted) {
    const R shrink = reciprocal_of_power(unit_of(largest_entry(context, better_weights_.view())));
    const R largest_unscale = largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA {
      const R weight = unit_of(opaque(better_weights_(i) * shrink));
      row_scales(i) = select(wanted, unit_of(opaque(row_scales(i) * weight)), row_scales(i));
      return reciprocal_of_power(row_scales(i));
    });
    largest_row_sum = select(wanted, largest_unscale + largest_unscale, largest_row_sum);
    largest_scale = select(wanted, largest_entry(context, row_scales.view()), largest_scale);
  }

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE void copy_scaled(const Context& context, A a) {
    if (!copy_by_simd(context, a, row_scales.view().data, lu.view()))
      scale_rows(context, a, row_scales.view(), lu.view());
    context.sync();
    if constexpr (Context::is_team) {
      measure_columns<false>(context, lu.view(), [&](int j, part_of<F> size) PIVLET_INLINE_LAMBDA {
        column_sizes(j) = size;
      });
      context.sync();
    }
  }

  /// Solves A z = p for the worst signs p, and applies `acceptance::seems_nonsingular`. The
  /// residual over p also shows what a round of refinement gains. For teams only, like the other
  /// estimates.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE bool seems_nonsingular(Context context, A a,
                                                          paired_columns<F> paired) {
    R size = 0;
    auto p = context.template column<F>();
    auto z = context.template column<F>();
    auto residuals = context.template column<F>();
    auto weights = context.template column<R>();
    find_worst_signs(context, system(), p.view(), &column_sizes(0), paired.signs);
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      residuals(i) = p(i);
      z(i) = constant<F>(0);
    });

    // The test is valid for any z. Refining z once admits large float matrices, on which a round
    // gains only a factor of 4.
    constexpr int most_rounds = Use == factor_use::solving ? 2 : 1;
    mask certified(false);
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && !any(certified); ++round) {
      system().solve(context, residuals.view(), 1, round == 0 ? paired.rhs : nullptr);
      size = convert<R>(largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA {
        z(i) = z(i) + residuals(i);
        return magnitude(z(i));
      }));
      certified = has_small_residual(context, a, size, p, z, residuals, weights);
    }
    if (!is_bounded) inverse_size = size;
    if ((certified || is_bounded) && wants_condition(context))
      report_by_estimate(context, z, weights, p);
    return certified;
  }

  /// Leaves p - A z in `residuals`, and |A| |z| in `weights`.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_small_residual(const Context& context, A a, R size_of_z,
                                                           array_view<F> p, array_view<F> z,
                                                           array_view<F> residuals,
                                                           array_view<R> weights) {
    // Factors that are returned may use only half of the limit, and leave the rest to their solves.
    constexpr T margin = Use == factor_use::keeping ? 2 : 1;
    const R noise = residual_noise(context) + T{storage_error()};
    const R floor = size_of_z * (T{real_traits<RF>::smallest_safe} + flushed_along_row(context));
    mask is_small(true);
    find_residuals<false>(
        context, a, row_scales.view(), z, 1,
        [&](int i, int /*rhs*/) PIVLET_INLINE_LAMBDA { return convert<V>(p(i)); },
        [&](int i, int /*rhs*/, V residual, R weight) PIVLET_INLINE_LAMBDA {
          const R size = magnitude(residual);
          is_small = both(is_small, acceptance::seems_nonsingular(
                                        margin * (multiply_add(noise, weight, size) + floor)));
          if constexpr (Use != factor_use::solving) {
            const R allowed = acceptance::stable_backward_error<R>(context.order()) * (weight + 1);
            is_small = both(is_small, is_smaller(size, allowed));
          }
          residuals(i) = convert<F>(residual);
          weights(i) = weight;
        },
        harmless_weight(context, noise, size_of_z));
    is_small = context.all(is_small);
    if constexpr (Use == factor_use::determinant) {
      is_small = both(is_small, acceptance::seems_accurate(
                                    determinant_error(context, z, residuals, weights), R{0}));
    }
    return is_small;
  }

  /// A bound that spares the CPU computing |A| |z|: a scaled row sums to under 2, so this is twice
  /// the most that it can be. It is 0 if it would tighten the test noticeably, or |A| |z| is
  /// needed.
  PIVLET_HOST_DEVICE PIVLET_INLINE T harmless_weight([[maybe_unused]] const Context& context,
                                                     [[maybe_unused]] R noise,
                                                     [[maybe_unused]] R size_of_z) const {
    if constexpr (has_simd_passes<Context, V> && Use == factor_use::solving) {
      const T bound = 4 * size_of_z;
      if (!wants_condition(context) && is_smaller(noise * bound, T{acceptance::negligible_error}))
        return bound;
    }
    return 0;
  }

  /// Estimates the determinant's relative error, the trace of A^-1 E, as that of |A^-1| |A| times
  /// z's backward error. z alone shows only the worst direction, and repeated blocks err in many.
  PIVLET_HOST_DEVICE PIVLET_INLINE R determinant_error(const Context& context, array_view<F> z,
                                                       array_view<F> residuals,
                                                       array_view<R> weights) {
    const R backward_error = largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA {
      return magnitude(residuals(i)) * reciprocal_of_normal(weights(i) + constant<R>(1));
    });
    R trace = constant<R>(0);
    context.repeat(0, context.order(), [&](int j) PIVLET_INLINE_LAMBDA {
      trace = multiply_add(column_sizes(j), magnitude(z(j)), trace);
    });
    context.sync();
    return trace * larger(backward_error * R(T{0.5}), R(3 * real_traits<T>::unit_roundoff));
  }

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_from_inverse(const Context& context, A a) {
    context.found().add_condition(best_condition(
        context, inverse.view(), [&](array_view<R> v, array_view<R> weights) PIVLET_INLINE_LAMBDA {
          // Each entry is scaled first, since a row in large units would overflow.
          struct row {
            R scale;
            R sum;
          };
          context.sync();
          fold_rows(
              context, a, v,
              [&](int i) PIVLET_INLINE_LAMBDA {
                return row{row_scales(i), constant<R>(0)};
              },
              [](row each, V entry, R size) PIVLET_INLINE_LAMBDA {
                return row{each.scale,
                           multiply_add(magnitude(opaque(entry * each.scale)), size, each.sum)};
              },
              [&](int i, row each) PIVLET_INLINE_LAMBDA { weights(i) = each.sum; });
          context.sync();
          permute(context, pivots.view(), false, weights, 1);
        }));
  }

  /// A team's stand-in for `best_condition`: one step of the power method from |z|, read where z is
  /// largest.
  PIVLET_HOST_DEVICE void report_by_estimate(const Context& context, array_view<F> z,
                                             array_view<R> weights, array_view<F> spare) {
    if (context.order() == 0) return;
    const int row =
        row_with_largest(context, [&](int i) { return magnitude(z(i)) * column_sizes(i); });
    const auto size = static_cast<double>(magnitude(z(row)));
    context.found().add_condition(amplified_at(context, system(), row, weights, spare) / size);
  }

  /// Limits U's entries to twice `modest_growth`. A team has the sizes of A's columns, and compares
  /// each of U's with that. The others take U's rows, since A's sum to under 2; a determinant's
  /// bound needs no such test there.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_modest_growth(const Context& context) {
    const R limit = constant<R>(modest_growth(context.order()));
    mask is_modest(true);
    if constexpr (Context::is_team) {
      measure_columns<true>(context, lu.view(), [&](int j, R size) PIVLET_INLINE_LAMBDA {
        is_modest = both(is_modest, is_smaller(size, limit * column_sizes(j)));
      });
    } else if constexpr (Use == factor_use::keeping) {
      fold_rows<region::above_diagonal>(
          context, lu.view(), no_column{},
          [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(diagonal_at(context, lu.view(), i)); },
          [](R sum, V entry, int /*v*/) PIVLET_INLINE_LAMBDA { return sum + magnitude(entry); },
          [&](int /*i*/, R sum) PIVLET_INLINE_LAMBDA {
            is_modest = both(is_modest, is_smaller(sum, limit + limit));
          });
    }
    return context.all(is_modest);
  }

  column_of<Context, R> better_weights_;  // Has memory of its own only if the factors are kept.
};

PIVLET_NAMESPACE_END
