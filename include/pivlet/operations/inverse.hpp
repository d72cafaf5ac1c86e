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
  static constexpr mistake order_mistake = mistake::inverse_order;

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

}  // namespace pivlet::detail
