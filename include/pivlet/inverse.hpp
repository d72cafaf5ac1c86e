// Inverses of 2x2, 3x3 and 4x4 matrices, in float or double.
#pragma once

#include <type_traits>

#include "pivlet/core/make_view.hpp"
#include "pivlet/core/matrix.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/operations/batch.hpp"
#include "pivlet/operations/by_value.hpp"
#include "pivlet/operations/inverse.hpp"

namespace pivlet {

/// Inverts one `matrix`, on the host or in any kernel. The result is as accurate as if rows and
/// columns had been balanced first, so units and distance from the origin do not matter.
///
///     auto [world_to_cam, status] = pivlet::inverse(cam_to_world);
///
/// Options: `unchecked`, `fill_value{value}`.
template <class A, class... Options, std::enable_if_t<!detail::is_backend<A>, int> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> inverse(const A& a, Options... options) {
  if constexpr (detail::accept<detail::check_inverse_value<A, Options...>>::value) {
    using T = typename A::value_type;
    using operation = detail::inverse_operation<T, detail::wants_checks<Options...>>;
    return detail::run_by_value<operation, A>(detail::chosen_fill<T>(options...), a);
  } else {
    return {};
  }
}

/// Inverts each matrix of the view `a`, on `cpu{threads}` or `gpu{stream}`. `inverses` may be
/// exactly `a`. `statuses` is an array view of `status`, or `ignore_status`.
///
///     auto poses = pivlet::device_matrices<4, 4>(pose_pointer, count);
///     auto inverses = pivlet::device_matrices<4, 4>(inverse_pointer, count);
///     auto statuses = pivlet::device_array(status_pointer, count);
///     pivlet::inverse(pivlet::gpu{stream}, poses, inverses, statuses).throw_if_failed();
///
/// Options: `unchecked`, `fill_value{value}`.
template <class Where, class A, class Inverses, class Statuses = detail::missing_statuses,
          class... Options, std::enable_if_t<detail::is_backend<Where>, int> = 0>
error inverse(Where where, const A& a, const Inverses& inverses, const Statuses& statuses = {},
              Options... options) {
  if constexpr (detail::accept<
                    detail::check_inverse_batch<Where, A, Inverses, Statuses, Options...>>::value) {
    using T = typename A::value_type;
    using operation = detail::inverse_operation<T, detail::wants_checks<Options...>>;
    return detail::run_batch<operation>(where, detail::chosen_fill<T>(options...), statuses,
                                        detail::named{"inverses", inverses}, detail::named{"a", a});
  } else {
    return {};
  }
}

}  // namespace pivlet
