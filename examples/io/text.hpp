#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/file_error.hpp"
#include "io/input_file.hpp"

namespace examples::io {

/// Reads UTF-8, UTF-16, UTF-32 or Latin-1 text and returns it as UTF-8 with "\n" line ends.
/// Typographic spaces and minus signs become their ASCII forms. Binary data is refused.
std::string read_text(input_file& file);

/// Returns valid UTF-8 for bytes that should be, such as a file's name.
std::string to_utf8(std::string_view bytes);

/// Walks the lines of what `read_text` returned.
class line_reader {
 public:
  line_reader(std::string_view text, std::string_view file) : rest_(text), where_{file} {}

  /// Moves to the next line; returns false if there is none.
  bool next();

  std::string_view line() const { return line_; }
  location where() const { return where_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  location where_;
};

// Unlike <cctype>, these do not depend on the process's locale.
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
std::string lower_case(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// Returns the text without any of `characters` at either end.
std::string_view trimmed(std::string_view text, std::string_view characters = " \t");

}  // namespace examples::io
