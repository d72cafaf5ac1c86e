// Calls pivlet::inverse inside a kernel of its own, so the inverses never leave the registers.
// Each thread finds how far in front of its camera a landmark is.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <pivlet/inverse.hpp>

namespace {

using pose = pivlet::matrix<float, 4, 4>;

struct sighting {
  float depth;
  pivlet::status status;
};

__global__ void find_depths(const pose* cam_to_world, int count, float3 landmark,
                            sighting* sightings) {
  const int camera = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (camera >= count) return;
  const auto [world_to_cam, status] = pivlet::inverse(cam_to_world[camera]);
  const float depth = world_to_cam(2, 0) * landmark.x + world_to_cam(2, 1) * landmark.y +
                      world_to_cam(2, 2) * landmark.z + world_to_cam(2, 3);
  sightings[camera] = {depth, status};
}

/// A camera that has turned by `angle` about the y axis and faces the origin from `distance`.
pose facing_origin(float angle, float distance) {
  const float c = std::cos(angle);
  const float s = std::sin(angle);
  return {c, 0, s, -distance * s, 0, 1, 0, 0, -s, 0, c, -distance * c, 0, 0, 0, 1};
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

}  // namespace

int main() {
  constexpr int count = 6;
  constexpr int block_size = 128;
  pose* cameras = nullptr;
  sighting* sightings = nullptr;
  check(cudaMallocManaged(&cameras, count * sizeof(pose)));
  check(cudaMallocManaged(&sightings, count * sizeof(sighting)));
  for (int i = 0; i < count; ++i) cameras[i] = facing_origin(static_cast<float>(i), 5);
  cameras[4](0, 0) = NAN;

  find_depths<<<(count + block_size - 1) / block_size, block_size>>>(
      cameras, count, make_float3(1, 2, 3), sightings);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());

  for (int i = 0; i < count; ++i) {
    std::printf("camera %d: depth %.4f, %s\n", i, sightings[i].depth,
                pivlet::to_string(sightings[i].status));
  }
  check(cudaFree(cameras));
  check(cudaFree(sightings));
}
