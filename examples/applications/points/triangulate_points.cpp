// Places points before the cameras of a pose file, and finds them again from their images in float:
// by the SVD, and by least squares. It reports those that have too little parallax.
#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <pivlet/least_squares.hpp>
#include <pivlet/svd.hpp>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "cameras/camera.hpp"
#include "cameras/trajectory.hpp"
#include "io/read.hpp"
#include "support/program.hpp"
#include "support/report.hpp"

namespace examples {
namespace {

using pivlet::status;
constexpr int views = 3;
constexpr int rows = 2 * views;

/// A point, and the cameras that see it.
struct track {
  vector3 point;
  std::array<camera, views> cameras;

  /// Keeps float's digits for the scene, however far it is from the world's origin.
  const vector3& origin() const { return cameras[0].position; }

  /// The widest angle between two of the rays to `found`, in degrees.
  double parallax(const vector3& found) const {
    double widest = 0;
    for (std::size_t i = 0; i < views; ++i) {
      const vector3 a = found - cameras[i].position;
      const vector3 b = found - cameras[(i + 1) % views].position;
      widest = std::max(widest, std::atan2(length(cross(a, b)), std::abs(dot(a, b))));
    }
    return widest * 45 / std::atan(1.0);
  }

  /// Each image coordinate confines the point to a plane, which is a row (normal, offset).
  pivlet::matrix<float, rows, 4> planes() const {
    pivlet::matrix<float, rows, 4> made;
    for (int row = 0; row < rows; ++row) {
      const camera& eye = cameras[static_cast<std::size_t>(row / 2)];
      const vector3& axis = row % 2 == 0 ? eye.right : eye.up;
      const double image = dot(axis, point - eye.position) / dot(eye.forward, point - eye.position);
      const vector3 normal = 1 / std::hypot(1.0, image) * (image * eye.forward - axis);
      for (int j = 0; j < 3; ++j)
        made(row, j) = static_cast<float>(normal[static_cast<std::size_t>(j)]);
      made(row, 3) = static_cast<float>(dot(normal, origin() - eye.position));
    }
    return made;
  }
};

std::vector<track> place_points(const std::vector<camera>& cameras,
                                const triangulate_options& options) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> sideways(-0.5, 0.5);
  std::vector<track> tracks(static_cast<std::size_t>(options.count));
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    track& made = tracks[i];
    const std::size_t first = i % (cameras.size() - views + 1);
    std::copy_n(&cameras[first], views, made.cameras.begin());
    const camera& eye = made.cameras[0];
    const double depth =
        std::pow(options.farthest, static_cast<double>(i + 1) / static_cast<double>(tracks.size()));
    const vector3 across = sideways(random) * eye.right;
    made.point = eye.position + depth * (eye.forward + across + sideways(random) * eye.up);
  }
  return tracks;
}

exit_code triangulate_points(const triangulate_options& options) {
  io::check_outputs(output_paths(options), {{"POSES", options.poses}});
  io::array poses = io::read_poses(options.poses, order_limit(options.poses));
  for (const std::string& note : poses.notes) print_note(note);
  if (poses.format == io::file_format::trajectory) poses = poses_of_trajectory(std::move(poses));
  if (poses.shape.back() != 4 || io::element_count(poses.shape) < std::int64_t{16} * views)
    throw io::file_error({options.poses}, "triangulation needs at least 3 poses, 4x4 or 3x4");
  const std::vector<track> tracks = place_points(cameras_of(poses), options);

  std::vector<pivlet::matrix<float, rows, 4>> planes(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) planes[i] = tracks[i].planes();
  const pivlet::cpu where{options.threads};
  const std::int64_t count = options.count;

  // The point (x, w) that is nearest to lying in all the planes is the last right singular vector.
  std::vector<pivlet::vector<float, 4>> values(tracks.size());
  std::vector<pivlet::matrix<float, 4, 4>> vectors(tracks.size());
  std::vector<status> svd_statuses(tracks.size());
  pivlet::right_singular_vectors(where, pivlet::host_matrices(planes.data(), count),
                                 pivlet::host_vectors(values.data(), count),
                                 pivlet::host_matrices(vectors.data(), count),
                                 pivlet::host_array(svd_statuses.data(), count))
      .throw_if_failed();

  // With w = -1, the normals times x are the offsets. Both are views of the same rows.
  const float* const entries = planes[0].data();
  const pivlet::strides steps{std::int64_t{rows} * 4, 4, 1};
  std::vector<pivlet::matrix<float, 3, 1>> fitted(tracks.size());
  std::vector<status> statuses(tracks.size());
  pivlet::least_squares(where, pivlet::host_matrices<rows, 3>(entries, count, steps),
                        pivlet::host_matrices<rows, 1>(entries + 3, count, steps),
                        pivlet::host_matrices(fitted.data(), count),
                        pivlet::host_array(statuses.data(), count))
      .throw_if_failed();

  std::vector<double>
      found;  // For each point: by the SVD, by least squares, and where it was placed.
  std::vector<std::string> names;
  double worst[2] = {};
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const track& each = tracks[i];
    const auto& v = vectors[i];
    const vector3 by_svd = each.origin() + 1.0 / v(3, 3) * vector3{{v(0, 3), v(1, 3), v(2, 3)}};
    const vector3 by_fit =
        each.origin() - vector3{{fitted[i](0, 0), fitted[i](1, 0), fitted[i](2, 0)}};
    for (const vector3& point : {by_svd, by_fit, each.point})
      found.insert(found.end(), point.elements.begin(), point.elements.end());

    // `ok` vouches for the arithmetic. Whether real images would fix the depth is for us to judge.
    const double parallax = each.parallax(by_fit);
    if (statuses[i] == status::ok)
      statuses[i] = parallax < options.parallax ? status::ill_conditioned : svd_statuses[i];
    names.push_back(statuses[i] == status::non_finite
                        ? "a pose is broken"
                        : "parallax of " + std::to_string(parallax) + " degrees");
    if (statuses[i] != status::ok) continue;
    const double distance = length(each.point - each.origin());
    worst[0] = std::max(worst[0], length(by_svd - each.point) / distance);
    worst[1] = std::max(worst[1], length(by_fit - each.point) / distance);
  }

  io::write_all_or_none(result_files(options, found, {count, 3, 3}, statuses, {count}));
  print_field("points", std::to_string(count) + ", each seen by 3 cameras of " + options.poses);
  print_outcome("point", statuses, names, std::nullopt);
  std::ostringstream errors;
  errors << std::setprecision(2) << worst[0] << " by SVD, " << worst[1]
         << " by least squares (of the distance)";
  print_field("worst error", errors.str());
  return failures(statuses).empty() ? all_ok : some_failed;
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  return examples::run_program("triangulate_points", [&] {
    const auto options = examples::parse_triangulate_options(argc, argv);
    return options ? examples::triangulate_points(*options) : examples::all_ok;
  });
}
