// The functions that make views. Each takes its element type, const or not, from the pointer.
#pragma once

#include "pivlet/batch_view.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/operand_rules.hpp"
#include "pivlet/item_access.hpp"
#include "pivlet/layout.hpp"
#include "pivlet/matrix.hpp"
#include "pivlet/operators.hpp"

PIVLET_API_BEGIN
namespace detail {

/// Another library's matrix, vector or quaternion. interop/objects.hpp knows which those are.
template <class Value, class = void>
inline constexpr bool is_foreign_object = false;

/// A vector such as CUDA's `float3`, unless it is a complex number. `type` is its elements'.
template <class Value, class = void>
struct named_vector {
  static constexpr bool is_one = false;
};
template <class Value>
struct named_vector<Value, std::enable_if_t<std::is_floating_point_v<decltype(Value::x)> &&
                                            std::is_void_v<stored_as<Value>> &&
                                            !is_foreign_object<std::remove_const_t<Value>>>> {
  static constexpr bool is_one = true;
  using type =
      std::conditional_t<std::is_const_v<Value>, const decltype(Value::x), decltype(Value::x)>;
};

template <class Value>
using if_matrix = std::enable_if_t<is_matrix<std::remove_const_t<Value>>, int>;
template <class Value>
using if_vector =
    std::enable_if_t<is_vector<std::remove_const_t<Value>> || named_vector<Value>::is_one, int>;

template <class Vector>
PIVLET_HOST_DEVICE constexpr int size_of_vector() {
  if constexpr (named_vector<Vector>::is_one) {
    return int{sizeof(Vector) / sizeof(Vector::x)};
  } else {
    return Vector::size();
  }
}

/// `T` is an element or, for an array of pointers, a pointer to one.
template <class Space, int... Extents, class T, class Layout>
PIVLET_HOST_DEVICE constexpr auto view_of_elements(T* data, std::int64_t count, std::int64_t rows,
                                                   std::int64_t columns,
                                                   [[maybe_unused]] Layout layout) {
  using element = std::remove_pointer_t<T>;
  constexpr int rank = 1 + int{sizeof...(Extents)};
  constexpr bool has_pointers = std::is_pointer_v<T>;
  constexpr int first_given = has_pointers ? 1 : 0;
  constexpr bool is_strided = std::is_same_v<Layout, strides<rank - first_given>>;
  constexpr bool is_interleaved = !has_pointers && std::is_same_v<Layout, interleaved_t>;
  constexpr bool by_columns = rank == 3 && std::is_same_v<Layout, layout_column_major>;
  static_assert(!std::is_void_v<element>, "pivlet: a view needs a typed pointer, not void*");
  static_assert(!has_pointers || rank > 1,
                "pivlet: only matrices and vectors can lie behind an array of pointers");
  static_assert(
      is_strided || is_interleaved || by_columns || std::is_same_v<Layout, layout_row_major>,
      "pivlet: a layout is row_major, column_major (for matrices), interleaved, or strides with "
      "one "
      "number for each axis, the batch's first; an array of pointers has no batch stride, and "
      "cannot be interleaved");

  view_geometry geometry{{count, rows, columns},
                         {has_pointers ? 1 : wrapping_product(rows, columns),
                          by_columns ? 1 : columns, by_columns ? rows : 1},
                         view_fault::none};
  if constexpr (is_strided) {
    for (int axis = first_given; axis < rank; ++axis) {
      geometry.strides[axis] = layout[axis - first_given];
    }
  } else if constexpr (is_interleaved) {
    geometry.strides[0] = 1;
    geometry.strides[1] = wrapping_product(columns, count);
    geometry.strides[2] = count;
  }
  using item_layout = std::conditional_t<is_strided || is_interleaved, layout_stride, Layout>;
  using layout_type = std::conditional_t<has_pointers, layout_pointers<item_layout>, item_layout>;
  return view_access::make<batch_view<element, Space, layout_type, Extents...>>(data, geometry);
}

/// `data` points to elements, or to whole `matrix` or `vector` objects.
template <class Space, int... Extents, class T, class Layout>
PIVLET_HOST_DEVICE constexpr auto make_view(T* data, std::int64_t count, std::int64_t rows,
                                            std::int64_t columns, Layout layout) {
  if constexpr (is_matrix<std::remove_const_t<T>> || is_vector<std::remove_const_t<T>>) {
    static_assert(static_extent_of<Extents...>(1) == T::rows() &&
                      static_extent_of<Extents...>(2) == T::columns() &&
                      std::is_same_v<Layout, layout_row_major>,
                  "pivlet: a view of matrix or vector objects has their extents and layout; give "
                  "just the pointer and the count");
    auto* elements = reinterpret_cast<decltype(data->data())>(data);
    return view_of_elements<Space, Extents...>(elements, count, rows, columns, layout);
  } else if constexpr (named_vector<T>::is_one) {
    static_assert(!named_vector<T>::is_one,
                  "pivlet: a view takes a pointer to numbers: for an array of float3 or its like, "
                  "write device_vectors<3>(&pointer->x, count)");
    return view_of_elements<Space, Extents...>(
        reinterpret_cast<typename named_vector<T>::type*>(data), count, rows, columns, layout);
  } else {
    static_assert(!is_foreign_object<std::remove_const_t<T>>,
                  "pivlet: Eigen's and glm's objects bring their own extents, layout and order; "
                  "give just the pointer and the count to host_matrices or its like");
    return view_of_elements<Space, Extents...>(data, count, rows, columns, layout);
  }
}

}  // namespace detail

/// `count` matrices in host memory. The layout is `row_major`, `column_major`, `interleaved`, or
/// `strides{batch, row, column}`. If `data` points to pointers, each leads to one matrix, and the
/// layout is `row_major`, `column_major`, or `strides{row, column}`.
///
///     auto poses = pivlet::host_matrices<4, 4>(pointer, count);
///     auto jacobians = pivlet::host_matrices(pointer, count, n, n, pivlet::column_major);
template <int Rows, int Columns, class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto host_matrices(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<host_memory, Rows, Columns>(data, count, Rows, Columns, layout);
}
template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto host_matrices(T* data, std::int64_t count, std::int64_t rows,
                                                std::int64_t columns, Layout layout = {}) {
  return detail::make_view<host_memory, dynamic_extent, dynamic_extent>(data, count, rows, columns,
                                                                        layout);
}
template <class Matrix, detail::if_matrix<Matrix> = 0>
PIVLET_HOST_DEVICE auto host_matrices(Matrix* matrices, std::int64_t count) {
  return host_matrices<Matrix::rows(), Matrix::columns()>(matrices, count);
}

/// `count` vectors in host memory: packed, `interleaved`, or with `strides{batch, element}`. An
/// array of pointers takes `strides{element}`.
///
///     auto points = pivlet::host_vectors<3>(pointer, count);
template <int Size, class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto host_vectors(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<host_memory, Size>(data, count, Size, 1, layout);
}
template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto host_vectors(T* data, std::int64_t count, std::int64_t size,
                                               Layout layout = {}) {
  return detail::make_view<host_memory, dynamic_extent>(data, count, size, 1, layout);
}
template <class Vector, detail::if_vector<Vector> = 0>
PIVLET_HOST_DEVICE auto host_vectors(Vector* vectors, std::int64_t count) {
  return host_vectors<detail::size_of_vector<Vector>()>(vectors, count);
}

/// `count` single values, such as statuses, in host memory: packed, or with `strides{batch}`.
///
///     auto statuses = pivlet::host_array(status_pointer, count);
template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto host_array(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<host_memory>(data, count, 1, 1, layout);
}

// The same, for memory that the GPU can reach: device, managed or mapped.

template <int Rows, int Columns, class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto device_matrices(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<device_memory, Rows, Columns>(data, count, Rows, Columns, layout);
}
template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto device_matrices(T* data, std::int64_t count, std::int64_t rows,
                                                  std::int64_t columns, Layout layout = {}) {
  return detail::make_view<device_memory, dynamic_extent, dynamic_extent>(data, count, rows,
                                                                          columns, layout);
}
template <class Matrix, detail::if_matrix<Matrix> = 0>
PIVLET_HOST_DEVICE auto device_matrices(Matrix* matrices, std::int64_t count) {
  return device_matrices<Matrix::rows(), Matrix::columns()>(matrices, count);
}

template <int Size, class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto device_vectors(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<device_memory, Size>(data, count, Size, 1, layout);
}
template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto device_vectors(T* data, std::int64_t count, std::int64_t size,
                                                 Layout layout = {}) {
  return detail::make_view<device_memory, dynamic_extent>(data, count, size, 1, layout);
}
template <class Vector, detail::if_vector<Vector> = 0>
PIVLET_HOST_DEVICE auto device_vectors(Vector* vectors, std::int64_t count) {
  return device_vectors<detail::size_of_vector<Vector>()>(vectors, count);
}

template <class T, class Layout = layout_row_major>
PIVLET_HOST_DEVICE constexpr auto device_array(T* data, std::int64_t count, Layout layout = {}) {
  return detail::make_view<device_memory>(data, count, 1, 1, layout);
}

PIVLET_API_END
