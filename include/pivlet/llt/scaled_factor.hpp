// The factor of H = D A D, whose diagonal is between 1 and 4, and the evidence that H is
// positive definite. D holds powers of two, so it changes no digit of the factor; it keeps the
// numbers in range, and makes one norm fit every row. L L^H is definite, and under a drift of 1 no
// matrix between it and H is singular, so H is definite too.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/signature.hpp"
#include "pivlet/llt/factor.hpp"
#include "pivlet/lu/estimate.hpp"
#include "pivlet/lu/inverse_bound.hpp"
#include "pivlet/lu/seal.hpp"
#include "pivlet/scope/products.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/thread/acceptance.hpp"
#include "pivlet/thread/hermitian.hpp"

namespace pivlet::PIVLET_DETAIL::llt {

/// Of `scaled_factor`, and then of a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size scaled_factor_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {},
                                                                bool has_room = false) {
  using R = part_of<V>;
  const scratch_size estimating = shapes.column<V>(2) + shapes.column<R>();
  return (has_room ? shapes.square<V>() : lu::with_inverse<V>(shapes, 1)) + shapes.column<R>() +
         afterwards + (estimating | lu::inverse_bound_scratch<V>(shapes, shapes.column<R>(2)));
}

/// What a factor is for: a log-determinant adds up the errors of all the small eigenvalues.
enum class purpose : std::uint8_t { solving, keeping, determinant };

template <class Scope>
class scaled_factor {
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;

 public:
  square_of<Scope, V> entries;
  column_of<Scope, R> scales;
  R largest_scale;
  R inverse_size;  // Of H: a bound, or above `largest_proven_order` perhaps an estimate.
  R drift;
  lu::sealed_solves<R> proven;
  bool has_inverted = false;

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit scaled_factor(Scope& scope)
      : entries(scope.template square<V>()), scales(scope.template column<R>()) {}

  /// Returns whether every pivot was positive. `a` has both triangles, and may be `entries`.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Scope& scope, array_view<V> a) {
    const int n = scope.order();
    scope.for_each(0, n,
                   [&](int i) PIVLET_INLINE_LAMBDA { scales(i) = scale_for(real_part(a(i, i))); });
    largest_scale = largest_entry(scope, scales.view());
    scope.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      entries(i, j) = opaque(a(i, j) * scale_of(i, j));
    });
    scope.sync();
    if (n > acceptance::largest_proven_order) norm_ = norm_of(scope, entries.view());
    const mask are_positive = factor(scope, entries.view());
    if (Scope::is_team || !scope.options().has(option::of_damping)) return are_positive;
    return both(are_positive, !magnifies_flushing(scope.damping()));
  }

  /// The same for the operand at `position`.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Scope& scope, int position) {
    scope.read_hermitian(position, entries);
    return compute(scope, entries.view());
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R scale_of(int i, int j) const {
    return opaque(scales(i) * scales(j));
  }

  /// Whether the operand at `position`, once factored, is certified to be positive definite.
  /// `room` is a square that it may use, or null.
  template <purpose Purpose>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_definite(const Scope& scope,
                                                    [[maybe_unused]] int position,
                                                    array_view<V> room = {}) {
    const auto system = system_of(entries.view());
    const auto use = [&]([[maybe_unused]] Scope rest, [[maybe_unused]] array_view<V> x,
                         lu::inverse_bound<R> /*bound*/,
                         [[maybe_unused]] mask is_dense) PIVLET_INLINE_LAMBDA {
      has_inverted = true;
      if constexpr (Purpose == purpose::keeping && lu::has_seals<Scope>) {
        if (!lu::can_be_sealed(scope.order())) return;
        proven.plain = both(is_dense, lu::proves_transposed_solves(rest, system, x, scales.view()));
        proven.transposed = proven.plain;
      }
    };
    const auto bound = lu::bound_inverse<false>(
        scope, system, lu::extra_errors<R>{root_error, uncertainty(scope)}, room, use);
    inverse_size = bound.size;
    drift = bound.drift;
    mask certified = acceptance::is_regular(drift);
    if constexpr (Purpose == purpose::determinant) {
      // No entry of L exceeds 2.
      certified = both(certified, acceptance::is_accurate(bound.determinant_error * constant<R>(2),
                                                          drift, constant<R>(1)));
    }
    if constexpr (Scope::is_team) {
      if (scope.order() > acceptance::largest_proven_order &&
          !(certified && acceptance::leaves_room(drift)))
        return seems_definite(scope, position, Purpose == purpose::determinant);
    }
    return certified;
  }

  /// How much a row of H may be off, where fast math reads subnormal entries as zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE R flushed(const Scope& scope) const {
    const R each = opaque(largest_scale * R(+real_traits<T>::smallest_normal)) * largest_scale;
    return opaque(each) * constant<R>(scope.order());
  }

  /// The same, with a margin that keeps out what is definite only through the input's own errors.
  PIVLET_HOST_DEVICE PIVLET_INLINE R uncertainty(const Scope& scope) const {
    return flushed(scope) + R(acceptance::roundings<R>(512));
  }

  /// A square root errs by more than a division does.
  static constexpr T root_error = acceptance::roundings<R>(4);

  /// That of the operand at `position` when it is scaled to a unit diagonal, if the options ask.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] const Scope& scope,
                                                         [[maybe_unused]] int position) {
    if constexpr (Scope::is_team) {
      if (scope.options().wants_condition())
        scope.found().add_condition(find_condition(*this, scope, position));
    }
  }

 private:
  /// The factor is taken to be that of a matrix within n + 1 roundings of H's norm, and the
  /// smallest eigenvalue must be far above that. Inverse iteration finds its vector, and a residual
  /// backs it.
  PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE bool seems_definite(Scope scope, int position,
                                                            bool adds_up_errors) {
    const int n = scope.order();
    const array_view<V> p = scope.template column<V>();
    const array_view<V> z = scope.template column<V>();
    inverse_size = estimate_inverse(scope, 2, nullptr, p, z);
    const R norm = norm_ + (adds_up_errors ? static_cast<R>(n) / 2 : 0);
    drift =
        inverse_size * multiply_add(acceptance::roundings<R>(4 * n + 4), norm, uncertainty(scope));
    if (!acceptance::is_regular(drift)) return false;

    const auto a = scope.hermitian(position);
    scope.for_each(0, n, [&](int j) { z(j) = z(j) * scales(j); });
    scope.sync();
    return acceptance::seems_regular(largest_over_rows(scope, [&](int i) {
      // On each side of the diagonal, the entries are evenly spaced.
      V sums[2] = {};
      PIVLET_ROLLED
      for (int j = 0; j < i; ++j) sums[0] = multiply_subtract(a.get(i, j), z(j), sums[0]);
      PIVLET_ROLLED
      for (int j = i + 1; j < n; ++j) sums[1] = multiply_subtract(a.get(i, j), z(j), sums[1]);
      return magnitude(p(i) + multiply_subtract(a.get(i, i), z(i), sums[0] + sums[1]) * scales(i));
    }));
  }

  /// By inverse iteration, from a right-hand side that is chosen to grow. Each solve multiplies the
  /// share of a direction that the last one nearly missed. With `roots`, it is of H scaled by their
  /// reciprocals. It leaves the last solve's right-hand side in `p`, and its solution in `z`.
  PIVLET_HOST_DEVICE R estimate_inverse(const Scope& scope, int solves, const R* roots,
                                        array_view<V> p, array_view<V> z) {
    const auto weigh = [&](int i, V entry) { return roots == nullptr ? entry : entry * roots[i]; };
    fill(scope, z, 0);
    R estimate = 0;
    R shrink = 0;
    PIVLET_ROLLED
    for (int round = 0; round < solves; ++round) {
      scope.for_each(0, scope.order(), [&](int i) { z(i) = p(i) = weigh(i, z(i) * shrink); });
      system_of(entries).solve(scope, z, 1, lu::sources<R>{round == 0, roots});
      const R size = largest_over_rows(scope, [&](int i) {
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
                                                                     Scope scope, int position) {
    const auto a = scope.hermitian(position);
    const auto scaled = [&](int i, int j) { return magnitude(a.get(i, j) * self.scale_of(i, j)); };
    const array_view<R> roots = scope.template column<R>();
    scope.for_each(0, scope.order(), [&](int i) { roots(i) = square_root(scaled(i, i)); });
    scope.sync();
    const R size = largest_over_rows(scope, [&](int i) {
      R sum = 0;
      PIVLET_ROLLED
      for (int j = 0; j < scope.order(); ++j) sum += scaled(i, j) / roots(j);
      return sum / roots(i);
    });
    const array_view<V> p = scope.template column<V>();
    const array_view<V> z = scope.template column<V>();
    return double{size} * double{self.estimate_inverse(scope, 4, roots.data, p, z)};
  }

  R norm_ = constant<R>(0);  // Of H, for an estimate: its largest sum of magnitudes along a row.
};

}  // namespace pivlet::PIVLET_DETAIL::llt
