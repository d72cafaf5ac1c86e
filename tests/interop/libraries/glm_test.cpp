// Also built with glm's macros for aligned types and for the other order of quaternions.
#include "pivlet/interop/glm.hpp"

#include <doctest/doctest.h>

#include <glm/gtc/matrix_transform.hpp>
#include <type_traits>
#include <vector>

#include "pivlet/algebra.hpp"
#include "pivlet/quaternion.hpp"

namespace {

#if defined(GLM_FORCE_DEFAULT_ALIGNED_GENTYPES)
static_assert(sizeof(glm::mat3) == 12 * sizeof(float), "this build is meant to test padding");
#endif
static_assert(
    std::is_same_v<decltype(pivlet::from_glm(glm::dmat4x3())), pivlet::matrix<double, 3, 4>>);
static_assert(!std::is_convertible_v<glm::mat2, pivlet::matrix<float, 2, 2>>);
static_assert(!std::is_convertible_v<pivlet::matrix<float, 2, 2>, glm::mat2>);

TEST_CASE("a glm pose moves a point as it does in glm") {
  const glm::mat4 pose = glm::rotate(glm::translate(glm::mat4(1), {1, 2, 3}), 0.7F, {2, 3, 6});
  const glm::vec3 point(4, 5, 6);
  const glm::vec3 expected(pose * glm::vec4(point, 1));
  const auto moved = [&](const auto& m) {
    return pivlet::to_glm(
        pivlet::transform_point(pivlet::from_glm(m), pivlet::from_glm(point)).value);
  };
  CHECK(pivlet::from_glm(pose)(1, 3) == 2);
  CHECK(glm::distance(moved(pose), expected) < 1e-5F);
  CHECK(glm::distance(moved(glm::mat4x3(pose)), expected) < 1e-5F);
  CHECK((pivlet::to_glm(pivlet::from_glm(glm::mat4x3(pose))) == glm::mat4x3(pose)));
}

TEST_CASE_TEMPLATE("an array of glm matrices is viewed in place", Matrix, glm::mat3, glm::mat4,
                   glm::mat4x3, glm::mat3x2, glm::dmat2x3) {
  Matrix all[2];
  const auto view = pivlet::host_matrices(all, 2);
  REQUIRE(view.static_extent(1) == Matrix::col_type::length());
  REQUIRE(view.static_extent(2) == Matrix::length());
  for (int row = 0; row < view.extent(1); ++row) {
    for (int column = 0; column < view.extent(2); ++column) {
      CHECK(&view(1, row, column) == &all[1][column][row]);
    }
  }
}

TEST_CASE_TEMPLATE("a glm quaternion keeps its rotation", Order, pivlet::wxyz, pivlet::xyzw) {
  const glm::quat q = glm::angleAxis(0.7F, glm::vec3(2, 3, 6) / 7.0F);
  const pivlet::quaternion<float, Order> ours = pivlet::from_glm<Order>(q);
  const glm::mat3 rotation = pivlet::to_glm(pivlet::to_rotation(ours).value);
  for (int axis = 0; axis < 3; ++axis) {
    CHECK(glm::distance(rotation[axis], glm::mat3_cast(q)[axis]) < 1e-6F);
  }
  CHECK((pivlet::to_glm(ours) == q));
}

TEST_CASE("a batch call rotates glm's vectors by its quaternions as glm does") {
  std::vector<glm::quat> rotations;
  std::vector<glm::vec3> points;
  for (int i = 0; i < 19; ++i) {
    rotations.push_back(glm::angleAxis(0.3F * static_cast<float>(i), glm::vec3(2, 3, 6) / 7.0F));
    points.emplace_back(i, 1, -2);
  }
  std::vector<glm::vec3> rotated(19);
  pivlet::rotate(pivlet::cpu{}, pivlet::host_quaternions(rotations.data(), 19),
                 pivlet::host_vectors(points.data(), 19), pivlet::host_vectors(rotated.data(), 19),
                 pivlet::ignore_status)
      .throw_if_failed();
  for (std::size_t i = 0; i < 19; ++i) {
    CHECK(glm::distance(rotated[i], glm::mat3_cast(rotations[i]) * points[i]) < 1e-5F);
  }
}

}  // namespace
