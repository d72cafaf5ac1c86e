// The fast solver for least squares: modified Gram-Schmidt. That is Householder's QR of T under a
// block of zeros (Bjorck and Paige, 1992), and the damping's root goes on that block's diagonal.
//
// The result is exact for columns that are each moved by at most e times their length v_j. With
// h_j the length of row j of R^-1, and f the norm of R^-1 at unit columns, the drift e f sqrt(p)
// proves the rank full. To first order (Higham, chapters 20 and 21), the errors are then at most
//
//     fit:     e h_j (2 sum v_k |x_k| + (1 + f sqrt(p)) |r|)   in x_j, for the residual r;
//     spread:  e (2 + 3 f sqrt(p)) |R^-H c|                    in length.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/least_squares/panel.hpp"
#include "pivlet/detail/orthogonal/reflectors.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <class Context>
class gram_schmidt {
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = mask_of<R>;
  using traits = real_traits<T>;
  using all_columns = shape::lines<dim::shorter, dim::longer>;
  using square = shape::matrix<dim::shorter, dim::shorter>;
  using heads_shape = typename panel<Context>::short_shape;

  static constexpr int held_length = 256 / int{sizeof(V)};

  struct column_facts {
    R scale;        // The power of two that normalised it.
    R length;       // v_j.
    R inverse_row;  // h_j.
    R weight;       // Its reflector is I - weight u u^H.
  };

 public:
  /// Whether every result so far is proven accurate.
  mask has_result{true};

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, all_columns>() + shapes.array<V, square>() +
           shapes.array<column_facts, shape::vector<dim::shorter>>() +
           shapes.array<V, heads_shape>() + shapes.per_rhs<R>() + projection_scratch<V>(shapes);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE gram_schmidt(Context& context, int position)
      : columns_(context.template array<V, all_columns>()),
        triangles_(context.template array<V, square>()),
        facts_(context.template array<column_facts, shape::vector<dim::shorter>>()),
        heads_(context.template array<V, heads_shape>()),
        sizes_(context.template per_rhs<R>()) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    const R damping = context.damping().absolute;
    root_damping_ = constant<R>(0);
    if (any(!is_zero(damping))) {  // Fast math would read a subnormal one as zero.
      has_result = either(is_zero(damping), damping > R(+traits::smallest_normal));
      root_damping_ = opaque(square_root(magnitude(damping)));
    }
    load_lines(context, context.template read<rectangle>(position).view(), lines_of(columns_), p,
               length, is_wide(context));
    running_largest<R> largest_scale;
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      const R scale = reciprocal_of_power(
          unit_of(larger_magnitude(largest_in(context, &columns_(j), length), root_damping_)));
      rescale(context, &columns_(j), length, scale);
      facts_(j).scale = scale;
      largest_scale.add(scale);
    });
    largest_scale_ = context.largest_of(largest_scale.value());
    if constexpr (!Context::is_parallel) sweep<true>(context, {}, 0);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE R scale(int j) { return facts_(j).scale; }

  template <bool KeepsResidual, class Source>
  PIVLET_HOST_DEVICE PIVLET_INLINE void fit(const Context& context, Source b, int width,
                                            panel<Context>& work) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    const auto line = lines_of(work.longs);
    load_lines(context, b, line, width, length);
    context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
      sizes_(c) = largest_in(context, line(c), length);
      rescale(context, line(c), length, reciprocal_of_power(unit_of(sizes_(c))));
    });
    context.sync();
    sweep<Context::is_parallel>(context, line, width);
    multiply_by_inverse(context, width, work);

    mask holds(true);
    context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
      const R unit = unit_of(sizes_(c));
      R terms = (constant<R>(1) + magnification_) *
                square_root(squared_length(context, line(c), 0, length));
      running_largest<R> largest;
      context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
        terms =
            multiply_add(facts_(j).length + facts_(j).length, magnitude(work.shorts(c, j)), terms);
        const V unscaled = opaque(work.shorts(c, j) * scale(j));
        largest.add(exact_size(unscaled));
        work.shorts(c, j) = opaque(unscaled * unit);
      });
      const R error = opaque(opaque(backward_error_ + flushed(reciprocal_of_power(unit))) * terms) *
                      largest_row_;
      holds = both(holds, either(is_zero(sizes_(c)), is_accurate(error, largest.value(), unit)));
    });
    has_result = both(has_result, context.all(holds));
    if constexpr (KeepsResidual) sweep_back<false>(context, line, width);
  }

  template <bool KeepsMultipliers, class Source>
  PIVLET_HOST_DEVICE PIVLET_INLINE void spread(const Context& context, Source given, int width,
                                               panel<Context>& work) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    const auto line = lines_of(work.longs);
    if constexpr (Context::is_parallel) sweep<true>(context, line, 0);
    pad_lines(context, line, width, 0, length);
    mask holds(true);
    context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
      const auto scaled = [&](int j)
                              PIVLET_INLINE_LAMBDA { return opaque(given.get(j, c) * scale(j)); };
      const auto is_given_zero = is_zero(largest_in_turn(
          context, p, [&](int j) PIVLET_INLINE_LAMBDA { return exact_size(given.get(j, c)); }));
      sizes_(c) = largest_in_turn(
          context, p, [&](int j) PIVLET_INLINE_LAMBDA { return exact_size(scaled(j)); });
      holds = both(holds, either(is_given_zero, !is_zero(sizes_(c))));
      const R shrink = reciprocal_of_power(unit_of(sizes_(c)));
      context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
        V sum = opaque(scaled(j) * shrink);
        context.repeat(0, j, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(conjugate(triangles_(j, k)), heads_(c, k), sum);
        });
        heads_(c, j) = sum * over_diagonal(j);
      });
    });
    context.sync();
    if constexpr (KeepsMultipliers) multiply_by_inverse(context, width, work);
    sweep_back<true>(context, line, width);

    context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
      const R unit = unit_of(sizes_(c));
      R square_sum = constant<R>(0);
      context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
        square_sum = add_squared_modulus(heads_(c, j), square_sum);
        if constexpr (KeepsMultipliers) work.shorts(c, j) = opaque(work.shorts(c, j) * unit);
      });
      const R lost =
          flushed(opaque(larger(largest_scale_, constant<R>(1)) * reciprocal_of_power(unit)));
      const R error = opaque((backward_error_ + lost) *
                             multiply_add(constant<R>(3), magnification_, constant<R>(2)) *
                             square_root(square_sum));
      const R largest = largest_in(context, line(c), length);
      holds = both(holds, either(is_zero(sizes_(c)), is_accurate(error, largest, unit)));
      rescale(context, line(c), length, unit);
    });
    has_result = both(has_result, context.all(holds));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE R over_diagonal(int j) { return real_part(triangles_(j, j)); }

  /// What a line loses, once it is scaled, if fast math reads its subnormal entries as zero.
  PIVLET_HOST_DEVICE PIVLET_INLINE static R flushed(R scale) {
    return opaque(scale * R(32 * traits::smallest_normal));
  }

  /// The result is `unit` times one whose largest entry is `largest`.
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask is_accurate(R error, R largest, R unit) {
    const R floor(1024 * traits::smallest_normal);
    const R result = opaque(largest * unit);
    return both(both(is_smaller(opaque(error), largest * R(T{largest_error})),
                     is_far_from_overflow(result)),
                both(is_smaller(floor, largest), is_smaller(floor, result)));
  }

  struct reflector {
    R over_length;
    R weight;
  };

  /// From the squared length that is left of column k.
  PIVLET_HOST_DEVICE PIVLET_INLINE reflector make_reflector(const Context& context, int k,
                                                            R square_sum) {
    const R head = opaque(root_damping_ * scale(k));
    square_sum = opaque(multiply_add(head, head, square_sum));
    const R over_length = reciprocal_root(square_sum);
    const R weight =
        reciprocal_of_normal(opaque(multiply_add(square_sum * over_length, head, square_sum)));
    by_one(context, [&]() PIVLET_INLINE_LAMBDA {
      triangles_(k, k) = from_real<V>(over_length);
      facts_(k).weight = weight;
      facts_(k).length = square_sum;
    });
    return {over_length, weight};
  }

  /// Applies each reflector to the right-hand sides. If it `MayFactor`, the first call makes them,
  /// and a team then takes the columns and the right-hand sides together.
  template <bool MayFactor>
  PIVLET_HOST_DEVICE PIVLET_INLINE void sweep(const Context& context, lines_in<V> rhs, int width) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    const bool is_first = MayFactor && !is_factored_;
    bool factors = is_first;
    if constexpr (is_lockstep<Context>) {
      if (factors && p <= context.size() && length <= held_length) {
        factor_in_registers(context, width == 1 ? rhs(0) : nullptr);
        factors = false;
        if (width == 1) width = 0;
      }
    }
    const auto column = lines_of(columns_);
    const auto is_column = [&](int j) PIVLET_INLINE_LAMBDA {
      return MayFactor && (!Context::is_parallel || j < p);
    };
    const auto step = [&](int k) PIVLET_INLINE_LAMBDA {
      const reflector made =
          factors ? make_reflector(context, k, squared_length(context, column(k), 0, length))
                  : reflector{over_diagonal(k), facts_(k).weight};
      project(
          context, column(k),
          [&](int j) PIVLET_INLINE_LAMBDA { return is_column(j) ? column(j) : rhs(j - p); },
          factors ? k + 1 : p, p + width, 0, length,
          [&](int j, V product) PIVLET_INLINE_LAMBDA {
            (is_column(j) ? triangles_(j, k) : heads_(j - p, k)) = product * made.over_length;
            return product * made.weight;
          });
    };
    if (factors || width > 0) context.repeat(0, p, step);
    if (is_first) prove_rank(context);
    is_factored_ = true;
  }

  /// The same sums, with line j in the registers of member j - 1. Line p is `rhs`, unless that is
  /// null.
  PIVLET_DEVICE PIVLET_INLINE void factor_in_registers(const Context& context, V* rhs) {
    constexpr int step = piece_length<Context>;
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    const int j = context.rank() + 1;
    const bool has_line = j < p || (j == p && rhs != nullptr);
    V* const line = j < p ? &columns_(j) : has_line ? rhs : &columns_(0);
    few<V, step> own[held_length / step];
    const auto for_each_piece = [&](auto visit) PIVLET_INLINE_LAMBDA {
      for_each_of<held_length / step>([&](int i) PIVLET_INLINE_LAMBDA {
        if (i * step < length) visit(own[i], i * step);
      });
    };
    const auto piece_at = [](V * start) PIVLET_INLINE_LAMBDA -> auto& {
      return *reinterpret_cast<few<V, step>*>(start);
    };
    for_each_piece([&](auto& piece, int i) PIVLET_INLINE_LAMBDA { piece = piece_at(line + i); });
    PIVLET_ROLLED
    for (int k = 0; k < p; ++k) {
      V* const v = &columns_(k);
      V product = constant<V>(0);
      for_each_piece([&](auto& piece, int i) PIVLET_INLINE_LAMBDA {
        auto left = piece_at(v + i);
        for_each_of<step>([&](int e) PIVLET_INLINE_LAMBDA {
          product = add_product(conjugate(left[e]), piece[e], product);
        });
      });
      const reflector made = make_reflector(
          context, k,
          k == 0 ? squared_length(context, v, 0, length) : context.from(k - 1, real_part(product)));
      if (has_line && j > k) (j < p ? triangles_(j, k) : heads_(0, k)) = product * made.over_length;
      const V multiple = product * made.weight;
      for_each_piece([&](auto& piece, int i) PIVLET_INLINE_LAMBDA {
        auto left = piece_at(v + i);
        for_each_of<step>([&](int e) PIVLET_INLINE_LAMBDA {
          piece[e] = multiply_subtract(left[e], multiple, piece[e]);
        });
      });
      if (has_line && j == k + 1)
        for_each_piece([&](auto& piece, int i)
                           PIVLET_INLINE_LAMBDA { piece_at(line + i) = piece; });
      context.sync();
    }
  }

  /// Applies the reflectors in reverse. That adds Q times the heads, if they are `Wanted`;
  /// otherwise it completes a residual, in the caller's units.
  template <bool Wanted>
  PIVLET_HOST_DEVICE PIVLET_INLINE void sweep_back(const Context& context, lines_in<V> rhs,
                                                   int width) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    context.repeat(0, p, [&](int done) PIVLET_INLINE_LAMBDA {
      const int k = p - 1 - done;
      project(context, &columns_(k), rhs, 0, width, 0, length,
              [&](int c, V product) PIVLET_INLINE_LAMBDA {
                return Wanted ? product * facts_(k).weight + -(heads_(c, k) * over_diagonal(k))
                              : product * facts_(k).weight;
              });
    });
    if constexpr (!Wanted) {
      context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
        rescale(context, rhs(c), length, unit_of(sizes_(c)));
      });
      context.sync();
    }
  }

  /// Ends with a `sync`.
  PIVLET_HOST_DEVICE PIVLET_INLINE void multiply_by_inverse(const Context& context, int width,
                                                            panel<Context>& work) {
    const int p = extent_of<dim::shorter>(context);
    context.for_each_entry(width, p, [&](int c, int i) PIVLET_INLINE_LAMBDA {
      V sum = constant<V>(0);
      context.repeat(i, p, [&](int j) PIVLET_INLINE_LAMBDA {
        sum = add_product(triangles_(i, j), heads_(c, j), sum);
      });
      work.shorts(c, i) = opaque(sum);
    });
    context.sync();
  }

  /// Inverts R by rows, which leaves a small residual on the side that `fit` needs. Then it calls
  /// `finish(i, square)` with each row's squared length.
  template <class Finish>
  PIVLET_HOST_DEVICE PIVLET_INLINE void invert(const Context& context, Finish finish) {
    const int p = extent_of<dim::shorter>(context);
    if constexpr (is_lockstep<Context>) {
      if (p <= context.size() && p <= held_length / 2) {  // The same sums, in registers.
        const int i = context.rank();
        V row[held_length / 2] = {};
        R square_sum = constant<R>(0);
        for_each_of<held_length / 2>([&](int j) PIVLET_INLINE_LAMBDA {
          if (j >= p) return;
          V sum = constant<V>(j == i ? 1 : 0);
          for_each_of<held_length / 2>([&](int k) PIVLET_INLINE_LAMBDA {
            if (k < j) sum = multiply_subtract(row[k], triangles_(j, k), sum);
          });
          row[j] = sum * over_diagonal(j);
          square_sum = add_squared_modulus(row[j], square_sum);
        });
        context.sync();
        for_each_of<held_length / 2>([&](int j) PIVLET_INLINE_LAMBDA {
          if (i < j && j < p) triangles_(i, j) = row[j];
        });
        context.sync();
        if (i < p) finish(i, square_sum);
        return;
      }
    }
    context.repeat(1, p, [&](int j) PIVLET_INLINE_LAMBDA {
      context.for_each(0, j, [&](int i) PIVLET_INLINE_LAMBDA {
        V sum = constant<V>(0);
        context.repeat(i, j, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(triangles_(i, k), triangles_(j, k), sum);
        });
        triangles_(i, j) = sum * over_diagonal(j);
      });
    });
    context.for_each(0, p, [&](int i) PIVLET_INLINE_LAMBDA {
      R square_sum = constant<R>(0);
      context.repeat(i, p, [&](int j) PIVLET_INLINE_LAMBDA {
        square_sum = add_squared_modulus(triangles_(i, j), square_sum);
      });
      finish(i, square_sum);
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void prove_rank(const Context& context) {
    const int p = extent_of<dim::shorter>(context);
    const int length = extent_of<dim::longer>(context);
    invert(context, [&](int i, R of_row) PIVLET_INLINE_LAMBDA {
      R of_column = facts_(i).length;
      context.repeat(0, i, [&](int k) PIVLET_INLINE_LAMBDA {
        of_column = add_squared_modulus(triangles_(i, k), of_column);
      });
      facts_(i).length = opaque(of_column * rough_reciprocal_root(of_column));
      facts_(i).inverse_row = opaque(of_row * rough_reciprocal_root(of_row));
    });
    context.sync();
    // With unit columns, the squared singular values add up to p. So those of the inverse, but for
    // its largest, add up to at least p - 2.
    R square_norm = constant<R>(0);
    running_largest<R> largest_row;
    context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      square_norm =
          add_squared_modulus(opaque(facts_(j).length * facts_(j).inverse_row), square_norm);
      largest_row.add(opaque(facts_(j).inverse_row * scale(j)));
    });
    largest_row_ = largest_row.value();
    magnification_ = opaque(square_root(
        multiply_add(square_norm, constant<R>(1.01), constant<R>(2 - p)) * constant<R>(p)));

    // The steps' sums err along nearly orthogonal directions, and their other roundings anywhere.
    const T in_sum = static_cast<T>(least(length, +block_length) + blocks_in(length) + 2);
    const T roundings = 2 * (square_root(static_cast<T>(p)) + 1) * in_sum + static_cast<T>(8 * p);
    backward_error_ =
        R((is_complex<V> ? 2 : 1) * roundings * traits::unit_roundoff) + flushed(largest_scale_);
    has_result =
        both(has_result, is_smaller(opaque(backward_error_ * magnification_), R(T{largest_drift})));
  }

  array_of<Context, V, all_columns> columns_;
  /// R^T below the diagonal, and R^-1 on and above it.
  array_of<Context, V, square> triangles_;
  array_of<Context, column_facts, shape::vector<dim::shorter>> facts_;
  array_of<Context, V, heads_shape> heads_;  // Each right-hand side in the basis Q.
  per_rhs_of<Context, R> sizes_;
  R root_damping_;
  R largest_scale_;
  R largest_row_ = constant<R>(0);     // Of R^-1, in the caller's units.
  R magnification_ = constant<R>(0);   // f sqrt(p).
  R backward_error_ = constant<R>(0);  // e.
  bool is_factored_ = false;
};

PIVLET_NAMESPACE_END
