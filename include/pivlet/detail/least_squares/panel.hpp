// What the solvers for least squares share. They work on a tall matrix T, which is A or its
// adjoint, and on G = T^H T + damping I. Each has two members, for a panel of right-hand sides:
//
//     fit(b)     gives G^-1 T^H b in `shorts`, and on request its residual in `longs`.
//     spread(c)  gives T G^-1 c in `longs`, and on request G^-1 c over `scale(j)` in `shorts`.
//
// The first is the solution for a tall A, and the second that of least norm for a wide one.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// A line for each right-hand side.
template <class Context>
struct panel {
  using V = typename Context::value;
  using long_shape = shape::lines<dim::k, dim::longer>;
  using short_shape = shape::matrix<dim::k, dim::shorter>;

  array_of<Context, V, long_shape> longs;
  array_of<Context, V, short_shape> shorts;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, long_shape>() + shapes.array<V, short_shape>();
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit panel(Context& context)
      : longs(context.template array<V, long_shape>()),
        shorts(context.template array<V, short_shape>()) {}
};

template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool is_wide(const Context& context) {
  return context.rows() < context.order();
}

/// The limit on a result's error bound, over its largest entry. With a drift of up to
/// `largest_drift`, which the bounds leave out, the error is under 9%.
inline constexpr float largest_error = 1.0F / 16;
inline constexpr float largest_drift = 1.0F / 8;

PIVLET_NAMESPACE_END
