#include "io/output_files.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "io/file_error.hpp"

namespace examples::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw file_error({path}, "cannot be written: " + cause);
}

/// Renaming a file onto a pipe or onto /dev/null would replace the thing itself.
bool is_stream(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing);
}

/// Returns the file that writing to `path` reaches, even through a link to a file yet to be made.
fs::path destination(const std::string& path) {
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  constexpr int most_links = 40;  // As in Linux.
  for (int links = 0; fs::is_symlink(target); ++links) {
    if (links == most_links) refuse(path, "its symbolic links form a loop");
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  }
  return target;
}

bool is_same_file(const std::string& a, const std::string& b) {
  if (is_stream(a) || is_stream(b)) return false;
  std::error_code missing;
  return fs::equivalent(a, b, missing) || destination(a) == destination(b);
}

void write(const fs::path& path, const char* mode, const output_file& content) {
  std::FILE* file = std::fopen(path.string().c_str(), mode);
  if (file == nullptr) refuse(content.path, std::generic_category().message(errno));
  int failure = 0;
  for (const std::string_view part : {std::string_view(content.head), content.body}) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, file) != 1) failure = errno;
  }
  if (std::fclose(file) != 0) failure = errno;
  if (failure != 0) refuse(content.path, std::generic_category().message(failure));
}

void check_writable(const std::string& path) {
  if (is_stream(path)) return;
  const fs::path target = destination(path);
  if (fs::is_directory(target)) refuse(path, "it is a folder");
  if (!fs::is_directory(target.parent_path())) refuse(path, "its folder does not exist");
  // A rename would replace a read-only file without complaint.
  if (fs::exists(target)) write(target, "r+b", {path, "", ""});
}

/// Runs `step`, and reports the file system's errors under the path that the user gave.
template <class Step>
void on_behalf_of(const std::string& path, const Step& step) {
  try {
    step();
  } catch (const fs::filesystem_error& error) {
    refuse(path, error.code().message());
  }
}

}  // namespace

/// New content beside its destination, with the means to put the older content back.
class replacement {
 public:
  explicit replacement(const std::string& path) : target_(destination(path)) {
    std::random_device random;
    const std::string stem = ".pivlet-" + std::to_string(random()) + std::to_string(random());
    newer_ = target_.parent_path() / (stem + ".new");
    older_ = target_.parent_path() / (stem + ".old");
  }

  replacement(const replacement&) = delete;
  replacement& operator=(const replacement&) = delete;

  ~replacement() {
    std::error_code ignored;
    if (must_undo_ && had_older_) fs::rename(older_, target_, ignored);
    if (must_undo_ && !had_older_) fs::remove(target_, ignored);
    if (!must_undo_) fs::remove(older_, ignored);
    fs::remove(newer_, ignored);
  }

  std::string draft(const output_file& content) {
    write(newer_, "wbx", content);
    std::error_code no_older;  // Some file systems have no permissions, either.
    const fs::file_status older = fs::status(target_, no_older);
    if (fs::is_regular_file(older)) fs::permissions(newer_, older.permissions(), no_older);
    return newer_.string();
  }

  void set_older_aside() {
    had_older_ = fs::is_regular_file(target_);
    if (!had_older_) return;
    std::error_code unsupported;  // Some file systems have no links.
    fs::create_hard_link(target_, older_, unsupported);
    if (unsupported) fs::copy_file(target_, older_);
  }

  void put_in_place() {
    fs::rename(newer_, target_);
    must_undo_ = true;
  }

  void keep() { must_undo_ = false; }

 private:
  fs::path target_;
  fs::path newer_;
  fs::path older_;
  bool had_older_ = false;
  bool must_undo_ = false;
};

void check_outputs(const std::vector<named_path>& outputs, const std::vector<named_path>& inputs) {
  std::vector<named_path> taken;
  for (const named_path& input : inputs) {
    std::error_code unreadable;  // The reader reports it.
    if (fs::exists(input.path, unreadable)) taken.push_back(input);
  }
  for (const named_path& output : outputs) {
    if (output.path.empty()) throw std::invalid_argument(output.name + " needs a file name");
    on_behalf_of(output.path, [&] {
      check_writable(output.path);
      for (const named_path& other : taken) {
        if (!is_same_file(other.path, output.path)) continue;
        throw file_error({output.path}, other.name + " and " + output.name + " name the same file");
      }
    });
    taken.push_back(output);
  }
}

draft_files::draft_files() = default;
draft_files::~draft_files() = default;

std::string draft_files::add(const output_file& beginning) {
  const std::string& path = beginning.path;
  if (is_stream(path)) refuse(path, "it is a pipe or a device, not a file");
  std::string draft;
  on_behalf_of(path, [&] {
    draft =
        drafts_.emplace_back(path, std::make_unique<replacement>(path)).second->draft(beginning);
  });
  return draft;
}

void draft_files::put_in_place() {
  const auto drafts = std::move(drafts_);  // Their destructors undo a failure.
  for (const auto& each : drafts) on_behalf_of(each.first, [&] { each.second->set_older_aside(); });
  for (const auto& each : drafts) on_behalf_of(each.first, [&] { each.second->put_in_place(); });
  for (const auto& each : drafts) each.second->keep();
}

void write_all_or_none(const std::vector<output_file>& files) {
  draft_files drafts;
  for (const output_file& file : files) {
    if (!is_stream(file.path)) drafts.add(file);
  }
  for (const output_file& file : files) {
    if (is_stream(file.path)) write(file.path, "wb", file);
  }
  drafts.put_in_place();
}

}  // namespace examples::io
