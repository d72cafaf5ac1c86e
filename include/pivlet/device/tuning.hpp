// Which kernel shape serves which order. These numbers come from instruction and register counts.
#pragma once

#include <type_traits>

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

}  // namespace pivlet::detail::device
