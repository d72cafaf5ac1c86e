// What the gate accepts: each view must name the tensor's own elements, in order.
#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "dl_tensor.hpp"
#include "pivlet/interop/dlpack.hpp"

namespace {

using namespace pivlet_test;  // NOLINT(google-build-using-namespace)
using pivlet::dynamic_extent;
using pivlet::on_cpu;
using pivlet::view_tensor;

double memory[4096];
double* const middle = memory + 2048;

/// The offset of every index of the axes `first` to `last`, exclusive, with the last one fastest.
numbers offsets_of(const numbers& shape, const numbers& strides, std::size_t first,
                   std::size_t last) {
  numbers offsets{0};
  for (std::size_t axis = first; axis < last; ++axis) {
    numbers longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets = longer;
  }
  return offsets;
}

bool are_evenly_spaced(const numbers& offsets) {
  for (std::size_t i = 2; i < offsets.size(); ++i) {
    if (offsets[i] - offsets[i - 1] != offsets[1] - offsets[0]) return false;
  }
  return true;
}

template <class View>
numbers offsets_in(const View& view) {
  numbers offsets;
  for (std::int64_t i = 0; i < view.count(); ++i) {
    for (std::int64_t row = 0; row < view.extent(1); ++row) {
      for (std::int64_t column = 0; column < view.extent(2); ++column) {
        if constexpr (View::rank() == 3) offsets.push_back(&view(i, row, column) - middle);
        if constexpr (View::rank() == 2) offsets.push_back(&view(i, row) - middle);
        if constexpr (View::rank() == 1) offsets.push_back(&view(i) - middle);
      }
    }
  }
  return offsets;
}

/// Packed tensors with some axes expanded, reversed, padded, exchanged or given any stride.
template <int... Extents>
void check_random_layouts() {
  std::mt19937 random(sizeof...(Extents));
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  int merged = 0;
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const auto batch_rank = static_cast<std::size_t>(pick(0, 3));
    const std::size_t rank = batch_rank + sizeof...(Extents);
    numbers shape(rank);
    numbers strides(rank);
    std::int64_t step = pick(-2, 2);
    for (std::size_t axis = rank; axis-- > 0;) {
      shape[axis] = pick(0, 19) == 0 ? 0 : pick(1, 3);
      strides[axis] = pick(0, 3) == 0 ? pick(-6, 6) : step;
      step = strides[axis] * shape[axis];
    }
    dl_tensor tensor(memory, float64, shape, strides);
    tensor.raw.byte_offset = static_cast<std::uint64_t>(middle - memory) * sizeof(double);

    const numbers items = offsets_of(shape, strides, 0, batch_rank);
    const numbers elements = offsets_of(shape, strides, 0, rank);
    const auto [view, error] = view_tensor<double, Extents...>(tensor.raw, "a", on_cpu{});
    REQUIRE(error.failed() == !(elements.empty() || are_evenly_spaced(items)));
    refused += error.failed();
    if (error) continue;
    merged += batch_rank > 1 && items.size() > 3;
    REQUIRE(view.count() == static_cast<std::int64_t>(items.size()));
    REQUIRE(offsets_in(view) == elements);
  }
  CHECK(merged > 300);
  CHECK(refused > 100);
}

TEST_CASE("a layout is refused only if no view can express it, and is otherwise viewed exactly") {
  check_random_layouts<>();
  check_random_layouts<dynamic_extent>();
  check_random_layouts<dynamic_extent, dynamic_extent>();
}

TEST_CASE("null strides mean packed") {
  const dl_tensor tensor(middle, float64, {2, 3, 4, 5});
  const numbers packed = offsets_of({120}, {1}, 0, 1);
  CHECK(offsets_in(view_tensor<double, 4, 5>(tensor.raw, "a", on_cpu{}).or_throw()) == packed);
  CHECK(offsets_in(view_tensor<double, 5>(tensor.raw, "a", on_cpu{}).or_throw()) == packed);
  CHECK(offsets_in(view_tensor<double>(tensor.raw, "a", on_cpu{}).or_throw()) == packed);
}

TEST_CASE("an empty tensor needs no pointer, and keeps its extents") {
  const dl_tensor tensor(nullptr, float32, {3, 0, 2, 5}, {7, 1, 0, 0});
  const auto view = view_tensor<float, 2, dynamic_extent>(tensor.raw, "a", on_cpu{}).or_throw();
  CHECK(view.count() == 0);
  CHECK(view.extent(2) == 5);
}

TEST_CASE("the view's type says what was checked") {
  dl_tensor tensor(memory, float64, {6, 3, 4});
  const auto poses =
      view_tensor<const double, 3, 4>(tensor.on(kDLCUDA, 1), "a", pivlet::on_cuda{1}).or_throw();
  using strided = pivlet::layout_stride;
  static_assert(
      std::is_same_v<decltype(poses),
                     const pivlet::batch_view<const double, pivlet::device_memory, strided, 3, 4>>);
  CHECK(poses.count() == 6);

  using quaternion = pivlet::quaternion<double, pivlet::xyzw>;
  auto rotations = view_tensor<const quaternion>(tensor.on(kDLCPU), "q", on_cpu{}).or_throw();
  using components = pivlet::batch_view<const double, pivlet::host_memory, strided, 4>;
  static_assert(
      std::is_same_v<decltype(rotations), pivlet::quaternion_view<pivlet::xyzw, components>>);
  CHECK(rotations.count() == 18);
  CHECK_THROWS_WITH_AS(static_cast<void>(view_tensor<int>(tensor.raw, "q", on_cpu{}).or_throw()),
                       "q: expected int32 on cpu, got float64", std::invalid_argument);
}

TEST_CASE("a managed tensor is viewed, and stays its owner's") {
  const dl_tensor tensor(memory, float64, {6});
  DLManagedTensor managed{tensor.raw, nullptr, [](DLManagedTensor*) { FAIL("deleted"); }};
  CHECK(view_tensor<double>(managed, "a", on_cpu{}).or_throw().data_handle() == memory);
  CHECK(view_tensor<double>(&managed, "a", on_cpu{}).or_throw().data_handle() == memory);
}

TEST_CASE("a dispatch calls once, with the tensor's own type, and passes on the error") {
  std::string calls;
  const auto dispatch = [&](const dl_tensor& tensor) {
    return pivlet::dispatch_tensor<pivlet::one_of<const float, double, int>, 2, 2>(
        tensor.raw, "a", on_cpu{}, [&](auto view) {
          using element = typename decltype(view)::element_type;
          calls += std::is_same_v<element, const float> ? "f" : sizeof(element) == 8 ? "d" : "i";
          return view_tensor<const float>(tensor.raw, "inner", on_cpu{}).error;
        });
  };
  CHECK(!dispatch({memory, float32, {2, 2}}));
  CHECK(std::string(dispatch({memory, float64, {2, 2}}).argument()) == "inner");
  CHECK(dispatch({memory, {kDLInt, 32, 1}, {2, 2}}).failed());
  CHECK(std::string(dispatch({memory, uint8, {2, 2}}).message()) ==
        "a: expected float32, float64 or int32 on cpu with shape (..., 2, 2), got uint8");
  CHECK(dispatch({memory, float64, {2, 3}}).failed());
  CHECK(dispatch({nullptr, float64, {2, 2}}).failed());
  CHECK(calls == "fdi");

  const dl_tensor tensor(memory, float64, {7});
  std::int64_t count = 0;
  CHECK(!pivlet::dispatch_tensor<pivlet::one_of<float, double>>(
      tensor.raw, "a", on_cpu{}, [&](auto view) { count = view.count(); }));
  CHECK(count == 7);

  using quaternions = pivlet::one_of<pivlet::quaternion<float, pivlet::wxyz>,
                                     pivlet::quaternion<double, pivlet::wxyz>>;
  CHECK(!pivlet::dispatch_tensor<quaternions>(dl_tensor(memory, float64, {5, 4}).raw, "q", on_cpu{},
                                              [&](auto view) { count = view.count(); }));
  CHECK(count == 5);
}

}  // namespace
