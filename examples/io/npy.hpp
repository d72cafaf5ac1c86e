#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/array.hpp"
#include "io/input_file.hpp"

namespace examples::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads float32 or float64 data: format versions 1 to 3, C or Fortran order, either byte order.
array read_npy(input_file& file);

/// Returns what precedes C-order data of type T (float, double or std::uint8_t) in a .npy file.
template <class T>
std::string npy_preamble(const shape_type& shape);

/// Returns the bytes that follow the preamble.
template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace examples::io
