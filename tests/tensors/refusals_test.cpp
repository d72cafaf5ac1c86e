// What the gate refuses, and in which words. This file is built without exceptions.
#include <doctest/doctest.h>

#include <complex>
#include <cstdint>
#include <string>
#include <utility>

#include "dl_tensor.hpp"
#include "pivlet/interop/dlpack.hpp"
#include "pivlet/normal.hpp"
#include "pivlet/summary.hpp"

// Stand-ins for CUDA's types, of which pivlet needs only the names and the sizes.
struct __half {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  std::uint16_t bits;
};
struct __nv_bfloat16 {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  std::uint16_t bits;
};

namespace {

using namespace pivlet_test;  // NOLINT(google-build-using-namespace)
using pivlet::dynamic_extent;
using pivlet::on_cpu;
using pivlet::on_cuda;
using pivlet::view_tensor;

alignas(16) float memory[256];

/// Empty if the tensor is accepted.
template <class T, int... Extents, class Tensor, class Place = on_cpu>
std::string refusal(const Tensor& tensor, Place place = {}) {
  const auto [view, error] = view_tensor<T, Extents...>(tensor, "a", place);
  if (error) {
    CHECK(error.code() == pivlet::error_code::invalid_argument);
    CHECK(std::string(error.argument()) == "a");
    CHECK(view.count() == 0);
    CHECK(view.data_handle() == nullptr);
  }
  return error.message();
}

/// What a refusal says came.
template <class Tensor, class Place = on_cpu>
std::string got(const Tensor& tensor, Place place = {}) {
  const std::string message = refusal<const float, 4, 4>(tensor, place);
  return message.empty() ? "accepted" : message.substr(message.find(", got ") + 6);
}

TEST_CASE("a refusal names the argument, all that was expected, and just what was wrong") {
  dl_tensor doubles(memory, float64, {4, 4});
  const auto checked =
      view_tensor<const float, 4, 4>(doubles.on(kDLCUDA), "cam_to_world", on_cuda{0});
  CHECK(std::string(checked.error.message()) ==
        "cam_to_world: expected float32 on cuda:0 with shape (..., 4, 4), got float64");
  CHECK(got(doubles.raw) == "float64 on cuda:0");
  CHECK(got(dl_tensor(memory, float64, {3, 4}).on(kDLCUDA, 2)) ==
        "float64 on cuda:2 with shape (3, 4)");
  CHECK(refusal<float, dynamic_extent, dynamic_extent>(doubles.on(kDLCPU)) ==
        "a: expected float32 on cpu with shape (..., m, n), got float64");
  CHECK(refusal<float, dynamic_extent>(doubles.raw) ==
        "a: expected float32 on cpu with shape (..., n), got float64");
  CHECK(refusal<pivlet::status>(doubles.raw) == "a: expected uint8 on cpu, got float64");
}

template <class T>
void check_takes_only(const std::string& own_name) {
  const struct {
    DLDataType type;
    std::string name;
  } types[] = {{{kDLFloat, 16, 1}, "float16"},     {{kDLBfloat, 16, 1}, "bfloat16"},
               {{kDLFloat, 32, 1}, "float32"},     {{kDLFloat, 64, 1}, "float64"},
               {{kDLComplex, 64, 1}, "complex64"}, {{kDLComplex, 128, 1}, "complex128"},
               {{kDLInt, 8, 1}, "int8"},           {{kDLInt, 32, 1}, "int32"},
               {{kDLInt, 64, 1}, "int64"},         {{kDLUInt, 8, 1}, "uint8"},
               {{kDLUInt, 32, 1}, "uint32"},       {{6, 8, 1}, "bool"},
               {{kDLFloat, 32, 2}, "float32x2"},   {{kDLFloat, 16, 2}, "float16x2"},
               {{kDLFloat, 32, 0}, "float32x0"},   {{10, 8, 1}, "DLPack's type code 10"}};
  const std::string start = "a: expected " + own_name + " on cpu, got ";
  for (const auto& [type, name] : types) {
    CHECK(refusal<T>(dl_tensor(memory, type, {2}).raw) == (name == own_name ? "" : start + name));
  }
}

TEST_CASE("each element type takes its own tensors, and no others of the same size") {
  check_takes_only<__half>("float16");
  check_takes_only<const __nv_bfloat16>("bfloat16");
  check_takes_only<float>("float32");
  check_takes_only<const double>("float64");
  check_takes_only<std::complex<float>>("complex64");
  check_takes_only<const std::complex<double>>("complex128");
  check_takes_only<int>("int32");
  check_takes_only<const std::int64_t>("int64");
  check_takes_only<const pivlet::status>("uint8");
}

TEST_CASE("the device and its index must match") {
  dl_tensor a(memory, float32, {4, 4});
  CHECK(got(a.on(kDLCPU), on_cuda{0}) == "a tensor on cpu");
  CHECK(refusal<float>(a.raw, on_cuda{-1}) == "a: expected float32 on cuda, got a tensor on cpu");
  CHECK(got(a.on(kDLCUDA, 1)) == "a tensor on cuda:1");
  CHECK(got(a.on(kDLCUDA, 1), on_cuda{0}) == "a tensor on cuda:1");
  CHECK(got(a.on(kDLCUDA, 1), on_cuda{1}) == "accepted");
  CHECK(got(a.on(kDLCUDAHost)) == "accepted");
  CHECK(got(a.on(kDLCUDAHost), on_cuda{0}) == "a tensor on cpu (pinned)");
  CHECK(got(a.on(kDLCUDAManaged)) == "accepted");
  CHECK(got(a.on(kDLCUDAManaged), on_cuda{1}) == "accepted");
  CHECK(got(a.on(kDLROCM), on_cuda{0}) == "a tensor on DLPack's device type 10");
  CHECK(got(a.on(kDLMetal)) == "a tensor on DLPack's device type 8");
}

TEST_CASE("the shape must end in the extents, and be a shape") {
  CHECK(got(dl_tensor(memory, float32, {}).raw) == "shape ()");
  CHECK(got(dl_tensor(memory, float32, {4}).raw) == "shape (4,)");
  CHECK(got(dl_tensor(memory, float32, {5, 3, 4}).raw) == "shape (5, 3, 4)");
  CHECK(got(dl_tensor(memory, float32, {4, 4, 5}).raw) == "shape (4, 4, 5)");
  CHECK(got(dl_tensor(memory, float32, {0, 4, 3}).raw) == "shape (0, 4, 3)");
  CHECK(got(dl_tensor(memory, float32, {-1, -1, 4, 4}).raw) == "shape (-1, -1, 4, 4)");
  CHECK(refusal<float, dynamic_extent>(dl_tensor(memory, float32, {-1}).raw) ==
        "a: expected float32 on cpu with shape (..., n), got shape (-1,)");

  dl_tensor broken(memory, float32, {4, 4});
  broken.raw.shape = nullptr;
  CHECK(got(broken.raw) == "a null shape");
  broken.raw.ndim = -2;
  CHECK(got(broken.raw) == "a rank of -2");
  CHECK(got(static_cast<const DLTensor*>(nullptr)) == "a null pointer");
}

TEST_CASE("batch axes that no one stride steps through are refused, with the remedy") {
  CHECK(refusal<float, 4, 4>(dl_tensor(memory, float32, {2, 3, 4, 4}, {16, 32, 4, 1}).raw) ==
        "a: expected batch axes that merge into one, got shape (2, 3, 4, 4) with strides "
        "(16, 32, 4, 1); make it contiguous, or loop over an axis");

  numbers shape(40, 2);
  shape.insert(shape.end(), {4, 4});
  const dl_tensor many_axes(memory, float32, shape, numbers(42, 1000));
  const auto checked =
      view_tensor<float, 4, 4>(many_axes.raw, "world_to_camera_gradient", on_cpu{});
  const std::string message = checked.error.message();
  CHECK(message.find("shape (..., 2, ") != std::string::npos);
  CHECK(message.find("loop over an axis") != std::string::npos);
}

TEST_CASE("the first element must exist and be aligned, once the byte offset is added") {
  dl_tensor a(memory, float32, {4, 4});
  a.raw.byte_offset = 6;
  CHECK(got(a.raw) == "one misaligned by 2");
  a.raw.data = reinterpret_cast<char*>(memory) + 2;
  CHECK(got(a.raw) == "accepted");
  a.raw.byte_offset = UINT64_MAX - 1;
  CHECK(got(a.raw) == "one that overflows");
  a.raw.data = nullptr;
  a.raw.byte_offset = 64;
  CHECK(got(a.raw) == "null");
}

TEST_CASE("no count or offset may overflow") {
  constexpr std::int64_t big = std::int64_t{1} << 32;
  const auto says = [](const dl_tensor& tensor, const char* words) {
    return refusal<const float, 4, 4>(tensor.raw).find(words) != std::string::npos;
  };
  CHECK(says({memory, float32, {big, big, 4, 4}, {0, 0, 4, 1}}, "fewer than 2^63 elements"));
  CHECK(says({memory, float32, {big << 28, 4, 4}}, "fewer than 2^63 elements"));
  CHECK(says({memory, float32, {big << 20, 4, 4}}, "size overflows"));
  CHECK(says({memory, float32, {2, 4, 4}, {INT64_MIN, 4, 1}}, "size overflows"));
  CHECK(says({memory, float32, {4, 4}, {INT64_MAX, 1}}, "size overflows"));
  // The outer stride is what the inner one's product would wrap to.
  CHECK(says({memory, float32, {2, 4, 4, 4}, {0, big << 30, 4, 1}}, "merge into one"));
  CHECK(got(dl_tensor(memory, float32, {big, big, 0, 4, 4}).raw) == "accepted");
}

#if defined(DLPACK_MAJOR_VERSION)
TEST_CASE("a producer's copy may be an input, but not an output") {
  const dl_tensor a(memory, float32, {4, 4});
  const DLManagedTensorVersioned copy{
      {1, 0}, nullptr, nullptr, DLPACK_FLAG_BITMASK_IS_COPIED, a.raw};
  const std::string message =
      "a: expected a writable tensor, got a copy (IS_COPIED), so results would be lost; export it "
      "with copy=False, or to read it, make the view's element type const";
  CHECK(refusal<const float, 4, 4>(copy).empty());
  CHECK(refusal<float, 4, 4>(copy) == message);
  using rotation = pivlet::quaternion<float, pivlet::wxyz>;
  CHECK(view_tensor<rotation>(&copy, "a", on_cpu{}).error.message() == message);
  const auto ignore = [](auto /*view*/) {};
  CHECK(pivlet::dispatch_tensor<pivlet::one_of<float>>(copy, "a", on_cpu{}, ignore).message() ==
        message);
}

TEST_CASE("a versioned tensor's read-only flag and major version are honoured") {
  const dl_tensor a(memory, float32, {4, 4});
  DLManagedTensorVersioned managed{{1, 99}, nullptr, nullptr, 0, a.raw};
  CHECK(refusal<float, 4, 4>(managed).empty());
  managed.flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
  CHECK(refusal<const float, 4, 4>(&managed).empty());
  CHECK(refusal<float, 4, 4>(&managed) ==
        "a: expected a writable tensor, got a read-only one; to read it, make the view's element "
        "type const");
  CHECK(pivlet::dispatch_tensor<pivlet::one_of<const double, float>>(managed, "a", on_cpu{},
                                                                     [](auto /*view*/) {})
            .failed());
  managed.version = {2, 1};
  CHECK(got(managed) == "a tensor of DLPack 2.1; ask its producer for 1.x");
}
#endif

TEST_CASE("tensors that share a batch_shape have the same batch axes, not just the same count") {
  pivlet::batch_shape batch;
  const auto vectors = [&](numbers shape) -> std::string {
    const dl_tensor b(memory, float32, std::move(shape));
    const auto [view, error] = view_tensor<float, 4>(b.raw, "b", on_cpu{}, batch);
    CHECK(view.count() == (error ? 0 : 6));
    return error.message();
  };
  // A refused tensor sets nothing, and the one that does need not outlive the others.
  CHECK(vectors({7, 3}).find("got shape (7, 3)") != std::string::npos);
  CHECK(std::string(
            view_tensor<float>(dl_tensor(memory, float32, numbers(65, 1)).raw, "a", on_cpu{}, batch)
                .error.message()) == "a: expected at most 64 batch axes, got 65");
  CHECK(view_tensor<float>(dl_tensor(nullptr, float32, {5}).raw, "a", on_cpu{}, batch)
            .error.failed());
  CHECK(
      !view_tensor<float, 4, 4>(dl_tensor(memory, float32, {2, 3, 4, 4}).raw, "a", on_cpu{}, batch)
           .error);

  CHECK(vectors({2, 3, 4}).empty());
  CHECK(vectors({3, 2, 4}) == "b: expected batch axes (2, 3), as in a, got (3, 2)");
  CHECK(vectors({6, 4}) == "b: expected batch axes (2, 3), as in a, got (6,)");
  CHECK(vectors({2, 3, 1, 4}) == "b: expected batch axes (2, 3), as in a, got (2, 3, 1)");
  CHECK(vectors({4}) == "b: expected batch axes (2, 3), as in a, got ()");

  int calls = 0;
  const auto dispatch = [&](numbers shape) {
    return pivlet::dispatch_tensor<pivlet::one_of<double, float>>(
        dl_tensor(memory, float32, std::move(shape)).raw, "s", on_cpu{}, batch,
        [&](auto /*view*/) { ++calls; });
  };
  CHECK(std::string(dispatch({3, 2}).argument()) == "s");
  CHECK(!dispatch({2, 3}));
  CHECK(calls == 1);
}

TEST_CASE("a refused view runs nothing, whatever is done with it and with its error") {
  const dl_tensor wrong(memory, float64, {1, 3});
  const auto normals = view_tensor<const float, 3>(wrong.raw, "normals", on_cpu{}).view;
  using quaternion = pivlet::quaternion<float, pivlet::wxyz>;
  const auto rotations = view_tensor<quaternion>(wrong.raw, "rotations", on_cpu{}).view;
  const auto statuses = view_tensor<pivlet::status>(wrong.raw, "statuses", on_cpu{}).view;

  // The counts agree, so without the views' own record this would pass for an empty batch.
  const auto orient = [&](auto from) {
    return pivlet::normal_to_quaternion(pivlet::cpu{}, from, rotations, statuses);
  };
  CHECK(std::string(orient(normals).message()) ==
        "normals: expected a view, got a refused conversion");
  CHECK(std::string(orient(normals.slice(0, 0)).argument()) == "normals");
  CHECK(std::string(orient(normals.broadcast(5)).argument()) == "normals");

  std::int64_t counts[8] = {};
  CHECK(pivlet::count_statuses(pivlet::cpu{}, statuses, pivlet::host_array(counts, 8)).failed());
}

}  // namespace
