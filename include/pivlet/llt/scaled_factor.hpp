// The factor of H = D A D, whose diagonal is between 1 and 4, and the test that H is positive
// definite with room to spare. D holds powers of two, so it changes no digit of the factor; it
// keeps the numbers in range, and makes one norm fit every row. docs/checks.md derives the test.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/llt/factor.hpp"
#include "pivlet/lu/estimate.hpp"
#include "pivlet/scope/products.hpp"
#include "pivlet/scope/scope.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/thread/hermitian.hpp"

namespace pivlet::PIVLET_DETAIL::llt {

/// Of `scaled_factor`, and then of a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size scaled_factor_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {}) {
  using R = part_of<V>;
  return shapes.square<V>() + shapes.column<R>() + shapes.column<V>() + shapes.column<R>() +
         afterwards;
}

template <class Scope>
class scaled_factor {
  using V = typename Scope::value;
  using R = typename Scope::real;
  using T = scalar_of<R>;
  using mask = typename Scope::mask;

 public:
  square_of<Scope, V> entries;
  column_of<Scope, R> scales;
  R norm;  // Of H: its largest sum of magnitudes along a row.

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit scaled_factor(Scope& scope)
      : entries(scope.template square<V>()), scales(scope.template column<R>()) {}

  /// Returns whether every pivot was positive. `a` has both triangles, and may be `entries`.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Scope& scope, array_view<V> a) {
    const int n = scope.order();
    scope.for_each(0, n,
                   [&](int i) PIVLET_INLINE_LAMBDA { scales(i) = scale_for(real_part(a(i, i))); });
    scope.sync();
    scope.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      entries(i, j) = opaque(a(i, j) * scale_of(i, j));
    });
    scope.sync();
    norm = norm_of(scope, entries.view());
    return factor(scope, entries.view());
  }

  /// The same for the operand at `position`.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask compute(const Scope& scope, int position) {
    scope.read_hermitian(position, entries);
    return compute(scope, entries.view());
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R scale_of(int i, int j) const {
    return opaque(scales(i) * scales(j));
  }

  /// The norm of H^-1: up to order 6 in a lane a proven bound, and otherwise an estimate.
  PIVLET_HOST_DEVICE PIVLET_INLINE R inverse_size(const Scope& scope) {
    // The bound loosens exponentially with the order.
    constexpr int largest_bounded_order = 6;
    if constexpr (!Scope::is_team) {
      if (scope.order() <= largest_bounded_order) return bound_inverse(scope);
    }
    return estimate_inverse(scope, 2, nullptr);
  }

  /// Whether the smallest eigenvalue is far above what the rounding errors can have moved it by:
  /// n + 1 roundings of each entry. A result that adds up more errors gives an `extra_norm`.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_room(const Scope& scope, R size_of_inverse,
                                                 T extra_norm = 0) const {
    // The constant keeps out matrices that are definite only through the input's own errors.
    const R roundings =
        multiply_add(constant<R>(8 * (scope.order() + 1)), norm + R(extra_norm), constant<R>(1024));
    return is_smaller(size_of_inverse * roundings, R(1 / real_traits<T>::unit_roundoff));
  }

  /// That of the operand at `position` when it is scaled to a unit diagonal, if the options ask.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition([[maybe_unused]] const Scope& scope,
                                                         [[maybe_unused]] int position) {
    if constexpr (Scope::is_team) {
      if (scope.options().wants_condition())
        scope.found().add_condition(find_condition(*this, scope, position));
    }
  }

 private:
  /// A triangle's inverse is, entry by entry, at most that of the triangle with the same
  /// magnitudes and negative entries off the diagonal.
  PIVLET_HOST_DEVICE PIVLET_INLINE R bound_inverse(const Scope& scope) {
    const int n = scope.order();
    auto z = scope.template column<R>();
    const auto solve_row = [&](int i, int first, int last, R sum) PIVLET_INLINE_LAMBDA {
      scope.repeat(first, last, [&](int k) PIVLET_INLINE_LAMBDA {
        sum = multiply_add(magnitude(entries(i, k)), z(k), sum);
      });
      z(i) = sum * reciprocal_of_normal(real_part(entries(i, i)));
    };
    scope.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA { solve_row(i, 0, i, constant<R>(1)); });
    scope.repeat(0, n, [&](int done) PIVLET_INLINE_LAMBDA {
      solve_row(n - 1 - done, n - done, n, z(n - 1 - done));
    });
    return largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA { return z(i); });
  }

  /// By inverse iteration, from a right-hand side that is chosen to grow. Each solve multiplies the
  /// share of a direction that the last one nearly missed. With `roots`, it is of H scaled by their
  /// reciprocals.
  PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_inverse(Scope scope, int solves, const R* roots) {
    auto z = scope.template column<V>();
    const auto weigh = [&](int i, V entry) PIVLET_INLINE_LAMBDA {
      return roots == nullptr ? entry : entry * roots[i];
    };
    lu::clear(scope, z.view());
    R estimate = constant<R>(0);
    PIVLET_ROLLED
    for (int round = 0; round < solves; ++round) {
      system_of(entries.view()).solve(scope, z.view(), 1, lu::sources<R>{round == 0, roots});
      const R size = largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA {
        z(i) = weigh(i, z(i));
        return magnitude(z(i));
      });
      // The first right-hand side's entries are up to 1.5.
      estimate = larger_magnitude(estimate, round == 0 ? size * constant<R>(1 / 1.5) : size);
      const R shrink = reciprocal_of_normal(size);
      scope.for_each(0, scope.order(),
                     [&](int i) PIVLET_INLINE_LAMBDA { z(i) = weigh(i, z(i) * shrink); });
    }
    scope.sync();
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
    return double{size} * double{self.estimate_inverse(scope, 4, roots.data)};
  }
};

}  // namespace pivlet::PIVLET_DETAIL::llt
