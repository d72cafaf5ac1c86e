#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_error.hpp"

namespace examples::io {

/// Rows of equally many numbers.
struct table {
  struct row {
    std::int64_t line = 0;
    bool follows_gap = false;  ///< A blank line or a comment comes just before it.
  };

  std::size_t width = 0;
  std::vector<row> rows;
  std::vector<double> values;
  std::vector<std::string> notes;
};

/// Throws if the first row's count of numbers makes no sense for the kind of file.
using width_check = void (*)(std::size_t width, location where);

/// Parses a table of numbers, skipping comments, blank lines and the headings above it.
table parse_table(std::string_view text, std::string_view file, width_check check_width);

}  // namespace examples::io
