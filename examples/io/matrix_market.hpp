#pragma once

#include <string_view>

#include "io/array.hpp"

namespace examples::io {

/// True if the text has a %%MatrixMarket banner, with no numbers above it.
bool is_matrix_market(std::string_view text);

/// Parses a real Matrix Market file, coordinate or array, into a dense (rows, columns) array.
/// A pattern's entries are 1, and repeated entries are added up; each earns a note.
array parse_matrix_market(std::string_view text, std::string_view file);

}  // namespace examples::io
