#pragma once

#include <string_view>

#include "io/array.hpp"

namespace examples::io {

/// True if the text has a %%MatrixMarket banner, with no numbers above it.
bool is_matrix_market(std::string_view text);

/// Parses a real or complex Matrix Market file, coordinate or array, into a dense (rows, columns)
/// array. Repeated entries are added up, with a note. A pattern has no values, and is refused.
array parse_matrix_market(std::string_view text, std::string_view file, const shape_check& check);

}  // namespace examples::io
