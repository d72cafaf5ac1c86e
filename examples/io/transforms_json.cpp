#include "io/transforms_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "io/file_error.hpp"
#include "io/limits.hpp"
#include "io/numbers.hpp"
#include "io/strict_json.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using nlohmann::json;

/// Drops the library's error code and position, which precede the cause.
std::string cause_of(const json::exception& error) {
  std::string_view text = error.what();
  text.remove_prefix(text.find("] ") + 2);
  if (const std::size_t dash = text.find(" - "); dash != std::string_view::npos) {
    text.remove_prefix(dash + 3);
  }
  constexpr std::size_t longest_cause = 160;
  return excerpt(text, longest_cause);
}

/// Takes each frame as the parser finishes it, because only then is its line known.
class scene_parser {
 public:
  scene_parser(std::string_view text, std::string_view file)
      : text_(to_strict_json(text)), stream_(text_), file_(file) {}

  array parse() {
    try {
      const json scene = json::parse(stream_, [this](int depth, event what, json& value) {
        return keeps(depth, what, value);
      });
      if (!scene.contains("frames")) {
        fail(0, "expected a NeRF scene: an object with a \"frames\" list");
      }
      if (!scene["frames"].is_array()) fail(frames_offset_, "\"frames\" must be a list");
    } catch (const json::exception& error) {
      const auto* syntax = dynamic_cast<const json::parse_error*>(&error);
      const bool ended = syntax != nullptr && syntax->byte > text_.size();
      fail(offset(), ended ? "truncated: the JSON ends early" : "bad JSON: " + cause_of(error));
    }
    const auto count = static_cast<std::int64_t>(names_.size());
    return {file_format::transforms_json, {count, 4, 4}, std::move(values_), std::move(names_), {}};
  }

 private:
  using event = json::parse_event_t;

  bool keeps(int depth, event what, const json& value) {
    constexpr int frame_depth = 2;
    if (depth > max_json_depth) {
      fail(offset(), "the JSON nests more than " + counted(max_json_depth, "level") + " deep");
    }
    if (what == event::key && depth == 1) enter_section(value);
    if (!in_frames_ || depth < frame_depth) return true;
    if (what == event::key && depth == frame_depth + 1 && value == "transform_matrix") {
      if (has_matrix_) fail_in_frame("ambiguous: it has two of \"transform_matrix\"");
      has_matrix_ = true;
      frame_offset_ = offset();
    }
    if (depth > frame_depth) return true;
    if (what == event::object_end) {
      add_frame(value);
      return false;
    }
    frame_offset_ = offset();
    has_matrix_ = false;
    if (what == event::key) fail(frames_offset_, "\"frames\" must be a list");
    if (what != event::object_start) fail_in_frame("expected an object");
    return true;
  }

  void enter_section(const json& key) {
    in_frames_ = key == "frames";
    if (!in_frames_) return;
    if (frames_offset_ != 0) fail(offset(), "ambiguous: \"frames\" appears twice");
    frames_offset_ = offset();
  }

  void add_frame(const json& frame) {
    if (!has_matrix_) fail_in_frame("it has no \"transform_matrix\"");
    const std::size_t first = values_.size();
    add_matrix(frame["transform_matrix"]);
    if (values_.size() - first == 12) values_.insert(values_.end(), {0, 0, 0, 1});
    const auto path = frame.find("file_path");
    names_.push_back(path != frame.end() && path->is_string() ? path->get<std::string>() : "");
  }

  void add_matrix(const json& matrix) {
    const std::size_t size = matrix.is_array() ? matrix.size() : 0;
    if ((size == 12 || size == 16) && !matrix[0].is_array()) {
      for (const json& entry : matrix) add_number(entry);
      return;
    }
    if (size != 3 && size != 4) {
      fail_in_frame("\"transform_matrix\" must have 3 or 4 rows, but is " + describe(matrix));
    }
    for (const json& row : matrix) {
      if (!row.is_array() || row.size() != 4) {
        fail_in_frame("a row of \"transform_matrix\" must have 4 numbers, but is " + describe(row));
      }
      for (const json& entry : row) add_number(entry);
    }
  }

  void add_number(const json& entry) {
    if (entry.is_number()) {
      values_.push_back(entry.get<double>());
      return;
    }
    try {
      number_reader numbers;
      values_.push_back(numbers.read(entry.is_string() ? entry.get<std::string>() : "", {}));
      numbers.finish();
    } catch (const file_error&) {
      fail_in_frame("\"transform_matrix\" must hold numbers, but holds " + describe(entry));
    }
  }

  static std::string describe(const json& value) {
    return value.is_array() ? "a list of " + std::to_string(value.size()) : excerpt(value.dump());
  }

  /// How far the parser has read.
  std::ptrdiff_t offset() { return stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in); }

  [[noreturn]] void fail_in_frame(const std::string& cause) const {
    fail(frame_offset_, "frame " + std::to_string(names_.size()) + ": " + cause);
  }

  [[noreturn]] void fail(std::ptrdiff_t bytes_read, const std::string& cause) const {
    const auto last_read = text_.begin() + std::max<std::ptrdiff_t>(bytes_read - 1, 0);
    throw file_error({file_, 1 + std::count(text_.begin(), last_read, '\n')}, cause);
  }

  std::string text_;
  std::istringstream stream_;
  std::string_view file_;
  bool in_frames_ = false;
  bool has_matrix_ = false;
  std::ptrdiff_t frames_offset_ = 0;
  std::ptrdiff_t frame_offset_ = 0;
  std::vector<double> values_;
  std::vector<std::string> names_;
};

}  // namespace

array parse_transforms_json(std::string_view text, std::string_view file) {
  return scene_parser(text, file).parse();
}

}  // namespace examples::io
