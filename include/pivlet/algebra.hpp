// The small algebra around cameras. Matrices act on column vectors, and a 3x4 pose stands for the
// 4x4 one with a last row of 0 0 0 1. A `_vjp` takes a call's inputs and its outputs' gradients,
// and gives the inputs' gradients. Each call also takes a batch:
//
//     pivlet::compose(pivlet::gpu{stream}, a, b, products, statuses).throw_if_failed();
//
// An overflow is `singular`, and a failure gives NaN, or the `fill_value`. A sum is right to a few
// roundings of its terms; only a 4x4 `project` or `unproject` reports that they cancelled. A term
// that underflows counts as zero, and is not reported.
#pragma once

#include "pivlet/detail/geometry/pinhole.hpp"
#include "pivlet/detail/geometry/products.hpp"
#include "pivlet/detail/geometry/projective.hpp"
#include "pivlet/detail/geometry/transform.hpp"
#include "pivlet/detail/kernel/formula.hpp"
#include "pivlet/multiply.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// For float and double, with static extents of up to 6. docs/reference/geometry.md has a larger
/// product's gradients.
///
///     auto [a_gradient, b_gradient, status] = pivlet::multiply_vjp(a, b, product_gradient);
template <class A, class B, class ProductGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto multiply_vjp(const A& a, const B& b,
                                                   const ProductGradient& product_gradient,
                                                   Options... options) {
  return detail::apply_to_values<
      detail::geometry::multiply_vjp_formula<detail::geometry::multiply_formula_for<A, B>>>(
      a, b, product_gradient, options...);
}

template <class Where, class A, class B, class ProductGradients, class AGradients, class BGradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error multiply_vjp(Where where, const A& a, const B& b, const ProductGradients& product_gradients,
                   const AGradients& a_gradients, const BGradients& b_gradients,
                   const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::multiply_vjp_formula<detail::geometry::multiply_formula_for<A, B>>>(
      where, a, b, product_gradients, a_gradients, b_gradients, statuses, options...);
}

/// `a` times the pose `b`, so `b` applies first. Each is 3x4 or 4x4, and the result has the shape
/// of `a`, which may be a pose or a projection. A 4x4 `b` whose last row is not exactly 0 0 0 1 is
/// `wrong_kind`.
///
///     auto [cam_to_world, status] = pivlet::compose(rig_to_world, cam_to_rig);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto compose(const A& a, const B& b, Options... options) {
  return detail::apply_to_values<
      detail::geometry::compose_formula<detail::pose_rows<A>, detail::pose_rows<B>>>(a, b,
                                                                                     options...);
}

template <class Where, class A, class B, class Products, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error compose(Where where, const A& a, const B& b, const Products& products,
              const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::compose_formula<detail::pose_rows<A>, detail::pose_rows<B>>>(
      where, a, b, products, statuses, options...);
}

///     auto [a_gradient, b_gradient, status] = pivlet::compose_vjp(a, b, product_gradient);
template <class A, class B, class ProductGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto compose_vjp(const A& a, const B& b,
                                                  const ProductGradient& product_gradient,
                                                  Options... options) {
  return detail::apply_to_values<
      detail::geometry::compose_vjp_formula<detail::pose_rows<A>, detail::pose_rows<B>>>(
      a, b, product_gradient, options...);
}

template <class Where, class A, class B, class ProductGradients, class AGradients, class BGradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error compose_vjp(Where where, const A& a, const B& b, const ProductGradients& product_gradients,
                  const AGradients& a_gradients, const BGradients& b_gradients,
                  const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::compose_vjp_formula<detail::pose_rows<A>, detail::pose_rows<B>>>(
      where, a, b, product_gradients, a_gradients, b_gradients, statuses, options...);
}

/// A transposed copy, with extents of up to 6. Every entry moves bit for bit, even if the status is
/// `non_finite`, so there is no `fill_value`. A view's `transposed()` needs no copy.
///
///     auto for_column_vectors = pivlet::transpose(for_row_vectors).value;
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transpose(const A& a, Options... options) {
  return detail::apply_to_values<detail::geometry::transpose_formula_for<A>>(a, options...);
}

template <class Where, class A, class Transposes, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error transpose(Where where, const A& a, const Transposes& transposes,
                const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::transpose_formula_for<A>>(where, a, transposes,
                                                                            statuses, options...);
}

/// As `transpose`, it moves every entry, whatever the status.
///
///     auto [gradient, status] = pivlet::transpose_vjp(a, transpose_gradient);
template <class A, class TransposeGradient, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transpose_vjp(const A& a,
                                                    const TransposeGradient& transpose_gradient,
                                                    Options... options) {
  return detail::apply_to_values<
      detail::geometry::transpose_vjp_formula<detail::geometry::transpose_formula_for<A>>>(
      a, transpose_gradient, options...);
}

template <class Where, class A, class TransposeGradients, class Gradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error transpose_vjp(Where where, const A& a, const TransposeGradients& transpose_gradients,
                    const Gradients& gradients, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::transpose_vjp_formula<detail::geometry::transpose_formula_for<A>>>(
      where, a, transpose_gradients, gradients, statuses, options...);
}

/// Sets each matrix to the identity. operators.hpp has the one by value.
template <class Where, class Identities, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error identity(Where where, const Identities& identities, const Statuses& statuses = {},
               Options... options) {
  return detail::apply_to_batch<detail::geometry::identity_formula_for<Identities>>(
      where, identities, statuses, options...);
}

/// A p + t, for a pose [A t]. A 4x4 whose last row is not exactly 0 0 0 1 is `wrong_kind`: it is
/// transposed, or it needs `project`.
///
///     auto [in_camera, status] = pivlet::transform_point(world_to_cam, in_world);
template <class Pose, class Point, class... Options, detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transform_point(const Pose& pose, const Point& point,
                                                      Options... options) {
  return detail::apply_to_values<
      detail::geometry::transform_formula<detail::pose_rows<Pose>, true>>(pose, point, options...);
}

template <class Where, class Poses, class Points, class Moved,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error transform_point(Where where, const Poses& poses, const Points& points, const Moved& moved,
                      const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::transform_formula<detail::pose_rows<Poses>, true>>(
      where, poses, points, moved, statuses, options...);
}

///     auto [d_pose, d_point, status] = pivlet::transform_point_vjp(pose, point, d_moved);
template <class Pose, class Point, class MovedGradient, class... Options,
          detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transform_point_vjp(const Pose& pose, const Point& point,
                                                          const MovedGradient& moved_gradient,
                                                          Options... options) {
  return detail::apply_to_values<
      detail::geometry::transform_vjp_formula<detail::pose_rows<Pose>, true>>(
      pose, point, moved_gradient, options...);
}

template <class Where, class Poses, class Points, class MovedGradients, class PoseGradients,
          class PointGradients, class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error transform_point_vjp(Where where, const Poses& poses, const Points& points,
                          const MovedGradients& moved_gradients,
                          const PoseGradients& pose_gradients,
                          const PointGradients& point_gradients, const Statuses& statuses = {},
                          Options... options) {
  return detail::apply_to_batch<
      detail::geometry::transform_vjp_formula<detail::pose_rows<Poses>, true>>(
      where, poses, points, moved_gradients, pose_gradients, point_gradients, statuses, options...);
}

/// A d, for a pose [A t] and a direction d. The result is not normalised. It is right for a
/// surface's normal only if the pose is a similarity.
///
///     auto [in_world, status] = pivlet::transform_direction(cam_to_world, ray);
template <class Pose, class Direction, class... Options, detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transform_direction(const Pose& pose,
                                                          const Direction& direction,
                                                          Options... options) {
  return detail::apply_to_values<
      detail::geometry::transform_formula<detail::pose_rows<Pose>, false>>(pose, direction,
                                                                           options...);
}

template <class Where, class Poses, class Directions, class Moved,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error transform_direction(Where where, const Poses& poses, const Directions& directions,
                          const Moved& moved, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::transform_formula<detail::pose_rows<Poses>, false>>(
      where, poses, directions, moved, statuses, options...);
}

///     auto [d_pose, d_ray, status] = pivlet::transform_direction_vjp(pose, ray, d_moved);
template <class Pose, class Direction, class MovedGradient, class... Options,
          detail::if_value<Pose> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto transform_direction_vjp(const Pose& pose,
                                                              const Direction& direction,
                                                              const MovedGradient& moved_gradient,
                                                              Options... options) {
  return detail::apply_to_values<
      detail::geometry::transform_vjp_formula<detail::pose_rows<Pose>, false>>(
      pose, direction, moved_gradient, options...);
}

template <class Where, class Poses, class Directions, class MovedGradients, class PoseGradients,
          class DirectionGradients, class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error transform_direction_vjp(Where where, const Poses& poses, const Directions& directions,
                              const MovedGradients& moved_gradients,
                              const PoseGradients& pose_gradients,
                              const DirectionGradients& direction_gradients,
                              const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::transform_vjp_formula<detail::pose_rows<Poses>, false>>(
      where, poses, directions, moved_gradients, pose_gradients, direction_gradients, statuses,
      options...);
}

/// A point's pixel and depth. A point on or behind the camera's plane has none, and is `singular`.
///
/// - Through 3x3 intrinsics [fx skew cx; 0 fy cy; 0 0 1], the camera looks along +z, and the depth
///   is z. Any other 3x3 matrix is `wrong_kind`.
/// - Through any 4x4 matrix, they are the device coordinates (x/w, y/w) and z/w, and the front is
///   w > 0. They are `ill_conditioned` if rounding may have moved them by 6%. Intrinsics padded to
///   4x4 have w = 1, so with a principal point they are `wrong_kind`: pass their 3x3 corner.
///
///     auto [pixel, depth, status] = pivlet::project(intrinsics, in_camera);
template <class Camera, class Point, class... Options, detail::if_value<Camera> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto project(const Camera& camera, const Point& point,
                                              Options... options) {
  return detail::apply_to_values<detail::geometry::project_formula<detail::pose_rows<Camera>>>(
      camera, point, options...);
}

template <class Where, class Cameras, class Points, class Pixels, class Depths,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error project(Where where, const Cameras& cameras, const Points& points, const Pixels& pixels,
              const Depths& depths, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::project_formula<detail::pose_rows<Cameras>>>(
      where, cameras, points, pixels, depths, statuses, options...);
}

///     auto [d_camera, d_point, status] = pivlet::project_vjp(camera, point, d_pixel, d_depth);
template <class Camera, class Point, class PixelGradient, class DepthGradient, class... Options,
          detail::if_value<Camera> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto project_vjp(const Camera& camera, const Point& point,
                                                  const PixelGradient& pixel_gradient,
                                                  const DepthGradient& depth_gradient,
                                                  Options... options) {
  return detail::apply_to_values<detail::geometry::project_vjp_formula<detail::pose_rows<Camera>>>(
      camera, point, pixel_gradient, depth_gradient, options...);
}

template <class Where, class Cameras, class Points, class PixelGradients, class DepthGradients,
          class CameraGradients, class PointGradients, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error project_vjp(Where where, const Cameras& cameras, const Points& points,
                  const PixelGradients& pixel_gradients, const DepthGradients& depth_gradients,
                  const CameraGradients& camera_gradients, const PointGradients& point_gradients,
                  const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::project_vjp_formula<detail::pose_rows<Cameras>>>(
      where, cameras, points, pixel_gradients, depth_gradients, camera_gradients, point_gradients,
      statuses, options...);
}

/// The point that `project` takes to this pixel and depth, with the same camera, not its inverse.
/// It is `singular` if there is none in front, as for a sensor's depth of 0 or an infinite far
/// plane, and `ill_conditioned` if a 4x4 camera's depth has too few digits left to place it.
///
///     auto [in_camera, status] = pivlet::unproject(intrinsics, pixel, depth);
template <class Camera, class Pixel, class Depth, class... Options, detail::if_value<Camera> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto unproject(const Camera& camera, const Pixel& pixel,
                                                const Depth& depth, Options... options) {
  return detail::apply_to_values<detail::geometry::unproject_formula<detail::pose_rows<Camera>>>(
      camera, pixel, depth, options...);
}

template <class Where, class Cameras, class Pixels, class Depths, class Points,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error unproject(Where where, const Cameras& cameras, const Pixels& pixels, const Depths& depths,
                const Points& points, const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<detail::geometry::unproject_formula<detail::pose_rows<Cameras>>>(
      where, cameras, pixels, depths, points, statuses, options...);
}

///     auto [d_k, d_pixel, d_depth, status] = pivlet::unproject_vjp(k, pixel, depth, d_point);
template <class Camera, class Pixel, class Depth, class PointGradient, class... Options,
          detail::if_value<Camera> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto unproject_vjp(const Camera& camera, const Pixel& pixel,
                                                    const Depth& depth,
                                                    const PointGradient& point_gradient,
                                                    Options... options) {
  return detail::apply_to_values<
      detail::geometry::unproject_vjp_formula<detail::pose_rows<Camera>>>(
      camera, pixel, depth, point_gradient, options...);
}

template <class Where, class Cameras, class Pixels, class Depths, class PointGradients,
          class CameraGradients, class PixelGradients, class DepthGradients,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error unproject_vjp(Where where, const Cameras& cameras, const Pixels& pixels, const Depths& depths,
                    const PointGradients& point_gradients, const CameraGradients& camera_gradients,
                    const PixelGradients& pixel_gradients, const DepthGradients& depth_gradients,
                    const Statuses& statuses = {}, Options... options) {
  return detail::apply_to_batch<
      detail::geometry::unproject_vjp_formula<detail::pose_rows<Cameras>>>(
      where, cameras, pixels, depths, point_gradients, camera_gradients, pixel_gradients,
      depth_gradients, statuses, options...);
}

PIVLET_API_END
