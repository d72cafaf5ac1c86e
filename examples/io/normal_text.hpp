#pragma once

#include <string_view>

#include "io/array.hpp"

namespace examples::io {

/// Parses normals: three numbers a line, or the columns that a heading calls nx, ny and nz.
/// The shape is (count, 3).
array parse_normal_text(std::string_view text, std::string_view file);

/// The same for points, whose columns are called x, y and z.
array parse_point_text(std::string_view text, std::string_view file);

}  // namespace examples::io
