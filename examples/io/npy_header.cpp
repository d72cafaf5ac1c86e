#include "io/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "io/file_error.hpp"
#include "io/limits.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

class header_parser {
 public:
  header_parser(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  npy_header dictionary() {
    npy_header header;
    std::set<std::string> keys;
    expect("{");
    while (!accept("}")) {
      const std::string key = string();
      if (!keys.insert(key).second) fail(in_quotes(key) + " appears twice");
      expect(":");
      value(key, header);
      if (!is_next("}")) expect(",");
    }
    skip_spaces();
    if (!rest_.empty()) fail_expecting("its end");
    for (const char* key : {"descr", "fortran_order", "shape"}) {
      if (keys.count(key) == 0) fail(in_quotes(key) + " is missing");
    }
    return header;
  }

 private:
  void value(const std::string& key, npy_header& header) {
    if (key == "descr") {
      if (is_next("["))
        throw file_error({file_},
                         "holds records; expected float32, float64, complex64 or complex128");
      header.descr = string();
    } else if (key == "fortran_order") {
      header.fortran_order = boolean();
    } else if (key == "shape") {
      header.shape = tuple();
    } else {
      fail("unknown key " + in_quotes(key));
    }
  }

  std::string string() {
    if (!is_next("'") && !is_next("\"")) fail_expecting("a string");
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) fail("a string has no end");
    std::string text(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail_expecting("True or False");
    return false;
  }

  shape_type tuple() {
    shape_type shape;
    expect("(");
    while (!accept(")")) {
      if (shape.size() == max_npy_axes) fail("more than " + counted(max_npy_axes, "axis", "axes"));
      shape.push_back(extent());
      if (!is_next(")")) expect(",");
    }
    return shape;
  }

  std::int64_t extent() {
    skip_spaces();
    std::int64_t number = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (failure != std::errc() || number < 0) fail_expecting("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2's long integers.
    return number;
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool is_next(std::string_view token) {
    skip_spaces();
    return rest_.substr(0, token.size()) == token;
  }

  bool accept(std::string_view token) {
    if (!is_next(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(in_quotes(token));
  }

  [[noreturn]] void fail_expecting(const std::string& wanted) const {
    const std::string_view found = rest_.substr(0, rest_.find_last_not_of(" \n") + 1);
    fail("expected " + wanted + " at " + (found.empty() ? "its end" : in_quotes(found)));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw file_error({file_}, "malformed .npy header: " + cause);
  }

  std::string_view rest_;
  std::string_view file_;
};

}  // namespace

npy_header parse_npy_header(std::string_view text, std::string_view file) {
  return header_parser(text, file).dictionary();
}

}  // namespace examples::io
