// The solve, as the drivers see it. docs/architecture.md says what an operation provides.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/device/tuning.hpp"
#include "pivlet/group/solve.hpp"
#include "pivlet/thread/solve.hpp"

namespace pivlet::detail {

template <class T, bool Checked, int RightSides = 1>
struct solve_operation {
  using value_type = T;
  using inputs = shape_list<square_shape, columns_shape<RightSides>>;
  using output = columns_shape<RightSides>;

  static constexpr bool is_checked = Checked;
  static constexpr int smallest_order = 1;
  static constexpr int largest_order = 32;

  template <class A, class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(B& x, const A& a, const B& b) {
    if constexpr (Checked) {
      return thread::solve_checked(a, b, x);
    } else {
      return thread::solve_unchecked(a, b, x);
    }
  }

  template <class Team>
  PIVLET_HOST_DEVICE static status carefully(careful::workspace space, strided_matrix<T> x,
                                             strided_matrix<const T> a, strided_matrix<const T> b) {
    return careful::solve<Team, T>(a, {b, RightSides}, x, space);
  }

  template <int Order>
  using kernel_shape = decltype(device::solve_shape<T, Checked, Order>());

#if defined(__CUDACC__)
  template <class Kernel>
  using in_group = group::solver<T, Kernel, Checked>;
#endif
};

template <int Order>
inline constexpr mistake check_solve_order =
    require<takes_order<solve_operation<float, true>, Order>, mistake::solve_order>;

template <class A, class B, class... Options>
inline constexpr mistake check_solve_value =
    first_of<require<is_matrix<A> && (is_matrix<B> || is_vector<B>), mistake::not_a_value>,
             check_elements<element_of<A>, element_of<B>>, check_extents<A, rows_of<B>>,
             check_solve_order<rows_of<A>>, check_options<element_of<A>, Options...>>;

template <class Where, class A, class B, class X, class Statuses, class... Options>
inline constexpr mistake check_solve_batch =
    first_of<check_views<Where, Statuses, X, A, B>,
             require<rank_of<A> == 3 && rank_of<B> == 2 && rank_of<X> == 2, mistake::wrong_rank>,
             check_extents<A, rows_of<B>, rows_of<X>>, check_solve_order<known_order<A, B, X>>,
             check_options<element_of<A>, Options...>>;

}  // namespace pivlet::detail
