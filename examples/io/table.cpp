#include "io/table.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "io/fields.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using fields_type = std::vector<std::string_view>;

/// True for a spreadsheet's blank row, which looks just like a row of NaNs from pandas.
bool is_empty_cells(std::string_view line) {
  return trimmed(line, " \t,;").empty() && !trimmed(line).empty();
}

class table_parser {
 public:
  explicit table_parser(const table_format& format) : format_(format) {}

  table parse(std::string_view text, std::string_view file) {
    for (line_reader lines(text, file); lines.next();) add_line(lines.line(), lines.where());
    numbers_.finish();
    if (found_.rows.empty()) throw file_error({file, 1}, "the file holds no row of numbers");
    if (first_empty_row_) {
      found_.notes.push_back(
          located(*first_empty_row_,
                  "skipped this and any later row of empty cells; write nan for a missing value"));
    }
    return std::move(found_);
  }

 private:
  void add_line(std::string_view line, location where) {
    const fields_type fields = split_fields(line);
    // Files joined end to end repeat their headings.
    bool is_gap = fields.empty() || headings_.count(line) > 0;
    if (found_.rows.empty()) {
      if (!is_gap && format_.is_heading({line, where}, fields) && !fills_named_columns(fields)) {
        headings_.insert(line);
        found_.notes.push_back(located(where, "skipped the heading " + in_quotes(line)));
        first_empty_row_.reset();
        is_gap = true;
      }
      if (!is_gap) choose_columns(fields, where);
      if (is_gap && !line.empty()) lines_above_.push_back({line, where});
    }
    const bool is_in_table = !found_.rows.empty() || !headings_.empty();
    if (is_in_table && !first_empty_row_ && is_empty_cells(line)) first_empty_row_ = where;
    if (!is_gap) add_row(fields, where);
    follows_gap_ = is_gap;
  }

  /// A row with as many words as numbers looks like a heading, but for the line above it.
  bool fills_named_columns(const fields_type& fields) const {
    if (lines_above_.empty() || counts_from_zero(fields)) return false;
    const auto holds_number = [&](std::size_t i) { return is_meant_as_number(fields[i]); };
    if (std::none_of(fields.begin(), fields.end(), is_meant_as_number)) return false;
    return std::any_of(format_.by_name.begin(), format_.by_name.end(), [&](auto find) {
      const std::vector<std::size_t> named = find(lines_above_.back(), fields.size()).numbers;
      return !named.empty() && std::all_of(named.begin(), named.end(), holds_number);
    });
  }

  void choose_columns(const fields_type& first_row, location where) {
    field_count_ = first_row.size();
    columns_ = format_.by_position(field_count_);
    has_names_ = take_columns_by_name();
    if (columns_.numbers.empty()) refuse(first_row, where, explain_width());
    found_.width = columns_.numbers.size();
  }

  bool take_columns_by_name() {
    for (const auto find : format_.by_name) {
      for (auto above = lines_above_.rbegin(); above != lines_above_.rend(); ++above) {
        column_choice named = find(*above, field_count_);
        if (named.numbers.empty()) continue;
        if (named.numbers != columns_.numbers)
          found_.notes.push_back(located(above->where, "took the columns by name"));
        columns_ = std::move(named);
        return true;
      }
    }
    return false;
  }

  std::string explain_width() const {
    if (!lines_above_.empty()) {
      const heading& above = lines_above_.back();
      const std::size_t name_count = column_names(above.text).size();
      for (const auto find : format_.by_name) {
        if (find(above, name_count).numbers.empty()) continue;
        return "expected " + std::to_string(name_count) + " fields, as named on line " +
               std::to_string(above.where.line) + ", but found " + std::to_string(field_count_);
      }
    }
    return format_.wrong_width(field_count_);
  }

  void add_row(const fields_type& fields, location where) {
    if (fields.size() != field_count_) {
      refuse(fields, where,
             "expected " + std::to_string(field_count_) + " fields, as on line " +
                 std::to_string(found_.rows.front().line) + ", but found " +
                 std::to_string(fields.size()));
    }
    if (columns_.label) {
      if (!has_names_) numbers_.read(fields[*columns_.label], where);
      found_.labels.emplace_back(fields[*columns_.label]);
    }
    for (const std::size_t column : columns_.numbers) {
      found_.values.push_back(numbers_.read(fields[column], where));
    }
    found_.rows.push_back({where.line, follows_gap_});
  }

  /// A word in a number's place explains a wrong width better than the width does.
  [[noreturn]] void refuse(const fields_type& fields, location where, const std::string& cause) {
    if (!has_names_ || found_.width == field_count_) {
      for (const std::string_view field : fields) numbers_.read(field, where);
    }
    throw file_error(where, cause);
  }

  const table_format& format_;
  table found_;
  number_reader numbers_;
  std::set<std::string_view> headings_;
  std::vector<heading> lines_above_;
  std::size_t field_count_ = 0;
  column_choice columns_;
  bool has_names_ = false;
  bool follows_gap_ = false;
  std::optional<location> first_empty_row_;
};

}  // namespace

table parse_table(std::string_view text, std::string_view file, const table_format& format) {
  return table_parser(format).parse(text, file);
}

}  // namespace examples::io
