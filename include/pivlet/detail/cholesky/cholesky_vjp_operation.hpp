// The gradient of A = L L^H (Murray, "Differentiation of the Cholesky decomposition", 2016). It is
// L^-H P L^-1, where P is Hermitian, and its lower triangle is half that of L^H G.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct cholesky_vjp_operation : decomposition_gradient_defaults {
  enum { factor, factor_gradient, a_gradient };
  using operands =
      operand_list<in<shape::symmetric>, in<shape::symmetric>, out<shape::symmetric, any_input>>;
  static constexpr const char* names[] = {"factor", "factor_gradient", "a_gradient"};
  static constexpr unsigned options = decomposition_gradient_defaults::options | option::triangle;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<S, shape::square>() * 3 + shapes.column<real_for<S>>(3);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int n = context.order();
    auto l = context.template array<V, shape::square>();
    auto g = context.template array<V, shape::square>();
    auto x = context.template array<V, shape::square>();
    auto over_diagonal = context.template column<R>();
    auto unit_exponents = context.template column<R>();
    auto g_exponents = context.template column<R>();
    orthogonal::load_hermitian(context, factor, l);
    orthogonal::load_hermitian(context, factor_gradient, g);
    const R input = orthogonal::largest_among(context, n, n, orthogonal::entries_of(l.view()),
                                              orthogonal::entries_of(g.view()));

    // L gets unit rows, and G one unit, so that no product leaves the range.
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const auto size_in = [&](auto& part) PIVLET_INLINE_LAMBDA {
        return largest_in_turn(context, i + 1, [&](int j) PIVLET_INLINE_LAMBDA {
          return orthogonal::exact_size(part(i, j));
        });
      };
      unit_exponents(i) = logarithm_of_power(unit_of(size_in(l)));
      g_exponents(i) = unit_exponents(i) + orthogonal::exponent_of_unit(size_in(g));
    });
    context.sync();
    R top = g_exponents(0);
    context.repeat(1, n, [&](int i) PIVLET_INLINE_LAMBDA { top = larger(top, g_exponents(i)); });
    context.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      l(i, j) = orthogonal::shifted(l(i, j), -unit_exponents(most(i, j)));
      g(i, j) = orthogonal::shifted(g(i, j), unit_exponents(most(i, j)) - top);
    });
    context.sync();

    typename Context::mask is_positive(true);
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      is_positive = both(is_positive, real_part(l(i, i)) > constant<R>(0));
      over_diagonal(i) = reciprocal(real_part(l(i, i)));
      context.repeat(0, i + 1, [&](int j) PIVLET_INLINE_LAMBDA {
        V sum = constant<V>(0);
        context.repeat(i, n, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = orthogonal::add_product(l(i, k), g(k, j), sum);
        });
        x(i, j) = (i == j ? from_real<V>(real_part(sum)) : sum) * constant<R>(0.5);
        x(j, i) = conjugate(x(i, j));
      });
    });
    is_positive = context.all(is_positive);
    // Each row of `target` becomes that of `source` times L^-1.
    const auto divide = [&](auto source, auto& target) PIVLET_INLINE_LAMBDA {
      context.repeat(0, n, [&](int done) PIVLET_INLINE_LAMBDA {
        const int j = n - 1 - done;
        context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
          V sum = source(i, j);
          context.repeat(j + 1, n, [&](int k) PIVLET_INLINE_LAMBDA {
            sum = multiply_subtract(target(i, k), l(k, j), sum);
          });
          target(i, j) = opaque(opaque(sum) * over_diagonal(j));
        });
      });
      context.sync();
    };
    divide(orthogonal::entries_of(x.view()), g);
    divide(orthogonal::adjoint_of(orthogonal::entries_of(g.view())), x);
    context.for_each_entry(n, n, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      x(i, j) = orthogonal::shifted(x(i, j), top - unit_exponents(i) - unit_exponents(j));
    });
    context.sync();

    verdict<R> found;
    found.require(orthogonal::is_number(input), status::non_finite);
    found.require(is_positive, status::not_positive_definite);
    found.require(is_far_from_overflow(
                      orthogonal::largest_among(context, n, n, orthogonal::entries_of(x.view()))),
                  status::singular);
    orthogonal::write_hermitian_gradient(context, a_gradient, found.has_result(), x.view());
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
