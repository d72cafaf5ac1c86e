// The singular values, with both, one or none of the sets of vectors, and their gradient.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/geometry/svd.hpp"
#include "pivlet/detail/kernel/formula.hpp"
#include "pivlet/detail/svd/singular_system.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Real squares of static order 2 or 3 have a `Formula`.
template <template <int> class Formula, orthogonal::wanted_vectors Wanted, int Count = dim::shorter,
          class Defaults = decomposition_defaults>
struct svd_defaults : Defaults {
  using s_shape = shape::reals<Count>;
  using u_shape = shape::matrix<dim::m, Count>;
  using v_shape = shape::matrix<dim::n, Count>;
  template <class Context>
  using system_in = orthogonal::singular_system<Context, Wanted, Count>;

  template <class Call>
  using kernels =
      decomposition_kernels<Call,
                            adopted_formula<Call, Formula<Call::n == 2 ? 2 : 3>,
                                            Call::m == Call::n && (Call::n == 2 || Call::n == 3)>>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return system_in<sizing_context<S>>::scratch(shapes) +
           (Defaults::is_gradient ? shapes.array<S, orthogonal::rectangle>() : scratch_size{});
  }

  /// The outputs are those of U, s and V that are wanted.
  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    constexpr int s = Wanted == orthogonal::wanted_vectors::both ? 2 : 1;
    system_in<Context> system(context, 0);
    const auto wanted = system.found.has_result();
    if constexpr (s == 2)
      context.template write<u_shape>(
          s - 1, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return system.left(i, j); });
    context.template write<s_shape>(s, wanted, [&](int j, int /*column*/) PIVLET_INLINE_LAMBDA {
      return j < context.rows() ? system.value(j) : constant<typename Context::real>(0);
    });
    if constexpr (Wanted != orthogonal::wanted_vectors::none)
      context.template write<v_shape>(
          s + 1, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return system.right(i, j); });
    return outcome_of(system.found);
  }
};

template <int Order>
using plain_svd_formula = geometry::svd_formula<Order, false>;
template <int Order>
using plain_svd_vjp_formula = geometry::svd_vjp_formula<Order, false>;

struct svd_operation : svd_defaults<plain_svd_formula, orthogonal::wanted_vectors::both> {
  using operands =
      operand_list<in<orthogonal::rectangle>, out<u_shape, 0>, out<s_shape>, out<v_shape, 0>>;
  static constexpr const char* names[] = {"a", "u", "s", "v"};
};

struct singular_values_operation
    : svd_defaults<geometry::singular_values_formula, orthogonal::wanted_vectors::none> {
  using operands = operand_list<in<orthogonal::rectangle>, out<s_shape>>;
  static constexpr const char* names[] = {"a", "s"};
};

struct right_singular_vectors_operation
    : svd_defaults<geometry::right_vectors_formula, orthogonal::wanted_vectors::right, dim::n> {
  using operands = operand_list<in<orthogonal::rectangle>, out<s_shape>, out<v_shape, 0>>;
  static constexpr const char* names[] = {"a", "s", "v"};
};

/// Through the values alone: U diag(g) V^H.
struct svd_vjp_operation : svd_defaults<plain_svd_vjp_formula, orthogonal::wanted_vectors::both,
                                        dim::shorter, decomposition_gradient_defaults> {
  enum { a, s_gradients, a_gradients };
  using operands =
      operand_list<in<orthogonal::rectangle>, in<s_shape>, out<orthogonal::rectangle, a>>;
  static constexpr const char* names[] = {"a", "s_gradients", "a_gradients"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    const int m = context.rows();
    const int n = context.order();
    auto total = context.template array<typename Context::value, orthogonal::rectangle>();
    system_in<Context> system(context, a);
    auto given = context.template read<s_shape>(s_gradients);
    const auto g = orthogonal::entries_of(given.view());
    orthogonal::find_product(
        context, m, n, least(m, n),
        [&](int i, int k) PIVLET_INLINE_LAMBDA { return system.left(i, k) * g(k); },
        [&](int k, int j) PIVLET_INLINE_LAMBDA { return conjugate(system.right(j, k)); },
        orthogonal::into(total.view()));
    const auto entry = orthogonal::entries_of(total.view());
    auto found = system.found;
    found.insist(either(!found.has_result(),
                        orthogonal::is_number(orthogonal::largest_among(context, m, n, entry))),
                 status::singular);
    found.insist(orthogonal::is_number(orthogonal::largest_among(context, least(m, n), 1, g)),
                 status::non_finite);
    context.template write<orthogonal::rectangle>(a_gradients, found.has_result(), entry);
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
