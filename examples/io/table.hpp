#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/columns.hpp"

namespace examples::io {

/// The rows of numbers in a text file.
struct table {
  struct row {
    std::int64_t line = 0;
    bool follows_gap = false;  ///< A blank line or a comment comes just before it.
  };

  std::size_t width = 0;  ///< The numbers taken from each row.
  std::vector<row> rows;
  std::vector<double> values;
  std::vector<std::string> labels;  ///< One for each row, or none.
  std::vector<std::string> notes;
};

/// What one kind of file keeps in its columns.
struct table_format {
  /// These look for the columns in a heading. The first to succeed on any heading decides.
  std::vector<column_choice (*)(const heading&, std::size_t field_count)> by_name;
  /// The columns of a row that no heading explains.
  column_choice (*by_position)(std::size_t field_count);
  /// Says what is wrong with a row in which neither finds any.
  std::string (*wrong_width)(std::size_t field_count);
  /// Tells a heading from the first row. It throws if that cannot be told.
  bool (*is_heading)(const heading& line, const std::vector<std::string_view>& fields);
};

/// Skips comments, blank lines and headings. If a heading names the wanted columns, they may come
/// in any order, and other columns are ignored. Otherwise every field must be a number.
table parse_table(std::string_view text, std::string_view file, const table_format& format);

}  // namespace examples::io
