#include "io/fields.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/text.hpp"

namespace examples::io {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_padding(char c) { return is_blank(c) || c == '[' || c == ']'; }
bool is_delimiter(char c) { return c == ';' || c == '|'; }

/// Spreadsheets write errors such as #N/A into cells. A row that begins with one is no comment.
bool starts_with_cell_error(std::string_view text) {
  constexpr std::array<std::string_view, 7> errors = {"#N/A",  "#DIV/0!", "#NUM!", "#VALUE!",
                                                      "#REF!", "#NAME?",  "#NULL!"};
  return std::any_of(errors.begin(), errors.end(),
                     [&](std::string_view error) { return starts_with(text, error); });
}

bool begins_comment(std::string_view line, std::size_t i) {
  const char before = i > 0 ? line[i - 1] : ' ';
  if (line[i] == '#') return before != '.' && !starts_with_cell_error(line.substr(i));  // 1.#INF
  if (line[i] == '%') return !is_digit(before);                                         // 50%
  return line[i] == '/' && starts_with(line.substr(i), "//");
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!begins_comment(line, i)) continue;
    // A spreadsheet quotes a comment that holds a comma.
    const bool is_quoted = i > 0 && is_quote(line[i - 1]) && (i == 1 || line[i - 2] == ',');
    return line.substr(0, is_quoted ? i - 1 : i);
  }
  return line;
}

/// True for the comma of "1,5", and for that of ",5" on a line without decimal points.
bool could_be_decimal_comma(std::string_view line, std::size_t i) {
  if (i + 1 == line.size() || !is_digit(line[i + 1])) return false;
  const char before = i > 0 ? line[i - 1] : ' ';
  const bool begins_number = is_blank(before) || is_delimiter(before) || before == '-';
  return is_digit(before) || (begins_number && line.find('.') == std::string_view::npos);
}

bool commas_separate(std::string_view line, fields_per_line expected) {
  bool has_other_separator = expected == fields_per_line::one;
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    const bool follows_blank = i > 0 && is_blank(line[i - 1]) && !is_blank(line[i]);
    if (is_delimiter(line[i]) || (follows_blank && line[i] != ',')) has_other_separator = true;
    if (line[i] == ',' && !could_be_decimal_comma(line, i)) return true;
  }
  return !has_other_separator;
}

std::string_view without_margins(std::string_view line) {
  const std::string_view inner = trimmed(line, " \t,;|[]");
  // The comma of ",5" may belong to the number.
  const bool keeps_comma =
      !inner.empty() && is_digit(inner[0]) && inner.data() > line.data() && inner.data()[-1] == ',';
  return keeps_comma ? std::string_view(inner.data() - 1, inner.size() + 1) : inner;
}

/// Removes one field from the front of `line`. A quote that is never closed stays in the field.
std::string_view take_field(std::string_view& line, bool split_at_commas) {
  const auto ends_field = [&](std::size_t i) {
    return i == line.size() || is_blank(line[i]) || is_delimiter(line[i]) || line[i] == ']' ||
           (split_at_commas && line[i] == ',');
  };
  const std::size_t closing = is_quote(line[0]) ? line.find(line[0], 1) : std::string_view::npos;
  const bool is_quoted = closing != std::string_view::npos && ends_field(closing + 1);
  std::size_t end = is_quoted ? closing + 1 : 1;
  while (!ends_field(end)) ++end;
  const std::string_view field = is_quoted ? line.substr(1, end - 2) : line.substr(0, end);
  line.remove_prefix(end);
  return trimmed(field);
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view line, fields_per_line expected) {
  line = without_margins(without_comment(line));
  // A spreadsheet that held the whole line in one cell.
  if (starts_with(line, "\"") && line.find('"', 1) == line.size() - 1) line = trimmed(line, "\" ");
  const bool split_at_commas = commas_separate(line, expected);
  std::vector<std::string_view> fields;
  bool cell_is_empty = true;
  while (!line.empty()) {
    if (is_padding(line[0])) {
      line.remove_prefix(1);
    } else if (is_delimiter(line[0]) || (split_at_commas && line[0] == ',')) {
      if (cell_is_empty) fields.emplace_back();
      cell_is_empty = true;
      line.remove_prefix(1);
    } else {
      fields.push_back(take_field(line, split_at_commas));
      cell_is_empty = false;
    }
  }
  const auto is_filled = [](std::string_view field) { return !field.empty(); };
  fields.erase(std::find_if(fields.rbegin(), fields.rend(), is_filled).base(), fields.end());
  fields.erase(fields.begin(), std::find_if(fields.begin(), fields.end(), is_filled));
  return fields;
}

std::vector<std::string_view> split_cells(std::string_view line) {
  line = without_comment(line);
  const bool by_comma =
      line.find(',') != std::string_view::npos && commas_separate(line, fields_per_line::several);
  const std::string_view delimiters = by_comma ? "," : ";|\t";
  std::vector<std::string_view> cells;
  bool is_quoted = false;
  for (std::size_t i = 0, first = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') is_quoted = !is_quoted;
    if (i < line.size() && (is_quoted || delimiters.find(line[i]) == std::string_view::npos))
      continue;
    cells.push_back(trimmed(line.substr(first, i - first), " \t\"'[]"));
    first = i + 1;
  }
  return cells;
}

bool is_meant_as_number(std::string_view field) {
  constexpr std::array<std::string_view, 7> words = {"nan", "inf",  "infinity", "na",
                                                     "n/a", "null", "none"};
  const std::string word = lower_case(trimmed(field, "+-.,"));
  return std::find(words.begin(), words.end(), word) != words.end() || is_digit(word[0]) ||
         starts_with(word, "nan(") || starts_with_cell_error(field);
}

bool is_heading(const std::vector<std::string_view>& fields) {
  // "Run 3 of 12" and "2024 survey" are headings; three numbers up front are not.
  constexpr std::size_t numbers_in_a_row = 3;
  const auto numbers =
      static_cast<std::size_t>(std::count_if(fields.begin(), fields.end(), is_meant_as_number));
  const auto empty = static_cast<std::size_t>(std::count(fields.begin(), fields.end(), ""));
  if (numbers + empty == fields.size()) return false;
  if (numbers < numbers_in_a_row) return true;
  return !is_meant_as_number(fields.front()) && 2 * numbers <= fields.size();
}

}  // namespace examples::io
