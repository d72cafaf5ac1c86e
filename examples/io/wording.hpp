#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace examples::io {

/// Returns "1 camera" or "2 cameras". `plural` is for nouns that do not just add an s.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

/// Returns text from a file on one line, shortened, and without control characters.
std::string excerpt(std::string_view text, std::size_t max_bytes = 60);

/// Returns the excerpt in single quotes.
std::string in_quotes(std::string_view text);

}  // namespace examples::io
