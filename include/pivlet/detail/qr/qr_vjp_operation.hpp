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
           shapes.column<S>();
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    using T = scalar_of<R>;
    const int m = context.rows();
    const int n = context.order();
    const int p = least(m, n);
    auto projected = context.template array<V, core_shape>();
    auto x = context.template array<V, core_shape>();
    auto total = context.template array<V, orthogonal::rectangle>();
    auto over_diagonal = context.template column<V>();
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

    // A column that depends on those before it leaves Q undetermined. Its term is dropped.
    typename Context::mask is_determined(true);
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      const R size = largest_in_turn(
          context, j, [&](int i) PIVLET_INLINE_LAMBDA { return larger_part(of_r(i, j)); });
      const auto is_usable = is_smaller(multiply_add(size, R(64 * real_traits<T>::unit_roundoff),
                                                     R(+real_traits<T>::smallest_normal)),
                                        larger_part(of_r(j, j)));
      over_diagonal(j) = select(is_usable, divisor<V>(conjugate(of_r(j, j))).divide(constant<V>(1)),
                                constant<V>(0));
      is_determined = both(is_determined, is_usable);
    });

    orthogonal::find_product(context, p, p, m, orthogonal::adjoint_of(of_q), g,
                             orthogonal::into(projected.view()));
    orthogonal::find_product(context, p, p, n, h, orthogonal::adjoint_of(of_r),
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
                                 PIVLET_INLINE_LAMBDA { total(i, j) = g(i, j) + sum; });
    context.repeat(0, p, [&](int done) PIVLET_INLINE_LAMBDA {
      const int j = p - 1 - done;
      context.for_each(0, m, [&](int i) PIVLET_INLINE_LAMBDA {
        V sum = total(i, j);
        context.repeat(j + 1, p, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(total(i, k), conjugate(of_r(j, k)), sum);
        });
        total(i, j) = opaque(sum) * over_diagonal(j);
      });
    });
    context.sync();
    orthogonal::find_product(context, m, n, p, of_q, h,
                             [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA {
                               total(i, j) = j < p ? total(i, j) + sum : sum;
                             });

    const R input = larger_magnitude(orthogonal::largest_among(context, m, p, of_q, g),
                                     orthogonal::largest_among(context, p, n, of_r, h));
    const auto entry = orthogonal::entries_of(total.view());
    const auto found = orthogonal::judge_gradient(
        input, orthogonal::largest_among(context, m, n, entry), context.all(is_determined));
    context.template write<orthogonal::rectangle>(a_gradient, found.has_result(), entry);
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
