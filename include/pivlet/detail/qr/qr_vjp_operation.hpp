// The gradient of A = Q R (Liao and others, "Differentiable programming tensor networks", 2019).
//
// With G and H the gradients of Q and R, let P = Q^H G and X = P - H R^H. Let L be the lower
// triangle of X - X^H, with half its diagonal. Then A's gradient is Q H, plus
// (G + Q (L - P)) R1^-H in the first columns, where R1 is the square start of R.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct qr_vjp_operation : decomposition_gradient_defaults {
  using q_shape = shape::matrix<dim::m, dim::shorter>;
  using r_shape = shape::matrix<dim::shorter, dim::n>;
  using core_shape = shape::matrix<dim::shorter, dim::shorter>;
  enum { q, r, q_gradient, r_gradient, a_gradient };
  using operands = operand_list<in<q_shape>, in<r_shape>, in<q_shape>, in<r_shape>,
                                out<orthogonal::rectangle, any_input>>;
  static constexpr const char* names[] = {"q", "r", "q_gradient", "r_gradient", "a_gradient"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<S, core_shape>() * 2 + shapes.array<S, orthogonal::rectangle>() +
           shapes.column<S>() + shapes.column<real_for<S>>(2) + shapes.array<S, r_shape>() * 2;
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int m = context.rows();
    const int n = context.order();
    const int p = least(m, n);
    auto projected = context.template array<V, core_shape>();
    auto x = context.template array<V, core_shape>();
    auto total = context.template array<V, orthogonal::rectangle>();
    auto over_diagonal = context.template column<V>();
    auto unit_exponents = context.template column<R>();
    auto h_exponents = context.template column<R>();
    auto scaled_r = context.template array<V, r_shape>();
    auto scaled_h = context.template array<V, r_shape>();
    auto given_q = context.template read<q_shape>(q);
    auto given_r = context.template read<r_shape>(r);
    auto given_g = context.template read<q_shape>(q_gradient);
    auto given_h = context.template read<r_shape>(r_gradient);
    const auto upper = [](auto view) PIVLET_INLINE_LAMBDA {
      return [view](int i, int j)
                 PIVLET_INLINE_LAMBDA { return i <= j ? view.get(i, j) : constant<V>(0); };
    };
    const auto of_q = orthogonal::entries_of(given_q.view());
    const auto g = orthogonal::entries_of(given_g.view());
    const auto of_r = upper(given_r.view());
    const auto h = upper(given_h.view());

    // R gets unit columns, and the gradients one unit, so that no product leaves the range.
    context.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      const auto size_in = [&](auto entry) PIVLET_INLINE_LAMBDA {
        return largest_in_turn(context, p, [&](int i) PIVLET_INLINE_LAMBDA {
          return orthogonal::exact_size(entry(i, j));
        });
      };
      unit_exponents(j) = logarithm_of_power(unit_of(size_in(of_r)));
      h_exponents(j) = unit_exponents(j) + orthogonal::exponent_of_unit(size_in(h));
    });
    R top = orthogonal::exponent_of_unit(orthogonal::largest_among(context, m, p, g));
    context.repeat(0, n, [&](int j) PIVLET_INLINE_LAMBDA { top = larger(top, h_exponents(j)); });
    context.for_each_entry(p, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      scaled_r(i, j) = orthogonal::shifted(of_r(i, j), -unit_exponents(j));
      scaled_h(i, j) = orthogonal::shifted(h(i, j), unit_exponents(j) - top);
    });
    context.for_each_entry(m, p, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      total(i, j) = orthogonal::shifted(g(i, j), -top);
    });
    context.sync();

    const auto is_determined =
        invert_diagonal(context, scaled_r.view(), over_diagonal.view(), x.view());
    orthogonal::find_product(context, p, p, m, orthogonal::adjoint_of(of_q),
                             orthogonal::entries_of(total.view()),
                             orthogonal::into(projected.view()));
    orthogonal::find_product(context, p, p, n, orthogonal::entries_of(scaled_h.view()),
                             orthogonal::adjoint_of(orthogonal::entries_of(scaled_r.view())),
                             [&](int i, int j, V sum)
                                 PIVLET_INLINE_LAMBDA { x(i, j) = projected(i, j) + -sum; });
    context.for_each_entry(p, p, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      projected(i, j) = (x(i, j) + -conjugate(x(j, i))) * constant<R>(i > j    ? 1
                                                                      : i == j ? 0.5
                                                                               : 0) +
                        -projected(i, j);
    });
    context.sync();
    orthogonal::find_product(context, m, p, p, of_q, orthogonal::entries_of(projected.view()),
                             [&](int i, int j, V sum)
                                 PIVLET_INLINE_LAMBDA { total(i, j) = total(i, j) + sum; });
    context.repeat(0, p, [&](int done) PIVLET_INLINE_LAMBDA {
      const int j = p - 1 - done;
      context.for_each(0, m, [&](int i) PIVLET_INLINE_LAMBDA {
        V sum = total(i, j);
        context.repeat(j + 1, p, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(total(i, k), conjugate(scaled_r(j, k)), sum);
        });
        total(i, j) = opaque(sum) * over_diagonal(j);
      });
    });
    context.sync();
    orthogonal::find_product(
        context, m, n, p, of_q, h, [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA {
          total(i, j) =
              j < p ? orthogonal::shifted(total(i, j), top - unit_exponents(j)) + sum : sum;
        });

    const R input = larger_magnitude(orthogonal::largest_among(context, m, p, of_q, g),
                                     orthogonal::largest_among(context, p, n, of_r, h));
    const auto entry = orthogonal::entries_of(total.view());
    const auto found = orthogonal::judge_gradient(
        input, orthogonal::largest_among(context, m, n, entry), context.all(is_determined));
    context.template write<orthogonal::rectangle>(a_gradient, found.has_result(), entry);
    return outcome_of(found);
  }

  /// A column that depends on those before it leaves Q undetermined. If its diagonal entry is
  /// negligible, its term is dropped. Returns whether this member's columns are independent.
  template <class Context, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask invert_diagonal(
      const Context& context, array_view<V> triangle, array_view<V> over_diagonal,
      array_view<V> work) {
    using R = typename Context::real;
    const int p = least(context.rows(), context.order());
    const R noise(64 * real_traits<scalar_of<R>>::unit_roundoff);
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      over_diagonal(j) =
          select(is_smaller(noise, larger_part(triangle(j, j))),
                 divisor<V>(conjugate(triangle(j, j))).divide(constant<V>(1)), constant<V>(0));
    });
    context.sync();
    typename Context::mask is_determined(true);
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      R weight =
          constant<R>(1);  // Of the columns that nearly make up this one, whose noise it gets.
      context.repeat(0, j, [&](int done) PIVLET_INLINE_LAMBDA {
        const int i = j - 1 - done;
        V sum = triangle(i, j);
        context.repeat(i + 1, j, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(triangle(i, k), work(j, k), sum);
        });
        work(j, i) = sum * conjugate(over_diagonal(i));
        weight = weight + larger_part(work(j, i));
      });
      is_determined =
          both(is_determined, is_smaller(opaque(noise * weight), larger_part(triangle(j, j))));
    });
    return is_determined;
  }
};

PIVLET_NAMESPACE_END
