// Computes a matrix's inverse, or its transpose, into scratch memory, for other steps to use.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/lu/inverse_in_double.hpp"
#include "pivlet/detail/lu/proven_inverse.hpp"
#include "pivlet/detail/lu/small_square.hpp"
#include "pivlet/detail/lu/solve.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"
#include "pivlet/detail/triangular/rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Inverts the operand at `position` into `square`. A team needs `checked_solve_scratch`, and
/// borrows `square` for its check.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask invert_by_factors(const Context& context,
                                                                          int position,
                                                                          array_view<V> square,
                                                                          bool transposes) {
  if constexpr (Context::is_team) {
    const auto keep = kept_in(context, transposes ? square.transposed() : square);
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
  if constexpr (has_cofactors<Context>) {
    if (2 <= context.order() && context.order() <= 4) {
      return with_small_square(
          context, context.read_square(position), [&](const auto& a) PIVLET_INLINE_LAMBDA {
            constexpr int n = decltype(a.rows)::capacity;
            thread::square<V, n> x({}, {});
            const auto certified = thread::invert_by_cofactors(a, x);
            for_each_of<n>([&](int i) PIVLET_INLINE_LAMBDA {
              for_each_of<n>([&](int j)
                                 PIVLET_INLINE_LAMBDA { transposed_inverse(j, i) = x(i, j); });
            });
            return certified;
          });
    }
  }
  if constexpr (has_cofactors<Context> && Context::is_unrolled) {
    return typename Context::mask(false);
  } else {
    return invert_by_factors(context, position, transposed_inverse, true);
  }
}

PIVLET_NAMESPACE_END
