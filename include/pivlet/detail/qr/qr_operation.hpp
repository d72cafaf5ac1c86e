// A = Q R by Householder's reflectors, as LAPACK's xGEQR2. Each column is normalised by a power of
// two first, which changes no digit of Q.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"
#include "pivlet/detail/orthogonal/reflectors.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <class Context>
class qr_factors {
  using V = typename Context::value;
  using R = typename Context::real;
  using all_columns = shape::lines<dim::n, dim::m>;
  using one_column = shape::lines<1, dim::m>;
  using reflectors_type = reflectors<Context, dim::shorter>;

 public:
  array_of<Context, V, all_columns> columns;
  array_of<Context, V, one_column> v;
  reflectors_type q;
  verdict<R> found;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, all_columns>() + shapes.array<V, one_column>() +
           reflectors_type::scratch(shapes) + shapes.column<R>(2) + projection_scratch<V>(shapes);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE qr_factors(Context& context, int position)
      : columns(context.template array<V, all_columns>()),
        v(context.template array<V, one_column>()),
        q(context),
        units_(context.template column<R>()),
        diagonal_(context.template column<R>()) {
    const int m = context.rows();
    const int n = context.order();
    const auto line = lines_of(columns);
    load_lines(context, context.template read<rectangle>(position).view(), line, n, m);
    const R largest = normalise_each(context, line, n, m, units_.view());
    context.repeat(0, least(m, n), [&](int k) PIVLET_INLINE_LAMBDA {
      const auto made = q.make(context, k, line(k), k, m, &v(0));
      by_one(context, [&]() PIVLET_INLINE_LAMBDA { diagonal_(k) = made.beta; });
      q.reflect(context, conjugate(made.tau), &v(0), line, k + 1, n, k, m);
    });
    found = judge_range(largest,
                        largest_among(context, least(m, n), n,
                                      [&](int i, int j) PIVLET_INLINE_LAMBDA { return r(i, j); }));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V r(int i, int j) {
    if (i > j) return constant<V>(0);
    return opaque((i == j ? from_real<V>(diagonal_(j)) : columns(j, i)) * units_(j));
  }

 private:
  column_of<Context, R> units_;
  column_of<Context, R> diagonal_;
};

PIVLET_NAMESPACE_END

PIVLET_NAMESPACE_BEGIN(detail)

struct qr_defaults : decomposition_defaults {
  static constexpr int register_bytes = 512;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return orthogonal::qr_factors<sizing_context<S>>::scratch(shapes);
  }
};

struct qr_operation : qr_defaults {
  using q_shape = shape::matrix<dim::m, dim::shorter>;
  using r_shape = shape::matrix<dim::shorter, dim::n>;
  enum { a, q, r };
  using operands = operand_list<in<orthogonal::rectangle>, out<q_shape, a>, out<r_shape, a>>;
  static constexpr const char* names[] = {"a", "q", "r"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    orthogonal::qr_factors<Context> factors(context, a);
    const auto wanted = factors.found.has_result();
    context.template write<r_shape>(
        r, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return factors.r(i, j); });
    factors.q.template form<0>(context, orthogonal::lines_of(factors.columns),
                               orthogonal::extent_of<dim::shorter>(context), context.rows(),
                               &factors.v(0));
    context.template write<q_shape>(
        q, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return factors.columns(j, i); });
    return outcome_of(factors.found);
  }
};

struct qr_factor_operation : qr_defaults {
  enum { a, factors, taus };
  using operands = operand_list<in<orthogonal::rectangle>, out<orthogonal::rectangle, a>,
                                out<shape::vector<dim::shorter>>>;
  static constexpr const char* names[] = {"a", "factors", "taus"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    orthogonal::qr_factors<Context> made(context, a);
    const auto wanted = made.found.has_result();
    context.template write<orthogonal::rectangle>(
        factors, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          return i > j ? made.columns(j, i) * made.q.scales(j) : made.r(i, j);
        });
    context.template write<shape::vector<dim::shorter>>(
        taus, wanted, [&](int k, int /*j*/) PIVLET_INLINE_LAMBDA { return made.q.taus(k); });
    return outcome_of(made.found);
  }
};

PIVLET_NAMESPACE_END
