#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace examples::io {

/// A path, and what the command line calls it.
struct named_path {
  std::string name;
  std::string path;
};

/// Refuses, before any work is done, outputs that cannot be written or that would overwrite an
/// input or each other.
void check_outputs(const std::vector<named_path>& outputs, const std::vector<named_path>& inputs);

struct output_file {
  std::string path;
  std::string head;
  std::string_view body;  ///< Follows the head. A view, so that large arrays are not copied.
};

/// Writes every file, or throws and leaves every path as it was. No reader sees half a file.
/// A symbolic link is followed; a pipe or a device is written to directly.
void write_all_or_none(const std::vector<output_file>& files);

}  // namespace examples::io
