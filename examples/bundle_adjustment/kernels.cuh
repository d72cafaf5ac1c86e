// One Levenberg-Marquardt step of bundle adjustment, in three kernels. The normal equations are
//
//     [U   W] [camera steps]   [camera gradients]
//     [W^T V] [point steps ] = [point gradients ]
//
// V has a 3x3 block for each point, so the points are eliminated first (Triggs and others, "Bundle
// adjustment: a modern synthesis", 2000).
#pragma once

#include <cooperative_groups.h>

#include <pivlet/lie.hpp>
#include <pivlet/team.hpp>

namespace bundle {

using pivlet::matrix;
using pivlet::vector;

constexpr int point_count = 64;
constexpr int camera_count = 6;
constexpr int moving = camera_count - 2;  // The last two stay put, and so fix the origin and scale.

struct scene {
  matrix<float, 4, 4> world_to_cam[camera_count];
  vector<float, 3> points[point_count];
  vector<float, 2> seen[point_count][camera_count];  // At a focal length of 1.
};

/// One point's part of the normal equations.
struct point_terms {
  matrix<float, 2, 6> by_camera[moving];  // The Jacobians of its images.
  vector<float, 2> residuals[moving];
  matrix<float, 6, 3> w[moving];
  matrix<float, 3, 3> v_inverse;
  vector<float, 3> gradient;
  float squared_error;
};

struct equations {
  point_terms of_point[point_count];
  vector<float, 6 * moving> camera_steps;
  pivlet::status status;
};

/// A thread for each point.
static __global__ void linearise(const scene* now, equations* terms, float damping) {
  const unsigned p = threadIdx.x;
  point_terms& own = terms->of_point[p];
  auto v = damping * pivlet::identity<float, 3>();
  vector<float, 3> gradient{};
  float squared_error = 0;
  for (int c = 0; c < camera_count; ++c) {
    const auto rotation = now->world_to_cam[c].block<3, 3>(0, 0);
    const auto x = rotation * now->points[p] + now->world_to_cam[c].column(3).segment<3>(0);
    const vector<float, 2> image = x.segment<2>(0) / x[2];
    const vector<float, 2> residual = now->seen[p][c] - image;
    const auto by_x = matrix<float, 2, 3>{1, 0, -image[0], 0, 1, -image[1]} * (1 / x[2]);
    const auto by_point = by_x * rotation;
    v += by_point.transposed() * by_point;
    gradient += by_point.transposed() * residual;
    squared_error += dot(residual, residual);
    if (c >= moving) continue;

    matrix<float, 2, 6> by_camera;  // A twist (v, w) moves x by v + w × x.
    by_camera.set_block(0, 0, by_x);
    by_camera.set_block(0, 3, by_x * cross_matrix(-x));
    own.by_camera[c] = by_camera;
    own.residuals[c] = residual;
    own.w[c] = by_camera.transposed() * by_point;
  }
  // A point whose block has no proven inverse gets zeros, and so stays where it is.
  own.v_inverse =
      pivlet::inverse_positive_definite(v, pivlet::without_recovery, pivlet::fill_value{0.0F})
          .value;
  own.gradient = gradient;
  own.squared_error = squared_error;
}

/// One warp. A thread sums each block of the Schur complement U - W V^-1 W^T, and all solve with
/// it.
static __global__ void move_cameras(scene* now, equations* terms, float damping) {
  __shared__ matrix<float, 6 * moving, 6 * moving> schur;
  __shared__ pivlet::team_storage<float, 6 * moving, pivlet::use::solve_positive_definite> storage;
  const int i = static_cast<int>(threadIdx.x) % moving;
  const int j = static_cast<int>(threadIdx.x) / moving;
  if (j <= i) {
    matrix<float, 6, 6> block{};
    vector<float, 6> gradient{};
    for (const point_terms& point : terms->of_point) {
      const auto y = point.w[i] * point.v_inverse;
      block -= y * point.w[j].transposed();
      if (i != j) continue;
      block += point.by_camera[i].transposed() * point.by_camera[i];
      gradient += point.by_camera[i].transposed() * point.residuals[i] - y * point.gradient;
    }
    schur.set_block(6 * i, 6 * j, block);
    if (i == j) terms->camera_steps.set_segment(6 * i, gradient);
  }

  const auto warp =
      cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  const pivlet::status status = pivlet::solve_positive_definite(
      pivlet::team{warp, storage}, schur, terms->camera_steps, terms->camera_steps,
      pivlet::absolute_damping{damping}, pivlet::fill_value{0.0F});
  if (threadIdx.x == 0) terms->status = status;
  if (j == 0) {
    const auto step = pivlet::se3_exp(terms->camera_steps.segment<6>(6 * i));
    now->world_to_cam[i] = step.value * now->world_to_cam[i];
  }
}

/// A thread for each point.
static __global__ void move_points(scene* now, const equations* terms) {
  const point_terms& own = terms->of_point[threadIdx.x];
  vector<float, 3> gradient = own.gradient;
  for (int c = 0; c < moving; ++c)
    gradient -= own.w[c].transposed() * terms->camera_steps.segment<6>(6 * c);
  now->points[threadIdx.x] += own.v_inverse * gradient;
}

}  // namespace bundle
