#include "io/read.hpp"

#include <filesystem>
#include <utility>

#include "io/input_file.hpp"
#include "io/matrix_market.hpp"
#include "io/normal_text.hpp"
#include "io/npy.hpp"
#include "io/pose_text.hpp"
#include "io/text.hpp"
#include "io/transforms_json.hpp"

namespace examples::io {
namespace {

// The extension matters only for a damaged file, which then gets its own format's message.
bool has_extension(const std::string& path, std::string_view extension) {
  return lower_case(std::filesystem::path(path).extension().string()) == extension;
}

bool is_npy(input_file& file) {
  return file.starts_with(npy_magic) || has_extension(file.name(), ".npy");
}

array read_poses_as_stored(const std::string& path, const shape_check& check) {
  input_file file(path);
  if (is_npy(file)) return read_npy(file, check);
  const std::string text = read_text(file);
  if (starts_with(trimmed(text, " \t\n"), "{") || has_extension(path, ".json")) {
    return parse_transforms_json(text, path);
  }
  return is_matrix_market(text) ? parse_matrix_market(text, path, check)
                                : parse_pose_text(text, path);
}

using text_parser = array (*)(std::string_view text, std::string_view file);

array read_triples_as_stored(const std::string& path, text_parser parse_text) {
  const shape_check check = [&](const shape_type& shape) {
    if (!shape.empty() && shape.back() == 3) return;
    const bool is_transposed = shape.size() > 1 && shape.front() == 3;
    throw file_error({path}, "has shape " + to_string(shape) + "; the last axis must be 3" +
                                 (is_transposed ? ", so move the first one there" : ""));
  };
  input_file file(path);
  if (is_npy(file)) return read_npy(file, check);
  const std::string text = read_text(file);
  return is_matrix_market(text) ? parse_matrix_market(text, path, check) : parse_text(text, path);
}

array read_triples(const std::string& path, text_parser parse_text, const std::string& plural) {
  array triples = read_triples_as_stored(path, parse_text);
  if (triples.holds_complex())
    throw file_error({path}, "holds complex values; " + plural + " are real");
  triples.shape = {element_count(leading_axes(triples.shape, 1)), 3};
  return triples;
}

template <class T>
void add_last_rows(std::vector<T>& poses) {
  std::vector<T> square;
  square.reserve(poses.size() / 12 * 16);
  for (auto pose = poses.begin(); pose != poses.end(); pose += 12) {
    square.insert(square.end(), pose, pose + 12);
    square.insert(square.end(), {0, 0, 0, 1});
  }
  poses.swap(square);
}

}  // namespace

array read_array(const std::string& path, const shape_check& check) {
  input_file file(path);
  return is_npy(file) ? read_npy(file, check) : parse_matrix_market(read_text(file), path, check);
}

shape_type squared_shape(shape_type shape, const std::string& path) {
  const std::int64_t rows = shape.size() >= 2 ? shape[shape.size() - 2] : 0;
  const std::int64_t columns = shape.size() >= 2 ? shape.back() : 0;
  if (rows == 3 && columns == 4) {
    shape[shape.size() - 2] = 4;
  } else if (rows != columns || rows < 1) {
    throw file_error({path},
                     "has shape " + to_string(shape) +
                         "; the last two axes must be (3, 4), or (n, n) with n of 1 or more");
  }
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  return shape;
}

array squared(array poses, const std::string& path) {
  if (poses.holds_complex()) {
    throw file_error({path},
                     "holds complex values, and only real matrices are inverted; "
                     "solve_systems takes it, with the identity for B");
  }
  const shape_type stored = std::exchange(poses.shape, squared_shape(poses.shape, path));
  if (stored[stored.size() - 2] != stored.back()) {
    std::visit([](auto& values) { add_last_rows(values); }, poses.values);
  }
  return poses;
}

array read_poses(const std::string& path, const shape_check& check) {
  array poses = read_poses_as_stored(path, check);
  if (poses.format == file_format::trajectory) return poses;
  return squared(std::move(poses), path);
}

array read_normals(const std::string& path) {
  return read_triples(path, parse_normal_text, "normals");
}

array read_points(const std::string& path) {
  return read_triples(path, parse_point_text, "points");
}

}  // namespace examples::io
