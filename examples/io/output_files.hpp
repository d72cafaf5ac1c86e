#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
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

class replacement;

/// The same for files that are too large to hold, or that several processes write: hidden drafts
/// beside their destinations, which are removed unless they are put in place.
class draft_files {
 public:
  draft_files();
  ~draft_files();

  /// Starts a draft, and returns its path. A pipe or a device is refused.
  std::string add(const output_file& beginning);

  /// Gives every draft its name, or throws and leaves every path as it was.
  void put_in_place();

 private:
  std::vector<std::pair<std::string, std::unique_ptr<replacement>>> drafts_;
};

}  // namespace examples::io
