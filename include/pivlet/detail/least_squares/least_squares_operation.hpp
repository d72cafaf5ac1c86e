// Least squares for a matrix of full rank, and its gradient.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/least_squares/gram_schmidt.hpp"
#include "pivlet/detail/least_squares/normal_equations.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Runs `Steps::run(context, solver)` with the fast solver, and if need be with the careful one.
template <class Steps, class Defaults = decomposition_defaults>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it has only static members.
struct full_rank_operation : Defaults {
  using b_shape = shape::columns<dim::m>;
  using x_shape = shape::columns<dim::n>;
  static constexpr bool decides = false;

  /// A thread for each column, if it can hold one in registers.
  PIVLET_HOST_DEVICE static constexpr int fewest_threads(extents shape) {
    const int p = least(shape.m, shape.n);
    return p <= 32 && shape.size() <= orthogonal::block_length ? p : 1;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using context = sizing_context<S>;
    return (orthogonal::gram_schmidt<context>::scratch(shapes) |
            orthogonal::normal_equations<context>::scratch(shapes)) +
           Steps::template own_scratch<context>(shapes);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    orthogonal::gram_schmidt<Context> solver(context, 0);
    return {Steps::run(context, solver)};
  }

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_COLD static status recover(Context context, int /*finished_rhs*/) {
    orthogonal::normal_equations<Context> solver(context, 0);
    const bool is_stored = Steps::run(context, solver);
    solver.finish();
    return is_stored || !solver.has_result ? solver.verdict : status::singular;
  }

  /// Whether to go on to the next panel. The careful solver must see them all, to find any NaN.
  template <class Context, class Solver>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool goes_on(const Context& context,
                                                       const Solver& solver) {
    return std::is_same_v<Solver, orthogonal::normal_equations<Context>> ||
           any(context, solver.has_result);
  }
};

struct least_squares_operation : full_rank_operation<least_squares_operation> {
  enum { a, b, x };
  using operands = operand_list<in<orthogonal::rectangle>, in<b_shape>, out<x_shape>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options =
      decomposition_defaults::options | option::absolute_damping | option::without_recovery;
  static constexpr int register_bytes = 512;

  template <class Context>
  PIVLET_HOST_DEVICE static constexpr scratch_size own_scratch(scratch_shapes shapes) {
    return orthogonal::panel<Context>::scratch(shapes);
  }

  template <class Context, class Solver>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask run(Context context,
                                                                     Solver& solver) {
    const bool is_wide = orthogonal::is_wide(context);
    orthogonal::panel<Context> work(context);
    for_each_panel(context, 0, [&](int first) PIVLET_INLINE_LAMBDA {
      auto given = context.template read<b_shape>(b, first);
      if (is_wide) {
        solver.template spread<false>(context, given.view(), context.rhs_count_from(first), work);
      } else {
        solver.template fit<false>(context, given.view(), context.rhs_count_from(first), work);
      }
      context.template write<x_shape>(
          x, solver.has_result,
          [&](int i, int c)
              PIVLET_INLINE_LAMBDA { return is_wide ? work.longs(c, i) : work.shorts(c, i); },
          first);
      return goes_on(context, solver);
    });
    return solver.has_result;
  }
};

/// Of b and the gradient of x, one is long and the other short. If `fit` takes the long one to z
/// with the residual r, and `spread` the short one to w with the multipliers y, then T's gradient
/// is r y^H - w z^H (Golub and Pereyra, 1973). b's gradient is w, or for a wide matrix z.
struct least_squares_vjp_operation
    : full_rank_operation<least_squares_vjp_operation, decomposition_gradient_defaults> {
  using total_shape = shape::matrix<dim::longer, dim::shorter>;
  enum { a, b, x_gradient, a_gradient, b_gradient };
  using operands = operand_list<in<orthogonal::rectangle>, in<b_shape>, in<x_shape>,
                                out<orthogonal::rectangle>, out<b_shape>>;
  static constexpr const char* names[] = {"a", "b", "x_gradient", "a_gradient", "b_gradient"};
  static constexpr unsigned options =
      decomposition_gradient_defaults::options | option::absolute_damping;

  template <class Context>
  PIVLET_HOST_DEVICE static constexpr scratch_size own_scratch(scratch_shapes shapes) {
    return orthogonal::panel<Context>::scratch(shapes) * 2 +
           shapes.array<typename Context::value, total_shape>();
  }

  template <class Context, class Solver>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask run(Context context,
                                                                     Solver& solver) {
    using V = typename Context::value;
    const bool is_adjoint = orthogonal::is_wide(context);
    const int length = orthogonal::extent_of<dim::longer>(context);
    const int p = orthogonal::extent_of<dim::shorter>(context);
    orthogonal::panel<Context> fitted(context);
    orthogonal::panel<Context> spread(context);
    auto total = context.template array<V, total_shape>();
    for_each_panel(context, 0, [&](int first) PIVLET_INLINE_LAMBDA {
      const int width = context.rhs_count_from(first);
      auto of_b = context.template read<b_shape>(b, first);
      auto of_x = context.template read<x_shape>(x_gradient, first);
      solver.template fit<true>(context, is_adjoint ? of_x.view() : of_b.view(), width, fitted);
      solver.template spread<true>(context, is_adjoint ? of_b.view() : of_x.view(), width, spread);
      if (!any(context, solver.has_result)) return goes_on(context, solver);
      // The residual's unit moves to the multipliers, so that only the gradient can leave the
      // range.
      context.for_each(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
        const auto size = largest_in_turn(context, length, [&](int i) PIVLET_INLINE_LAMBDA {
          return orthogonal::exact_size(fitted.longs(c, i));
        });
        orthogonal::rescale(context, &fitted.longs(c), length, reciprocal_of_power(unit_of(size)));
        context.repeat(0, p, [&](int j) PIVLET_INLINE_LAMBDA {
          spread.shorts(c, j) =
              orthogonal::shifted(spread.shorts(c, j), orthogonal::exponent_of_unit(size) +
                                                           logarithm_of_power(solver.scale(j)));
        });
      });
      context.sync();
      context.for_each_entry(length, p, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        V sum = first == 0 ? constant<V>(0) : total(i, j);
        context.repeat(0, width, [&](int c) PIVLET_INLINE_LAMBDA {
          sum =
              multiply_subtract(spread.longs(c, i), conjugate(fitted.shorts(c, j)),
                                sum + opaque(fitted.longs(c, i) * conjugate(spread.shorts(c, j))));
        });
        total(i, j) = opaque(sum);
      });
      context.template write<b_shape>(
          b_gradient, solver.has_result,
          [&](int i, int c) PIVLET_INLINE_LAMBDA {
            return is_adjoint ? fitted.shorts(c, i) : spread.longs(c, i);
          },
          first);
      return true;
    });
    if (!any(context, solver.has_result)) return solver.has_result;
    const auto is_stored =
        both(solver.has_result, orthogonal::is_number(orthogonal::largest_among(
                                    context, length, p, orthogonal::entries_of(total.view()))));
    context.template write<orthogonal::rectangle>(
        a_gradient, is_stored, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          return is_adjoint ? conjugate(total(j, i)) : total(i, j);
        });
    return is_stored;
  }
};

/// What `least_squares` returns by value: a vector for a vector.
template <class A, class B>
using solution_of = std::conditional_t<is_vector<B>, vector<element_of<A>, parts_of<A>::n>,
                                       matrix<element_of<A>, parts_of<A>::n, parts_of<B>::n>>;

PIVLET_NAMESPACE_END
