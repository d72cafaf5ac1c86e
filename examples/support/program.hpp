#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "io/array.hpp"
#include "io/file_error.hpp"
#include "io/npy.hpp"
#include "io/output_files.hpp"
#include "io/wording.hpp"
#include "support/command_line.hpp"

// What the programs do alike, before and after the mathematics.
namespace examples {

enum exit_code : std::uint8_t { all_ok = 0, some_failed = 1, refused = 2 };

/// Runs `body`. If it throws, prints the cause and returns `refused`.
int run_program(const char* name, const std::function<exit_code()>& body);

void print_note(const std::string& note);

/// Returns --out and --status, where given.
std::vector<io::named_path> output_paths(const common_options& options);

template <class T>
inline constexpr const char* precision_name = std::is_same_v<T, float> ? "float" : "double";

/// Prints the reader's notes and returns the values as T, with a note if some do not fit.
template <class T>
std::vector<T> take_values(io::array& input, const std::string& file) {
  for (const std::string& note : input.notes) print_note(note);
  const auto* wide = std::get_if<std::vector<double>>(&input.values);
  if (wide != nullptr && !std::is_same_v<T, double>) {
    const auto too_large = std::count_if(wide->begin(), wide->end(), [](double value) {
      return std::isfinite(value) && std::isinf(static_cast<T>(value));
    });
    if (too_large > 0) {
      print_note(io::located(
          {file}, io::counted(too_large, "number") + " became infinite in " + precision_name<T>));
    }
  }
  return input.take_values<T>();
}

/// Returns the files for --out and --status. They refer to `results` and `statuses`.
template <class T>
std::vector<io::output_file> result_files(const common_options& options,
                                          const std::vector<T>& results,
                                          const io::shape_type& shape,
                                          const std::vector<pivlet::status>& statuses,
                                          const io::shape_type& batch) {
  std::vector<io::output_file> files;
  if (options.out) {
    files.push_back({*options.out, io::npy_preamble<T>(shape), io::bytes_of(results)});
  }
  if (options.status) {
    files.push_back(
        {*options.status, io::npy_preamble<std::uint8_t>(batch), io::bytes_of(statuses)});
  }
  return files;
}

}  // namespace examples
