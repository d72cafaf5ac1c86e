#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_error.hpp"

// What every kind of table does alike to find its columns by name.
namespace examples::io {

/// A line above a table's numbers: a title, a comment or the names of the columns.
struct heading {
  std::string_view text;
  location where;
};

/// Which of a row's fields are wanted. If `numbers` is empty, none were found.
struct column_choice {
  std::vector<std::size_t> numbers;
  std::optional<std::size_t> label = std::nullopt;  ///< Kept as text, to name the row.
};

/// Returns the names in lower case, without underscores, and without units such as "(m)".
std::vector<std::string> column_names(std::string_view line);

/// Returns `count` consecutive columns.
std::vector<std::size_t> columns_from(std::size_t first, std::size_t count);

/// True if the line begins as pandas and R begin it when they leave their index column unnamed.
bool has_unnamed_index(std::string_view line);

/// True for "0", "1", "2", ..., which is how pandas names unnamed columns.
template <class Text>
bool counts_from_zero(const std::vector<Text>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  return true;
}

/// Turns indices into `column_names(line)` into indices into a row of `field_count` fields.
/// Returns nothing if the line cannot be the heading of such a row.
std::vector<std::size_t> place_columns(std::vector<std::size_t> named, std::string_view line,
                                       std::size_t field_count);

}  // namespace examples::io
