#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <type_traits>

#include "pivlet/pivlet.hpp"

namespace {

// Each element holds its own offset.
struct numbered {
  numbered() { std::iota(values.begin(), values.end(), 0.0F); }

  std::array<float, 120> values{};
  float* data = values.data();
};

template <class View>
using element_of = std::remove_pointer_t<decltype(std::declval<View>().data_handle())>;

TEST_CASE_FIXTURE(numbered, "matrices are packed and row-major unless told otherwise") {
  const auto check = [&](auto view) {
    CHECK(view.data_handle() == data);
    CHECK(view.rank() == 3);
    CHECK(view.count() == 5);
    CHECK(view.extent(0) == 5);
    CHECK(view.extent(1) == 2);
    CHECK(view.extent(2) == 3);
    CHECK(view.stride(0) == 6);
    CHECK(view.stride(1) == 3);
    CHECK(view.stride(2) == 1);
    CHECK(&view(4, 1, 2) == data + 29);
  };
  check(pivlet::host_matrices<2, 3>(data, 5));
  check(pivlet::host_matrices(data, 5, 2, 3));
  check(pivlet::device_matrices<2, 3>(data, 5, pivlet::row_major));
}

TEST_CASE_FIXTURE(numbered, "a column-major view runs down the columns") {
  CHECK(pivlet::host_matrices<2, 3>(data, 5, pivlet::column_major)(1, 1, 0) == 7);
  CHECK(pivlet::host_matrices(data, 5, 2, 3, pivlet::column_major)(1, 0, 2) == 10);
}

TEST_CASE_FIXTURE(numbered, "strides count elements, and may be zero or negative") {
  CHECK(pivlet::host_matrices<2, 2>(data, 3, pivlet::strides{20, 5, 2})(2, 1, 1) == 47);
  CHECK(pivlet::host_matrices(data + 50, 3, 2, 2, pivlet::strides{-20, 0, -1})(2, 1, 1) == 9);
  CHECK(pivlet::host_vectors<3>(data, 4, pivlet::strides{1, 4})(3, 2) == 11);
  CHECK(pivlet::host_array(data, 4, pivlet::strides{7})(3) == 21);
}

TEST_CASE_FIXTURE(numbered, "vectors have two axes, and arrays one") {
  const auto vectors = pivlet::host_vectors(data, 4, 3);
  CHECK(vectors.rank() == 2);
  CHECK(vectors.extent(1) == 3);
  CHECK(vectors(2, 1) == 7);
  const auto array = pivlet::host_array(data, 4);
  CHECK(array.rank() == 1);
  CHECK(array(3) == 3);
}

TEST_CASE("a view's type holds its static extents and its element's constness") {
  using fixed = decltype(pivlet::host_matrices<2, 3>(std::declval<const float*>(), 1));
  using loose = decltype(pivlet::device_matrices(std::declval<double*>(), 1, 2, 3));
  CHECK(fixed::static_extent(0) == pivlet::dynamic_extent);
  CHECK(fixed::static_extent(1) == 2);
  CHECK(fixed::static_extent(2) == 3);
  CHECK(loose::static_extent(1) == pivlet::dynamic_extent);
  CHECK(std::is_same_v<element_of<fixed>, const float>);
  CHECK(std::is_same_v<element_of<loose>, double>);
  CHECK(std::is_trivially_copyable_v<fixed>);  // So a kernel can take one.
  CHECK(std::is_trivially_copyable_v<loose>);
}

TEST_CASE("arrays of objects give their extents to the view") {
  std::array<pivlet::matrix<double, 2, 3>, 2> matrices{};
  const std::array<pivlet::vector<float, 3>, 2> vectors{};
  CHECK(&pivlet::host_matrices(matrices.data(), 2)(1, 1, 0) == &matrices[1](1, 0));
  CHECK(&pivlet::host_vectors(vectors.data(), 2)(1, 2) == &vectors[1][2]);
  CHECK(pivlet::host_matrices(matrices.data(), 2).static_extent(2) == 3);
}

TEST_CASE_FIXTURE(numbered, "transposing swaps rows and columns, and twice restores them") {
  const auto check = [](auto view) {
    const auto transposed = view.transposed();
    CHECK(transposed.extent(1) == 3);
    CHECK(transposed.extent(2) == 2);
    CHECK(transposed.static_extent(1) == view.static_extent(2));
    CHECK(&transposed(3, 2, 1) == &view(3, 1, 2));
    CHECK(&transposed(1, 1, 0) == &view(1, 0, 1));
    CHECK(std::is_same_v<decltype(transposed.transposed()), decltype(view)>);
  };
  check(pivlet::host_matrices<2, 3>(data, 4));
  check(pivlet::host_matrices(data, 4, 2, 3, pivlet::column_major));
  check(pivlet::host_matrices(data, 4, 2, 3, pivlet::strides{25, 9, 2}));
}

TEST_CASE_FIXTURE(numbered, "a slice is a run of the batch") {
  const auto slice = pivlet::host_matrices<2, 2>(data, 10).slice(3, 4);
  CHECK(slice.count() == 4);
  CHECK(slice(0, 0, 0) == 12);
  CHECK(slice.slice(2, 2)(1, 1, 1) == 27);
  CHECK(pivlet::host_vectors<2>(data + 90, 9, pivlet::strides{-10, 1}).slice(2, 3)(1, 1) == 61);
  CHECK(pivlet::host_array(data, 10).slice(10, 0).count() == 0);
}

TEST_CASE_FIXTURE(numbered, "a broadcast repeats one item") {
  const auto one = pivlet::host_matrices<2, 2>(data, 10, pivlet::column_major).slice(1, 1);
  const auto repeated = one.broadcast(1000);
  CHECK(repeated.count() == 1000);
  CHECK(repeated.stride(0) == 0);
  CHECK(repeated(999, 0, 1) == 6);
}

TEST_CASE_FIXTURE(numbered, "counts and strides have 64 bits") {
  const std::int64_t many = std::int64_t{1} << 40;
  CHECK(pivlet::host_matrices<4, 4>(data, many).count() == many);
  CHECK(pivlet::host_vectors<4>(data, 1, pivlet::strides{many, 1}).stride(0) == many);
}

struct three_systems {
  template <class A, class B>
  pivlet::error solve(A a_view, B b_view, std::int64_t count) {
    return pivlet::solve(pivlet::cpu{}, a_view, b_view, pivlet::host_vectors(x.data(), count),
                         pivlet::ignore_status);
  }

  std::array<pivlet::matrix<float, 2, 2>, 3> matrices{{{2, 0, 0, 2}, {4, 4, 0, 4}, {8, 0, 0, 8}}};
  std::array<pivlet::vector<float, 2>, 3> vectors{{{8, 8}, {16, 4}, {24, 8}}};
  std::array<pivlet::vector<float, 2>, 3> x{};
  decltype(pivlet::host_matrices(matrices.data(), 3)) a = pivlet::host_matrices(matrices.data(), 3);
  decltype(pivlet::host_vectors(vectors.data(), 3)) b = pivlet::host_vectors(vectors.data(), 3);
};

TEST_CASE_FIXTURE(three_systems, "a call takes sliced, transposed and broadcast views") {
  REQUIRE_FALSE(solve(a.slice(1, 1).transposed().broadcast(2), b.slice(1, 2), 2).failed());
  CHECK(x[0][0] == 4);
  CHECK(x[0][1] == -3);
  CHECK(x[1][0] == 6);
  CHECK(x[1][1] == -4);
  CHECK(x[2][0] == 0);
}

TEST_CASE_FIXTURE(three_systems, "a slice out of range is refused by the call that gets it") {
  constexpr auto huge = std::numeric_limits<std::int64_t>::max();
  for (const std::int64_t first : {std::int64_t{-1}, std::int64_t{2}, std::int64_t{4}, huge}) {
    CHECK(std::string(solve(a.slice(first, 2), b.slice(0, 2), 2).argument()) == "a");
    CHECK(std::string(solve(a.slice(0, 2), b.slice(first, 2), 2).argument()) == "b");
  }
  CHECK(std::string(solve(a.slice(1, -1), b, 3).argument()) == "a");
  CHECK(std::string(solve(a.slice(1, huge), b, 3).argument()) == "a");
  // Deriving another view from it does not launder it.
  CHECK(std::string(solve(a.slice(2, 2).slice(0, 1), b.slice(0, 1), 1).argument()) == "a");
  CHECK(std::string(solve(a.slice(3, 1).transposed().broadcast(3), b, 3).argument()) == "a");
  CHECK(x[0][0] == 0);
}

TEST_CASE("default views, with extents at run time, are an empty batch") {
  constexpr int any = pivlet::dynamic_extent;
  const pivlet::batch_view<float, pivlet::host_memory, pivlet::layout_stride, any, any> none;
  const pivlet::cpu where{std::size_t{2}};
  CHECK_FALSE(pivlet::inverse(where, none, none, pivlet::ignore_status).failed());
}

TEST_CASE("a view of matrix objects may repeat their extents") {
  const pivlet::matrix<float, 2, 3> objects[2] = {{}, {1, 2, 3, 4, 5, 6}};
  CHECK(pivlet::host_matrices<2, 3>(objects, 2)(1, 1, 0) == 4);
}

TEST_CASE_FIXTURE(three_systems, "a broadcast of anything but one item is refused") {
  CHECK(std::string(solve(a.broadcast(3), b, 3).argument()) == "a");
  CHECK(std::string(solve(a, b.slice(0, 0).broadcast(3), 3).argument()) == "b");
  CHECK(x[0][0] == 0);
}

}  // namespace
