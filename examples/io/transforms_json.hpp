#pragma once

#include <string_view>

#include "io/array.hpp"

namespace examples::io {

/// Parses a NeRF scene: each of "frames" has a "transform_matrix", 4x4 or 3x4, nested or flat.
/// The shape is (count, 4, 4), and the names are the frames' "file_path".
array parse_transforms_json(std::string_view text, std::string_view file);

}  // namespace examples::io
