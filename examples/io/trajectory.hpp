#pragma once

#include <cstddef>

namespace examples::io {

/// The numbers in a trajectory's row: the position, then the quaternion in xyzw order.
inline constexpr std::size_t trajectory_width = 7;

}  // namespace examples::io
