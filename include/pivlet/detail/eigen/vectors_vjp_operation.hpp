// The gradient of A = V diag(values) V^H, through both (Giles, 2008). With K = V^H G for the
// vectors' gradient G, it is V C V^H. C has the values' gradient on its diagonal, and elsewhere
// (K - K^H)_ij / (2 (values_j - values_i)).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/gaps.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct eigenvectors_vjp_operation : decomposition_gradient_defaults {
  using values_shape = shape::reals<dim::n>;
  enum { vectors, values, vectors_gradient, values_gradient, a_gradient };
  using operands = operand_list<in<shape::square>, in<values_shape>, in<shape::square>,
                                in<values_shape>, out<shape::square, any_input>>;
  static constexpr const char* names[] = {"vectors", "values", "vectors_gradient",
                                          "values_gradient", "a_gradient"};

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<S, shape::square>() * 2 + shapes.column<real_for<S>>();
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int n = context.order();
    auto first = context.template array<V, shape::square>();
    auto second = context.template array<V, shape::square>();
    auto sizes = context.template column<R>();
    auto given_v = context.template read<shape::square>(vectors);
    auto given_g = context.template read<shape::square>(vectors_gradient);
    auto given_values = context.template read<values_shape>(values);
    auto given_diagonal = context.template read<values_shape>(values_gradient);
    const auto v = orthogonal::entries_of(given_v.view());
    const auto g = orthogonal::entries_of(given_g.view());
    const auto value = orthogonal::entries_of(given_values.view());
    const auto diagonal = orthogonal::entries_of(given_diagonal.view());

    orthogonal::gap_divisor<R> gaps(orthogonal::largest_among(context, n, 1, value), n);
    orthogonal::measure_columns(context, n, n, g, sizes.view());
    orthogonal::find_product(context, n, n, n, orthogonal::adjoint_of(v), g,
                             orthogonal::into(first.view()));
    context.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      const V skew = opaque((first(i, j) + -conjugate(first(j, i))) * constant<R>(0.5));
      second(i, j) =
          i == j ? from_real<V>(diagonal(i))
                 : skew * gaps.over(value(j), value(i), larger_part(skew), sizes(i) + sizes(j));
    });
    context.sync();
    orthogonal::find_product(context, n, n, n, v, orthogonal::entries_of(second.view()),
                             orthogonal::into(first.view()));
    orthogonal::find_product(context, n, n, n, orthogonal::entries_of(first.view()),
                             orthogonal::adjoint_of(v), orthogonal::into(second.view()));

    const R input = larger_magnitude(orthogonal::largest_among(context, n, n, v, g),
                                     orthogonal::largest_among(context, n, 1, value, diagonal));
    const auto found = orthogonal::judge_gradient(
        input, orthogonal::largest_among(context, n, n, orthogonal::entries_of(second.view())),
        context.all(gaps.is_determined));
    orthogonal::write_hermitian_gradient(context, a_gradient, found.has_result(), second.view());
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
