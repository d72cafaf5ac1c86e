// The camera inverses on the public poses.
#include <filesystem>
#include <string>

#include "geometry/camera_calls.hpp"
#include "geometry/camera_reference.hpp"
#include "io/read.hpp"

namespace pivlet_test::geometry {
namespace {

namespace fs = std::filesystem;

template <class Answer, class Pose>
bool inverts(const Answer& answer, const Pose& pose) {
  return answer.status == status::ok && pose_error(pose, answer.value) < 12;
}

TEST_CASE_TEMPLATE("every public pose is rigid, and inverted to rounding", T, float, double) {
  int count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(PIVLET_TEST_DATA) / "poses")) {
    if (!entry.is_regular_file()) continue;
    const std::string name = entry.path().filename().string();
    const auto poses = examples::io::read_poses(entry.path().string());
    if (poses.format == examples::io::file_format::trajectory) continue;  // It has no matrices.
    const auto values = poses.values_as<T>();
    for (std::size_t first = 0; first < values.size(); first += 16, ++count) {
      INFO(name, ", matrix ", first / 16);
      const auto [pose] = operands_from<matrix<T, 4, 4>>(&values[first]);
      if (name.find("intrinsics") != std::string::npos) {
        REQUIRE(inverts(pivlet::intrinsics_inverse(pose), pose));
        REQUIRE(call_rigid_inverse::by_value(pose).status == status::wrong_kind);
        continue;
      }
      REQUIRE(inverts(call_rigid_inverse::by_value(pose), pose));
      REQUIRE(inverts(pivlet::similarity_inverse(pose), pose));
      // Without the careful path.
      pivlet::result<matrix<T, 4, 4>> affine{};
      REQUIRE(pivlet::detail::geometry::invert_affine(pose, affine.value));
      REQUIRE(inverts(affine, pose));
    }
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace pivlet_test::geometry
