#include "io/pose_columns.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "io/text.hpp"

namespace examples::io {
namespace {

/// Returns the row-major place of the entry that `name` stands for, if indices count from `base`.
std::optional<int> entry_named(const std::string& name, int base) {
  const std::size_t letters = std::min(name.find_first_of("0123456789"), name.size());
  const std::string prefix = name.substr(0, letters);
  const std::string digits = name.substr(letters);
  if (name.empty() || digits.size() > 2 || !std::all_of(digits.begin(), digits.end(), is_digit)) {
    return std::nullopt;
  }
  if (prefix.empty()) return std::stoi(digits);
  int row = -1;
  int column = 3;
  if (digits.size() == 2) {
    row = digits[0] - '0' - base;
    column = digits[1] - '0' - base;
  } else if (digits.size() == 1 && prefix == "t") {
    row = digits[0] - '0' - base;
  } else if (digits.empty() && name.back() >= 'x' && name.back() <= 'z') {
    const std::string stem = name.substr(0, name.size() - 1);
    if (stem.empty() || stem == "t" || stem == "p" || stem == "pos") row = name.back() - 'x';
  }
  if (row < 0 || row > 3 || column < 0 || column > 3) return std::nullopt;
  return 4 * row + column;
}

/// Returns the index of each entry's name, or nothing unless each has exactly one.
std::vector<std::size_t> match(const std::vector<std::string>& names, int base) {
  std::map<int, std::size_t> column_of;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::optional<int> entry = entry_named(names[i], base);
    if (entry && !column_of.emplace(*entry, i).second) return {};
  }
  const auto count = static_cast<int>(column_of.size());
  if ((count != 12 && count != 16) || column_of.rbegin()->first != count - 1) return {};
  std::vector<std::size_t> columns;
  columns.reserve(column_of.size());
  for (const auto& [entry, column] : column_of) columns.push_back(column);
  return columns;
}

}  // namespace

column_choice find_pose_columns(const heading& above, std::size_t field_count) {
  const std::vector<std::string> names = column_names(above.text);
  std::vector<std::size_t> columns = match(names, 0);
  if (columns.empty()) columns = match(names, 1);
  return {place_columns(columns, above.text, field_count)};
}

}  // namespace examples::io
