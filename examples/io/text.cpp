#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/limits.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using namespace std::string_view_literals;

struct encoding {
  std::size_t unit_bytes = 1;
  bool big_endian = false;
};

/// Goes by the byte order mark, or else by where the zero bytes of ASCII characters fall.
encoding detect_encoding(std::string_view bytes) {
  if (starts_with(bytes, "\xFF\xFE\0\0"sv)) return {4, false};
  if (starts_with(bytes, "\0\0\xFE\xFF"sv)) return {4, true};
  if (starts_with(bytes, "\xFF\xFE")) return {2, false};
  if (starts_with(bytes, "\xFE\xFF")) return {2, true};
  if (bytes.size() < 4) return {};
  const auto is_zero = [&](std::size_t i) { return bytes[i] == '\0'; };
  const bool alternates = is_zero(0) == is_zero(2) && is_zero(1) == is_zero(3);
  return alternates && is_zero(0) != is_zero(1) ? encoding{2, is_zero(0)} : encoding{};
}

char32_t take_unit(std::string_view& bytes, encoding code) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < code.unit_bytes; ++i) {
    unit = unit << 8 |
           static_cast<unsigned char>(bytes[code.big_endian ? i : code.unit_bytes - 1 - i]);
  }
  bytes.remove_prefix(code.unit_bytes);
  return unit;
}

bool is_surrogate(char32_t c) { return c >= 0xD800 && c <= 0xDFFF; }
bool is_character(char32_t c) { return c <= 0x10FFFF && !is_surrogate(c); }

char32_t take_wide_character(std::string_view& bytes, encoding code) {
  constexpr char32_t replacement = 0xFFFD;
  const char32_t first = take_unit(bytes, code);
  if (is_character(first)) return first;
  if (first >= 0xDC00 || bytes.size() < code.unit_bytes) return replacement;
  std::string_view rest = bytes;
  const char32_t second = take_unit(rest, code);
  if (!is_surrogate(second) || second < 0xDC00) return replacement;
  bytes = rest;
  return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

std::size_t utf8_length(char32_t c) {
  if (c < 0x80) return 1;
  if (c < 0x800) return 2;
  return c < 0x10000 ? 3 : 4;
}

/// A byte that begins no valid UTF-8 sequence is taken as Latin-1.
char32_t take_narrow_character(std::string_view& bytes) {
  const char32_t first = take_unit(bytes, {});
  if (first < 0xC0 || first >= 0xF8) return first;
  const std::size_t followers = 1U + (first >= 0xE0 ? 1U : 0U) + (first >= 0xF0 ? 1U : 0U);
  char32_t c = first & (0x3FU >> followers);
  for (std::size_t i = 0; i < followers; ++i) {
    if (i >= bytes.size() || (bytes[i] & 0xC0) != 0x80) return first;
    c = c << 6 | (static_cast<unsigned char>(bytes[i]) & 0x3FU);
  }
  if (!is_character(c) || utf8_length(c) != followers + 1) return first;
  bytes.remove_prefix(followers);
  return c;
}

void append_utf8(std::string& text, char32_t c) {
  constexpr std::array<char32_t, 4> lead_bits = {0x00, 0xC0, 0xE0, 0xF0};
  std::size_t followers = utf8_length(c) - 1;
  text += static_cast<char>(lead_bits[followers] | c >> (6 * followers));
  while (followers-- > 0) text += static_cast<char>(0x80 | (c >> (6 * followers) & 0x3F));
}

/// Byte order marks (in the middle too, after `cat`), zero-width spaces, DOS's end-of-file mark.
bool is_invisible(char32_t c) { return c == 0xFEFF || c == 0x200B || c == 0x1A; }

char32_t plain_form(char32_t c) {
  const bool is_space =
      c == '\f' || c == '\v' || c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F;
  if (is_space || c == 0x3000) return ' ';
  if (c == 0x2212 || c == 0x2013) return '-';
  return c == '\r' ? '\n' : c;
}

void refuse_containers(input_file& file) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> containers = {{
      {"PK\x03\x04", "a zip archive (.npz, .pt, .xlsx); save the array as .npy or as text"},
      {"\x1F\x8B", "compressed with gzip; unpack it first"},
      {"version https://git-lfs", "a Git LFS pointer; run 'git lfs pull' to fetch the data"},
  }};
  for (const auto& [magic, what] : containers) {
    if (file.starts_with(magic)) throw file_error({file.name()}, "is " + std::string(what));
  }
}

}  // namespace

std::string read_text(input_file& file) {
  refuse_containers(file);
  if (file.bytes_left() > max_text_bytes) {
    throw file_error({file.name()}, "holds " + counted(file.bytes_left(), "byte") +
                                        "; the limit for text is " +
                                        std::to_string(max_text_bytes));
  }
  const std::string content = file.read(file.bytes_left());
  const encoding code = detect_encoding(content);
  std::string text;
  text.reserve(content.size() / code.unit_bytes);
  const auto fail = [&](const std::string& cause) {
    throw file_error({file.name(), 1 + std::count(text.begin(), text.end(), '\n')}, cause);
  };
  char32_t previous = 0;
  for (std::string_view bytes = content; !bytes.empty();) {
    if (bytes.size() < code.unit_bytes) fail("truncated: the file ends inside a character");
    const char32_t c =
        code.unit_bytes == 1 ? take_narrow_character(bytes) : take_wide_character(bytes, code);
    if (c == 0) fail("a zero byte: this is neither text nor a .npy file");
    const bool ends_crlf = previous == '\r' && c == '\n';
    if (!ends_crlf && !is_invisible(c)) append_utf8(text, plain_form(c));
    previous = c;
  }
  return text;
}

std::string to_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) append_utf8(text, take_narrow_character(bytes));
  return text;
}

bool line_reader::next() {
  if (rest_.empty()) return false;
  line_ = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  ++where_.line;
  return true;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace examples::io
