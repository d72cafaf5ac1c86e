// Bundle adjustment of a generated scene on the GPU. kernels.cuh has the mathematics.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "make_scene.cuh"

namespace {

void check(cudaError_t code) {
  if (code == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(code));
  std::exit(1);
}

}  // namespace

int main() {
  bundle::scene* now = nullptr;
  bundle::equations* terms = nullptr;
  check(cudaMallocManaged(&now, sizeof *now));
  check(cudaMallocManaged(&terms, sizeof *terms));
  *now = bundle::make_scene();

  // A real solver would also undo a step that raises the error, and damp the next one more.
  float damping = 0.01F;
  for (int step = 0; step < 8; ++step, damping /= 4) {
    bundle::linearise<<<1, bundle::point_count>>>(now, terms, damping);
    bundle::move_cameras<<<1, 32>>>(now, terms, damping);
    bundle::move_points<<<1, bundle::point_count>>>(now, terms);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    float sum = 0;
    for (const bundle::point_terms& point : terms->of_point) sum += point.squared_error;
    const double error = std::sqrt(double{sum} / (bundle::point_count * bundle::camera_count));
    std::printf("step %d: error %.4e, %s\n", step, error, pivlet::to_string(terms->status));
    if (terms->status != pivlet::status::ok) return 1;
  }

  for (int c = 0; c < bundle::moving; ++c) {
    std::printf("camera %d:", c);
    for (const float entry : now->world_to_cam[c].block<3, 4>(0, 0).elements)
      std::printf(" %.6f", double{entry});
    std::printf("\n");
  }
  check(cudaFree(terms));
  check(cudaFree(now));
}
