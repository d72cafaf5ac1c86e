#pragma once

#include <string>
#include <string_view>

#include "io/array.hpp"

namespace examples::io {

struct npy_header {
  std::string descr;  ///< Byte order, kind and size of an element, such as "<f4".
  bool fortran_order = false;
  shape_type shape;
};

/// Parses the Python dictionary that describes a .npy file's data.
npy_header parse_npy_header(std::string_view text, std::string_view file);

}  // namespace examples::io
