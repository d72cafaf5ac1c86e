#include "pivlet/interop/eigen.hpp"

#include <doctest/doctest.h>

#include <Eigen/Geometry>
#include <complex>
#include <numeric>
#include <type_traits>
#include <vector>

#include "pivlet/camera.hpp"
#include "pivlet/quaternion.hpp"

namespace {

using by_columns = Eigen::Matrix<float, 2, 3>;
using by_rows = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;

template <class Matrix>
Matrix numbered(int first = 0) {
  Matrix m;
  for (int row = 0; row < m.rows(); ++row) {
    for (int column = 0; column < m.cols(); ++column) {
      m(row, column) = static_cast<typename Matrix::Scalar>(first + 10 * row + column);
    }
  }
  return m;
}

template <class Eigens, class Ours>
constexpr bool becomes = std::is_same_v<decltype(pivlet::from_eigen(Eigens())), Ours>;
static_assert(becomes<by_rows, pivlet::matrix<float, 2, 3>>);
static_assert(becomes<Eigen::Vector3d, pivlet::vector<double, 3>>);
static_assert(becomes<Eigen::RowVector3d, pivlet::matrix<double, 1, 3>>);
static_assert(becomes<Eigen::Matrix<float, 1, 1>, pivlet::matrix<float, 1, 1>>);
static_assert(becomes<Eigen::Matrix2cf, pivlet::matrix<std::complex<float>, 2, 2>>);
static_assert(!std::is_convertible_v<Eigen::Matrix2f, pivlet::matrix<float, 2, 2>>);
static_assert(!std::is_convertible_v<pivlet::matrix<float, 2, 2>, Eigen::Matrix2f>);

TEST_CASE_TEMPLATE("an Eigen matrix keeps its rows and columns", Matrix, by_columns, by_rows) {
  const auto ours = pivlet::from_eigen(numbered<Matrix>());
  CHECK(std::vector<float>(ours.data(), ours.data() + 6) ==
        std::vector<float>{0, 1, 2, 10, 11, 12});
  const auto back = pivlet::to_eigen<Matrix::Options>(ours);
  static_assert(std::is_same_v<decltype(back), const Matrix>);
  CHECK((back == numbered<Matrix>()));
}

TEST_CASE("Eigen's vectors, single rows and expressions convert") {
  const auto m = numbered<by_columns>();
  const pivlet::vector<float, 2> column = pivlet::from_eigen(m.col(2));
  CHECK((pivlet::to_eigen(column) == Eigen::Vector2f(2, 12)));
  CHECK((pivlet::to_eigen(pivlet::from_eigen(m.row(1))) == Eigen::RowVector3f(10, 11, 12)));
  const pivlet::matrix<float, 2, 2> gram = pivlet::from_eigen(m * m.transpose());
  CHECK(gram(0, 1) == 35);
  CHECK(gram(1, 1) == 365);
}

TEST_CASE_TEMPLATE("an array of Eigen matrices is viewed in place", Matrix, by_columns, by_rows) {
  const Matrix all[] = {numbered<Matrix>(), numbered<Matrix>(100)};
  const auto view = pivlet::host_matrices(all, 2);
  using layout =
      std::conditional_t<Matrix::IsRowMajor, pivlet::layout_row_major, pivlet::layout_column_major>;
  static_assert(
      std::is_same_v<decltype(view),
                     const pivlet::batch_view<const float, pivlet::host_memory, layout, 2, 3>>);
  for (int i = 0; i < 12; ++i)
    CHECK(&view(i / 6, i / 3 % 2, i % 3) == &all[i / 6](i / 3 % 2, i % 3));
}

TEST_CASE("a batch call inverts Eigen's transforms as Eigen does") {
  const Eigen::Isometry3d pose =
      Eigen::Translation3d(1, 2, 3) * Eigen::AngleAxisd(0.7, Eigen::Vector3d(2, 3, 6) / 7);
  const std::vector<Eigen::Isometry3d> poses = {Eigen::Isometry3d::Identity(), pose};
  std::vector<Eigen::Isometry3d> inverses(2);
  pivlet::status statuses[2];
  pivlet::rigid_inverse(pivlet::cpu{}, pivlet::host_matrices(poses.data(), 2),
                        pivlet::host_matrices(inverses.data(), 2), pivlet::host_array(statuses, 2))
      .throw_if_failed();
  CHECK(statuses[1] == pivlet::status::ok);
  CHECK(inverses[1].isApprox(pose.inverse(), 1e-14));

  const Eigen::AffineCompact3d compact[] = {pose, pose};
  CHECK(&pivlet::host_matrices(compact, 2)(1, 2, 3) == &compact[1].matrix()(2, 3));
}

TEST_CASE("an Eigen transform converts as its matrix") {
  static_assert(becomes<Eigen::Isometry3d, pivlet::matrix<double, 4, 4>>);
  static_assert(becomes<Eigen::AffineCompact3f, pivlet::matrix<float, 3, 4>>);
  const Eigen::Isometry2d pose = Eigen::Translation2d(1, 2) * Eigen::Rotation2Dd(0.7);
  CHECK((pivlet::to_eigen(pivlet::from_eigen(pose)) == pose.matrix()));
}

TEST_CASE_TEMPLATE("an Eigen quaternion keeps its rotation", Order, pivlet::wxyz, pivlet::xyzw) {
  const Eigen::Quaterniond q = Eigen::Quaterniond(1, 2, 3, 4).normalized();
  const pivlet::quaternion<double, Order> ours = pivlet::from_eigen<Order>(q);
  CHECK(pivlet::to_eigen(pivlet::to_rotation(ours).value).isApprox(q.toRotationMatrix(), 1e-14));
  CHECK((pivlet::to_eigen(ours).coeffs() == q.coeffs()));
}

TEST_CASE("arrays of Eigen's quaternions and vectors are viewed in place") {
  Eigen::Quaternionf rotations[2];
  const auto view = pivlet::host_quaternions(rotations, 2);
  static_assert(
      std::is_same_v<decltype(view), const decltype(pivlet::host_quaternions<pivlet::xyzw>(
                                         rotations[0].coeffs().data(), 2))>);
  CHECK(&view.components(1, 0) == &rotations[1].x());
  CHECK(&view.components(1, 3) == &rotations[1].w());
  Eigen::Vector3f points[2];
  CHECK(&pivlet::host_vectors(points, 2)(1, 2) == &points[1].z());
}

template <class View>
bool maps_in_place(const View& view) {
  auto map = pivlet::eigen_map(view[1]);
  bool same = map.rows() == view.extent(1) && map.cols() == view.extent(2);
  for (int row = 0; same && row < map.rows(); ++row) {
    for (int column = 0; column < map.cols(); ++column) {
      same = same && &map(row, column) == &view(1, row, column);
    }
  }
  return same;
}

TEST_CASE("an item of any view is an Eigen::Map of the same memory") {
  std::vector<float> memory(40);
  std::iota(memory.begin(), memory.end(), 0.0F);
  float* const middle = &memory[20];
  float* const pointers[] = {memory.data(), middle};
  CHECK(maps_in_place(pivlet::host_matrices<2, 3>(middle, 2)));
  CHECK(maps_in_place(pivlet::host_matrices<1, 3>(middle, 2, pivlet::interleaved)));
  CHECK(maps_in_place(pivlet::host_matrices(middle, 2, 2, 3, pivlet::column_major)));
  CHECK(maps_in_place(pivlet::host_matrices(middle, 2, 2, 3, pivlet::strides{-6, -1, 0})));
  CHECK(maps_in_place(pivlet::host_matrices<2, 3>(pointers, 2)));

  const auto vectors = pivlet::host_vectors<3>(memory.data(), 2, pivlet::interleaved);
  pivlet::eigen_map(vectors[1]) *= -1;
  CHECK(std::vector<float>(&memory[0], &memory[7]) == std::vector<float>{0, -1, 2, -3, 4, -5, 6});
  auto constant =
      pivlet::eigen_map(pivlet::host_vectors<3>(static_cast<const float*>(middle), 1)[0]);
  static_assert(std::is_same_v<decltype(constant.data()), const float*>);
  CHECK(constant.sum() == 63);
}

}  // namespace
