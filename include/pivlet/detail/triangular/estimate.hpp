// Estimates the largest entry of |M^-1| g, for weights g, from a few solves with a factored M. The
// method is Hager's (1984; Higham, chapter 15), started from triangular/probe_rhs.hpp.
//
// A transposed solve finds the signs of the rows of M^-1 that dominate. A solve with those signs,
// times g, then adds up those rows' terms without cancelling. The estimate is close when M^-1 is
// nearly of rank one, as it is when M is nearly singular.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/triangular/substitute.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Replaces each entry by its sign times an irregular weight. Overflowed entries are kept, so that
/// the estimate fails.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void keep_signs(const Context& context, array_view<V> x) {
  context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    x(i) =
        select(is_far_from_overflow(larger_part(x(i))),
               conjugate(direction(x(i))) * constant<part_of<V>>(irregular_size<float>(i)), x(i));
  });
}

/// Finds the signs that M^-1 amplifies most. `sizes`, unless null, weights the unknowns.
template <class Context, class System, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_worst_signs(const Context& context, const System& system,
                                                       array_view<V> signs,
                                                       const part_of<V>* sizes) {
  fill(context, signs, 0);
  system.solve_transposed(context, signs, {true, sizes});
  keep_signs(context, signs);
}

/// The same. If `second` is not null, it gets the unweighted signs, in the same pass.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_worst_signs(const Context& context,
                                                       const factored_matrix<V, R>& system,
                                                       array_view<V> signs, const part_of<V>* sizes,
                                                       [[maybe_unused]] V* second) {
#if PIVLET_SIMD_BYTES != 0
  if constexpr (has_simd_passes<Context, V> && !is_complex<V>) {
    if (second != nullptr) {
      const array_view<V> plain_signs{second, 1, 1};
      fill(context, signs, 0);
      fill(context, plain_signs, 0);
      host::probe_pair(system.lu, system.pivots.data, context.order(), signs.data, sizes, second);
      keep_signs(context, signs);
      return keep_signs(context, plain_signs);
    }
  }
#endif
  find_worst_signs(context, system, signs, sizes);
}

/// Solves M probe = signs * weights, entry by entry, and returns the largest magnitude in `probe`.
/// Any `second` right-hand side is solved for in the same pass.
template <class Context, class System, class V, class R, class... Second>
PIVLET_HOST_DEVICE PIVLET_INLINE R estimate_amplified(const Context& context, const System& system,
                                                      array_view<V> signs, array_view<R> weights,
                                                      array_view<V> probe, Second... second) {
  context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    probe(i) = signs(i) * convert<part_of<V>>(weights(i));
  });
  system.solve(context, probe, 1, second...);
  return convert<R>(
      largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(probe(i)); }));
}

/// The row with the largest `measure(i)`, ignoring its last 9 bits as a double. For teams only.
template <class Context, class Measure>
PIVLET_HOST_DEVICE int row_with_largest(const Context& context, Measure measure) {
  constexpr std::int64_t index_mask = largest_order - 1;
  std::int64_t best = 0;
  context.for_each(0, context.order(), [&](int i) {
    keep_largest(best, (magnitude_bits(static_cast<double>(measure(i))) & ~index_mask) | i);
  });
  return static_cast<int>(context.largest(best) & index_mask);
}

/// Entry `row` of |M^-1| g, exactly, by one transposed solve into `spare`. For teams only.
template <class Context, class System, class V, class R>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE double amplified_at(const Context context,
                                                          const System system, int row,
                                                          array_view<R> weights,
                                                          array_view<V> spare) {
  context.sync();
  context.for_each(0, context.order(), [&](int i) { spare(i) = constant<V>(i == row ? 1 : 0); });
  system.solve_transposed(context, spare);
  double sum = 0;
  for (int i = 0; i < context.order(); ++i) {
    sum = multiply_add(static_cast<double>(magnitude(spare(i))), static_cast<double>(weights(i)),
                       sum);
  }
  context.sync();
  return sum;
}

/// Evaluates |M^-1| g where the `probe` of `estimate_amplified` is largest. For teams only.
template <class Context, class System, class V, class R>
PIVLET_HOST_DEVICE double sharpen_estimate(const Context& context, const System& system,
                                           array_view<R> weights, array_view<V> probe) {
  const int row = row_with_largest(context, [&](int i) { return magnitude(probe(i)); });
  return amplified_at(context, system, row, weights, probe);
}

PIVLET_NAMESPACE_END
