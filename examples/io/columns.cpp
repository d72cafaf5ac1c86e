#include "io/columns.hpp"

#include <algorithm>
#include <numeric>

#include "io/fields.hpp"
#include "io/text.hpp"

namespace examples::io {

std::vector<std::string> column_names(std::string_view line) {
  std::string plain;
  for (const char c : lower_case(trimmed(line, " \t#%/"))) {
    if (c != '_') plain += c;
  }
  std::vector<std::string> names;
  for (const std::string_view field : split_fields(plain)) {
    const bool is_unit =
        starts_with(field, "(") || (field.data() > plain.data() && field.data()[-1] == '[');
    if (!is_unit) names.emplace_back(field.substr(0, field.find_first_of("([")));
  }
  return names;
}

std::vector<std::size_t> columns_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> columns(count);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

bool has_unnamed_index(std::string_view line) {
  return line.find_first_of(",;\t") == 0 || starts_with(line, "\"\"");
}

std::vector<std::size_t> place_columns(std::vector<std::size_t> named, std::string_view line,
                                       std::size_t field_count) {
  const std::size_t name_count = column_names(line).size();
  if (field_count == name_count) return named;
  if (has_unnamed_index(line) && field_count == name_count + 1) {
    for (std::size_t& column : named) ++column;
    return named;
  }
  if (field_count != named.size()) return {};

  // The line's other words, as in "# columns: r11 r12 ...", name no column.
  std::vector<std::size_t> ranks;
  ranks.reserve(named.size());
  for (const std::size_t column : named) {
    const auto is_earlier = [column](std::size_t other) { return other < column; };
    ranks.push_back(
        static_cast<std::size_t>(std::count_if(named.begin(), named.end(), is_earlier)));
  }
  return ranks;
}

}  // namespace examples::io
