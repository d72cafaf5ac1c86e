// Which kernel shape serves which order. These numbers come from instruction and register counts.
#pragma once

#include <type_traits>

#include "pivlet/core/element.hpp"

namespace pivlet::detail::device {

/// One kernel: it serves orders `Smallest` to `Lanes * RowsPerLane`, with `Lanes` lanes a matrix.
template <int Smallest, int Lanes, int RowsPerLane>
struct kernel_shape {
  static constexpr int smallest_order = Smallest;
  static constexpr int lanes = Lanes;
  static constexpr int rows_per_lane = RowsPerLane;
  static constexpr int capacity = Lanes * RowsPerLane;
  static constexpr int matrices_per_warp = 32 / Lanes;
};

template <int Order>
using thread_per_matrix = kernel_shape<Order, 1, Order>;

template <class T, bool Checked, int Order>
constexpr auto solve_shape() {
  // The check keeps a copy of the matrix, and two double 7x7s overflow a thread's registers.
  constexpr int largest_in_thread = Checked && std::is_same_v<T, double> ? 6 : 8;
  if constexpr (Order <= largest_in_thread) {
    return thread_per_matrix<Order>{};
  } else if constexpr (Order <= 8) {
    return kernel_shape<largest_in_thread + 1, 4, 2>{};
  } else if constexpr (Order <= 12) {
    return kernel_shape<9, 4, 3>{};
  } else if constexpr (Order <= 16) {
    return kernel_shape<13, 8, 2>{};
  } else if constexpr (Order <= 24) {
    return kernel_shape<17, 8, 3>{};
  } else if constexpr (std::is_same_v<T, float>) {
    return kernel_shape<25, 16, 2>{};
  } else {
    return kernel_shape<25, 32, 1>{};
  }
}

/// Warps never wait for each other, so blocks are small, and a slow warp holds up little memory.
inline constexpr int warps_per_block = 2;

/// The blocks that must fit on a multiprocessor, which caps each thread's registers. Left to
/// itself, the assembler spills a few registers to fit more.
template <class T, class Kernel>
inline constexpr int resident_blocks = [] {
  const auto matrix_registers = sizeof(T) / 4 * Kernel::rows_per_lane * Kernel::capacity;
  return matrix_registers <= 16 ? 10 : matrix_registers <= 32 ? 8 : matrix_registers < 128 ? 6 : 4;
}();

/// With a run-time order, every other routine gets a thread for each matrix up to this order. Each
/// order is compiled apart.
inline constexpr int largest_run_time_order_in_thread = 4;

/// As `resident_blocks`, for those kernels. Their checks keep the matrix beside its factors.
template <class S, int Order>
inline constexpr int resident_thread_blocks = sizeof(computed_as<S>) / 4 * Order* Order <= 32 ? 8
                                                                                              : 4;

/// The threads that share a matrix in memory: a tile with a lane for each row, and then a block.
constexpr int team_size_for(int order) {
  return order <= 4     ? 4
         : order <= 8   ? 8
         : order <= 16  ? 16
         : order <= 32  ? 32
         : order <= 64  ? 128
         : order <= 128 ? 256
                        : 512;
}

/// A multiprocessor has registers for this many of a team kernel's threads.
inline constexpr int resident_team_threads = 512;

}  // namespace pivlet::detail::device
