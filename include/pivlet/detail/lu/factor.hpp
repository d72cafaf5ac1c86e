// PA = LU with partial pivoting, in place, as LAPACK's getrf but with pivots that count from 0. A
// zero pivot is skipped, so the factors of a singular matrix are valid too.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/lu/lane_factor.hpp"
#include "pivlet/detail/lu/subwarp_factor.hpp"
#include "pivlet/detail/lu/team_factor.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Factors `a` in place. Step k exchanged row k with row `pivots(k)`. If `IsScaled`, a pivot near
/// either end of the range, or zero, may leave infinities or NaNs. Ends with a `sync`.
template <bool IsScaled = false, class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void factor(const Context& context, array_view<V> a,
                                             array_view<R> pivots) {
  compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
    if constexpr (Context::is_team) {
      factor_in_team(context, a, pivots);
    } else if constexpr (is_subwarp<Context>) {
      factor_in_subwarp(context, a, pivots, std::bool_constant<IsScaled>{});
    } else {
      lane_factorisation<Context, V, R>(context, a, pivots).run();
    }
  });
}

/// A copy of a square operand, among the context's own arrays. Ends with a `sync`.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE square_of<Context, typename Context::value> own_copy(
    Context& context, int position) {
  if constexpr (Context::is_team) {
    const auto copy = context.template square<typename Context::value>();
    if (!copy_by_simd(context, context.read_square(position), nullptr, copy))
      copy_entries(context, context.read_square(position), copy);
    context.sync();
    return copy;
  } else {
    return context.read_square(position);
  }
}

/// The factors of an operand as it is given, without scaling or checks.
template <class Context>
class plain_factors {
 public:
  square_of<Context, typename Context::value> lu;
  pivots_of<Context> pivots;
  typename Context::mask is_usable{false};  // Whether every pivot is nonzero.

  PIVLET_HOST_DEVICE PIVLET_INLINE plain_factors(Context& context, int position)
      : lu(own_copy(context, position)), pivots(pivots_in(context)) {
    factor(context, lu.view(), pivots.view());
    is_usable = has_nonzero_diagonal(context, lu.view());
  }
};

/// Scratch memory for `plain_factors`, and then for a step that needs `afterwards`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size plain_factors_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {}) {
  return shapes.square<V>() + shapes.column<part_of<V>>() + (shapes.panel<V>() | afterwards);
}

PIVLET_NAMESPACE_END
