#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace examples::io {

/// A file or pipe whose size is known, so that a header's claims can be checked against it.
class input_file {
 public:
  explicit input_file(std::string path);

  const std::string& name() const { return name_; }
  std::int64_t bytes_left() const { return bytes_left_; }

  bool starts_with(std::string_view prefix);
  void read(char* destination, std::int64_t bytes);
  std::string read(std::int64_t bytes);
  /// Moves forwards or backwards.
  void skip(std::int64_t bytes);

 private:
  std::string name_;
  std::unique_ptr<std::istream> stream_;
  std::int64_t bytes_left_ = 0;
};

}  // namespace examples::io
