#pragma once

#include <string>
#include <string_view>

namespace examples::io {

/// Turns JSON as scripts and people write it into JSON as the standard has it, line for line:
/// Python's bare NaN and Infinity become strings, and comments and trailing commas go.
std::string to_strict_json(std::string_view text);

}  // namespace examples::io
