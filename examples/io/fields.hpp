#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace examples::io {

/// Tells what "1,5" alone on a line is: two fields, or one with a decimal comma.
enum class fields_per_line : std::uint8_t { several, one };

/// Splits a line of a table, whoever saved it.
///
/// Spaces, tabs, semicolons, bars and brackets separate fields. So do commas, unless something
/// else already does and each comma could be a decimal mark. Quotes are removed. `#`, `%` and `//`
/// begin a comment. Empty cells are dropped at either end of the line, and kept between others.
std::vector<std::string_view> split_fields(std::string_view line,
                                           fields_per_line expected = fields_per_line::several);

/// Splits a line at its one delimiter alone, so that a cell may be empty or hold spaces.
std::vector<std::string_view> split_cells(std::string_view line);

/// True for a number, and for what stands in a number's place: "1.2.3", "NaN", "N/A".
bool is_meant_as_number(std::string_view field);

/// Tells a title or a row of column names from a row of numbers, even a damaged one.
bool is_heading(const std::vector<std::string_view>& fields);

}  // namespace examples::io
