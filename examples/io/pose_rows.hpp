#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace examples::io {

/// The rows of numbers in a pose file.
struct pose_rows {
  struct row {
    std::int64_t line = 0;
    bool follows_gap = false;  ///< A blank line or a comment comes just before it.
  };

  std::size_t width = 0;  ///< 4, 12 or 16.
  std::vector<row> rows;
  std::vector<double> values;
  std::vector<std::string> notes;
};

/// Skips comments, blank lines and headings. If a heading names the entries of a pose, their
/// columns may come in any order, and other columns are ignored.
pose_rows parse_pose_rows(std::string_view text, std::string_view file);

}  // namespace examples::io
