#include "io/pose_text.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/fields.hpp"
#include "io/file_error.hpp"
#include "io/pose_columns.hpp"
#include "io/table.hpp"
#include "io/trajectory.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

constexpr std::size_t row_length = 4;

column_choice pose_columns(std::size_t field_count) {
  if (field_count == tum_field_count) return tum_columns();
  const bool holds_entries = field_count == row_length || field_count == 12 || field_count == 16;
  return {columns_from(0, holds_entries ? field_count : 0)};
}

std::string wrong_width(std::size_t field_count) {
  std::string cause =
      "expected 12 or 16 numbers a row, 4 in 4x4 blocks, or 8 in a TUM trajectory, but found " +
      std::to_string(field_count);
  if (field_count == 5 || field_count == 13 || field_count == 17) {
    cause += "; if one column is an index or a time, remove it";
  } else if (field_count == trajectory_width || field_count == tum_field_count + 1) {
    cause += "; to pick a position and a quaternion, call them tx ty tz qx qy qz qw in a heading";
  }
  return cause;
}

bool is_heading_of_poses(const heading& line, const std::vector<std::string_view>& fields) {
  // Four of pandas' numbers for columns are too likely a matrix's first row.
  const bool is_delimited = line.text.find_first_of(",;\t") != std::string_view::npos;
  return is_heading(fields) ||
         (fields.size() > row_length && is_delimited && counts_from_zero(fields));
}

/// Lines with no gap between them.
struct block {
  std::int64_t first_line = 0;
  std::int64_t rows = 0;
};

std::vector<block> split_at_gaps(const table& numbers) {
  std::vector<block> blocks;
  for (const table::row& row : numbers.rows) {
    if (blocks.empty() || row.follows_gap) blocks.push_back({row.line, 0});
    ++blocks.back().rows;
  }
  return blocks;
}

/// True if the three rows at `pose` begin with a rotation, to the few digits that people type.
bool begins_with_rotation(const double* pose) {
  constexpr double tolerance = 0.02;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double* a = pose + i * row_length;
      const double* b = pose + j * row_length;
      const double dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
      if (!(std::abs(dot - (i == j ? 1 : 0)) < tolerance)) return false;
    }
  }
  return true;
}

/// Twelve lines may be four 3x4 poses. Of 4x4 poses cut into threes, most would be no rotation.
bool looks_like_3x4_blocks(const table& numbers) {
  const std::size_t count = numbers.rows.size() / 3;
  std::size_t rotations = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (begins_with_rotation(&numbers.values[i * 3 * row_length])) ++rotations;
  }
  return numbers.rows.size() % 3 == 0 && count > 1 && 2 * rotations > count;
}

std::int64_t rows_per_block(const table& numbers, std::string_view file) {
  const std::vector<block> blocks = split_at_gaps(numbers);
  const auto is_one_pose = [](const block& each) { return each.rows == 3 || each.rows == 4; };
  if (blocks.size() > 1 && std::all_of(blocks.begin(), blocks.end(), is_one_pose)) {
    for (const block& each : blocks) {
      if (each.rows == blocks.front().rows) continue;
      throw file_error({file, each.first_line}, "this block has " + counted(each.rows, "row") +
                                                    ", but the first has " +
                                                    std::to_string(blocks.front().rows));
    }
    return blocks.front().rows;
  }
  if (looks_like_3x4_blocks(numbers)) {
    throw file_error({file, blocks.front().first_line},
                     "ambiguous: these look like 3x4 blocks, not 4x4; put a blank line after "
                     "each, or write 12 numbers a row");
  }
  if (const std::size_t left_over = numbers.rows.size() % 4; left_over != 0) {
    throw file_error({file, numbers.rows.back().line},
                     "truncated: the last 4x4 block has only " + std::to_string(left_over) +
                         " of its rows" +
                         (left_over == 3 ? "; for a 3x4 pose, add the row 0 0 0 1" : ""));
  }
  return 4;
}

}  // namespace

array parse_pose_text(std::string_view text, std::string_view file) {
  table numbers = parse_table(text, file,
                              {{find_pose_columns, find_trajectory_columns},
                               pose_columns,
                               wrong_width,
                               is_heading_of_poses});
  if (numbers.width == trajectory_width) return as_trajectory(std::move(numbers), file);
  const std::int64_t rows = numbers.width == row_length
                                ? rows_per_block(numbers, file)
                                : static_cast<std::int64_t>(numbers.width / row_length);
  const auto count = static_cast<std::int64_t>(numbers.values.size() / row_length) / rows;
  return {file_format::pose_text,
          {count, rows, row_length},
          std::move(numbers.values),
          {},
          std::move(numbers.notes)};
}

}  // namespace examples::io
