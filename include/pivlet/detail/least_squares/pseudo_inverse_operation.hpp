// The pseudo-inverse of a matrix that should have full rank: the adjoint of T^+ is T G^-1.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/least_squares/least_squares_operation.hpp"
#include "pivlet/detail/least_squares/truncated_operation.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct pseudo_inverse_operation : full_rank_operation<pseudo_inverse_operation> {
  using truncated = truncated_pseudo_inverse_operation;
  using lines_shape = shape::matrix<dim::shorter, dim::longer>;
  enum { a, inverses };
  using operands = truncated::operands;
  static constexpr const auto& names = truncated::names;
  static constexpr bool solves_identity = true;

  template <class Context>
  PIVLET_HOST_DEVICE static constexpr scratch_size own_scratch(scratch_shapes shapes) {
    return orthogonal::panel<Context>::scratch(shapes) +
           shapes.array<typename Context::value, lines_shape>();
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return full_rank_operation::scratch<S, Mode>(shapes) | truncated::scratch<S, Mode>(shapes);
  }

  template <class Context, class Solver>
  PIVLET_HOST_DEVICE PIVLET_INLINE static typename Context::mask run(Context context,
                                                                     Solver& solver) {
    using V = typename Context::value;
    const int p = orthogonal::extent_of<dim::shorter>(context);
    orthogonal::panel<Context> work(context);
    auto lines = context.template array<V, lines_shape>();
    context.repeat(
        0, (p + context.rhs_at_once() - 1) / context.rhs_at_once(),
        [&](int part) PIVLET_INLINE_LAMBDA {
          const int first = part * context.rhs_at_once();
          const int width = least(context.rhs_at_once(), p - first);
          const auto identity = [first](int j, int c) PIVLET_INLINE_LAMBDA {
            return constant<V>(j == first + c ? 1 : 0);
          };
          solver.template spread<false>(
              context, orthogonal::computed_matrix<decltype(identity)>{identity}, width, work);
          if (!any(context, solver.has_result)) return;
          context.for_each_entry(
              width, orthogonal::extent_of<dim::longer>(context),
              [&](int c, int i) PIVLET_INLINE_LAMBDA { lines(first + c, i) = work.longs(c, i); });
          context.sync();
        });
    context.template write<truncated::x_shape>(
        inverses, solver.has_result, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          return orthogonal::is_wide(context) ? lines(j, i) : conjugate(lines(i, j));
        });
    return solver.has_result;
  }

  /// A matrix that is not proven to have full rank gets the result at its numerical rank.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_COLD static status recover(const Context& context,
                                                       int /*finished_rhs*/) {
    Context own = context;
    orthogonal::normal_equations<Context> solver(own, a);
    if (solver.has_full_rank) run(own, solver);
    solver.finish();
    if (solver.has_full_rank || solver.verdict == status::non_finite) return solver.verdict;
    context.sync();
    const auto tried = truncated::attempt<mode::checked>(context);
    return tried.accepted ? status::ill_conditioned
                          : static_cast<status>(static_cast<int>(tried.finished_rhs));
  }
};

template <class... Options>
using pseudo_inverse_for =
    std::conditional_t<(std::is_same_v<Options, rank_tolerance> || ...),
                       truncated_pseudo_inverse_operation, pseudo_inverse_operation>;

PIVLET_NAMESPACE_END
