// The Cholesky factor of H = D A D, whose diagonal is between 1 and 4, and the evidence that H is
// positive definite. D holds powers of two, so it changes no digit of the factor; it keeps the
// numbers in range, and makes one norm fit every row (Higham, chapter 10).
//
// Up to order 32 the proof is that of cholesky/ldl_certificate.hpp, from the diagonal of the
// inverse. Above, L L^H is definite, and if the drift of triangular/acceptance.hpp is under 1, no
// matrix between it and H is singular. So H is definite too.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/detail/cholesky/factor.hpp"
#include "pivlet/detail/cholesky/ldl_certificate.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/inverse_bound.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"
#include "pivlet/detail/triangular/seal.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// Scratch memory for `scaled_factor`, and then for a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size scaled_factor_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {},
                                                                bool has_room = false) {
  using R = part_of<V>;
  const scratch_size estimating = shapes.column<V>(2) + shapes.column<R>();
  return (has_room ? shapes.square<V>() : with_inverse<V>(shapes, 1)) + shapes.column<R>(3) +
         afterwards + (estimating | inverse_bound_scratch<V>(shapes));
}

template <class Context>
class scaled_factor {
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;

 public:
  square_of<Context, V> entries;
  column_of<Context, R> scales;
  R largest_scale;
  R inverse_size{};  // The norm of H^-1: a bound, unless it `is_estimated`.
  bool is_estimated = false;
  R drift{};
  sealed_solves<R> proven;

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit scaled_factor(Context& context)
      : entries(context.template square<V>()),
        scales(context.template column<R>()),
        diagonal_(context.template column<R>()),
        roots_(context.template column<R>()) {}

  /// Returns whether every pivot was positive. `a` has both triangles, and may be `entries`.
  /// `is_definite` may follow only if `WillJudge`, or in a team.
  template <bool WillJudge = true>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Context& context, array_view<V> a) {
    const int n = context.order();
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R entry = real_part(diagonal_at(context, a, i));
      scales(i) = scale_for(entry);
      diagonal_(i) = opaque(entry * scale_of(i, i));
    });
    largest_scale = largest_entry(context, scales.view());
    if (!rescale_by_simd(context, a, scales.view(), entries.view(),
                         [](auto of_row, auto of_column, auto /*is_lower*/)
                             PIVLET_INLINE_LAMBDA { return of_row * of_column; })) {
      map_entries(context, a, entries.view(), scales.view(),
                  [&](V entry, int i, R of_column, int /*side*/) PIVLET_INLINE_LAMBDA {
                    return opaque(entry * opaque(scales(i) * of_column));
                  });
    }
    if constexpr (Context::can_measure && !Context::is_team) {
      if (PIVLET_UNLIKELY(wants_condition(context)))
        norm_ = norm_at_unit_diagonal<false>(context, entries.view());
    }
    mask are_positive(false);
    if constexpr (is_subwarp<Context> && WillJudge) {
      are_positive = cholesky_in_subwarp(context, entries, roots_.view());
    } else {
      if (acceptance::is_large(context)) norm_ = norm_of(context, entries.view());
      are_positive = factor(context, entries.view());
    }
    if (Context::is_team || !context.options().has(option::of_damping)) return are_positive;
    return both(are_positive, !magnifies_flushing(context.damping()));
  }

  /// The same for the operand at `position`.
  template <bool WillJudge = true>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Context& context, int position) {
    context.read_hermitian(position, entries);
    return compute<WillJudge>(context, entries.view());
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R scale_of(int i, int j) const {
    return opaque(scales(i) * scales(j));
  }

  /// Whether the operand at `position`, once factored, is certified to be positive definite.
  /// Up to order 32, a team overwrites the square `room`, or takes one if that is null.
  template <factor_use Use>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_definite(Context context, [[maybe_unused]] int position,
                                                    array_view<V> room = {}) {
    const int n = context.order();
    if constexpr (Context::is_team) {
      if (acceptance::is_large(context))
        return is_bounded<Use>(context) ||
               seems_definite(context, position, Use == factor_use::determinant);
      if (room.data == nullptr) room = context.template square<V>();
    }
    if constexpr (!is_subwarp<Context>)
      find_inverse_diagonal(context, entries.view(), room, roots_.view());
    const R trace = sum_over_rows(
        context, [&](int i) PIVLET_INLINE_LAMBDA { return diagonal_(i) * roots_(i); });
    context.sync();
    // Rounding moves a root by about 0.1%.
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      roots_(i) = square_root_or_more(roots_(i)) * constant<R>(1.005);
    });
    const R largest_root = largest_entry(context, roots_.view());
    inverse_size = largest_root *
                   sum_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return roots_(i); });
    const T rounding = acceptance::elimination_error<V>(n - 1) + root_error;
    drift = trace * (R(static_cast<T>(n) * rounding + definite_drift_margin<T>) + flushed(context));

    mask certified = acceptance::is_nonsingular(drift, largest_definite_drift);
    if constexpr (Use == factor_use::determinant)
      certified = both(certified, acceptance::is_accurate(drift, drift, constant<R>(1)));
    if constexpr (Use == factor_use::keeping && has_seals<Context>) {
      if (any(context, can_be_sealed(n)))
        proven.plain = proven.transposed = both(mask(can_be_sealed(n)), proves_solves(context));
    }
    return certified;
  }

  /// How much a row of H may be off, where fast math reads subnormal entries as zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE R flushed(const Context& context) const {
    const R each = opaque(largest_scale * R(+real_traits<T>::smallest_normal)) * largest_scale;
    return opaque(each) * constant<R>(context.order());
  }

  /// The same, with the margin.
  PIVLET_HOST_DEVICE PIVLET_INLINE R uncertainty(const Context& context) const {
    return flushed(context) + R(acceptance::definite_margin<R>);
  }

  /// A square root errs by more than a division does.
  static constexpr T root_error = acceptance::roundings<R>(4);

  /// Reports the condition of the operand at `position`, scaled to a unit diagonal, if asked to.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] const Context& context,
                                                         [[maybe_unused]] int position) {
    if constexpr (Context::can_measure) {
      if (!PIVLET_UNLIKELY(wants_condition(context))) return;
      if constexpr (Context::is_team) {
        context.found().add_condition(find_condition(*this, context, position));
      } else {
        context.found().add_condition(compiled_once<Context>(
            [&]() PIVLET_INLINE_LAMBDA { return condition_by_inverse(context); }));
      }
    }
  }

 private:
  /// The norm of H, or of its inverse, once H is scaled to a unit diagonal.
  template <bool IsInverse>
  PIVLET_HOST_DEVICE PIVLET_INLINE R norm_at_unit_diagonal(Context context, array_view<V> square) {
    auto units = context.template column<R>();
    auto sums = context.template column<R>();
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      units(i) =
          IsInverse ? square_root(diagonal_(i)) : reciprocal_of_normal(square_root(diagonal_(i)));
    });
    multiply_magnitudes(context, square, units.view(), sums.view());
    return largest_over_rows(context,
                             [&](int i) PIVLET_INLINE_LAMBDA { return sums(i) * units(i); });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R condition_by_inverse(Context context) {
    auto x = context.template square<V>();
    detail::invert(context, system_of(entries.view()), x.view());
    return norm_ * norm_at_unit_diagonal<true>(context, x.view());
  }

  /// Whether a solve with the unscaled factor is accurate for every right-hand side. It errs by at
  /// most `solve_error` D |H^-1| |L| |L^H| D^-1 |x|.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask proves_solves(Context context) {
    auto terms = context.template column<R>();
    auto halfway = context.template column<R>();
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      terms(i) = reciprocal_of_power(scales(i));
    });
    multiply_magnitudes(context, system_of(entries.view()), terms.view(), halfway.view(),
                        terms.view());
    const R sum =
        sum_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return roots_(i) * terms(i); });
    const R largest = largest_over_rows(
        context, [&](int i) PIVLET_INLINE_LAMBDA { return roots_(i) * scales(i); });
    return acceptance::is_accurate(
        opaque(sum * largest) * R(acceptance::solve_error<V>(context.order())), drift,
        constant<R>(1));
  }

  /// The O(n^2) bound, for a team above `largest_proven_order`.
  template <factor_use Use>
  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_bounded(Context context) {
    const auto bound = inverse_bounds<Use, Context, V>(context, system_of(entries),
                                                       {root_error, uncertainty(context)})
                           .by_magnitudes();
    inverse_size = bound.size;
    drift = bound.drift;
    // A determinant's bound assumes that no entry of L exceeds 1, and here they reach 2.
    return acceptance::is_small_drift(drift) &&
           (Use != factor_use::determinant ||
            acceptance::is_accurate(2 * bound.determinant_error, drift, R{1}));
  }

  /// The estimate above `largest_proven_order`. Inverse iteration estimates H's smallest
  /// eigenvalue, and a residual in H confirms the last solve.
  PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE bool seems_definite(Context context, int position,
                                                            bool adds_up_errors) {
    const int n = context.order();
    const array_view<V> p = context.template column<V>();
    const array_view<V> z = context.template column<V>();
    inverse_size = estimate_inverse(context, 2, nullptr, p, z);
    is_estimated = true;
    const R norm = norm_ + (adds_up_errors ? static_cast<R>(n) / 2 : 0);
    drift = acceptance::estimated_definite_drift(n, norm, inverse_size, uncertainty(context));
    if (!acceptance::is_nonsingular(drift)) return false;

    const auto a = context.hermitian(position);
    context.for_each(0, n, [&](int j) { z(j) = z(j) * scales(j); });
    context.sync();
    if constexpr (has_simd_passes<Context, typename Context::stored>) {
      if (simd_passes_of<Context, V>::multiply(a, z.data)) {
        return acceptance::seems_nonsingular(
            largest_over_rows(context, [&](int i) { return magnitude(p(i) + z(i) * -scales(i)); }));
      }
    }
    return acceptance::seems_nonsingular(largest_over_rows(context, [&](int i) {
      // Two loops, since a triangle's entries have one stride before the diagonal and another
      // after.
      V sums[2] = {};
      PIVLET_ROLLED
      for (int j = 0; j < i; ++j) sums[0] = multiply_subtract(a.get(i, j), z(j), sums[0]);
      PIVLET_ROLLED
      for (int j = i + 1; j < n; ++j) sums[1] = multiply_subtract(a.get(i, j), z(j), sums[1]);
      return magnitude(p(i) + multiply_subtract(a.get(i, i), z(i), sums[0] + sums[1]) * scales(i));
    }));
  }

  /// Estimates the norm of H^-1 by inverse iteration, starting from a `probe_rhs`. With `roots`,
  /// H's rows and columns are first divided by them. It leaves the last solve's right-hand side in
  /// `p`, and its solution in `z`.
  PIVLET_HOST_DEVICE R estimate_inverse(const Context& context, int solves, const R* roots,
                                        array_view<V> p, array_view<V> z) {
    const auto weigh = [&](int i, V entry) { return roots == nullptr ? entry : entry * roots[i]; };
    fill(context, z, 0);
    R estimate = 0;
    R shrink = 0;
    PIVLET_ROLLED
    for (int round = 0; round < solves; ++round) {
      context.for_each(0, context.order(), [&](int i) { z(i) = p(i) = weigh(i, z(i) * shrink); });
      system_of(entries).solve(context, z, 1, probe_rhs<R>{round == 0, roots});
      const R size = largest_over_rows(context, [&](int i) {
        z(i) = weigh(i, z(i));
        return magnitude(z(i));
      });
      // The first right-hand side's entries are up to 1.5.
      estimate = larger_magnitude(estimate, round == 0 ? size * constant<R>(1 / 1.5) : size);
      shrink = reciprocal_of_normal(size);
    }
    return estimate;
  }

  PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE static double find_condition(scaled_factor self,
                                                                     Context context,
                                                                     int position) {
    const auto a = context.hermitian(position);
    const auto scaled = [&](int i, int j) { return magnitude(a.get(i, j) * self.scale_of(i, j)); };
    const array_view<R> roots = context.template column<R>();
    context.for_each(0, context.order(), [&](int i) { roots(i) = square_root(scaled(i, i)); });
    context.sync();
    const R size = largest_over_rows(context, [&](int i) {
      R sum = 0;
      PIVLET_ROLLED
      for (int j = 0; j < context.order(); ++j) sum += scaled(i, j) / roots(j);
      return sum / roots(i);
    });
    const array_view<V> p = context.template column<V>();
    const array_view<V> z = context.template column<V>();
    return double{size} * double{self.estimate_inverse(context, 4, roots.data, p, z)};
  }

  column_of<Context, R> diagonal_;  // Of H.
  column_of<Context, R> roots_;     // The diagonal of H^-1, and then its square roots.
  R norm_ =
      constant<R>(0);  // Of H: its largest sum of magnitudes along a row, where that is needed.
};

PIVLET_NAMESPACE_END
