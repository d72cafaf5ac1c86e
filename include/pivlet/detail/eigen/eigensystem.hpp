// The eigenvalues and eigenvectors of a Hermitian matrix: reflectors make it tridiagonal, and the
// implicit QR iteration with Wilkinson's shift makes it diagonal (Golub and Van Loan, section 8.3).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"
#include "pivlet/detail/orthogonal/rotations.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <class Context, bool HasVectors>
class eigensystem {
  using V = typename Context::value;
  using R = typename Context::real;
  using all_columns = shape::lines<dim::n, dim::n>;
  using two_columns = shape::lines<2, dim::n>;
  using band_type = band_matrix<Context, dim::n>;
  using reflectors_type = reflectors<Context, dim::n>;

 public:
  verdict<R> found;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, all_columns>() + band_type::scratch(shapes) +
           (shapes.column<rotation<R>>() |
            (shapes.array<V, two_columns>() + reflectors_type::scratch(shapes) +
             projection_scratch<V>(shapes)));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE eigensystem(Context& context, int position)
      : columns_(context.template array<V, all_columns>()), band_(context) {
    const int n = context.order();
    // The rows are the columns of the conjugate, whose vectors are the conjugates.
    load_hermitian(context, position, columns_);
    pad_lines(context, lines_of(columns_), n, n, n);
    const R largest = normalise(context, lines_of(columns_), n, n);
    unit_ = unit_of(largest);
    make_tridiagonal(context);
    const auto has_converged = make_diagonal(context, is_number(largest));
    found = judge_range(largest, larger_magnitude(value(0), value(n - 1)), has_converged);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R value(int j) {
    return without_signed_zero(opaque(band_.d(j) * unit_));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V vector_entry(int i, int j) {
    return without_signed_zero(conjugate(columns_(j, i)));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE void make_tridiagonal(Context context) {
    const int n = context.order();
    const auto line = lines_of(columns_);
    auto work = context.template array<V, two_columns>();
    V* const v = &work(0);
    V* const y = &work(1);
    reflectors_type q(context);
    context.repeat(1, n, [&](int head) PIVLET_INLINE_LAMBDA {
      const auto made = q.make(context, head - 1, line(head - 1), head, n, v);
      context.for_each(piece_start<Context>(head), padded<Context>(n),
                       [&](int i) PIVLET_INLINE_LAMBDA {
                         if (i == head) band_.e(head - 1) = made.beta;
                         if (i < head || i >= n) y[i] = constant<V>(0);
                       });
      share_lines(context, head, n, [&](int j, auto few_lines) PIVLET_INLINE_LAMBDA {
        constexpr int count = decltype(few_lines)::capacity;
        auto sums = products(
            context, v, collect<count>([&](int c) PIVLET_INLINE_LAMBDA { return line(j + c); }),
            head, n);
        for_each_of<count>([&](int c)
                               PIVLET_INLINE_LAMBDA { y[j + c] = made.tau * conjugate(sums[c]); });
      });
      context.sync();
      subtract_pair(context, v, y, real_part(made.tau * products<1>(context, y, {{v}}, head, n)[0]),
                    head);
    });
    context.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      band_.d(j) = real_part(line(j)[j]);
      if (j == 0 && n > 1) band_.e(0) = band_.e(0) * q.corner();
    });
    context.sync();
    if constexpr (HasVectors) q.template form<1>(context, line, n, n, v);
  }

  /// With y = tau A v, H^H A H is A - y v^H - v (y - `overlap` v)^H.
  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_pair(const Context& context, const V* v,
                                                      const V* y, R overlap, int head) {
    const int n = context.order();
    const auto line = lines_of(columns_);
    share_lines(context, head, n, [&](int j, auto few_lines) PIVLET_INLINE_LAMBDA {
      constexpr int count = decltype(few_lines)::capacity;
      auto of_y = collect<count>([&](int c) PIVLET_INLINE_LAMBDA { return conjugate(v[j + c]); });
      auto of_v = collect<count>(
          [&](int c) PIVLET_INLINE_LAMBDA { return conjugate(y[j + c] + -(v[j + c] * overlap)); });
      walk(context, head, n, [&](int i, auto length) PIVLET_INLINE_LAMBDA {
        auto from_v = load_piece<Context>(v + i, length);
        auto from_y = load_piece<Context>(y + i, length);
        for_each_of<count>([&](int c) PIVLET_INLINE_LAMBDA {
          auto piece = load_piece<Context>(line(j + c) + i, length);
          store_piece<Context>(line(j + c) + i, length, [&](int k) PIVLET_INLINE_LAMBDA {
            return multiply_subtract(from_v[k], of_v[c],
                                     multiply_subtract(from_y[k], of_y[c], piece[k]));
          });
        });
      });
    });
    context.sync();
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> make_diagonal(Context context, mask_of<R> wanted) {
    auto turns = context.template column<rotation<R>>();
    const auto keep = [&]([[maybe_unused]] int i, [[maybe_unused]] rotation<R> turn)
                          PIVLET_INLINE_LAMBDA {
                            if constexpr (HasVectors) turns(i) = turn;
                          };
    const auto follow = [&]([[maybe_unused]] int first,
                            [[maybe_unused]] int last) PIVLET_INLINE_LAMBDA {
      if constexpr (HasVectors)
        rotate_lines(context, turns.view(), lines_of(columns_), first, last, context.order());
    };
    wanted = band_.diagonalise(
        context, wanted,
        [&](int first, int last, R start)
            PIVLET_INLINE_LAMBDA { sweep(context, first, last, start, keep); },
        follow);
    band_.sort(
        context, [](R a, R b) PIVLET_INLINE_LAMBDA { return a < b; }, keep, follow);
    return wanted;
  }

  /// The recurrence is that of Martin and Wilkinson's implicit QL algorithm (1968), upside down.
  template <class Keep>
  PIVLET_HOST_DEVICE PIVLET_INLINE void sweep(const Context& context, int first, int last, R start,
                                              Keep keep) {
    auto& d = band_.d;
    auto& e = band_.e;
    const R half_gap = (d(last - 1) - d(last)) * constant<R>(0.5);
    const R coupling = opaque(e(last - 1) * e(last - 1));
    const R square = opaque(multiply_add(half_gap, half_gap, coupling));
    const R radius = square * rough_reciprocal_root(square);
    const R shift = opaque(multiply_subtract(
        coupling,
        reciprocal_of_normal(opaque(half_gap + select(half_gap < constant<R>(0), -radius, radius))),
        d(last)));

    rotation<R> turn{constant<R>(1), constant<R>(0)};
    R lead = constant<R>(0);   // What the bulge is turned into.
    R moved = constant<R>(0);  // From the next diagonal entry to this one.
    context.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA {
      const R row = constant<R>(i);
      const auto is_inside = start < row;
      const R bulge = select(is_inside, turn.s * e(i), e(i));
      const R side = opaque(turn.c * e(i));
      lead = select(is_inside, lead, d(i) - shift);
      turn = rotation<R>::clearing(lead, bulge, !(row < start));
      if (i > first) e(i - 1) = select(is_inside, turn.first(lead, bulge), e(i - 1));
      const R entry = opaque(d(i) - moved);
      const R change = opaque(multiply_add(d(i + 1) - entry, turn.s, (turn.c + turn.c) * side));
      moved = opaque(turn.s * change);
      d(i) = entry + moved;
      lead = multiply_add(turn.c, change, -side);
      keep(i, turn);
    });
    d(last) = d(last) - moved;
    e(last - 1) = select(start < constant<R>(last), lead, e(last - 1));
  }

  array_of<Context, V, all_columns> columns_;
  band_type band_;
  R unit_;
};

PIVLET_NAMESPACE_END
