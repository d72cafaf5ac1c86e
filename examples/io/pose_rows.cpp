#include "io/pose_rows.hpp"

#include <numeric>
#include <set>
#include <utility>

#include "io/fields.hpp"
#include "io/numbers.hpp"
#include "io/pose_columns.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using fields_type = std::vector<std::string_view>;

/// pandas names unnamed columns 0,1,2,... and writes those names as the first line.
bool is_column_numbers(std::string_view line, const fields_type& fields) {
  // Four such numbers are too likely a matrix's first row.
  if (fields.size() <= 4 || line.find_first_of(",;\t") == std::string_view::npos) return false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] != std::to_string(i)) return false;
  }
  return true;
}

void check_width(std::size_t width, location where) {
  if (width == 4 || width == 12 || width == 16) return;
  std::string cause =
      "expected 12 or 16 numbers a row, or 4 in 4x4 blocks, but found " + std::to_string(width);
  if (width == 8) {
    cause += "; TUM trajectories (time, position, quaternion) are not supported";
  } else if (width == 5 || width == 13 || width == 17) {
    cause += "; if one column is an index or a time, remove it";
  }
  throw file_error(where, cause);
}

class row_parser {
 public:
  pose_rows parse(std::string_view text, std::string_view file) {
    for (line_reader lines(text, file); lines.next();) add_line(lines.line(), lines.where());
    numbers_.finish();
    if (found_.rows.empty()) throw file_error({file, 1}, "the file holds no row of numbers");
    return std::move(found_);
  }

 private:
  void add_line(std::string_view line, location where) {
    const fields_type fields = split_fields(line);
    // Files joined end to end repeat their headings.
    bool is_gap = fields.empty() || headings_.count(line) > 0;
    if (found_.rows.empty()) {
      if (!is_gap && (is_heading(fields) || is_column_numbers(line, fields))) {
        headings_.insert(line);
        found_.notes.push_back(located(where, "skipped the heading " + in_quotes(line)));
        is_gap = true;
      }
      if (!is_gap) choose_columns(fields, where);
      if (is_gap && !line.empty()) lines_above_.emplace_back(line, where);
    }
    if (!is_gap) add_row(fields, where);
    follows_gap_ = is_gap;
  }

  void choose_columns(const fields_type& first_row, location where) {
    field_count_ = first_row.size();
    columns_.resize(field_count_);
    std::iota(columns_.begin(), columns_.end(), 0);
    for (auto above = lines_above_.rbegin(); above != lines_above_.rend(); ++above) {
      const std::vector<std::size_t> named = find_pose_columns(above->first, field_count_);
      if (named.empty()) continue;
      if (named != columns_)
        found_.notes.push_back(located(above->second, "took the columns by name"));
      columns_ = named;
      break;
    }
    found_.width = columns_.size();
    // A word in a number's place explains a wrong width better than the width does.
    for (const std::size_t column : columns_) numbers_.read(first_row[column], where);
    check_width(found_.width, where);
  }

  void add_row(const fields_type& fields, location where) {
    if (fields.size() != field_count_) {
      if (found_.width == field_count_) {
        for (const std::string_view field : fields) numbers_.read(field, where);
      }
      throw file_error(where, "expected " + std::to_string(field_count_) + " fields, as on line " +
                                  std::to_string(found_.rows.front().line) + ", but found " +
                                  std::to_string(fields.size()));
    }
    for (const std::size_t column : columns_) {
      found_.values.push_back(numbers_.read(fields[column], where));
    }
    found_.rows.push_back({where.line, follows_gap_});
  }

  pose_rows found_;
  number_reader numbers_;
  std::set<std::string_view> headings_;
  std::vector<std::pair<std::string_view, location>> lines_above_;
  std::size_t field_count_ = 0;
  std::vector<std::size_t> columns_;
  bool follows_gap_ = false;
};

}  // namespace

pose_rows parse_pose_rows(std::string_view text, std::string_view file) {
  return row_parser().parse(text, file);
}

}  // namespace examples::io
