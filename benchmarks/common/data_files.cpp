#include "common/data_files.hpp"

#include <algorithm>
#include <filesystem>

#include "io/file_error.hpp"
#include "io/matrix_market.hpp"
#include "io/npy.hpp"
#include "io/pose_text.hpp"
#include "io/text.hpp"

namespace pivlet_benchmarks {
namespace {

namespace fs = std::filesystem;
namespace io = examples::io;

/// Sorted, so that a batch is the same on every file system.
std::vector<std::string> files_under(const fs::path& folder) {
  std::vector<std::string> files;
  if (!fs::is_directory(folder)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

io::array read_file(const fs::path& path) {
  io::input_file file(path.string());
  if (path.extension() == ".npy") return io::read_npy(file, {});
  const std::string text = io::read_text(file);
  return path.extension() == ".mtx" ? io::parse_matrix_market(text, file.name(), {})
                                    : io::parse_pose_text(text, file.name());
}

void add_poses(const fs::path& path, real_data& data) {
  const bool holds_quaternions = io::starts_with(path.filename().string(), "tum_");
  if (holds_quaternions || (path.extension() != ".npy" && path.extension() != ".txt")) return;
  const io::array poses = read_file(path);
  const std::int64_t rows = poses.shape.size() < 2 ? 0 : poses.shape[poses.shape.size() - 2];
  if ((rows != 3 && rows != 4) || poses.shape.back() != 4) {
    throw io::file_error({path.string()}, "holds no 3x4 or 4x4 poses");
  }
  const std::vector<double> values = poses.values_as<double>();
  for (auto pose = values.begin(); pose != values.end(); pose += 4 * rows) {
    data.a.insert(data.a.end(), pose, pose + 4 * rows);
    if (rows == 3) data.a.insert(data.a.end(), {0, 0, 0, 1});
  }
}

void add_system(const fs::path& path, int n, real_data& data) {
  if (path.filename() != "A.mtx") return;
  const std::vector<double> b = read_file(path.parent_path() / "b.mtx").values_as<double>();
  if (b.size() != static_cast<std::size_t>(n)) return;
  const io::array a = read_file(path);
  if (a.shape != io::shape_type{n, n}) {
    throw io::file_error({path.string()}, "is not square with the order of the b.mtx beside it");
  }
  const std::vector<double> values = a.values_as<double>();
  data.a.insert(data.a.end(), values.begin(), values.end());
  data.b.insert(data.b.end(), b.begin(), b.end());
}

}  // namespace

real_data read_real_data(const benchmark_case& job, const std::string& folder) {
  real_data data;
  if (folder.empty()) return data;
  if (job.data == data_kind::pele) {
    for (const auto& file : files_under(folder + "/matrices/pele")) add_system(file, job.n, data);
  } else if (job.op == operation::inverse && job.n == 4) {
    for (const auto& file : files_under(folder + "/poses")) add_poses(file, data);
  }
  return data;
}

bool has_data(const benchmark_case& job, const std::string& folder) {
  if (!is_from_files(job.data)) return true;
  return !read_real_data(job, folder).a.empty();
}

}  // namespace pivlet_benchmarks
