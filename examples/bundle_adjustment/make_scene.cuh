// Cameras on an arc, which all see a cloud of points. The images are noisy, and the guesses worse.
#pragma once

#include <cmath>
#include <pivlet/algebra.hpp>

#include "kernels.cuh"

namespace bundle {

inline scene make_scene() {
  int drawn = 0;
  const auto noise = [&drawn](auto made, float size) {  // The same on every machine.
    for (float& entry : made.elements) {
      ++drawn;
      entry = size * static_cast<float>(std::sin(1.0 * drawn * drawn));
    }
    return made;
  };
  scene made{};
  for (int c = 0; c < camera_count; ++c) {
    const vector<float, 6> about_y{0, 0, 0, 0, 0.3F * static_cast<float>(c), 0};
    made.world_to_cam[c] = pivlet::se3_exp(about_y).value;
    made.world_to_cam[c](2, 3) = 4;
  }
  for (int p = 0; p < point_count; ++p) {
    const auto point = noise(vector<float, 3>{}, 1);
    for (int c = 0; c < camera_count; ++c) {
      const auto x = pivlet::transform_point(made.world_to_cam[c], point).value;
      made.seen[p][c] = x.segment<2>(0) / x[2] + noise(vector<float, 2>{}, 1e-3F);
    }
    made.points[p] = point + noise(vector<float, 3>{}, 0.2F);
  }
  for (int c = 0; c < moving; ++c) {
    const auto slip = pivlet::se3_exp(noise(vector<float, 6>{}, 0.1F)).value;
    made.world_to_cam[c] = slip * made.world_to_cam[c];
  }
  return made;
}

}  // namespace bundle
