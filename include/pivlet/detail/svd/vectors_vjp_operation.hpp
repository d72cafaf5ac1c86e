// The gradient of A = U S V^H, through all three (Townsend, "Differentiating the singular value
// decomposition", 2016; Wan and Zhang, "Automatic differentiation for complex valued SVD", 2019).
//
// With G and H the gradients of U and V, let J = U^H G and K = V^H H, and let a prime take a matrix
// less its adjoint. C has the values' gradient on its diagonal, plus
//
//     (J' + K')_ij / (2 (s_j - s_i)) + (J' - K')_ij / (2 (s_j + s_i)).
//
// The gradient is U C V^H, plus (G - U J) S^-1 V^H if A is tall, or U S^-1 (H - V K)^H if wide.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/gaps.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct singular_vectors_vjp_operation : decomposition_gradient_defaults {
  using u_shape = shape::matrix<dim::m, dim::shorter>;
  using s_shape = shape::reals<dim::shorter>;
  using v_shape = shape::matrix<dim::n, dim::shorter>;
  using core_shape = shape::matrix<dim::shorter, dim::shorter>;
  enum { u, s, v, u_gradient, s_gradient, v_gradient, a_gradient };
  using operands = operand_list<in<u_shape>, in<s_shape>, in<v_shape>, in<u_shape>, in<s_shape>,
                                in<v_shape>, out<orthogonal::rectangle, any_input>>;
  static constexpr const char* names[] = {"u",          "s",          "v",         "u_gradient",
                                          "s_gradient", "v_gradient", "a_gradient"};
  static constexpr int item_operands = operands::count;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<S, core_shape>() * 3 + shapes.array<S, u_shape>() +
           shapes.array<S, orthogonal::rectangle>() + shapes.array<real_for<S>, s_shape>() * 3;
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int m = context.rows();
    const int n = context.order();
    const int p = least(m, n);
    auto of_j = context.template array<V, core_shape>();
    auto of_k = context.template array<V, core_shape>();
    auto core = context.template array<V, core_shape>();
    auto left = context.template array<V, u_shape>();
    auto total = context.template array<V, orthogonal::rectangle>();
    auto g_sizes = context.template array<R, s_shape>();
    auto h_sizes = context.template array<R, s_shape>();
    auto over_s = context.template array<R, s_shape>();
    auto given_u = context.template read<u_shape>(u);
    auto given_s = context.template read<s_shape>(s);
    auto given_v = context.template read<v_shape>(v);
    auto given_g = context.template read<u_shape>(u_gradient);
    auto given_diagonal = context.template read<s_shape>(s_gradient);
    auto given_h = context.template read<v_shape>(v_gradient);
    const auto of_u = orthogonal::entries_of(given_u.view());
    const auto value = orthogonal::entries_of(given_s.view());
    const auto of_v = orthogonal::entries_of(given_v.view());
    const auto g = orthogonal::entries_of(given_g.view());
    const auto diagonal = orthogonal::entries_of(given_diagonal.view());
    const auto h = orthogonal::entries_of(given_h.view());

    orthogonal::gap_divisor<R> gaps(orthogonal::largest_among(context, p, 1, value), most(m, n));
    orthogonal::measure_columns(context, m, p, g, g_sizes.view());
    orthogonal::measure_columns(context, n, p, h, h_sizes.view());
    context.for_each(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
      const R size = m > n ? g_sizes(j) : h_sizes(j);
      over_s(j) = m == n ? constant<R>(0) : gaps.over(value(j), constant<R>(0), size, size);
    });
    orthogonal::find_product(context, p, p, m, orthogonal::adjoint_of(of_u), g,
                             orthogonal::into(of_j.view()));
    orthogonal::find_product(context, p, p, n, orthogonal::adjoint_of(of_v), h,
                             orthogonal::into(of_k.view()));
    context.for_each_entry(p, p, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      const R size = g_sizes(i) + g_sizes(j) + h_sizes(i) + h_sizes(j);
      const V j_part = opaque((of_j(i, j) + -conjugate(of_j(j, i))) * constant<R>(0.5));
      const V k_part = opaque((of_k(i, j) + -conjugate(of_k(j, i))) * constant<R>(0.5));
      const V together = opaque(j_part + k_part);
      const V apart = opaque(j_part + -k_part);
      V sum = i == j ? from_real<V>(diagonal(i))
                     : together * gaps.over(value(j), value(i), larger_part(together), size);
      if (i != j || is_complex<V>) {
        sum = sum + apart * gaps.over(value(j), -value(i), larger_part(apart),
                                      i != j ? size : larger_part(apart));
      }
      core(i, j) = sum + -(m > n ? of_j(i, j) * over_s(j) : conjugate(of_k(j, i)) * over_s(i));
    });
    context.sync();
    orthogonal::find_product(context, m, p, p, of_u, orthogonal::entries_of(core.view()),
                             [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA {
                               left(i, j) = m > n ? sum + g(i, j) * over_s(j) : sum;
                             });
    orthogonal::find_product(context, m, n, p, orthogonal::entries_of(left.view()),
                             orthogonal::adjoint_of(of_v), orthogonal::into(total.view()));
    if (m < n) {
      orthogonal::find_product(
          context, m, n, p,
          [&](int i, int k) PIVLET_INLINE_LAMBDA { return of_u(i, k) * over_s(k); },
          orthogonal::adjoint_of(h),
          [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA { total(i, j) = total(i, j) + sum; });
    }

    const R input =
        larger_magnitude(larger_magnitude(orthogonal::largest_among(context, m, p, of_u, g),
                                          orthogonal::largest_among(context, n, p, of_v, h)),
                         orthogonal::largest_among(context, p, 1, value, diagonal));
    const auto entry = orthogonal::entries_of(total.view());
    const auto found = orthogonal::judge_gradient(
        input, orthogonal::largest_among(context, m, n, entry), context.all(gaps.is_determined));
    context.template write<orthogonal::rectangle>(a_gradient, found.has_result(), entry);
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
