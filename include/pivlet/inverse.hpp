// Inverses. docs/reference/options.md lists the options.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/inverse_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// Inverts one `matrix`, on the host or in any kernel. The result is as accurate as if rows and
/// columns had been balanced first, so units and distance from the origin do not matter.
///
///     auto [world_to_cam, status] = pivlet::inverse(cam_to_world);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> inverse(const A& a, Options... options) {
  return detail::call_by_value<detail::inverse_operation, result<A>>(a, options...);
}

/// Inverts each matrix of the view `a`, on `cpu{threads}` or `gpu{stream}`. `inverses` may be
/// exactly `a`. `statuses` is an array view of `status`, or `ignore_status`.
///
///     auto poses = pivlet::device_matrices<4, 4>(pose_pointer, count);
///     auto inverses = pivlet::device_matrices<4, 4>(inverse_pointer, count);
///     auto statuses = pivlet::device_array(status_pointer, count);
///     pivlet::inverse(pivlet::gpu{stream}, poses, inverses, statuses).throw_if_failed();
template <class Where, class A, class Inverses, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error inverse(Where where, const A& a, const Inverses& inverses, const Statuses& statuses = {},
              Options... options) {
  return detail::call_on_batch<detail::inverse_operation>(where, a, inverses, statuses, options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::inverse(team, a[i], inverses[i]);
template <class Team, class A, class Inverses, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status inverse(const Team& members, A&& a,
                                                         Inverses&& inverses, Options... options) {
  return detail::team_caller<Team>::template call<detail::inverse_operation>(members, a, inverses,
                                                                             options...);
}

PIVLET_API_END
