// Row exchanges, diagonals, and division by pivots.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/triangular/gpu_substitute.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// False for NaN, whatever the compiler's flags.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_positive(R pivot) {
  return both(pivot > constant<R>(0), !is_smaller(R(infinity<scalar_of<R>>()), pivot));
}

/// What a triangle has for its diagonal, if it is there at all.
enum class diagonal_kind : std::uint8_t { absent, unit, stored };

/// The square with its rows and its columns in reverse, so that its upper triangle is a lower one.
template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE Matrix backwards(Matrix t, int order) {
  return t.upside_down(order).transposed().upside_down(order).transposed();
}

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange(V& a, V& b) {
  const V kept = a;
  a = b;
  b = kept;
}

template <class Mask, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_if(Mask wanted, V& a, V& b) {
  const V kept = a;
  a = select(wanted, b, a);
  b = select(wanted, kept, b);
}

/// Exchanges rows `k` and `other`, which is in range and at least `lowest`. A team's members each
/// take the same columns every time, so they need no `sync` between exchanges.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_rows(const Context& context, array_view<V> x,
                                                    int width, int k, R other,
                                                    [[maybe_unused]] int lowest) {
  if constexpr (Context::is_team) {
    const int row = static_cast<int>(other);
    if (row != k) context.for_each(0, width, [&](int j) { exchange(x(k, j), x(row, j)); });
  } else {
    // Lanes disagree on the row, and registers cannot be indexed, so rows move by selects.
    context.repeat(0, width, [&](int j) PIVLET_INLINE_LAMBDA {
      const V before = x(k, j);
      V after = before;
      context.repeat(lowest, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
        const auto is_other = other == constant<R>(i);
        after = select(is_other, x(i, j), after);
        x(i, j) = select(is_other, before, x(i, j));
      });
      x(k, j) = after;
    });
  }
}

/// For a team: applies the exchanges of `count` pivots, from `first` on, as LAPACK's laswp.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void exchange_in_turn(const Context& context, array_view<V> x,
                                                       int width, array_view<R> pivots, int first,
                                                       int count, int step) {
  const int last = first + count * step;
  if constexpr (Context::is_parallel) {
#if defined(__CUDACC__)
    if (context.in_whole_warps() > 0) {
      const int lowest = step > 0 ? first : last + 1;
      return device::exchange_in_warps(context.rank(), context.in_whole_warps(), x.data,
                                       x.row_stride, width, pivots.data, lowest, lowest + count,
                                       step < 0);
    }
#endif
    context.for_each(0, width, [&](int j) {
      V* column = &x(0, j);
      PIVLET_ROLLED
      for (int k = first; k != last; k += step)
        exchange(column[k * x.row_stride], column[static_cast<int>(pivots(k)) * x.row_stride]);
    });
  } else {
    for (int k = first; k != last; k += step) exchange_rows(context, x, width, k, pivots(k), 0);
  }
}

/// A column of pivots: step k exchanged row k with row `pivots(k)`. A subwarp also keeps, in
/// `pivots(k, 1)`, where row k is after all the exchanges.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE auto pivots_in(Context& context) {
  if constexpr (is_subwarp<std::remove_const_t<Context>>) {
    return context.template column<typename Context::real, 2>();
  } else {
    return context.template column<typename Context::real>();
  }
}
template <class Context>
using pivots_of = decltype(pivots_in(std::declval<Context&>()));

/// For a pivot that the caller gives, which counts from 1.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_valid_pivot(R row, int order) {
  return both(row > constant<R>(0), row < constant<R>(order + 1));
}

/// The same for all of the operand at `position`. Also a `sync`.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask has_valid_pivots(const Context& context,
                                                                         int position) {
  auto given = context.template read<shape::pivots>(position);
  typename Context::mask are_valid(true);
  context.for_each(0, context.order(), [&](int k) PIVLET_INLINE_LAMBDA {
    are_valid = both(are_valid, is_valid_pivot(convert<typename Context::real>(given.view().get(k)),
                                               context.order()));
  });
  return context.all(are_valid);
}

/// A key whose maximum over a team finds exactly one row, the first of the largest, even among
/// NaNs. In double, the row displaces the last 9 bits, though never so that zero wins.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE std::int64_t pivot_key(V entry, int row) {
  constexpr std::int64_t row_mask = largest_order - 1;
  static_assert((largest_order & row_mask) == 0);
  const std::int64_t merit = magnitude_bits(pivot_merit(entry));
  const std::int64_t high =
      sizeof(part_of<V>) == 4 ? merit << 32 : most(merit & ~row_mask, merit > 0 ? row_mask + 1 : 0);
  return high | static_cast<unsigned>(row ^ (largest_order - 1));
}

PIVLET_HOST_DEVICE PIVLET_INLINE int row_of_key(std::int64_t key) {
  return static_cast<int>(~key & (largest_order - 1));
}

/// Divides by the pivot, or by 1 if it is zero: the column below is then all zeros, and stays so.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE divisor<V> pivot_divisor(V pivot) {
  return divisor<V>(select(is_zero(pivot), constant<V>(1), pivot));
}

template <class Context, class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::mask has_nonzero_diagonal(const Context& context,
                                                                             Matrix a) {
  typename Context::mask nonzero(true);
  context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    nonzero = both(nonzero, !is_zero(diagonal_at(context, a, i)));
  });
  return context.all(nonzero);
}

PIVLET_NAMESPACE_END
