// Computes a matrix's inverse, or its transpose, into scratch memory, for other steps to use.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/lu/proven_inverse.hpp"
#include "pivlet/detail/lu/solve.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"
#include "pivlet/detail/triangular/rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <int N, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_by_cofactors(array_view<V> a,
                                                                array_view<V> inverse) {
  using order = fixed_extent<N>;
  thread::square<V, N> entries(order{}, order{});
  thread::square<V, N> x(order{}, order{});
  PIVLET_UNROLL(order)
  for (int i = 0; i < N; ++i) {
    PIVLET_UNROLL(order)
    for (int j = 0; j < N; ++j) entries(i, j) = a(i, j);
  }
  const mask_of<V> certified = thread::invert_checked(entries, x);
  PIVLET_UNROLL(order)
  for (int i = 0; i < N; ++i) {
    PIVLET_UNROLL(order)
    for (int j = 0; j < N; ++j) inverse(i, j) = x(i, j);
  }
  return certified;
}

/// Inverts the operand at `position` into `square`. A team needs `checked_solve_scratch`, and
/// borrows `square` for its check.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask invert_by_factors(const Context& context,
                                                                          int position,
                                                                          array_view<V> square,
                                                                          bool transposes) {
  if constexpr (Context::is_team) {
    const array_view<V> inverse = transposes ? square.transposed() : square;
    const auto keep = [&](auto accepted, auto solution, int first) PIVLET_INLINE_LAMBDA {
      context.for_each_entry(
          context.order(), context.rhs_count_from(first),
          [&](int i, int rhs) PIVLET_INLINE_LAMBDA { inverse(i, first + rhs) = solution(i, rhs); });
      context.sync();
      return accepted;
    };
    return solve_checked<V, identity_rhs>(context, context.read_square(position), keep, 0, {},
                                          square)
        .accepted;
  } else {
    const auto certified = proven_inverse<Context>::find(context, position, square);
    if constexpr (is_subwarp<Context>) {
      if (transposes) context.reflect(square, region::whole);
    } else if (transposes) {
      for_lower_triangle(context, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        exchange(square(i, j), square(j, i));
      });
    }
    return certified;
  }
}

/// Computes A^-T for the operand at `position`, by the methods and the checks of `inverse`. Returns
/// whether it is certified. The operation must be one that `solves_identity`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask find_transposed_inverse(
    const Context& context, int position, array_view<V> transposed_inverse) {
  if constexpr (!Context::is_team && !is_subwarp<Context>) {
    const auto by_cofactors = [&](auto order) PIVLET_INLINE_LAMBDA {
      auto a = context.read_square(position);
      return invert_by_cofactors<decltype(order)::capacity>(a.view(),
                                                            transposed_inverse.transposed());
    };
    if constexpr (!Context::is_unrolled) {
      if (context.order() == 2) return by_cofactors(fixed_extent<2>{});
      if (context.order() == 3) return by_cofactors(fixed_extent<3>{});
      if (context.order() == 4) return by_cofactors(fixed_extent<4>{});
    }
    if constexpr (Context::is_unrolled && 2 <= Context::capacity && Context::capacity <= 4) {
      return by_cofactors(fixed_extent<Context::capacity>{});
    } else {
      return invert_by_factors(context, position, transposed_inverse, true);
    }
  } else {
    return invert_by_factors(context, position, transposed_inverse, true);
  }
}

PIVLET_NAMESPACE_END
