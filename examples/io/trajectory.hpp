#pragma once

#include "io/array.hpp"
#include "io/table.hpp"

// TUM trajectories. A row is: timestamp tx ty tz qx qy qz qw.
namespace examples::io {

inline constexpr std::size_t tum_field_count = 8;

/// The numbers taken from a row: the position, then the quaternion in xyzw order.
inline constexpr std::size_t trajectory_width = 7;

/// The columns of TUM's own layout. The time is a label, so that it keeps every digit.
column_choice tum_columns();

/// Finds a position, a quaternion and perhaps a time by names like tx, qw, p_RS_R_x or
/// pose.orientation.w. Throws if the heading contradicts TUM's layout but gives no other.
column_choice find_trajectory_columns(const heading& above, std::size_t field_count);

/// Returns an array of shape (count, 7), whose rows are named by their times.
array as_trajectory(table numbers, std::string_view file);

}  // namespace examples::io
