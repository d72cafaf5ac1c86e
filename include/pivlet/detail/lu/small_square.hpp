// Lets an operation in lanes take cofactors at orders 2 to 4, whether or not its order is static.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Whether a context has code by cofactors for some of its orders.
template <class Context>
inline constexpr bool has_cofactors =
    !Context::is_team && !is_subwarp<Context> && !is_complex<typename Context::value> &&
    (!Context::is_unrolled || (2 <= Context::capacity && Context::capacity <= 4));

/// At orders 2 to 4, returns `use(a)` for one of its arrays, as a `thread::square`.
template <class Context, class Square, class Use>
PIVLET_HOST_DEVICE PIVLET_INLINE auto with_small_square([[maybe_unused]] const Context& context,
                                                        const Square& given, Use use) {
  if constexpr (Context::is_unrolled) {
    return use(given);
  } else {
    const auto at = [&](auto order) PIVLET_INLINE_LAMBDA {
      constexpr int n = decltype(order)::capacity;
      thread::square<typename Context::value, n> a(order, order);
      for_each_of<n>([&](int i) PIVLET_INLINE_LAMBDA {
        for_each_of<n>([&](int j) PIVLET_INLINE_LAMBDA { a(i, j) = given(i, j); });
      });
      return use(a);
    };
    return context.order() == 2   ? at(fixed_extent<2>{})
           : context.order() == 3 ? at(fixed_extent<3>{})
                                  : at(fixed_extent<4>{});
  }
}

PIVLET_NAMESPACE_END
