#include "io/normal_text.hpp"

#include <algorithm>
#include <utility>

#include "io/fields.hpp"
#include "io/table.hpp"
#include "io/text.hpp"

namespace examples::io {
namespace {

using names_type = std::vector<std::string>;

constexpr std::size_t width = 3;

/// What the messages call a row, and its columns.
struct normal_words {
  static constexpr const char* noun = "normal";
  static constexpr const char* listed = "nx, ny and nz";
  static constexpr const char* heading = "nx,ny,nz";
};

struct point_words {
  static constexpr const char* noun = "point";
  static constexpr const char* listed = "x, y and z";
  static constexpr const char* heading = "x,y,z";
};

/// Returns the indices of the names made of `stem` and x, y and z, if there is one of each.
std::vector<std::size_t> find_axes(const names_type& names, const std::string& stem) {
  std::vector<std::size_t> columns;
  for (const char axis : {'x', 'y', 'z'}) {
    if (std::count(names.begin(), names.end(), stem + axis) != 1) return {};
    const auto name = std::find(names.begin(), names.end(), stem + axis);
    columns.push_back(static_cast<std::size_t>(name - names.begin()));
  }
  return columns;
}

column_choice find_point_columns(const heading& above, std::size_t field_count) {
  const names_type names = column_names(above.text);
  const bool is_unnamed = names.size() == width && counts_from_zero(names);
  return {place_columns(is_unnamed ? columns_from(0, width) : find_axes(names, ""), above.text,
                        field_count)};
}

column_choice find_normal_columns(const heading& above, std::size_t field_count) {
  const names_type names = column_names(above.text);
  for (const char* stem : {"n", "normal", "normal.", "normals"}) {
    const std::vector<std::size_t> named = find_axes(names, stem);
    if (!named.empty()) return {place_columns(named, above.text, field_count)};
  }
  // Beside more than an index or a label, x, y and z are more likely a position.
  return field_count > width + 1 ? column_choice{} : find_point_columns(above, field_count);
}

column_choice whole_row(std::size_t field_count) {
  return {columns_from(0, field_count == width ? width : 0)};
}

template <class Words>
std::string wrong_width(std::size_t field_count) {
  return "expected 3 numbers a row, but found " + std::to_string(field_count) +
         (field_count > width
              ? std::string("; to pick three columns, call them ") + Words::listed + " in a heading"
              : "");
}

template <class Words>
bool is_heading_of_triples(const heading& line, const std::vector<std::string_view>& fields) {
  if (fields.size() != width) return is_heading(fields);
  if (counts_from_zero(fields) && line.text.find(',') != std::string_view::npos) {
    if (has_unnamed_index(line.text)) return true;
    throw file_error(line.where, std::string("ambiguous: 0,1,2 may be a ") + Words::noun +
                                     " or pandas' names for the columns; write 0.0,1,2 for the " +
                                     Words::noun + ", or " + Words::heading + " for the names");
  }
  // Two numbers and a word are a damaged row.
  return std::count_if(fields.begin(), fields.end(), is_meant_as_number) < 2 && is_heading(fields);
}

template <class Words>
array parse_triples(std::string_view text, std::string_view file,
                    column_choice (*find_columns)(const heading&, std::size_t)) {
  // Its header would pass for headings, and its positions for normals.
  if (starts_with(text, "ply\n")) {
    throw file_error({file}, std::string("is a PLY file; save its ") + Words::noun +
                                 "s as .npy, or as three numbers a row");
  }
  table numbers = parse_table(
      text, file, {{find_columns}, whole_row, wrong_width<Words>, is_heading_of_triples<Words>});
  return {file_format::normal_text,
          {static_cast<std::int64_t>(numbers.rows.size()), width},
          std::move(numbers.values),
          {},
          std::move(numbers.notes)};
}

}  // namespace

array parse_normal_text(std::string_view text, std::string_view file) {
  return parse_triples<normal_words>(text, file, find_normal_columns);
}

array parse_point_text(std::string_view text, std::string_view file) {
  return parse_triples<point_words>(text, file, find_point_columns);
}

}  // namespace examples::io
