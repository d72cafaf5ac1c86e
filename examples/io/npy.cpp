#include "io/npy.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <type_traits>

#include "io/file_error.hpp"
#include "io/limits.hpp"
#include "io/npy_header.hpp"
#include "io/wording.hpp"

namespace examples::io {
namespace {

char native_byte_order() {
  const std::uint16_t one = 1;
  char first_byte = 0;
  std::memcpy(&first_byte, &one, 1);
  return first_byte == 1 ? '<' : '>';
}

std::string read_header_bytes(input_file& file, std::int64_t bytes) {
  if (bytes > file.bytes_left()) {
    throw file_error({file.name()}, "truncated: the file ends inside its .npy header");
  }
  return file.read(bytes);
}

std::int64_t read_little_endian(input_file& file, int bytes) {
  const std::string digits = read_header_bytes(file, bytes);
  std::int64_t number = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    number = number * 256 + static_cast<unsigned char>(*digit);
  }
  return number;
}

npy_header read_header(input_file& file) {
  if (!file.starts_with(npy_magic)) {
    throw file_error({file.name()}, "not a .npy file: it does not begin with \\x93NUMPY");
  }
  file.read(npy_magic.size());
  const std::int64_t major = read_little_endian(file, 1);
  const std::int64_t minor = read_little_endian(file, 1);
  if (major < 1 || major > 3 || minor != 0) {
    throw file_error({file.name()}, "unknown .npy version " + std::to_string(major) + "." +
                                        std::to_string(minor) + "; expected 1.0, 2.0 or 3.0");
  }
  const std::int64_t bytes = read_little_endian(file, major == 1 ? 2 : 4);
  if (bytes > max_npy_header_bytes) {
    throw file_error({file.name()}, "the .npy header claims to be " + counted(bytes, "byte") +
                                        " long; the limit is " +
                                        std::to_string(max_npy_header_bytes));
  }
  return parse_npy_header(read_header_bytes(file, bytes), file.name());
}

[[noreturn]] void refuse_type(const std::string& type, const npy_header& header,
                              const input_file& file) {
  const std::map<std::string, std::string> names = {
      {"b1", "bool"},        {"i1", "int8"},    {"i2", "int16"},     {"i4", "int32"},
      {"i8", "int64"},       {"u1", "uint8"},   {"u2", "uint16"},    {"u4", "uint32"},
      {"u8", "uint64"},      {"f2", "float16"}, {"f16", "float128"}, {"c32", "complex256"},
      {"O", "Python object"}};
  const auto known = names.find(type);
  const std::string name = known != names.end() ? known->second : in_quotes(header.descr);
  throw file_error({file.name()},
                   "holds " + name + " values; expected float32, float64, complex64 or complex128");
}

void check_size(const shape_type& shape, std::int64_t element_bytes, const input_file& file) {
  const std::string claim = "the header's shape " + to_string(shape);
  // Axes of extent 0 are left out, so that no product of extents can overflow later.
  std::int64_t span = element_bytes;
  for (const std::int64_t extent : shape) {
    if (extent > max_npy_bytes / span) {
      throw file_error({file.name()},
                       claim + " is beyond the limit of " + counted(max_npy_bytes, "byte"));
    }
    span *= std::max<std::int64_t>(extent, 1);
  }
  const std::int64_t bytes = element_count(shape) * element_bytes;
  if (bytes == file.bytes_left()) return;
  throw file_error({file.name()}, (bytes > file.bytes_left() ? "truncated: " : "extra data: ") +
                                      claim + " needs " + counted(bytes, "byte") +
                                      ", but the file holds " + std::to_string(file.bytes_left()));
}

template <class T>
std::vector<T> fortran_to_c_order(const std::vector<T>& source, const shape_type& shape) {
  std::vector<std::size_t> extents(shape.begin(), shape.end());
  std::vector<std::size_t> strides(extents.size(), 1);
  for (std::size_t axis = 1; axis < extents.size(); ++axis) {
    strides[axis] = strides[axis - 1] * extents[axis - 1];
  }
  std::vector<T> reordered(source.size());
  std::vector<std::size_t> index(extents.size(), 0);
  std::size_t offset = 0;
  for (T& value : reordered) {
    value = source[offset];
    for (std::size_t axis = extents.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < extents[axis]) break;
      offset -= strides[axis] * extents[axis];
      index[axis] = 0;
    }
  }
  return reordered;
}

template <class T>
array read_data(const npy_header& header, bool swap_bytes, input_file& file) {
  check_size(header.shape, sizeof(T), file);
  std::vector<T> values(static_cast<std::size_t>(element_count(header.shape)));
  char* const bytes = reinterpret_cast<char*>(values.data());
  file.read(bytes, file.bytes_left());
  constexpr std::size_t part_bytes = sizeof(real_type<T>);
  for (std::size_t i = 0; swap_bytes && i < values.size() * sizeof(T); i += part_bytes) {
    std::reverse(bytes + i, bytes + i + part_bytes);
  }
  if (header.fortran_order) values = fortran_to_c_order(values, header.shape);
  return {file_format::npy, header.shape, std::move(values), {}, {}};
}

}  // namespace

array read_npy(input_file& file, const shape_check& check) {
  const npy_header header = read_header(file);
  if (check) check(header.shape);
  const bool has_order = header.descr.find_first_of("<>=|") == 0;
  const std::string type = header.descr.substr(has_order ? 1 : 0);
  const bool swap_bytes = header.descr[0] == (native_byte_order() == '<' ? '>' : '<');
  if (type == "f4") return read_data<float>(header, swap_bytes, file);
  if (type == "f8") return read_data<double>(header, swap_bytes, file);
  if (type == "c8") return read_data<std::complex<float>>(header, swap_bytes, file);
  if (type == "c16") return read_data<std::complex<double>>(header, swap_bytes, file);
  refuse_type(type, header, file);
}

template <class T>
std::string npy_preamble(const shape_type& shape) {
  constexpr std::size_t data_alignment = 64;
  constexpr std::size_t bytes_before_header = npy_magic.size() + 4;  // Version and length.
  const std::string type = (is_complex<T> ? "c" : "f") + std::to_string(sizeof(T));
  const std::string descr = std::is_integral_v<T> ? "|u1" : native_byte_order() + type;
  std::string header =
      "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + to_string(shape) + ", }";
  while ((bytes_before_header + header.size() + 1) % data_alignment != 0) header += ' ';
  header += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() % 256),
                                          static_cast<char>(header.size() / 256)};
  return std::string(npy_magic) + version_and_length + header;
}

template std::string npy_preamble<float>(const shape_type&);
template std::string npy_preamble<double>(const shape_type&);
template std::string npy_preamble<std::complex<float>>(const shape_type&);
template std::string npy_preamble<std::complex<double>>(const shape_type&);
template std::string npy_preamble<std::uint8_t>(const shape_type&);

}  // namespace examples::io
