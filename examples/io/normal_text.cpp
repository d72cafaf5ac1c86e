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

column_choice find_normal_columns(const heading& above, std::size_t field_count) {
  const names_type names = column_names(above.text);
  for (const char* stem : {"n", "normal", "normal.", "normals"}) {
    const std::vector<std::size_t> named = find_axes(names, stem);
    if (!named.empty()) return {place_columns(named, above.text, field_count)};
  }
  // Beside more than an index or a label, x, y and z are more likely a position.
  if (field_count > width + 1) return {};
  const bool is_unnamed = names.size() == width && counts_from_zero(names);
  return {place_columns(is_unnamed ? columns_from(0, width) : find_axes(names, ""), above.text,
                        field_count)};
}

column_choice normal_columns(std::size_t field_count) {
  return {columns_from(0, field_count == width ? width : 0)};
}

std::string wrong_width(std::size_t field_count) {
  return "expected 3 numbers a row, but found " + std::to_string(field_count) +
         (field_count > width ? "; to pick three columns, call them nx, ny and nz in a heading"
                              : "");
}

bool is_heading_of_normals(const heading& line, const std::vector<std::string_view>& fields) {
  if (fields.size() != width) return is_heading(fields);
  if (counts_from_zero(fields) && line.text.find(',') != std::string_view::npos) {
    if (has_unnamed_index(line.text)) return true;
    throw file_error(line.where,
                     "ambiguous: 0,1,2 may be a normal or pandas' names for the columns; write "
                     "0.0,1,2 for the normal, or nx,ny,nz for the names");
  }
  // Two numbers and a word are a damaged normal.
  return std::count_if(fields.begin(), fields.end(), is_meant_as_number) < 2 && is_heading(fields);
}

}  // namespace

array parse_normal_text(std::string_view text, std::string_view file) {
  // Its header would pass for headings, and its positions for normals.
  if (starts_with(text, "ply\n")) {
    throw file_error({file}, "is a PLY file; save its normals as .npy, or as three numbers a row");
  }
  table numbers = parse_table(
      text, file, {{find_normal_columns}, normal_columns, wrong_width, is_heading_of_normals});
  return {file_format::normal_text,
          {static_cast<std::int64_t>(numbers.rows.size()), width},
          std::move(numbers.values),
          {},
          std::move(numbers.notes)};
}

}  // namespace examples::io
