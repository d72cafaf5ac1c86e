#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace examples::io {

using shape_type = std::vector<std::int64_t>;

enum class file_format : std::uint8_t { npy, matrix_market, transforms_json, pose_text };

/// What a reader found in a file.
struct array {
  file_format format = file_format::npy;
  shape_type shape;
  /// In C order. Only a float32 .npy file gives floats.
  std::variant<std::vector<double>, std::vector<float>> values;
  /// The name of each matrix, or none if the file has no names.
  std::vector<std::string> names;
  /// Choices that the reader made and the user should hear of, such as a skipped heading.
  std::vector<std::string> notes;

  bool holds_floats() const { return std::holds_alternative<std::vector<float>>(values); }

  /// Returns a copy of the values, rounded to T.
  template <class T>
  std::vector<T> values_as() const {
    return std::visit([](const auto& all) { return std::vector<T>(all.begin(), all.end()); },
                      values);
  }

  /// Moves the values out, rounded to T.
  template <class T>
  std::vector<T> take_values() {
    auto* same = std::get_if<std::vector<T>>(&values);
    std::vector<T> taken = same != nullptr ? std::move(*same) : values_as<T>();
    values = std::vector<double>();
    return taken;
  }
};

inline std::int64_t element_count(const shape_type& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  return count;
}

/// Returns the shape without its last `item_axes` axes.
inline shape_type leading_axes(const shape_type& shape, int item_axes) {
  return {shape.begin(), shape.end() - item_axes};
}

/// Returns the shape as Python spells it: "(2, 3)" or "(5,)".
inline std::string to_string(const shape_type& shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    text += (text.empty() ? "" : ", ") + std::to_string(extent);
  }
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

}  // namespace examples::io
