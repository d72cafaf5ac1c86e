#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "io/element.hpp"

namespace examples::io {

using shape_type = std::vector<std::int64_t>;

/// Sees the shape in a file's header before the data is stored, and throws to refuse it.
using shape_check = std::function<void(const shape_type&)>;

enum class file_format : std::uint8_t {
  npy,
  matrix_market,
  transforms_json,
  pose_text,
  trajectory,
  normal_text
};

/// What a reader found in a file.
struct array {
  file_format format = file_format::npy;
  shape_type shape;
  /// In C order. Only a float32 or complex64 .npy file gives floats.
  std::variant<std::vector<double>, std::vector<float>, std::vector<std::complex<double>>,
               std::vector<std::complex<float>>>
      values;
  /// The name of each matrix, or none if the file has no names.
  std::vector<std::string> names;
  /// Choices that the reader made and the user should hear of, such as a skipped heading.
  std::vector<std::string> notes;

  template <class T>
  bool holds() const {
    return std::holds_alternative<std::vector<T>>(values);
  }
  bool holds_floats() const { return holds<float>() || holds<std::complex<float>>(); }
  bool holds_complex() const {
    return holds<std::complex<float>>() || holds<std::complex<double>>();
  }

  /// NumPy's name for the type of the values.
  const char* type_name() const {
    if (holds_complex()) return holds_floats() ? "complex64" : "complex128";
    return holds_floats() ? "float32" : "float64";
  }

  /// Returns a copy of the values, rounded to T, which must be complex if they are.
  template <class T>
  std::vector<T> values_as() const {
    const auto convert = [](const auto& all) -> std::vector<T> {
      if constexpr (std::is_constructible_v<T, decltype(all[0])>) {
        return std::vector<T>(all.begin(), all.end());
      } else {
        throw std::logic_error("complex values cannot be taken as real ones");
      }
    };
    return std::visit(convert, values);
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
