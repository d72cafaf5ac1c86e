#include "io/matrix_market.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <initializer_list>
#include <utility>

#include "io/fields.hpp"
#include "io/limits.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

using fields_type = std::vector<std::string_view>;

struct header {
  bool is_coordinate = false;
  bool is_complex = false;
  bool is_integer = false;
  bool is_hermitian = false;  ///< The mirror image is conjugated too.
  int mirror_sign = 0;        ///< a(j, i) = mirror_sign * a(i, j); 0 for a general matrix.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
};

/// Moves to the banner and returns it from "matrixmarket" on, in lower case; or returns "".
std::string find_banner(line_reader& lines) {
  while (lines.next()) {
    std::string banner = lower_case(trimmed(lines.line(), " \t\"%"));
    const bool is_marked = starts_with(trimmed(lines.line(), " \t\""), "%");
    if (is_marked && starts_with(banner, "matrixmarket")) return banner;
    const fields_type fields = split_fields(lines.line());
    if (!fields.empty() && !is_heading(fields)) break;
  }
  return "";
}

void check_word(std::string_view word, std::initializer_list<std::string_view> choices,
                location where) {
  if (std::find(choices.begin(), choices.end(), word) != choices.end()) return;
  std::string list;
  for (const std::string_view choice : choices) {
    list += (list.empty() ? "" : " or ") + std::string(choice);
  }
  throw file_error(where, "the banner says " + in_quotes(word) + "; expected " + list);
}

header read_banner(line_reader& lines) {
  std::string banner = find_banner(lines);
  const location where = lines.where();
  if (banner.empty()) {
    throw file_error(where,
                     "expected a .npy file, or a Matrix Market file with a first line like "
                     "'%%MatrixMarket matrix array real general'");
  }
  std::replace(banner.begin(), banner.end(), '"', ' ');
  const fields_type words = split_fields(banner);
  if (words.size() != 5) {
    throw file_error(where, "the banner must be '%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");
  }
  const std::string_view format = words[2];
  const std::string_view field = words[3];
  const std::string_view symmetry = words[4];
  if (field == "pattern") {
    throw file_error(where, "this is a pattern: it says where the entries are, but has no values");
  }
  check_word(words[1], {"matrix"}, where);
  check_word(format, {"coordinate", "array"}, where);
  check_word(field, {"real", "double", "integer", "complex"}, where);
  check_word(symmetry, {"general", "symmetric", "skew-symmetric", "hermitian"}, where);
  header found{format == "coordinate", field == "complex", field == "integer",
               symmetry == "hermitian"};
  if (symmetry != "general") found.mirror_sign = symmetry == "skew-symmetric" ? -1 : 1;
  return found;
}

/// Returns the fields of the next line that has any, or none at the end of the file.
fields_type next_fields(line_reader& lines, fields_per_line expected = fields_per_line::several) {
  while (lines.next()) {
    fields_type fields = split_fields(lines.line(), expected);
    if (!fields.empty()) return fields;
  }
  return {};
}

/// Skips a line of column names, such as "row,column,value".
void skip_heading(line_reader& lines, std::vector<std::string>& notes) {
  line_reader ahead = lines;
  const fields_type fields = next_fields(ahead);
  const bool has_digit = std::any_of(ahead.line().begin(), ahead.line().end(), is_digit);
  if (fields.size() < 2 || has_digit || !is_heading(fields)) return;
  notes.push_back(located(ahead.where(), "skipped the heading " + in_quotes(ahead.line())));
  lines = ahead;
}

void check_fields(const fields_type& fields, std::size_t count, const char* names, location where) {
  if (fields.size() == count) return;
  throw file_error(where, "expected " + std::string(names) + ", but found " +
                              counted(static_cast<std::int64_t>(fields.size()), "field"));
}

void read_size(line_reader& lines, header& matrix, const shape_check& check) {
  const fields_type fields = next_fields(lines);
  const location where = lines.where();
  if (fields.empty()) throw file_error(where, "truncated: the file ends before its size line");
  check_fields(fields, matrix.is_coordinate ? 3 : 2,
               matrix.is_coordinate ? "'rows columns entries'" : "'rows columns'", where);
  matrix.rows = read_whole_number(fields[0], "the number of rows", where);
  matrix.columns = read_whole_number(fields[1], "the number of columns", where);
  const std::string size = std::to_string(matrix.rows) + "x" + std::to_string(matrix.columns);
  if (matrix.rows == 0 || matrix.columns == 0) throw file_error(where, "the matrix is " + size);
  if (check) check({matrix.rows, matrix.columns});
  if (matrix.rows > max_matrix_market_elements / matrix.columns) {
    throw file_error(where, "a " + size + " matrix is beyond the limit of " +
                                counted(max_matrix_market_elements, "element"));
  }
  if (matrix.mirror_sign != 0 && matrix.rows != matrix.columns) {
    throw file_error(where, "a matrix with a symmetry must be square, not " + size);
  }
  if (matrix.is_coordinate) {
    matrix.entries = read_whole_number(fields[2], "the number of entries", where);
  } else if (matrix.mirror_sign == 0) {
    matrix.entries = matrix.rows * matrix.columns;
  } else {
    matrix.entries = matrix.rows * (matrix.rows + matrix.mirror_sign) / 2;
  }
}

/// Returns the fields of the next entry, or none at the end of the file.
fields_type next_entry(line_reader& lines, const header& matrix) {
  const bool has_one_field = !matrix.is_coordinate && !matrix.is_complex;
  fields_type fields =
      next_fields(lines, has_one_field ? fields_per_line::one : fields_per_line::several);
  if (fields.empty()) return fields;
  if (has_one_field) {
    check_fields(fields, 1, "one value a line", lines.where());
  } else if (!matrix.is_coordinate) {
    check_fields(fields, 2, "'real imaginary'", lines.where());
  } else if (matrix.is_complex) {
    check_fields(fields, 4, "'row column real imaginary'", lines.where());
  } else {
    check_fields(fields, 3, "'row column value'", lines.where());
  }
  return fields;
}

/// A first pass, so that no memory is set aside for entries that are not there.
void check_entry_lines(line_reader lines, const header& matrix, location size_line) {
  const std::int64_t promised = matrix.entries;
  const std::string promise = "the header promises " + counted(promised, "entry", "entries");
  std::int64_t found = 0;
  for (fields_type fields; !(fields = next_entry(lines, matrix)).empty();) {
    if (++found > promised) throw file_error(lines.where(), promise + ", and this is one more");
  }
  if (found < promised) {
    throw file_error(size_line,
                     "truncated: " + promise + ", but the file holds " + std::to_string(found));
  }
}

/// Fills a dense matrix from the lines that follow the header.
template <class T>
class entry_reader {
 public:
  entry_reader(const header& matrix, const line_reader& lines)
      : matrix_(matrix),
        lines_(lines),
        values_(static_cast<std::size_t>(matrix.rows * matrix.columns)),
        is_given_(values_.size()) {}

  std::vector<T> read(std::vector<std::string>& notes) {
    if (matrix_.is_coordinate) {
      for (std::int64_t i = 0; i < matrix_.entries; ++i) read_coordinate_entry();
    } else {
      read_columns();
    }
    numbers_.finish();
    if (repeats_ > 0) {
      notes.push_back(located(
          first_repeat_, "added up " + counted(repeats_, "repeated entry", "repeated entries")));
    }
    return std::move(values_);
  }

 private:
  void read_columns() {
    for (std::int64_t column = 0; column < matrix_.columns; ++column) {
      const std::int64_t triangle_top = matrix_.mirror_sign < 0 ? column + 1 : column;
      const std::int64_t top = matrix_.mirror_sign == 0 ? 0 : triangle_top;
      for (std::int64_t row = top; row < matrix_.rows; ++row) {
        add(row, column, read_value(next_entry(lines_, matrix_)));
      }
    }
  }

  void read_coordinate_entry() {
    const fields_type fields = next_entry(lines_, matrix_);
    const std::int64_t row = read_index(fields[0], "the row", matrix_.rows);
    const std::int64_t column = read_index(fields[1], "the column", matrix_.columns);
    add(row, column, read_value(fields));
  }

  std::int64_t read_index(std::string_view field, const std::string& what, std::int64_t extent) {
    const std::int64_t index = read_whole_number(field, what, lines_.where());
    if (index < 1 || index > extent) {
      fail(what + " must be from 1 to " + std::to_string(extent) + ", not " +
           std::to_string(index));
    }
    return index - 1;
  }

  /// The value is in an entry's last field, or in its last two.
  T read_value(const fields_type& fields) {
    if constexpr (is_complex<T>) {
      return {read_number(fields[fields.size() - 2]), read_number(fields.back())};
    } else {
      return read_number(fields.back());
    }
  }

  double read_number(std::string_view field) {
    const double value = numbers_.read(field, lines_.where());
    if (matrix_.is_integer && value != std::floor(value)) {
      fail("the banner says integer, but the value is " + in_quotes(field));
    }
    return value;
  }

  void add(std::int64_t i, std::int64_t j, T value) {
    if (matrix_.mirror_sign < 0 && i == j && value != 0.0) {
      fail("the diagonal of a skew-symmetric matrix must be zero");
    }
    if (matrix_.is_hermitian && i == j && std::imag(value) != 0) {
      fail("the diagonal of a hermitian matrix must be real");
    }
    const bool is_mirrored = matrix_.mirror_sign != 0 && i != j;
    if (is_mirrored && is_given_[offset(j, i)]) {
      fail(
          "ambiguous: this entry's mirror image is given too; give one triangle, or declare the "
          "matrix general");
    }
    const std::size_t place = offset(i, j);
    if (is_given_[place] && repeats_++ == 0) first_repeat_ = lines_.where();
    values_[place] = is_given_[place] ? values_[place] + value : value;
    is_given_[place] = true;
    if (is_mirrored) values_[offset(j, i)] = mirror_image(values_[place]);
  }

  T mirror_image(T value) const {
    if constexpr (is_complex<T>) {
      if (matrix_.is_hermitian) return std::conj(value);
    }
    return matrix_.mirror_sign < 0 ? -value : value;
  }

  std::size_t offset(std::int64_t i, std::int64_t j) const {
    return static_cast<std::size_t>(i * matrix_.columns + j);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw file_error(lines_.where(), cause);
  }

  header matrix_;
  line_reader lines_;
  number_reader numbers_;
  std::vector<T> values_;
  std::vector<bool> is_given_;
  std::int64_t repeats_ = 0;
  location first_repeat_;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  line_reader lines(text, "");
  return !find_banner(lines).empty();
}

array parse_matrix_market(std::string_view text, std::string_view file, const shape_check& check) {
  line_reader lines(text, file);
  std::vector<std::string> notes;
  header matrix = read_banner(lines);
  skip_heading(lines, notes);
  read_size(lines, matrix, check);
  const location size_line = lines.where();
  skip_heading(lines, notes);
  check_entry_lines(lines, matrix, size_line);
  array found{file_format::matrix_market, {matrix.rows, matrix.columns}, {}, {}, std::move(notes)};
  if (matrix.is_complex) {
    found.values = entry_reader<std::complex<double>>(matrix, lines).read(found.notes);
  } else {
    found.values = entry_reader<double>(matrix, lines).read(found.notes);
  }
  return found;
}

}  // namespace examples::io
