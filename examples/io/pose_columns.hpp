#pragma once

#include <string_view>
#include <vector>

namespace examples::io {

/// Finds a pose's entries among the column names of a heading, which may be a comment.
///
/// Returns which of a row's `field_count` fields holds each of the 12 or 16 entries, in row-major
/// order; or nothing if the heading names no whole pose. Names are like m03, r_11, tx or t1, or
/// pandas' 0, 1, 2, ...
std::vector<std::size_t> find_pose_columns(std::string_view heading, std::size_t field_count);

}  // namespace examples::io
