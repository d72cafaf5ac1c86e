// Runs on the real CUDA runtime with every device hidden, so there is no driver or no device.
#include <stdexcept>

#include "backends/gpu.hpp"
#include "failures/camera.hpp"
#include "pivlet/interop/device_access.hpp"
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

// No kernel can start, so host memory will do for the operands.
const backend<float> stand_in{"no device", &host_memory, {}, nullptr};

TEST_CASE("the runtime's error is passed on when there is no driver or device") {
  int devices = 0;
  const cudaError_t expected = cudaGetDeviceCount(&devices);
  REQUIRE(expected != cudaSuccess);

  for (const shape size : shapes({4, 32})) {
    const staged_call<float> staged(stand_in, make_problem<float>(size, 3));
    const pivlet::error error = enqueue(nullptr, staged.arguments);
    INFO(std::string(error.message()));
    CHECK(error.code() == pivlet::error_code::cuda);
    CHECK(error.cuda_error() == static_cast<int>(expected));
    CHECK(std::string(error.message()).find(cudaGetErrorString(expected)) != std::string::npos);
    CHECK_THROWS_AS(error.throw_if_failed(), std::runtime_error);
    CHECK(staged.nothing_was_written());
  }
}

TEST_CASE("after a GPU call has failed for want of a driver, the CPU inverts the camera") {
  camera one = camera::at(1);
  REQUIRE(invert(pivlet::gpu{}, &one).code() == pivlet::error_code::cuda);
  CHECK_FALSE(one.is_inverted());
  CHECK_FALSE(invert(pivlet::cpu{}, &one).failed());
  CHECK(one.is_inverted());
}

TEST_CASE("the check of a device pointer passes the runtime's error on") {
  camera one = camera::at(1);
  const auto view = pivlet::device_matrices(&one.to_world, 1);
  CHECK(pivlet::check_device_access("a", view).code() == pivlet::error_code::cuda);
}

TEST_CASE("a bad argument is reported ahead of the missing device") {
  staged_call<float> staged(stand_in, make_problem<float>(shape::solve(4), 3));
  staged.arguments.b.count = 2;
  CHECK(enqueue(nullptr, staged.arguments).code() == pivlet::error_code::invalid_argument);
}

TEST_CASE("an empty batch needs no device") {
  const staged_call<float> staged(stand_in, problem<float>{shape::solve(4), {}});
  CHECK_FALSE(enqueue(nullptr, staged.arguments).failed());
}

}  // namespace
}  // namespace pivlet_test
