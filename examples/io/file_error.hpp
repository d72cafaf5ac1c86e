#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace examples::io {

/// A place in a file. Lines count from 1; line 0 stands for the whole file.
struct location {
  std::string_view file;
  std::int64_t line = 0;
};

/// Returns "file:line: text", the form that editors can jump to.
inline std::string located(location where, const std::string& text) {
  const std::string line = where.line > 0 ? ":" + std::to_string(where.line) : "";
  return std::string(where.file) + line + ": " + text;
}

/// A file that cannot be read or written, and why.
class file_error : public std::runtime_error {
 public:
  file_error(location where, const std::string& cause)
      : std::runtime_error(located(where, cause)) {}
};

}  // namespace examples::io
