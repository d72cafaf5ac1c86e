// What the QR iterations on a tridiagonal and on a bidiagonal matrix share: sweeps of plane
// rotations, which deflate from the bottom (Golub and Van Loan, sections 8.3 and 8.6).
//
// SIMD lanes work on the same row until all have finished it. A lane that has nothing to do gets
// exact identities, so its neighbours change none of its bits but the signs of zeros.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/reflectors.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// It takes (x, y) to (c x + s y, c y - s x).
template <class R>
struct alignas(2 * sizeof(R) <= 16 ? 2 * sizeof(R) : alignof(R)) rotation {
  R c;
  R s;

  /// The one that takes y to zero, or the identity unless it is `wanted`.
  PIVLET_HOST_DEVICE PIVLET_INLINE static rotation clearing(R x, R y, mask_of<R> wanted) {
    const R square = opaque(multiply_add(x, x, y * y));
    const R scale = reciprocal_root(square);
    wanted = both(wanted, is_smaller(R(+negligible_square<scalar_of<R>>), square));
    return {select(wanted, x * scale, constant<R>(1)), select(wanted, y * scale, constant<R>(0))};
  }

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE V first(V x, V y) const {
    if constexpr (is_complex<V>) {
      return {first(x.re, y.re), first(x.im, y.im)};
    } else {
      return multiply_add(c, x, s * y);
    }
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE V second(V x, V y) const {
    if constexpr (is_complex<V>) {
      return {second(x.re, y.re), second(x.im, y.im)};
    } else {
      return multiply_subtract(s, x, c * y);
    }
  }
};

/// Applies `turns(j)` to lines j and j + 1, for j from `first` up to `last`, in the piece at i.
template <class Context, class V, class R, int Length>
PIVLET_HOST_DEVICE PIVLET_INLINE void rotate_piece(const Context& context, const rotation<R>* turns,
                                                   lines_in<V> line, int i,
                                                   fixed_extent<Length> length, int first,
                                                   int last) {
  V* place = line(first) + i;
  auto carried = load_piece<Context>(place, length);
  context.repeat(first, last, [&](int j) PIVLET_INLINE_LAMBDA {
    const rotation<R> turn = turns[j];
    auto next = load_piece<Context>(place + line.pitch, length);
    store_piece<Context>(
        place, length, [&](int k) PIVLET_INLINE_LAMBDA { return turn.first(carried[k], next[k]); });
    carried = collect<Length>(
        [&](int k) PIVLET_INLINE_LAMBDA { return turn.second(carried[k], next[k]); });
    place += line.pitch;
  });
  store_piece<Context>(place, length, [&](int k) PIVLET_INLINE_LAMBDA { return carried[k]; });
}

template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void rotate_lines(const Context& context,
                                                   array_view<rotation<R>> turns, lines_in<V> line,
                                                   int first, int last, int length) {
  share_pieces(context, 0, length, [&](int i, auto piece) PIVLET_INLINE_LAMBDA {
    rotate_piece(context, turns.data, line, i, piece, first, last);
  });
}

/// Makes every zero positive.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V without_signed_zero(V value) {
  if constexpr (lane_traits<part_of<V>>::lanes == 1) return value;
  return opaque(value) + opaque(constant<V>(0));
}

/// The diagonal d, and the band e beside it, of a normalised real matrix of order `Order`.
template <class Context, int Order>
class band_matrix {
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = mask_of<R>;

  /// At first an entry of e must be negligible beside its neighbours, which keeps the small values
  /// of a graded matrix. After so many sweeps for one row, beside the whole matrix will do.
  static constexpr int patient_sweeps = 4;
  /// Between values that are equal but for rounding, a shift's own error can keep an entry of a few
  /// roundoffs for ever. After twice as many sweeps, this many will do; LAPACK allows as much at
  /// once.
  static constexpr T stalled_roundoffs = 16;
  static constexpr int most_sweeps = 60;

 public:
  /// Its square is not negligible, nor does a quotient by it overflow when squared.
  static constexpr T smallest_entry = static_cast<T>(sizeof(T) == 4 ? 0x1p-42 : 0x1p-470);

  array_of<Context, R, shape::vector<Order>> d;
  array_of<Context, R, shape::vector<Order>> e;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<R, shape::vector<Order>>() * 2;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit band_matrix(Context& context)
      : d(context.template array<R, shape::vector<Order>>()),
        e(context.template array<R, shape::vector<Order>>()) {}

  /// One member calls `sweep(first, last, start)`, and then all call `follow(first, last)`, until e
  /// is negligible. Each lane's unreduced block is from row `start` to `last`, and no `start` is
  /// before `first`. Returns which of the `wanted` lanes converged.
  template <class Sweep, class Follow>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask diagonalise(const Context& context, mask wanted,
                                                    Sweep sweep, Follow follow) {
    const int n = extent_of<Order>(context);
    context.repeat(1, n, [&](int done) PIVLET_INLINE_LAMBDA {
      const int last = n - done;
      PIVLET_ROLLED
      for (int sweeps = 0;; ++sweeps) {
        const R floor(sweeps < patient_sweeps ? +smallest_entry : +real_traits<T>::unit_roundoff);
        const R share((sweeps < 2 * patient_sweeps ? 1 : +stalled_roundoffs) *
                      real_traits<T>::unit_roundoff);
        const mask is_open = both(wanted, couples(last - 1, share, floor));
        if (sweeps == most_sweeps) wanted = both(wanted, !is_open);
        if (sweeps == most_sweeps || !any(context, is_open)) break;
        R start = constant<R>(0);
        context.for_each(1, last, [&](int i) PIVLET_INLINE_LAMBDA {
          start = select(couples(i - 1, share, floor), start, constant<R>(i));
        });
        if constexpr (Context::is_parallel) start = context.largest_of(start);
        start = select(is_open, start, constant<R>(last));
        const int first = Context::is_unrolled ? 0 : lowest(start);
        by_leader(context, [&]() PIVLET_INLINE_LAMBDA { sweep(first, last, start); });
        follow(first, last);
      }
    });
    return wanted;
  }

  /// Sorts d by exchanges of neighbours. Each is a quarter turn, which `keep(i, turn)` gets, so the
  /// vectors' determinant stays.
  template <class ComesFirst, class Keep, class Follow>
  PIVLET_HOST_DEVICE PIVLET_INLINE void sort(const Context& context, ComesFirst comes_first,
                                             Keep keep, Follow follow) {
    const int n = extent_of<Order>(context);
    context.repeat(1, n, [&](int done) PIVLET_INLINE_LAMBDA {
      const int last = n - done;
      by_leader(context, [&]() PIVLET_INLINE_LAMBDA {
        R carried = d(0);
        context.repeat(0, last, [&](int i) PIVLET_INLINE_LAMBDA {
          const R next = d(i + 1);
          const mask exchanges = comes_first(next, carried);
          d(i) = select(exchanges, next, carried);
          carried = select(exchanges, carried, next);
          const R s = select(exchanges, constant<R>(1), constant<R>(0));
          keep(i, rotation<R>{constant<R>(1) - s, s});
        });
        d(last) = carried;
      });
      follow(0, last);
    });
    context.sync();
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE mask couples(int i, R share, R floor) {
    return magnitude(e(i)) > multiply_add(share, magnitude(d(i)) + magnitude(d(i + 1)), floor);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE static int lowest(R rows) {
    T found = lane_of(rows, 0);
    for (int lane = 1; lane < lane_traits<R>::lanes; ++lane)
      found = least(found, lane_of(rows, lane));
    return static_cast<int>(found);
  }

  template <class Step>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void by_leader(const Context& context, Step step) {
    context.sync();
    by_one(context, step);
    context.sync();
  }
};

PIVLET_NAMESPACE_END
