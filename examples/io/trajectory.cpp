#include "io/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/fields.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using names_type = std::vector<std::string>;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t first_of_quaternion = 3;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Returns the place among tx ty tz qx qy qz qw of what `name` stands for.
std::optional<std::size_t> part_named(std::string_view name) {
  const std::size_t axis = name.empty() ? npos : std::string_view("xyzw").find(name.back());
  if (axis == npos) return std::nullopt;
  std::string_view stem = trimmed(name.substr(0, name.size() - 1), ".");
  stem.remove_prefix(stem.rfind('.') + 1);  // ROS writes field.pose.position.x.
  // EuRoC's names are q_RS_w and p_RS_R_x.
  if (is_one_of(stem, {"q", "quat", "quaternion", "r", "rot", "rotation", "orientation", "qrs"})) {
    return first_of_quaternion + axis;
  }
  const bool is_position =
      is_one_of(stem, {"", "t", "trans", "translation", "p", "pos", "position", "prsr"});
  return is_position && name.back() != 'w' ? std::optional(axis) : std::nullopt;
}

/// Returns the index of each part's name, or nothing unless each has exactly one.
std::vector<std::size_t> find_parts(const names_type& names) {
  std::map<std::size_t, std::size_t> column_of;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::optional<std::size_t> part = part_named(names[i]);
    if (part && !column_of.emplace(*part, i).second) return {};
  }
  if (column_of.size() != trajectory_width) return {};
  std::vector<std::size_t> columns;
  columns.reserve(trajectory_width);
  for (const auto& [part, column] : column_of) columns.push_back(column);
  return columns;
}

bool is_time(const std::string& name) {
  return starts_with(name, "time") || name.find("stamp") != npos || is_one_of(name, {"t", "ts"});
}

/// The label is the time, or else whatever comes first.
column_choice place_with_label(std::vector<std::size_t> parts, const names_type& names,
                               std::string_view line, std::size_t field_count) {
  const auto time = std::find_if(names.begin(), names.end(), is_time);
  if (time != names.end() || !part_named(names.front())) {
    parts.push_back(time != names.end() ? static_cast<std::size_t>(time - names.begin()) : 0);
    std::vector<std::size_t> placed = place_columns(parts, line, field_count);
    if (!placed.empty()) return {{placed.begin(), placed.end() - 1}, placed.back()};
    if (time != names.end()) return {};
    parts.pop_back();
  }
  return {place_columns(parts, line, field_count)};
}

/// A comment above a matrix's 12 or 16 numbers may tell what they were converted from.
bool is_remark_on_matrices(std::string_view line, const names_type& names,
                           std::size_t field_count) {
  const bool is_comment = trimmed(line).find_first_of("#%/") == 0;
  return (field_count == 12 || field_count == 16) && is_comment && !is_time(names.front()) &&
         !part_named(names.front());
}

/// True if the names of a TUM row have a run such as "w x y z" or "q0 q1 q2 q3".
bool puts_scalar_first(const names_type& names) {
  if (names.size() != tum_field_count) return false;
  std::string endings;
  for (const std::string& name : names) {
    endings += name.empty() || is_meant_as_number(name) ? ' ' : name.back();
  }
  return endings.find("wxyz", 1) != npos || endings.find("0123", 1) != npos;
}

/// Rounding to two decimals moves a length by 0.01 at most. More suggests other columns.
void note_long_or_short_quaternions(table& numbers, std::string_view file) {
  constexpr double tolerance = 0.01;
  std::int64_t count = 0;
  location first{file};
  for (std::size_t i = 0; i < numbers.rows.size(); ++i) {
    const double* q = &numbers.values[i * trajectory_width + first_of_quaternion];
    const double length = std::hypot(std::hypot(q[0], q[1]), std::hypot(q[2], q[3]));
    const bool gets_a_status = length == 0 || !std::isfinite(length);
    if (gets_a_status || std::abs(length - 1) <= tolerance) continue;
    if (count++ == 0) first.line = numbers.rows[i].line;
  }
  if (count == 0) return;
  numbers.notes.push_back(located(first, "normalised " + counted(count, "quaternion") +
                                             " far from unit length, the first here; TUM's "
                                             "columns are: timestamp tx ty tz qx qy qz qw"));
}

}  // namespace

column_choice tum_columns() { return {columns_from(1, trajectory_width), 0}; }

column_choice find_trajectory_columns(const heading& above, std::size_t field_count) {
  const names_type names = column_names(above.text);
  if (names.size() == tum_field_count && counts_from_zero(names)) {
    const bool has_index = has_unnamed_index(above.text) && field_count == tum_field_count + 1;
    return has_index ? column_choice{columns_from(2, trajectory_width), 1} : column_choice{};
  }
  const std::vector<std::size_t> parts = find_parts(names);
  if (!parts.empty() && !is_remark_on_matrices(above.text, names, field_count)) {
    column_choice found = place_with_label(parts, names, above.text, field_count);
    if (!found.numbers.empty()) return found;
  }
  const bool contradicts_tum =
      !std::is_sorted(parts.begin(), parts.end()) || puts_scalar_first(names);
  if (field_count == tum_field_count && contradicts_tum) {
    throw file_error(above.where,
                     "ambiguous: these names are not in TUM's order; call the eight columns "
                     "timestamp, tx, ty, tz, qx, qy, qz and qw, in the order that they have");
  }
  return {};
}

array as_trajectory(table numbers, std::string_view file) {
  note_long_or_short_quaternions(numbers, file);
  return {file_format::trajectory,
          {static_cast<std::int64_t>(numbers.rows.size()), trajectory_width},
          std::move(numbers.values),
          std::move(numbers.labels),
          std::move(numbers.notes)};
}

}  // namespace examples::io
