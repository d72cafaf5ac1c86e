// The shapes of operands, in extents that are numbers or symbols.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/detail/base/local_matrix.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The symbols. A call's arguments give each one value. `m` and `n` run from 1 to `largest_order`,
/// and an operation on square matrices has only `n`. `k` counts columns that are independent of
/// each other, such as right-hand sides: they are taken a few at a time, so there may be millions.
namespace dim {
inline constexpr int m = -2;
inline constexpr int n = -3;
inline constexpr int k = -4;
/// The lesser and the greater of m and n.
inline constexpr int shorter = -5;
inline constexpr int longer = -6;
}  // namespace dim

/// SIMD lanes count right-hand sides in their own type, and float counts exactly up to this.
inline constexpr int most_rhs = 1 << 24;

/// The values of m, n and k. An operation that lacks a symbol keeps the default.
struct extents {
  int m = 0;
  int n = 1;
  int k = 1;

  PIVLET_HOST_DEVICE constexpr int& operator[](int symbol) {
    return symbol == dim::m ? m : symbol == dim::n ? n : k;
  }
  /// A symbol's value. A positive `extent` is a number, and stands for itself.
  PIVLET_HOST_DEVICE constexpr int value_of(int extent) const {
    if (extent == dim::shorter) return least(m, n);
    if (extent == dim::longer) return most(m, n);
    return extent == dim::m ? m : extent == dim::n ? n : extent == dim::k ? k : extent;
  }
  /// The one number by which kernels are chosen. For square matrices it is the order.
  PIVLET_HOST_DEVICE constexpr int size() const { return most(m, n); }
};

/// What an operand holds for each matrix of a batch.
enum class form : std::uint8_t {
  matrix,
  symmetric,  ///< A Hermitian matrix or its factor. In one call, all are square or all packed.
  columns,    ///< k columns. In one call, all are matrices or all vectors.
  vector,
  quaternion,
  pivots,  ///< A vector of int.
  value,   ///< One element.
  real,    ///< One number of the elements' real type, or a vector of them.
  count,   ///< One int.
};

/// `n` for the symbol `dim::n`, and a `fixed_extent` for a number.
template <int Extent, class Order>
PIVLET_HOST_DEVICE constexpr auto extent_at([[maybe_unused]] Order n) {
  if constexpr (Extent == dim::n) {
    return n;
  } else {
    return fixed_extent<Extent>{};
  }
}

namespace shape {

template <form Form, int Rows, int Columns>
struct of {
  static constexpr form kind = Form;
  static constexpr int row_extent = Rows;
  static constexpr int column_extent = Columns;
  static constexpr bool is_in_pieces = false;

  /// The operand's stored type, in a call on elements `S`.
  template <class S>
  using stored = std::conditional_t<Form == form::pivots || Form == form::count, int,
                                    std::conditional_t<Form == form::real, real_for<S>, S>>;

  // For the fused kernels, whose only symbol is n.
  template <class Order>
  PIVLET_HOST_DEVICE static constexpr auto rows(Order n) {
    return extent_at<Rows>(n);
  }
  template <class Order>
  PIVLET_HOST_DEVICE static constexpr auto columns(Order n) {
    return extent_at<Columns>(n);
  }
};

template <int Rows, int Columns>
using matrix = of<form::matrix, Rows, Columns>;
template <int Rows>
using columns = of<form::columns, Rows, dim::k>;
template <int Rows>
using vector = of<form::vector, Rows, 1>;

using square = matrix<dim::n, dim::n>;
using symmetric = of<form::symmetric, dim::n, dim::n>;
using rhs = columns<dim::n>;
using quaternion = of<form::quaternion, 4, 1>;
using pivots = of<form::pivots, dim::n, 1>;
using value = of<form::value, 1, 1>;
using real = of<form::real, 1, 1>;
using count = of<form::count, 1, 1>;
template <int Rows>
using reals = of<form::real, Rows, 1>;

/// A scratch array whose rows a team can move in pieces of 16 bytes.
template <int Count, int Length>
struct lines : matrix<Count, Length> {
  static constexpr bool is_in_pieces = true;
};

}  // namespace shape

// The rest is for the fused kernels, which hold whole operands in local matrices.

template <class Indices, class... Shapes>
struct indexed_shapes {};

/// A driver deduces each one's index and shape from this type.
template <class... Shapes>
using shape_list = indexed_shapes<std::index_sequence_for<Shapes...>, Shapes...>;

/// Asks for rows in cyclic order: a subwarp of L lanes gives row i to lane i mod L. Without it,
/// each lane has neighbouring rows.
template <class Shape>
struct cyclic : Shape {};

template <class Shape>
inline constexpr bool is_cyclic = false;
template <class Shape>
inline constexpr bool is_cyclic<cyclic<Shape>> = true;

template <class Shape, class Order>
using rows_for = decltype(Shape::rows(Order{}));
template <class Shape, class Order>
using columns_for = decltype(Shape::columns(Order{}));
template <class V, class Shape, class Order>
using local_for = local_matrix<V, rows_for<Shape, Order>, columns_for<Shape, Order>>;

template <class Shape, class Local, class Order>
PIVLET_HOST_DEVICE PIVLET_INLINE void set_extents(Local& values, Order n) {
  values.rows = Shape::rows(n);
  values.columns = Shape::columns(n);
}

PIVLET_NAMESPACE_END
