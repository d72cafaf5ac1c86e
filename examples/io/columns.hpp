#pragma once

#include <string>
#include <string_view>
#include <vector>

// What every kind of table does alike to find its columns by name.
namespace examples::io {

using names_type = std::vector<std::string>;

/// The names in a line above a table, in lower case and without units. All spellings of a
/// position's, a quaternion's or a normal's x become "tx", "qx" or "nx", and so for y, z and w.
struct heading {
  explicit heading(std::string_view line);

  /// True if the line names the columns of rows with so many fields, and so is no title.
  bool names_columns(std::size_t field_count) const;

  names_type cells;  ///< One for each cell between commas, semicolons, bars or tabs, even if empty.
  names_type words;  ///< Split at spaces too. "quaternion (w x y z)" is four words.
  bool is_comment = false;
};

/// Counts the names that come in runs of three or more and differ in one place: "tx ty tz",
/// "r11 r12 r13", "i j k". Names of columns do that, and the words of a title do not.
std::size_t count_siblings(const names_type& names);

bool is_time(const std::string& name);

/// Returns the column of each wanted name, or nothing unless each has exactly one. A wanted name
/// may list several spellings, with spaces between them.
std::vector<std::size_t> find_columns(const names_type& names, const names_type& wanted);

/// True for `stem` with a count from `first`. Pandas calls unnamed columns 0, 1, 2, ...
template <class Text>
bool counts_from(const std::vector<Text>& names, std::size_t first, const std::string& stem = "") {
  for (const Text& name : names) {
    if (name != stem + std::to_string(first++)) return false;
  }
  return true;
}

}  // namespace examples::io
