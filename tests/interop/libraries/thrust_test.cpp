#include <doctest/doctest.h>
#include <thrust/device_vector.h>
#include <thrust/universal_vector.h>

#include <string>
#include <type_traits>
#include <utility>

#include "pivlet/algebra.hpp"
#include "pivlet/interop/thrust.hpp"
// After thrust.hpp, which must still find the views of glm's types.
#include "pivlet/interop/glm.hpp"

namespace {

using pivlet::device_memory;
using pivlet::host_memory;
using std::declval;

template <class View, class T, class Space, class Layout, int... Extents>
constexpr bool is = std::is_same_v<View, pivlet::batch_view<T, Space, Layout, Extents...>>;
template <class Vector>
using array_of = decltype(pivlet::array_in(declval<Vector&>()));
using packed = pivlet::layout_row_major;

static_assert(is<array_of<thrust::device_vector<int>>, int, device_memory, packed>);
static_assert(is<array_of<const thrust::device_vector<int>>, const int, device_memory, packed>);
static_assert(is<array_of<thrust::universal_vector<int>>, int, device_memory, packed>);
static_assert(
    is<decltype(pivlet::array_in(pivlet::as_host(declval<thrust::universal_vector<int>&>()))), int,
       host_memory, packed>);
static_assert(is<array_of<const thrust::host_vector<int>>, const int, host_memory, packed>);
static_assert(is<decltype(pivlet::matrices_in(declval<thrust::device_vector<glm::mat4x3>&>())),
                 float, device_memory, pivlet::layout_column_major, 3, 4>);
static_assert(is<decltype(pivlet::vectors_in(declval<thrust::host_vector<glm::dvec3>&>())), double,
                 host_memory, packed, 3>);

TEST_CASE("a vector's length gives the count") {
  thrust::host_vector<float> elements(24);
  CHECK(pivlet::matrices_in<2, 3>(elements).count() == 4);
  CHECK(&pivlet::matrices_in(elements, 2, 3, pivlet::column_major)(3, 0, 1) == &elements[20]);
  CHECK(&pivlet::vectors_in<3>(elements, pivlet::interleaved)(1, 2) == &elements[17]);
  CHECK(pivlet::vectors_in(elements, 12).count() == 2);
  CHECK(pivlet::quaternions_in<pivlet::xyzw>(elements).count() == 6);
  CHECK(pivlet::array_in(elements).count() == 24);

  thrust::host_vector<float*> pointers(3, &elements[6]);
  CHECK(&pivlet::matrices_in<2, 2>(pointers, pivlet::strides{4, 1})(2, 1, 1) == &elements[11]);
  thrust::host_vector<pivlet::matrix<float, 2, 3>> matrices(5);
  CHECK(&pivlet::matrices_in(matrices)(4, 1, 0) == &matrices[4](1, 0));
  thrust::host_vector<pivlet::quaternion<float, pivlet::wxyz>> rotations(2);
  CHECK(&pivlet::quaternions_in(rotations).components(1, 1) == &rotations[1].x());
}

TEST_CASE("a length that is not a whole number of items is refused, with nothing written") {
  for (const std::size_t length : {0U, 2U, 9U, 10U}) {
    const thrust::host_vector<float> a(length, 1);
    thrust::host_vector<float> b(length / 4 * 4, 5);
    const pivlet::error error =
        pivlet::transpose(pivlet::cpu{}, pivlet::matrices_in<2, 2>(a), pivlet::matrices_in<2, 2>(b),
                          pivlet::ignore_status);
    CHECK(std::string(error.message()) == (length == 0
                                               ? ""
                                               : "a: expected a vector that holds whole items of "
                                                 "2x2 elements, got one of another length"));
    for (const float untouched : b) CHECK(untouched == 5);
  }
  thrust::host_vector<float> elements(8);
  for (const std::int64_t order : {std::int64_t{0}, std::int64_t{-2}, std::int64_t{1} << 32}) {
    CHECK(pivlet::matrices_in(elements, order, order).count() == 0);
  }
}

}  // namespace
