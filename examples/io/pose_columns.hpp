#pragma once

#include "io/columns.hpp"

namespace examples::io {

/// Finds which of a row's `field_count` fields holds each of a pose's 12 or 16 entries, in
/// row-major order. Names are like m03, r_11, tx or t1, or pandas' 0, 1, 2, ...
column_choice find_pose_columns(const heading& above, std::size_t field_count);

}  // namespace examples::io
