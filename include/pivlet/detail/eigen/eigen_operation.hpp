// The eigenvalues of a Hermitian matrix, with or without its vectors, and their gradient.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/eigen/eigensystem.hpp"
#include "pivlet/detail/geometry/symmetric_eigen.hpp"
#include "pivlet/detail/kernel/formula.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Real matrices of static order 2 or 3 have a `Formula`.
template <template <int, bool> class Formula, class Defaults = decomposition_defaults>
struct eigen_defaults : Defaults {
  static constexpr unsigned options = Defaults::options | option::triangle;

  template <class Call>
  using kernels = decomposition_kernels<
      Call,
      adopted_formula<Call, Formula<Call::n == 2 ? 2 : 3, (Call::options & option::packed) != 0>,
                      Call::n == 2 || Call::n == 3>>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return orthogonal::eigensystem<sizing_context<S>, true>::scratch(shapes) +
           (Defaults::is_gradient ? shapes.array<S, shape::square>() : scratch_size{});
  }

  template <bool WithVectors, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> decompose(
      Context context) {
    orthogonal::eigensystem<Context, WithVectors> system(context, 0);
    const auto wanted = system.found.has_result();
    context.template write<shape::reals<dim::n>>(
        1, wanted, [&](int i, int /*j*/) PIVLET_INLINE_LAMBDA { return system.value(i); });
    if constexpr (WithVectors)
      context.template write<shape::square>(
          2, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA { return system.vector_entry(i, j); });
    return outcome_of(system.found);
  }
};

struct symmetric_eigen_operation : eigen_defaults<geometry::symmetric_eigen_formula> {
  using operands =
      operand_list<in<shape::symmetric>, out<shape::reals<dim::n>>, out<shape::square, 0>>;
  static constexpr const char* names[] = {"a", "values", "vectors"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(
      const Context& context) {
    return decompose<true>(context);
  }
};

struct symmetric_eigenvalues_operation : eigen_defaults<geometry::eigenvalues_formula> {
  using operands = operand_list<in<shape::symmetric>, out<shape::reals<dim::n>>>;
  static constexpr const char* names[] = {"a", "values"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(
      const Context& context) {
    return decompose<false>(context);
  }
};

/// Through the values alone: V diag(g) V^H.
struct symmetric_eigen_vjp_operation
    : eigen_defaults<geometry::symmetric_eigen_vjp_formula, decomposition_gradient_defaults> {
  enum { a, value_gradients, a_gradients };
  using operands =
      operand_list<in<shape::symmetric>, in<shape::reals<dim::n>>, out<shape::symmetric, a>>;
  static constexpr const char* names[] = {"a", "value_gradients", "a_gradients"};

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using R = typename Context::real;
    const int n = context.order();
    auto total = context.template array<typename Context::value, shape::square>();
    orthogonal::eigensystem<Context, true> system(context, a);
    auto given = context.template read<shape::reals<dim::n>>(value_gradients);
    const auto g = orthogonal::entries_of(given.view());
    orthogonal::find_product(
        context, n, n, n,
        [&](int i, int k) PIVLET_INLINE_LAMBDA { return system.vector_entry(i, k) * g(k); },
        [&](int k, int j) PIVLET_INLINE_LAMBDA { return conjugate(system.vector_entry(j, k)); },
        orthogonal::into(total.view()));
    verdict<R> found = system.found;
    found.insist(
        either(!found.has_result(), is_far_from_overflow(orthogonal::largest_among(
                                        context, n, n, orthogonal::entries_of(total.view())))),
        status::singular);
    found.insist(orthogonal::is_number(orthogonal::largest_among(context, n, 1, g)),
                 status::non_finite);
    orthogonal::write_hermitian_gradient(context, a_gradients, found.has_result(), total.view());
    return outcome_of(found);
  }
};

PIVLET_NAMESPACE_END
