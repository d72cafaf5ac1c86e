#include "io/wording.hpp"

#include <algorithm>

namespace examples::io {

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  const std::string number = std::to_string(count) + " ";
  if (count == 1) return number + std::string(noun);
  return number + (plural.empty() ? std::string(noun) + "s" : std::string(plural));
}

std::string excerpt(std::string_view text, std::size_t max_bytes) {
  const auto is_utf8_continuation = [](char c) { return (c & 0xC0) == 0x80; };
  const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7F; };
  std::size_t size = std::min(text.size(), max_bytes);
  while (size > 0 && size < text.size() && is_utf8_continuation(text[size])) --size;
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), is_control, ' ');
  return size < text.size() ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) { return "'" + excerpt(text) + "'"; }

}  // namespace examples::io
