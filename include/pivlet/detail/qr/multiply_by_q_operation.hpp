// The product of the whole m by m Q, from its reflectors, and k columns, as LAPACK's xORM2R.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"
#include "pivlet/detail/orthogonal/reflectors.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct multiply_by_q_operation : decomposition_defaults {
  using b_shape = shape::columns<dim::m>;
  using panel = shape::lines<dim::k, dim::m>;
  using one_column = shape::lines<1, dim::m>;
  enum { factors, taus, b, products };
  using operands = operand_list<in<orthogonal::rectangle>, in<shape::vector<dim::shorter>>,
                                in<b_shape>, out<b_shape, b>>;
  static constexpr const char* names[] = {"factors", "taus", "b", "products"};
  static constexpr unsigned options = decomposition_defaults::options | option::transposition;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<S, panel>() + shapes.array<S, one_column>() +
           shapes.per_rhs<real_for<S>>() + orthogonal::projection_scratch<S>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    using q = orthogonal::reflectors<Context, dim::shorter>;
    const int m = context.rows();
    const int count = orthogonal::extent_of<dim::shorter>(context);
    auto columns = context.template array<V, panel>();
    auto v = context.template array<V, one_column>();
    auto units = context.template per_rhs<R>();
    auto given = context.template read<orthogonal::rectangle>(factors);
    auto given_taus = context.template read<shape::vector<dim::shorter>>(taus);
    const auto tails = orthogonal::entries_of(given.view());
    const auto tau = orthogonal::entries_of(given_taus.view());
    const transposition how = context.options().transposed;

    const R input = orthogonal::largest_among(
        context, m, count,
        [&](int i, int k) PIVLET_INLINE_LAMBDA { return i > k ? tails(i, k) : tau(k); });
    R largest_b = constant<R>(0);
    R output = constant<R>(0);
    for_each_panel(context, 0, [&](int first) PIVLET_INLINE_LAMBDA {
      const int width = context.rhs_count_from(first);
      const auto line = orthogonal::lines_of(columns);
      orthogonal::load_lines(context, context.template read<b_shape>(b, first).view(), line, width,
                             m);
      largest_b = larger_magnitude(
          largest_b, orthogonal::normalise_each(context, line, width, m, units.view()));
      const auto apply = [&](int k) PIVLET_INLINE_LAMBDA {
        q::spell_out(context, k, m, &v(0), [&](int i) PIVLET_INLINE_LAMBDA {
          return how == transposition::transposed ? conjugate(tails(i, k)) : tails(i, k);
        });
        q::reflect(context, how == transposition::conjugate_transposed ? conjugate(tau(k)) : tau(k),
                   &v(0), line, 0, width, k, m);
      };
      if (how == transposition::none) {
        context.repeat(0, count, [&](int done) PIVLET_INLINE_LAMBDA { apply(count - 1 - done); });
      } else {
        context.repeat(0, count, apply);
      }
      const auto entry = [&](int i, int j)
                             PIVLET_INLINE_LAMBDA { return opaque(columns(j, i) * units(j)); };
      output = larger_magnitude(output, orthogonal::largest_among(context, m, width, entry));
      context.template write<b_shape>(products, orthogonal::is_number(output), entry, first);
      return true;
    });
    verdict<R> found = orthogonal::judge_range(largest_b, output);
    found.insist(orthogonal::is_number(input), status::non_finite);
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
