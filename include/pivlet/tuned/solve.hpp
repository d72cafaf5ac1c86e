// The tuned solve: real elements up to order 32, with the elimination and its check in one pass.
#pragma once

#include "pivlet/careful/solve.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/device/tuning.hpp"
#include "pivlet/group/solve.hpp"
#include "pivlet/host/elimination.hpp"
#include "pivlet/thread/solve.hpp"

namespace pivlet::PIVLET_DETAIL {

template <class T, bool Checked, int RightSides = 1>
struct tuned_solve {
  using value_type = T;
  using inputs = shape_list<square_shape, columns_shape<RightSides>>;
  using output = columns_shape<RightSides>;
  using outputs = shape_list<output>;

  static constexpr bool decides = false;
  static constexpr bool is_checked = Checked;
  static constexpr status unchecked_failure = status::singular;
  static constexpr int smallest_order = 1;
  static constexpr int largest_order = 32;

  template <class A, class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(B& x, const A& a, const B& b) {
    using system = host::elimination_for<A, RightSides, Checked>;
    if constexpr (Checked) {
      return thread::solve_checked<system>(a, b, x);
    } else {
      return thread::solve_unchecked<system>(a, b, x);
    }
  }

  PIVLET_HOST_DEVICE static constexpr std::size_t careful_bytes(int order) {
    return careful::workspace_size<T>(order).total();
  }

  template <class Team>
  PIVLET_HOST_DEVICE static status carefully(Team team, void* memory, int order,
                                             strided_matrix<T> x, strided_matrix<const T> a,
                                             strided_matrix<const T> b) {
    return careful::solve(team, memory, order, a, careful::right_sides<T>{b, RightSides}, x,
                          careful::no_requests{});
  }

  /// On the GPU, this may reach past `largest_order`.
  static constexpr const auto& tuning_table() { return device::solve_table<T, Checked>(); }

#if defined(__CUDACC__)
  template <class Kernel>
  using in_group = group::solver<T, Kernel, Checked>;
#endif
};

}  // namespace pivlet::PIVLET_DETAIL
