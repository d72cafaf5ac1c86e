// Compiled as C++ it uses CPU batches, and as CUDA, GPU batches.
#pragma once

#include "geometry/everywhere.hpp"
#include "geometry/orient_normals.hpp"
#include "pivlet/normal.hpp"

namespace pivlet_test::geometry {

template <class T>
void orient_normals(const oriented_normals<T>& arrays, std::int64_t count) {
  const auto normals =
      view_of<pivlet::vector<T, 3>>(placed_operand<T>{arrays.normals->data(), count, {3, 1, 0}});
  const auto quaternions = view_of<pivlet::quaternion<T, pivlet::wxyz>>(
      placed_operand<T>{arrays.quaternions->data(), count, {4, 1, 0}});
  const auto frames =
      view_of<pivlet::matrix<T, 3, 3>>(placed_operand<T>{arrays.frames->data(), count, {9, 3, 1}});
  const auto statuses = [&](pivlet::status* data) {
    return view_of<pivlet::status>(placed_operand<pivlet::status>{data, count, {1, 0, 0}});
  };
  pivlet::normal_to_quaternion(test_backend{}, normals, quaternions,
                               statuses(arrays.quaternion_statuses))
      .throw_if_failed();
  pivlet::normal_to_frame(test_backend{}, normals, frames, statuses(arrays.frame_statuses))
      .throw_if_failed();
  finish_work();
}

}  // namespace pivlet_test::geometry
