// Least squares and the pseudo-inverse at a numerical rank, from the singular value decomposition.
//
// With s the last value that is kept, and a gap below it, an error of e in A moves the solution by
// about e (2 |x| + |r| / s) / gap, and the pseudo-inverse by 3 e / (s gap) (Hansen, "The truncated
// SVD as a method for regularization", 1987). e is an estimate here, and not a bound.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/least_squares/panel.hpp"
#include "pivlet/detail/svd/singular_system.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <class Context>
struct truncated_system {
  using R = typename Context::real;
  using T = scalar_of<R>;
  using system_type = singular_system<Context, wanted_vectors::both>;

  /// Of an error's estimate, over the result's norm.
  static constexpr T largest_estimate = T{1} / 64;

  array_of<Context, R, shape::vector<dim::shorter>> over_values;  // 0 for those that are dropped.
  system_type system;
  R rank = constant<R>(0);
  R over_last = constant<R>(0);  // 1 / s.
  R drift = constant<R>(0);      // e / gap.

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<R, shape::vector<dim::shorter>>() + system_type::scratch(shapes);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE truncated_system(Context& context, int position)
      : over_values(context.template array<R, shape::vector<dim::shorter>>()),
        system(context, position) {
    const int p = extent_of<dim::shorter>(context);
    const auto length = static_cast<T>(extent_of<dim::longer>(context));
    const T tolerance = context.options().has(option::rank_tolerance)
                            ? static_cast<T>(context.options().threshold)
                            : 2 * length * real_traits<T>::unit_roundoff;
    const R largest = magnitude(system.signed_value(0));
    const auto is_kept = [&](int j) PIVLET_INLINE_LAMBDA {
      return is_smaller(multiply_add(largest, R(tolerance), R(+real_traits<T>::smallest_safe)),
                        system.signed_value(j));
    };
    R last = constant<R>(1);
    R next = constant<R>(0);
    context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      rank = rank + select(is_kept(j), constant<R>(1), constant<R>(0));
      last = select(is_kept(j), magnitude(system.signed_value(j)), last);
      next = select(is_kept(j), next, larger_magnitude(next, system.signed_value(j)));
    });
    over_last = select(is_zero(rank), constant<R>(0), reciprocal_of_normal(last));
    drift = select(is_zero(rank), constant<R>(0),
                   opaque(largest * R(8 * square_root(length) * real_traits<T>::unit_roundoff)) *
                       reciprocal(opaque(last - next)));
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      over_values(j) =
          opaque(select(is_kept(j), reciprocal_of_normal(system.signed_value(j)), constant<R>(0)));
    });
    context.sync();
  }

  /// A's singular values may overflow where the result does not.
  PIVLET_HOST_DEVICE PIVLET_INLINE verdict<R> judge(R input, R result, mask_of<R> is_in_range,
                                                    mask_of<R> is_accurate) const {
    verdict<R> found;
    found.require(both(is_number(input), !system.found.is(status::non_finite)), status::non_finite);
    found.require(!system.found.is(status::not_converged), status::not_converged);
    found.require(is_number(result), status::singular);
    found.require(both(both(is_in_range, is_accurate), !system.found.is(status::ill_conditioned)),
                  status::ill_conditioned);
    return found;
  }

  /// Whether a result that is `scaled` before its units are restored keeps its digits.
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<R> keeps_digits(R scaled, R result) {
    return either(is_zero(scaled), is_smaller(R(64 * real_traits<T>::smallest_normal), result));
  }
};

PIVLET_NAMESPACE_END

PIVLET_NAMESPACE_BEGIN(detail)

struct truncated_defaults : decomposition_defaults {
  static constexpr unsigned options = decomposition_defaults::options | option::rank_tolerance;
  static constexpr int register_bytes = 144;
};

struct truncated_least_squares_operation : truncated_defaults {
  using b_shape = shape::columns<dim::m>;
  using x_shape = shape::columns<dim::n>;
  using residuals_shape = shape::lines<dim::k, dim::m>;
  using heads_shape = shape::matrix<dim::k, dim::shorter>;
  enum { a, b, x, ranks };
  using operands =
      operand_list<in<orthogonal::rectangle>, in<b_shape>, out<x_shape>, out<shape::count>>;
  static constexpr const char* names[] = {"a", "b", "x", "ranks"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return orthogonal::truncated_system<sizing_context<S>>::scratch(shapes) +
           shapes.array<S, residuals_shape>() + shapes.array<S, heads_shape>() +
           shapes.array<S, x_shape>() + shapes.per_rhs<real_for<S>>();
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int m = context.rows();
    const int n = context.order();
    const int p = least(m, n);
    orthogonal::truncated_system<Context> of_a(context, a);
    auto residuals = context.template array<V, residuals_shape>();
    auto heads = context.template array<V, heads_shape>();
    auto solutions = context.template array<V, x_shape>();
    auto units = context.template per_rhs<R>();  // Of b, and then the exponents of x's.
    const auto line = orthogonal::lines_of(residuals);
    R input = constant<R>(0);
    R output = constant<R>(0);
    mask_of<R> is_in_range(true);
    mask_of<R> is_accurate(true);
    for_each_panel(context, 0, [&](int first) PIVLET_INLINE_LAMBDA {
      const int width = context.rhs_count_from(first);
      orthogonal::load_lines(context, context.template read<b_shape>(b, first).view(), line, width,
                             m);
      const R largest = orthogonal::normalise_each(context, line, width, m, units.view());
      input = larger_magnitude(input, largest);
      is_in_range = both(is_in_range, of_a.keeps_digits(largest, largest));
      context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
        orthogonal::project(context, of_a.system.left_line(j), line, 0, width, 0, m,
                            [&](int c, V product) PIVLET_INLINE_LAMBDA {
                              heads(c, j) = product * of_a.over_values(j);
                              return select(is_zero(of_a.over_values(j)), constant<V>(0), product);
                            });
      });
      context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
        R square_sum = constant<R>(0);
        context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
          square_sum = add_squared_modulus(heads(c, j), square_sum);
        });
        const R size = opaque(square_root(square_sum));
        const R residual = square_root(orthogonal::squared_length(context, line(c), 0, m));
        const R error = opaque(of_a.drift * multiply_add(residual, of_a.over_last, size + size));
        is_accurate =
            both(is_accurate,
                 either(is_zero(error), is_smaller(error, size * R(+of_a.largest_estimate))));
        units(c) = logarithm_of_power(units(c)) - logarithm_of_power(of_a.system.unit);
        is_in_range =
            both(is_in_range, of_a.keeps_digits(size, orthogonal::shifted(size, units(c))));
      });
      context.sync();
      orthogonal::find_product(
          context, n, width, p,
          [&](int i, int j) PIVLET_INLINE_LAMBDA { return of_a.system.right_line(j)[i]; },
          [&](int j, int c) PIVLET_INLINE_LAMBDA { return heads(c, j); },
          [&](int i, int c, V sum) PIVLET_INLINE_LAMBDA {
            solutions(i, c) = orthogonal::without_signed_zero(orthogonal::shifted(sum, units(c)));
          });
      const auto entry = orthogonal::entries_of(solutions.view());
      output = larger_magnitude(output, orthogonal::largest_among(context, n, width, entry));
      context.template write<x_shape>(x, orthogonal::is_number(output), entry, first);
      return true;
    });
    const auto found =
        of_a.judge(input, output, context.all(is_in_range), context.all(is_accurate));
    context.template write<shape::count>(ranks, found.has_result(),
                                         [&](int /*i*/, int /*j*/)
                                             PIVLET_INLINE_LAMBDA { return of_a.rank; });
    return outcome_of(found);
  }
};

struct truncated_pseudo_inverse_operation : truncated_defaults {
  using x_shape = shape::matrix<dim::n, dim::m>;
  enum { a, inverses };
  using operands = operand_list<in<orthogonal::rectangle>, out<x_shape>>;
  static constexpr const char* names[] = {"a", "inverses"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return orthogonal::truncated_system<sizing_context<S>>::scratch(shapes) +
           shapes.array<S, x_shape>();
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int m = context.rows();
    const int n = context.order();
    orthogonal::truncated_system<Context> of_a(context, a);
    auto x = context.template array<V, x_shape>();
    const R scale = reciprocal_of_power(of_a.system.unit);
    orthogonal::find_product(
        context, n, m, least(m, n),
        [&](int i, int j)
            PIVLET_INLINE_LAMBDA { return of_a.system.right_line(j)[i] * of_a.over_values(j); },
        [&](int j, int i) PIVLET_INLINE_LAMBDA { return conjugate(of_a.system.left_line(j)[i]); },
        [&](int i, int j, V sum)
            PIVLET_INLINE_LAMBDA { x(i, j) = orthogonal::without_signed_zero(sum * scale); });
    const auto entry = orthogonal::entries_of(x.view());
    const R largest = orthogonal::largest_among(context, n, m, entry);
    const auto found = of_a.judge(constant<R>(0), largest, of_a.keeps_digits(of_a.rank, largest),
                                  is_smaller(of_a.drift, R(of_a.largest_estimate / 3)));
    context.template write<x_shape>(inverses, found.has_result(), entry);
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
