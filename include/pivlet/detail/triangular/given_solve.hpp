// The fast path of a solve with given triangles: substitute, check and store each panel.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/triangular/given_check.hpp"
#include "pivlet/detail/triangular/rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Solves a panel at a time, and gives each to the `target` of `solve_each_rhs`, until one is not
/// certified.
template <bool Checked, class Reader, class Context, class Solver, class Target>
PIVLET_HOST_DEVICE PIVLET_INLINE auto substitute_each_rhs(Context context, Solver& solver,
                                                          typename Context::mask usable,
                                                          Target target) {
  const auto run = [&](auto judge) PIVLET_INLINE_LAMBDA {
    return solve_each_rhs<Reader>(
        context, 0, usable, target,
        [&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
          solver.solve(b, width);
          const auto accepted = judge(b, width, wanted);
          solver.unpermute(width);
          return accepted;
        },
        [&](int i, int rhs) PIVLET_INLINE_LAMBDA { return solver.solution(i, rhs); });
  };
  if constexpr (Checked) {
    substitution_check<Context, Solver> check(context, solver);
    if constexpr (!Context::is_team && !is_subwarp<Context>)
      usable = both(usable, !context.postpone(check.may_need_inverse()));
    return run([&](auto b, int width, auto wanted) PIVLET_INLINE_LAMBDA {
      wanted = check.passes(b, width, wanted);
      check.report_condition(width, wanted);
      return wanted;
    });
  } else {
    return run([](auto /*b*/, int /*width*/, auto wanted) PIVLET_INLINE_LAMBDA { return wanted; });
  }
}

PIVLET_NAMESPACE_END
