#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/file_error.hpp"

namespace examples::io {

/// Reads the numbers of one file, whatever the locale of its writer or of this process.
///
/// It takes a decimal point or comma, thousands separators where they cannot be a decimal mark,
/// Fortran's exponents (1.5D+3, 1.5-300), and NaN and infinity as C, Python and MSVC spell them.
/// One file must keep to one decimal mark.
class number_reader {
 public:
  double read(std::string_view field, location where);

  /// Call after the last number. Refuses a file whose only commas are like that of "1,234".
  void finish() const;

 private:
  struct sighting {
    std::string field;
    location where;
  };

  std::string with_decimal_point(std::string_view field, location where);

  std::optional<sighting> decimal_point_;
  std::optional<sighting> decimal_comma_;
  std::optional<sighting> doubtful_comma_;
};

/// Reads a count or an index, which is not negative. `what` names it in the message.
std::int64_t read_whole_number(std::string_view field, std::string_view what, location where);

}  // namespace examples::io
