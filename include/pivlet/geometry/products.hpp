// Products, transposes and the identity, with their gradients.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/type_facts.hpp"
#include "pivlet/geometry/entries.hpp"
#include "pivlet/geometry/formula.hpp"

namespace pivlet::PIVLET_DETAIL::geometry {

/// An argument's extent, or a supported one in its place, so that the call's checks refuse it.
/// Larger operands would not fit in a thread's registers.
template <int Extent>
inline constexpr int small_extent = Extent >= 1 && Extent <= 6 ? Extent : 1;
template <class A>
inline constexpr int small_rows = small_extent<static_rows<A>>;
template <class A>
inline constexpr int small_columns = small_extent<static_columns<A>>;

/// A `Rows` by `Inner` matrix times a matrix or, if `Columns` is 0, a vector. With one row fewer
/// than `Inner`, the right factor is a pose, whose last row is understood.
template <int Rows, int Inner, int RightRows, int Columns>
struct multiply_formula {
  static constexpr const char* names[] = {"a", "b", "products"};
  static constexpr fallback on_failure = fallback::fill;
  static constexpr int width = Columns == 0 ? 1 : Columns;

  template <class V, int Height>
  using columns = std::conditional_t<Columns == 0, vector<V, Height>, matrix<V, Height, width>>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Inner>& a,
                                                           const columns<V, RightRows>& b,
                                                           columns<V, Rows>& product) {
    for_entries<Rows, width>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      const auto row = along_row<RightRows>(a, i);
      const auto column = down_column<RightRows>(b, j);
      product.elements[i * width + j] = RightRows < Inner && j == RightRows
                                            ? sum_products(row, column, a(i, Inner - 1))
                                            : sum_products(row, column);
    });
    return {};
  }
};

template <class A, class B>
using multiply_formula_for = multiply_formula<
    small_rows<A>, small_columns<A>,
    small_columns<A> == 4 && static_rows<B> == 3 && static_columns<B> == 4 ? 3 : small_columns<A>,
    facts_of<B>.rank == 2 ? 0 : small_columns<B>>;

template <class Forward>
struct multiply_vjp_formula;

template <int Rows, int Inner, int RightRows, int Columns>
struct multiply_vjp_formula<multiply_formula<Rows, Inner, RightRows, Columns>> {
  static constexpr const char* names[] = {"a", "b", "product_gradients", "a_gradients",
                                          "b_gradients"};
  static constexpr fallback on_failure = fallback::zero;

  using forward = multiply_formula<Rows, Inner, RightRows, Columns>;
  template <class V, int Height>
  using columns = typename forward::template columns<V, Height>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Inner>& a,
                                                           const columns<V, RightRows>& b,
                                                           const columns<V, Rows>& d_product,
                                                           matrix<V, Rows, Inner>& d_a,
                                                           columns<V, RightRows>& d_b) {
    constexpr int width = forward::width;
    columns<V, Rows> product;
    verdict<V> found = forward::apply(a, b, product);
    found.require(has_finite_entries(product), status::singular);

    for_entries<Rows, RightRows>([&](int i, int k) PIVLET_INLINE_LAMBDA {
      d_a(i, k) = sum_products(along_row<width>(d_product, i), along_row<width>(b, k));
    });
    if constexpr (RightRows < Inner) {
      for_indices<Rows>([&](int i)
                            PIVLET_INLINE_LAMBDA { d_a(i, RightRows) = d_product(i, RightRows); });
    }
    for_entries<RightRows, width>([&](int k, int j) PIVLET_INLINE_LAMBDA {
      d_b.elements[k * width + j] =
          sum_products(down_column<Rows>(a, k), down_column<Rows>(d_product, j));
    });
    return found;
  }
};

template <int Rows, int Columns>
struct transpose_formula {
  static constexpr const char* names[] = {"a", "transposes"};
  static constexpr fallback on_failure = fallback::fill;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Columns>& a,
                                                           matrix<V, Columns, Rows>& transposed) {
    for_entries<Rows, Columns>([&](int i, int j)
                                   PIVLET_INLINE_LAMBDA { transposed(j, i) = a(i, j); });
    return {};
  }
};

template <class A>
using transpose_formula_for = transpose_formula<small_rows<A>, small_columns<A>>;

template <class Forward>
struct transpose_vjp_formula;

template <int Rows, int Columns>
struct transpose_vjp_formula<transpose_formula<Rows, Columns>> {
  static constexpr const char* names[] = {"a", "transpose_gradients", "gradients"};
  static constexpr fallback on_failure = fallback::zero;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(
      const matrix<V, Rows, Columns>& /*a*/, const matrix<V, Columns, Rows>& d_transposed,
      matrix<V, Rows, Columns>& d_a) {
    return transpose_formula<Columns, Rows>::apply(d_transposed, d_a);
  }
};

template <int Rows, int Columns>
struct identity_formula {
  static constexpr const char* names[] = {"identities"};
  static constexpr fallback on_failure = fallback::identity;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(matrix<V, Rows, Columns>& identity) {
    for_entries<Rows, Columns>(
        [&](int i, int j) PIVLET_INLINE_LAMBDA { identity(i, j) = constant<V>(i == j ? 1 : 0); });
    return {};
  }
};

template <class A>
using identity_formula_for = identity_formula<small_rows<A>, small_columns<A>>;

}  // namespace pivlet::PIVLET_DETAIL::geometry
