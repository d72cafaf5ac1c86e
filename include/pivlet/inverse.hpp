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
/// Options: `unchecked`, `fill_failed_with(value)`.
template <class A, class... Options, std::enable_if_t<!detail::is_backend<A>, int> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<A> inverse(const A& a, Options... options) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  using T = element_of<A>;
  using operation = inverse_operation<T, wants_checks<Options...>>;
  constexpr mistake found =
      first_of<require<is_matrix<A>, mistake::not_a_value>, check_elements<T>, check_extents<A>,
               check_order<operation, rows_of<A>>, check_options<T, Options...>>;
  if constexpr (accept<found>::value) {
    return run_by_value<operation, A>(typename operation::inputs{}, chosen_fill<T>(options...), a);
  } else {
    return {a, status::ok};  // Never compiled: `accept` has stopped the build.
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
/// Options: `unchecked`, `fill_failed_with(value)`.
template <class Where, class A, class Inverses, class Statuses = detail::missing_statuses,
          class... Options, std::enable_if_t<detail::is_backend<Where>, int> = 0>
error inverse(Where where, const A& a, const Inverses& inverses, const Statuses& statuses = {},
              Options... options) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  using T = element_of<A>;
  using operation = inverse_operation<T, wants_checks<Options...>>;
  constexpr int order =
      known_extent<rows_of<A>, columns_of<A>, rows_of<Inverses>, columns_of<Inverses>>;
  constexpr mistake found =
      first_of<check_views<Where, Statuses, Inverses, A>,
               require<rank_of<A> == 3 && rank_of<Inverses> == 3, mistake::wrong_rank>,
               check_extents<A, rows_of<Inverses>, columns_of<Inverses>>,
               check_order<operation, order>, check_options<T, Options...>>;
  if constexpr (accept<found>::value) {
    return run_batch<operation, order>(where, chosen_fill<T>(options...), statuses,
                                       named{"inverses", inverses}, named{"a", a});
  } else {
    return {};
  }
}

}  // namespace pivlet
