// The singular value decomposition T = Q diag(s) P^H of a tall matrix: reflectors make it
// bidiagonal, and Golub and Kahan's QR iteration makes it diagonal (Golub and Van Loan,
// section 8.6).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"
#include "pivlet/detail/orthogonal/rotations.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

enum class wanted_vectors : std::uint8_t { none, right, both };

/// T has `dim::longer` rows, and `Count` columns.
template <class Context, wanted_vectors Wanted, int Count = dim::shorter>
class singular_system {
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  static constexpr bool has_q = Wanted == wanted_vectors::both;
  static constexpr bool has_p = Wanted != wanted_vectors::none;
  using q_shape = shape::lines<Count, dim::longer>;
  using p_shape = shape::lines<has_p ? Count : 1, Count>;
  using one_column = shape::lines<1, dim::longer>;
  using turns_shape = shape::vector<Count>;
  using band_type = band_matrix<Context, Count>;
  using reflectors_type = reflectors<Context, Count>;

 public:
  /// The lines of T, which become those of Q, but for the signs of `signed_value`.
  array_of<Context, V, q_shape> q;
  array_of<Context, V, p_shape> p;  // If real, a rotation.
  R unit;                           // Of `signed_value`.
  mask_of<R> is_q_mirror{false};    // For a real square.
  verdict<R> found;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, q_shape>() + shapes.array<V, p_shape>() + band_type::scratch(shapes) +
           (shapes.array<rotation<R>, turns_shape>() * 2 |
            (shapes.array<V, one_column>() + reflectors_type::scratch(shapes) * 2 +
             projection_scratch<V>(shapes)));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit singular_system(Context& context)
      : q(context.template array<V, q_shape>()),
        p(context.template array<V, p_shape>()),
        band_(context) {}

  /// Of an operand, or of its adjoint if that is the tall one. With all n columns, a wide operand
  /// gets rows of zeros instead.
  PIVLET_HOST_DEVICE PIVLET_INLINE singular_system(Context& context, int position)
      : singular_system(context) {
    const int count = extent_of<Count>(context);
    const int length = extent_of<dim::longer>(context);
    is_adjoint_ = count < context.order();
    if constexpr (Count == dim::n) pad_lines(context, lines_of(q), count, context.rows(), length);
    load_lines(context, context.template read<rectangle>(position).view(), lines_of(q), count,
               Count == dim::n ? context.rows() : length, is_adjoint_);
    compute(context);
  }

  /// From the lines of T.
  PIVLET_HOST_DEVICE PIVLET_INLINE void compute(const Context& context) {
    const R largest =
        normalise(context, lines_of(q), extent_of<Count>(context), extent_of<dim::longer>(context));
    unit = unit_of(largest);
    make_bidiagonal(context);
    const auto has_converged = make_diagonal(context, is_number(largest));
    found = judge_range(largest, value(0), has_converged);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R signed_value(int j) { return band_.d(j); }
  PIVLET_HOST_DEVICE PIVLET_INLINE R value(int j) { return opaque(magnitude(band_.d(j)) * unit); }

  // The operand is U diag(`signed_value`) V^H, where these are the lines of U and of V.
  PIVLET_HOST_DEVICE PIVLET_INLINE V* left_line(int j) { return is_adjoint_ ? &p(j) : &q(j); }
  PIVLET_HOST_DEVICE PIVLET_INLINE V* right_line(int j) { return is_adjoint_ ? &q(j) : &p(j); }

  // The same with `value`.
  PIVLET_HOST_DEVICE PIVLET_INLINE V left(int i, int j) {
    return without_signed_zero(
        select(band_.d(j) < constant<R>(0), -left_line(j)[i], left_line(j)[i]));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V right(int i, int j) {
    return without_signed_zero(right_line(j)[i]);
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE void make_bidiagonal(Context context) {
    const int count = extent_of<Count>(context);
    const int length = extent_of<dim::longer>(context);
    const auto line = lines_of(q);
    auto work = context.template array<V, one_column>();
    V* const v = &work(0);
    reflectors_type of_columns(context);
    reflectors_type of_rows(context);
    pad_lines(context, lines_of(p), has_p ? count : 1, count, count);
    context.repeat(0, count, [&](int k) PIVLET_INLINE_LAMBDA {
      const auto down = of_columns.make(context, k, line(k), k, length, v);
      of_columns.reflect(context, conjugate(down.tau), v, line, k + 1, count, k, length);
      V* const row = &p(has_p ? k : 0);
      context.for_each(k, count, [&](int j) PIVLET_INLINE_LAMBDA {
        row[j] = conjugate(line(j)[k]);
        if (j == k) band_.d(k) = down.beta;
      });
      context.sync();
      if (k + 1 == count) return;
      const auto across = of_rows.make(context, k, row, k + 1, count, v);
      by_one(context, [&]() PIVLET_INLINE_LAMBDA { band_.e(k) = across.beta; });
      reflect_rows(context, across.tau, v, k + 1);
    });
    by_one(context, [&]() PIVLET_INLINE_LAMBDA { band_.d(0) = band_.d(0) * of_rows.corner(); });
    is_q_mirror = of_columns.is_mirror;
    if constexpr (has_q) of_columns.template form<0>(context, line, count, length, v);
    if constexpr (has_p) of_rows.template form<1>(context, lines_of(p), count, count, v);
    context.sync();
  }

  /// Multiplies the rows and the columns from `head` on by I - `tau` v v^H, from the right.
  PIVLET_HOST_DEVICE PIVLET_INLINE void reflect_rows(const Context& context, V tau, const V* v,
                                                     int head) {
    const int count = extent_of<Count>(context);
    const auto line = lines_of(q);
    share_pieces(
        context, head, extent_of<dim::longer>(context),
        [&](int i, auto length) PIVLET_INLINE_LAMBDA {
          constexpr int width = decltype(length)::capacity;
          auto sums = collect<width>([](int /*k*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); });
          context.repeat(head, count, [&](int j) PIVLET_INLINE_LAMBDA {
            auto piece = load_piece<Context>(line(j) + i, length);
            for_each_of<width>([&](int k) PIVLET_INLINE_LAMBDA {
              sums[k] = add_product(piece[k], v[j], sums[k]);
            });
          });
          for_each_of<width>([&](int k) PIVLET_INLINE_LAMBDA { sums[k] = sums[k] * tau; });
          context.repeat(head, count, [&](int j) PIVLET_INLINE_LAMBDA {
            auto piece = load_piece<Context>(line(j) + i, length);
            const V weight = conjugate(v[j]);
            store_piece<Context>(line(j) + i, length, [&](int k) PIVLET_INLINE_LAMBDA {
              return multiply_subtract(sums[k], weight, piece[k]);
            });
          });
        });
    context.sync();
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> make_diagonal(Context context, mask_of<R> wanted) {
    auto of_q = context.template array<rotation<R>, turns_shape>();
    auto of_p = context.template array<rotation<R>, turns_shape>();
    const auto keep = [&]([[maybe_unused]] int i, [[maybe_unused]] rotation<R> left,
                          [[maybe_unused]] rotation<R> right) PIVLET_INLINE_LAMBDA {
      if constexpr (has_q) of_q(i) = left;
      if constexpr (has_p) of_p(i) = right;
    };
    const auto follow = [&]([[maybe_unused]] int first,
                            [[maybe_unused]] int last) PIVLET_INLINE_LAMBDA {
      [[maybe_unused]] const int length = extent_of<dim::longer>(context);
      [[maybe_unused]] const int count = extent_of<Count>(context);
      if constexpr (has_q && Context::is_parallel) {  // The members share the pieces of both.
        const int in_q = padded<Context>(length);
        share_pieces(context, 0, in_q + count, [&](int i, auto piece) PIVLET_INLINE_LAMBDA {
          // Offsets, since a choice between pointers hides that both are in shared memory.
          const bool is_q = i < in_q;
          const lines_in<V> line{q.data + (is_q ? 0 : static_cast<int>(p.data - q.data) - in_q),
                                 is_q ? q.row_stride : p.row_stride};
          rotate_piece(context, of_q.data + (is_q ? 0 : static_cast<int>(of_p.data - of_q.data)),
                       line, i, piece, first, last);
        });
      } else {
        if constexpr (has_q) rotate_lines(context, of_q.view(), lines_of(q), first, last, length);
        if constexpr (has_p) rotate_lines(context, of_p.view(), lines_of(p), first, last, count);
      }
    };
    wanted = band_.diagonalise(
        context, wanted,
        [&](int first, int last, R start)
            PIVLET_INLINE_LAMBDA { sweep(context, first, last, start, keep); },
        follow);
    band_.sort(
        context, [](R a, R b) PIVLET_INLINE_LAMBDA { return is_smaller(b, a); },
        [&](int i, rotation<R> turn) PIVLET_INLINE_LAMBDA { keep(i, turn, turn); }, follow);
    return wanted;
  }

  /// The smaller singular value of the last two rows.
  PIVLET_HOST_DEVICE PIVLET_INLINE R shift_at(int last) {
    const R a = magnitude(band_.d(last - 1));
    const R c = magnitude(band_.d(last));
    const R coupling = opaque(band_.e(last - 1) * band_.e(last - 1));
    const auto hypotenuse = [&](R side) PIVLET_INLINE_LAMBDA {
      const R square = opaque(multiply_add(side, side, coupling));
      return opaque(square * rough_reciprocal_root(square));
    };
    return opaque(opaque((a + a) * reciprocal_of_normal(hypotenuse(a + c) + hypotenuse(a - c))) *
                  c);
  }

  /// A negligible diagonal entry would stop the shift from reaching the bottom. Such a block gets
  /// Demmel and Kahan's sweep without a shift (1990), which moves that entry there.
  template <class Keep>
  PIVLET_HOST_DEVICE PIVLET_INLINE void sweep(const Context& context, int first, int last, R start,
                                              Keep keep) {
    auto& d = band_.d;
    auto& e = band_.e;
    // Without other lanes to wait for, `first` is `start`.
    constexpr bool is_alone = lane_traits<R>::lanes == 1 && !Context::is_unrolled;
    using mask = mask_of<R>;
    R smallest = magnitude(d(last));
    R largest = smallest;
    context.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA {
      const mask is_above = is_alone ? mask(false) : constant<R>(i) < start;
      smallest = select(either(is_above, is_smaller(smallest, d(i))), smallest, magnitude(d(i)));
      largest =
          select(is_above, largest, larger(largest, larger(magnitude(d(i)), magnitude(e(i)))));
    });
    const auto is_shifted = multiply_add(largest, R(+real_traits<T>::unit_roundoff),
                                         R(+band_type::smallest_entry)) < smallest;
    const R shift = shift_at(last);

    // Before `left` turns rows i - 1 and i, they are (upper, 0) and (x, y) in columns i and i + 1.
    rotation<R> left{constant<R>(1), constant<R>(0)};
    R upper = constant<R>(0);
    R x = d(first);
    const auto shifted_lead = [&]() PIVLET_INLINE_LAMBDA {
      return opaque(opaque(x - shift) * reciprocal_of_normal(x)) * opaque(x + shift);
    };
    const R opening = is_alone ? opaque(shifted_lead()) : x;
    context.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA {
      const R row = constant<R>(i);
      const mask is_inside = is_alone ? mask(i > first) : start < row;
      const mask is_active = is_alone ? mask(true) : !(row < start);
      const R y = e(i);
      const R above = left.first(upper, x);
      const R bulge = opaque(left.s * y);
      const R diagonal = left.second(upper, x);
      const R beside = opaque(left.c * y);
      const auto chases = both(is_inside, is_shifted);
      R lead = select(chases, above, x);
      const auto starts = both(both(is_active, !is_inside), is_shifted);
      if (is_alone || Context::is_unrolled || PIVLET_UNLIKELY(any(starts)))
        lead = select(starts, is_alone ? opening : shifted_lead(), lead);
      const auto right = rotation<R>::clearing(lead, select(chases, bulge, y), is_active);
      if (i > first) e(i - 1) = select(is_inside, right.first(above, bulge), e(i - 1));
      upper = select(is_shifted, right.second(diagonal, beside), constant<R>(0));
      const R pivot = right.first(diagonal, beside);
      const R below = opaque(right.s * d(i + 1));
      x = opaque(right.c * d(i + 1));
      left = rotation<R>::clearing(pivot, below, is_active);
      d(i) = left.first(pivot, below);
      keep(i, left, right);
    });
    e(last - 1) = select(start < constant<R>(last), left.first(upper, x), e(last - 1));
    d(last) = left.second(upper, x);
  }

  band_type band_;
  bool is_adjoint_ = false;
};

PIVLET_NAMESPACE_END
