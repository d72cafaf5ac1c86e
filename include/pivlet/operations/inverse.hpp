// The inverse, as the drivers see it. docs/architecture.md says what an operation provides.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/device/tuning.hpp"
#include "pivlet/thread/inverse.hpp"

namespace pivlet::detail {

template <class T, bool Checked>
struct inverse_operation {
  using value_type = T;
  using inputs = shape_list<square_shape>;
  using output = square_shape;

  static constexpr bool is_checked = Checked;
  static constexpr int smallest_order = 2;
  static constexpr int largest_order = 4;

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(A& x, const A& a) {
    if constexpr (Checked) {
      return thread::invert_checked(a, x);
    } else {
      return thread::invert_unchecked(a, x);
    }
  }

  template <class Team>
  PIVLET_HOST_DEVICE static status carefully(careful::workspace space, strided_matrix<T> x,
                                             strided_matrix<const T> a) {
    return careful::solve<Team, T>(a, careful::right_sides<T>::identity(space.order()), x, space);
  }

  template <int Order>
  using kernel_shape = device::thread_per_matrix<Order>;
};

template <int Order>
inline constexpr mistake check_inverse_order =
    require<takes_order<inverse_operation<float, true>, Order>, mistake::inverse_order>;

template <class A, class... Options>
inline constexpr mistake check_inverse_value =
    first_of<require<is_matrix<A>, mistake::not_a_value>, check_elements<element_of<A>>,
             check_extents<A>, check_inverse_order<rows_of<A>>,
             check_options<element_of<A>, Options...>>;

template <class Where, class A, class Inverses, class Statuses, class... Options>
inline constexpr mistake check_inverse_batch =
    first_of<check_views<Where, Statuses, Inverses, A>,
             require<rank_of<A> == 3 && rank_of<Inverses> == 3, mistake::wrong_rank>,
             check_extents<A, rows_of<Inverses>, columns_of<Inverses>>,
             check_inverse_order<known_order<A, Inverses>>,
             check_options<element_of<A>, Options...>>;

}  // namespace pivlet::detail
