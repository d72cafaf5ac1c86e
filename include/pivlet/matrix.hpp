// One matrix or vector, held by value. operators.hpp has their algebra.
#pragma once

#include "pivlet/detail/base/config.hpp"

namespace pivlet {

template <class T, int Size>
struct vector;

namespace type_detail {

/// Loops over more elements stay loops on the GPU: no thread has the registers for them.
inline constexpr int most_unrolled_elements = 256;

/// Copies `Rows` by `Columns` elements, with the given distances between rows and columns.
template <int Rows, int Columns, class T>
PIVLET_HOST_DEVICE constexpr void copy_block(T* to, int to_row, const T* from, int from_row,
                                             int from_column = 1) {
  PIVLET_UNROLL_IF(Rows * Columns <= most_unrolled_elements)
  for (int k = 0; k < Rows * Columns; ++k)
    to[k / Columns * to_row + k % Columns] =
        from[k / Columns * from_row + k % Columns * from_column];
}

}  // namespace type_detail

// A part is a copy. It is const, so that assigning to it, which would do nothing, does not compile.
// NOLINTBEGIN(readability-const-return-type)

/// A `Rows` by `Columns` matrix: just its elements, row after row. Like a built-in array, it is
/// uninitialised unless given braces, and its indices are not checked.
///
///     pivlet::matrix<float, 2, 2> m{1, 2,
///                                   3, 4};
///     m(1, 0) = 5;  // Row 1, column 0.
template <class T, int Rows, int Columns>
struct matrix {
  static_assert(Rows > 0 && Columns > 0, "pivlet: a matrix needs at least one row and one column");
  using value_type = T;

  T elements[std::size_t{Rows} * Columns];

  PIVLET_HOST_DEVICE static constexpr int rows() { return Rows; }
  PIVLET_HOST_DEVICE static constexpr int columns() { return Columns; }
  PIVLET_HOST_DEVICE static constexpr int size() { return Rows * Columns; }

  PIVLET_HOST_DEVICE constexpr T& operator()(int i, int j) { return elements[i * Columns + j]; }
  PIVLET_HOST_DEVICE constexpr const T& operator()(int i, int j) const {
    return elements[i * Columns + j];
  }
  PIVLET_HOST_DEVICE constexpr T* data() { return elements; }
  PIVLET_HOST_DEVICE constexpr const T* data() const { return elements; }

  [[nodiscard]] PIVLET_HOST_DEVICE constexpr matrix<T, Columns, Rows> transposed() const {
    matrix<T, Columns, Rows> made{};
    type_detail::copy_block<Columns, Rows>(made.elements, Rows, elements, 1, Columns);
    return made;
  }

  /// The block whose first element is (i, j).
  ///
  ///     const auto rotation = pose.block<3, 3>(0, 0);
  template <int Height, int Width>
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr const matrix<T, Height, Width> block(int i,
                                                                                  int j) const {
    static_assert(Height <= Rows && Width <= Columns,
                  "pivlet: the block is larger than its matrix");
    matrix<T, Height, Width> made{};
    type_detail::copy_block<Height, Width>(made.elements, Width, &(*this)(i, j), Columns);
    return made;
  }
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr const vector<T, Columns> row(int i) const {
    vector<T, Columns> made{};
    type_detail::copy_block<Columns, 1>(made.elements, 1, &(*this)(i, 0), 1);
    return made;
  }
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr const vector<T, Rows> column(int j) const {
    vector<T, Rows> made{};
    type_detail::copy_block<Rows, 1>(made.elements, 1, &(*this)(0, j), Columns);
    return made;
  }

  /// `part` is a matrix, or a vector as a column.
  template <class Part>
  PIVLET_HOST_DEVICE constexpr void set_block(int i, int j, const Part part) {
    constexpr bool suits = std::is_same_v<typename Part::value_type, T> && Part::rows() <= Rows &&
                           Part::columns() <= Columns;
    static_assert(
        suits, "pivlet: a part must fit in its matrix or vector, and have the same element type");
    if constexpr (suits)
      type_detail::copy_block<Part::rows(), Part::columns()>(&(*this)(i, j), Columns, part.elements,
                                                             Part::columns());
  }
  PIVLET_HOST_DEVICE constexpr void set_row(int i, const vector<T, Columns>& part) {
    set_block(i, 0, part.transposed());
  }
  PIVLET_HOST_DEVICE constexpr void set_column(int j, const vector<T, Rows>& part) {
    set_block(0, j, part);
  }
};

/// A column of `Size` elements.
///
///     pivlet::vector<double, 3> v{1, 2, 3};
///     v[2] = 4;
template <class T, int Size>
struct vector {
  static_assert(Size > 0, "pivlet: a vector needs at least one element");
  using value_type = T;

  T elements[std::size_t{Size}];

  PIVLET_HOST_DEVICE static constexpr int rows() { return Size; }
  PIVLET_HOST_DEVICE static constexpr int columns() { return 1; }
  PIVLET_HOST_DEVICE static constexpr int size() { return Size; }

  PIVLET_HOST_DEVICE constexpr T& operator[](int index) { return elements[index]; }
  PIVLET_HOST_DEVICE constexpr const T& operator[](int index) const { return elements[index]; }
  PIVLET_HOST_DEVICE constexpr T* data() { return elements; }
  PIVLET_HOST_DEVICE constexpr const T* data() const { return elements; }

  [[nodiscard]] PIVLET_HOST_DEVICE constexpr matrix<T, 1, Size> transposed() const {
    matrix<T, 1, Size> made{};
    type_detail::copy_block<Size, 1>(made.elements, 1, elements, 1);
    return made;
  }

  /// The `Length` elements from `first` on.
  template <int Length>
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr const vector<T, Length> segment(int first) const {
    static_assert(Length <= Size, "pivlet: the segment is longer than its vector");
    vector<T, Length> made{};
    type_detail::copy_block<Length, 1>(made.elements, 1, elements + first, 1);
    return made;
  }
  template <int Length>
  PIVLET_HOST_DEVICE constexpr void set_segment(int first, const vector<T, Length> part) {
    static_assert(Length <= Size, "pivlet: the segment is longer than its vector");
    type_detail::copy_block<Length, 1>(elements + first, 1, part.elements, 1);
  }
};

// NOLINTEND(readability-const-return-type)

}  // namespace pivlet
