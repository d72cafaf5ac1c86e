// Estimates of the largest entry of |M^-1| g, for weights g, from a few solves with M.
//
// A transposed solve finds the signs of the rows of M^-1 that dominate. A solve with those signs,
// times g, then adds up those rows' terms without cancelling. It is close
// when M^-1 is nearly of rank one, as it is when M is nearly singular.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/scope/kernels.hpp"
#include "pivlet/scope/scope.hpp"

namespace pivlet::PIVLET_DETAIL::lu {

/// Replaces each entry by its sign times an irregular weight. Overflowed entries are kept, so that
/// the estimate fails.
template <class Scope, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void keep_signs(const Scope& scope, array_view<V> x) {
  scope.for_each(0, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    x(i) =
        select(is_far_from_overflow(larger_part(x(i))),
               conjugate(direction(x(i))) * constant<part_of<V>>(irregular_size<float>(i)), x(i));
  });
}

/// `sizes`, unless null, says how much each unknown counts.
template <class Scope, class System, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_worst_signs(const Scope& scope, const System& system,
                                                       array_view<V> signs,
                                                       const part_of<V>* sizes) {
  fill(scope, signs, 0);
  system.solve_transposed(scope, signs, {true, sizes});
  keep_signs(scope, signs);
}

/// The same, and if `rider` is not null, the signs without sizes there, in the same pass.
template <class Scope, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_worst_signs(const Scope& scope,
                                                       const factored_matrix<V, R>& system,
                                                       array_view<V> signs, const part_of<V>* sizes,
                                                       [[maybe_unused]] V* rider) {
  if constexpr (has_kernels<Scope, V>) {
    if (rider != nullptr) {
      const array_view<V> plain_signs{rider, 1, 1};
      fill(scope, signs, 0);
      fill(scope, plain_signs, 0);
      kernels_of<Scope, V>::probe_pair(system, scope.order(), signs.data, sizes, rider);
      keep_signs(scope, signs);
      return keep_signs(scope, plain_signs);
    }
  }
  find_worst_signs(scope, system, signs, sizes);
}

/// Leaves the solution in `probe`, and returns its largest magnitude. Any `rider` goes to the
/// solve.
template <class Scope, class System, class V, class R, class... Rider>
PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_amplified(const Scope& scope, const System& system,
                                                      array_view<V> signs, array_view<R> weights,
                                                      array_view<V> probe, Rider... rider) {
  scope.for_each(0, scope.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    probe(i) = signs(i) * convert<part_of<V>>(weights(i));
  });
  system.solve(scope, probe, 1, rider...);
  return convert<R>(
      largest_over_rows(scope, [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(probe(i)); }));
}

/// The row with the largest `measure(i)`, to 9 bits less than a double. For teams only.
template <class Scope, class Measure>
PIVLET_HOST_DEVICE int row_with_largest(const Scope& scope, Measure measure) {
  constexpr std::int64_t index_mask = largest_order - 1;
  std::int64_t best = 0;
  scope.for_each(0, scope.order(), [&](int i) {
    keep_largest(best, (magnitude_bits(static_cast<double>(measure(i))) & ~index_mask) | i);
  });
  return static_cast<int>(scope.largest(best) & index_mask);
}

/// Entry `row` of |M^-1| g, exactly, for one more solve. It overwrites `spare`. For teams only.
template <class Scope, class System, class V, class R>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE double amplified_at(const Scope scope, const System system,
                                                          int row, array_view<R> weights,
                                                          array_view<V> spare) {
  scope.sync();
  scope.for_each(0, scope.order(), [&](int i) { spare(i) = constant<V>(i == row ? 1 : 0); });
  system.solve_transposed(scope, spare);
  double sum = 0;
  for (int i = 0; i < scope.order(); ++i) {
    sum = multiply_add(static_cast<double>(magnitude(spare(i))), static_cast<double>(weights(i)),
                       sum);
  }
  scope.sync();
  return sum;
}

/// Improves on `estimate_amplified`, from the probe that it left. For teams only.
template <class Scope, class System, class V, class R>
PIVLET_HOST_DEVICE double sharpen_estimate(const Scope& scope, const System& system,
                                           array_view<R> weights, array_view<V> probe) {
  const int row = row_with_largest(scope, [&](int i) { return magnitude(probe(i)); });
  return amplified_at(scope, system, row, weights, probe);
}

}  // namespace pivlet::PIVLET_DETAIL::lu
