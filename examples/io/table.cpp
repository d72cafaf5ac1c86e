#include "io/table.hpp"

#include <set>

#include "io/fields.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

/// pandas names unnamed columns 0,1,2,... and writes those names as the first line.
bool is_column_numbers(std::string_view line, const std::vector<std::string_view>& fields) {
  // Four such numbers are too likely a matrix's first row.
  constexpr std::size_t fewest_columns = 5;
  if (fields.size() < fewest_columns || line.find_first_of(",;\t") == std::string_view::npos) {
    return false;
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i)) return false;
  }
  return true;
}

}  // namespace

table parse_table(std::string_view text, std::string_view file, width_check check_width) {
  table found;
  number_reader numbers;
  std::set<std::string_view> headings;
  bool follows_gap = false;
  for (line_reader lines(text, file); lines.next();) {
    const location where = lines.where();
    const std::vector<std::string_view> fields = split_fields(lines.line());
    // Files joined end to end repeat their headings.
    if (fields.empty() || headings.count(lines.line()) > 0) {
      follows_gap = true;
      continue;
    }
    if (found.rows.empty() && (is_heading(fields) || is_column_numbers(lines.line(), fields))) {
      headings.insert(lines.line());
      found.notes.push_back(located(where, "skipped the heading " + in_quotes(lines.line())));
      continue;
    }
    for (const std::string_view field : fields) found.values.push_back(numbers.read(field, where));
    if (found.rows.empty()) {
      check_width(fields.size(), where);
      found.width = fields.size();
    } else if (fields.size() != found.width) {
      throw file_error(where, "expected " + std::to_string(found.width) + " numbers, as on line " +
                                  std::to_string(found.rows.front().line) + ", but found " +
                                  std::to_string(fields.size()));
    }
    found.rows.push_back({where.line, follows_gap});
    follows_gap = false;
  }
  numbers.finish();
  if (found.rows.empty()) throw file_error({file, 1}, "the file holds no row of numbers");
  return found;
}

}  // namespace examples::io
