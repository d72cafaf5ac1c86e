#include "io/input_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "io/file_error.hpp"
#include "io/limits.hpp"

namespace examples::io {
namespace {

/// A pipe has no size until it has been read to its end.
std::unique_ptr<std::istream> drain(std::istream& pipe, std::string_view name) {
  auto copy = std::make_unique<std::stringstream>();
  copy->exceptions(std::ios::badbit);
  std::vector<char> chunk(std::size_t{1} << 16);
  for (std::int64_t total = 0; pipe;) {
    pipe.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    total += pipe.gcount();
    if (total > max_text_bytes) {
      throw file_error({name},
                       "a pipe may carry at most " + std::to_string(max_text_bytes) + " bytes");
    }
    copy->write(chunk.data(), pipe.gcount());
  }
  if (pipe.bad()) throw file_error({name}, "cannot be read to its end");
  return copy;
}

}  // namespace

input_file::input_file(std::string path) : name_(std::move(path)) {
  if (name_.empty()) throw std::invalid_argument("the name of an input file is empty");
  std::error_code unreadable;  // Opening it reports the cause.
  const auto type = std::filesystem::status(name_, unreadable).type();
  if (type == std::filesystem::file_type::directory) {
    throw file_error({name_}, "is a folder, not a file");
  }
  stream_ = std::make_unique<std::ifstream>(name_, std::ios::binary);
  if (!*stream_) {
    throw file_error({name_}, "cannot be opened: " + std::generic_category().message(errno));
  }
  if (type != std::filesystem::file_type::regular) stream_ = drain(*stream_, name_);
  bytes_left_ = stream_->seekg(0, std::ios::end).tellg();
  if (bytes_left_ <= 0) throw file_error({name_}, "the file is empty");
  stream_->seekg(0);
}

bool input_file::starts_with(std::string_view prefix) {
  const auto size = static_cast<std::int64_t>(prefix.size());
  if (size > bytes_left_) return false;
  const bool matches = read(size) == prefix;
  skip(-size);
  return matches;
}

void input_file::skip(std::int64_t bytes) {
  if (bytes != 0) stream_->seekg(bytes, std::ios::cur);
  bytes_left_ -= bytes;
}

void input_file::read(char* destination, std::int64_t bytes) {
  if (!stream_->read(destination, bytes)) throw file_error({name_}, "cannot be read to its end");
  bytes_left_ -= bytes;
}

std::string input_file::read(std::int64_t bytes) {
  std::string content(static_cast<std::size_t>(bytes), '\0');
  read(content.data(), bytes);
  return content;
}

}  // namespace examples::io
