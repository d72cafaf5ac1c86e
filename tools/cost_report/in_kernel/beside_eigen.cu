// A Kalman update and the bundle adjustment example, and the same kernels with Eigen's algebra.
// Both use pivlet's solves, and must agree.
#include <Eigen/Core>
#include <cmath>
#include <pivlet/cholesky.hpp>

#include "../../../examples/bundle_adjustment/make_scene.cuh"
#include "launch.cuh"

namespace {

using bundle::camera_count;
using bundle::equations;
using bundle::moving;
using bundle::point_terms;
using bundle::scene;
using pivlet::matrix;
using pivlet::vector;

template <int Rows, int Columns = 1>
using plain = Eigen::Matrix<float, Rows, Columns, Columns == 1 ? Eigen::ColMajor : Eigen::RowMajor>;

template <class Object, class Plain = plain<Object::rows(), Object::columns()>>
__device__ auto mapped(Object& object) {
  return Eigen::Map<std::conditional_t<std::is_const_v<Object>, const Plain, Plain>>(object.data());
}

struct filter {
  vector<float, 6> x;
  matrix<float, 6, 6> p;
  matrix<float, 3, 6> h;
  matrix<float, 3, 3> r;
  vector<float, 3> z;
};

__global__ void update(filter* filters) {
  filter f = filters[threadIdx.x];
  const auto hp = f.h * f.p;
  const auto gain =
      pivlet::solve_positive_definite(hp * f.h.transposed() + f.r, hp, pivlet::without_recovery);
  if (!gain.ok()) return;
  filters[threadIdx.x].x = f.x + gain.value.transposed() * (f.z - f.h * f.x);
  filters[threadIdx.x].p = f.p - gain.value.transposed() * hp;
}

__global__ void update_with_eigen(filter* filters) {
  filter f = filters[threadIdx.x];
  matrix<float, 3, 6> hp;
  matrix<float, 3, 3> s;
  mapped(hp).noalias() = mapped(f.h) * mapped(f.p);
  mapped(s) = mapped(hp).lazyProduct(mapped(f.h).transpose()) + mapped(f.r);
  const auto gain = pivlet::solve_positive_definite(s, hp, pivlet::without_recovery);
  if (!gain.ok()) return;
  const plain<3> innovation = mapped(f.z) - mapped(f.h) * mapped(f.x);
  mapped(filters[threadIdx.x].x) = mapped(f.x) + mapped(gain.value).transpose() * innovation;
  mapped(filters[threadIdx.x].p) = mapped(f.p) - mapped(gain.value).transpose() * mapped(hp);
}

__global__ void linearise_with_eigen(const scene* now, equations* terms, float damping) {
  const unsigned p = threadIdx.x;
  point_terms& own = terms->of_point[p];
  matrix<float, 3, 3> v;
  mapped(v) = damping * plain<3, 3>::Identity();
  plain<3> gradient = plain<3>::Zero();
  float squared_error = 0;
  for (int c = 0; c < camera_count; ++c) {
    const auto pose = mapped(now->world_to_cam[c]);
    const plain<3, 3> rotation = pose.topLeftCorner<3, 3>();
    const plain<3> x = rotation * mapped(now->points[p]) + pose.topRightCorner<3, 1>();
    const plain<2> image = x.head<2>() / x[2];
    const plain<2> residual = mapped(now->seen[p][c]) - image;
    plain<2, 3> by_x;
    by_x << 1, 0, -image[0], 0, 1, -image[1];
    by_x *= 1 / x[2];
    const plain<2, 3> by_point = by_x * rotation;
    mapped(v) += by_point.transpose() * by_point;
    gradient += by_point.transpose() * residual;
    squared_error += residual.squaredNorm();
    if (c >= moving) continue;

    plain<3, 3> across;
    across << 0, x[2], -x[1], -x[2], 0, x[0], x[1], -x[0], 0;
    plain<2, 6> by_camera;
    by_camera.leftCols<3>() = by_x;
    by_camera.rightCols<3>() = by_x * across;
    mapped(own.by_camera[c]) = by_camera;
    mapped(own.residuals[c]) = residual;
    mapped(own.w[c]) = by_camera.transpose() * by_point;
  }
  own.v_inverse =
      pivlet::inverse_positive_definite(v, pivlet::without_recovery, pivlet::fill_value{0.0F})
          .value;
  mapped(own.gradient) = gradient;
  own.squared_error = squared_error;
}

__global__ void move_cameras_with_eigen(scene* now, equations* terms, float damping) {
  __shared__ matrix<float, 6 * moving, 6 * moving> schur;
  __shared__ pivlet::team_storage<float, 6 * moving, pivlet::use::solve_positive_definite> storage;
  const int i = static_cast<int>(threadIdx.x) % moving;
  const int j = static_cast<int>(threadIdx.x) / moving;
  const Eigen::Index row = Eigen::Index{6} * i;
  if (j <= i) {
    plain<6, 6> block = plain<6, 6>::Zero();
    plain<6> gradient = plain<6>::Zero();
    for (const point_terms& point : terms->of_point) {
      const plain<6, 3> y = mapped(point.w[i]) * mapped(point.v_inverse);
      block.noalias() -= y * mapped(point.w[j]).transpose();
      if (i != j) continue;
      const auto by_camera = mapped(point.by_camera[i]);
      block.noalias() += by_camera.transpose() * by_camera;
      gradient += by_camera.transpose() * mapped(point.residuals[i]) - y * mapped(point.gradient);
    }
    mapped(schur).block<6, 6>(row, Eigen::Index{6} * j) = block;
    if (i == j) mapped(terms->camera_steps).segment<6>(row) = gradient;
  }

  const auto warp =
      cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  const pivlet::status status = pivlet::solve_positive_definite(
      pivlet::team{warp, storage}, schur, terms->camera_steps, terms->camera_steps,
      pivlet::absolute_damping{damping}, pivlet::fill_value{0.0F});
  if (threadIdx.x == 0) terms->status = status;
  if (j == 0) {
    vector<float, 6> twist;
    mapped(twist) = mapped(terms->camera_steps).segment<6>(row);
    const auto step = pivlet::se3_exp(twist);
    mapped(now->world_to_cam[i]) = mapped(step.value) * mapped(now->world_to_cam[i]);
  }
}

__global__ void move_points_with_eigen(scene* now, const equations* terms) {
  const point_terms& own = terms->of_point[threadIdx.x];
  plain<3> gradient = mapped(own.gradient);
  for (Eigen::Index c = 0; c < moving; ++c)
    gradient -= mapped(own.w[c]).transpose() * mapped(terms->camera_steps).segment<6>(6 * c);
  mapped(now->points[threadIdx.x]) += mapped(own.v_inverse) * gradient;
}

void count_kalman_updates() {
  constexpr int count = 32;
  auto* filters = cost::shared_array<filter>(2 * count);
  for (int i = 0; i < 2 * count; ++i) {
    filters[i] = {{}, pivlet::identity<float, 6>(), {}, pivlet::identity<float, 3>(), {1, 2, 3}};
    for (int k = 0; k < 18; ++k) filters[i].h.elements[k] = std::sin(static_cast<float>(k * k));
  }
  cost::launch("Kalman update", count, count, update, filters);
  cost::launch("Kalman update with Eigen", count, count, update_with_eigen, filters + count);
  cost::require(norm(filters[0].x) > 0.1F && norm(filters[0].x - filters[count].x) < 1e-5F &&
                    norm(filters[0].p - filters[count].p) < 1e-5F,
                "the Kalman updates' comparison");
}

void count_bundle_adjustments() {
  constexpr int points = bundle::point_count;
  auto* scenes = cost::shared_array<scene>(2);
  auto* terms = cost::shared_array<equations>(1);
  scenes[0] = scenes[1] = bundle::make_scene();
  cost::launch("linearise", points, points, bundle::linearise, scenes, terms, 0.01F);
  cost::launch("move_cameras", 1, 32, bundle::move_cameras, scenes, terms, 0.01F);
  cost::launch("move_points", points, points, bundle::move_points, scenes, terms);
  cost::launch("linearise with Eigen", points, points, linearise_with_eigen, scenes + 1, terms,
               0.01F);
  cost::launch("move_cameras with Eigen", 1, 32, move_cameras_with_eigen, scenes + 1, terms, 0.01F);
  cost::launch("move_points with Eigen", points, points, move_points_with_eigen, scenes + 1, terms);
  for (int p = 0; p < points; ++p) {
    cost::require(norm(scenes[0].points[p] - scenes[1].points[p]) < 1e-4F,
                  "the bundle adjustments' comparison");
  }
}

}  // namespace

int main() {
  count_kalman_updates();
  count_bundle_adjustments();
}
