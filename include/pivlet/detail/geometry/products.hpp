// Products, transposes and the identity, with their gradients.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/mistake.hpp"
#include "pivlet/detail/call/type_facts.hpp"
#include "pivlet/detail/geometry/entries.hpp"
#include "pivlet/detail/geometry/kinds.hpp"
#include "pivlet/detail/kernel/formula_evaluator.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// An argument's extent, or a supported one in its place, so that the call's checks refuse it.
/// Larger operands would not fit in a thread's registers.
template <int Extent>
inline constexpr int small_extent = Extent >= 1 && Extent <= 6 ? Extent : 1;
template <class A>
inline constexpr int small_rows = small_extent<static_rows<A>>;
template <class A>
inline constexpr int small_columns = small_extent<static_columns<A>>;

/// A `Rows` by `Inner` matrix times a matrix or, if `Columns` is 0, a vector.
template <int Rows, int Inner, int Columns>
struct multiply_formula {
  static constexpr fallback on_failure = fallback::fill;
  static constexpr int width = Columns == 0 ? 1 : Columns;

  template <class V, int Height>
  using columns = std::conditional_t<Columns == 0, vector<V, Height>, matrix<V, Height, width>>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Inner>& a,
                                                           const columns<V, Inner>& b,
                                                           columns<V, Rows>& product) {
    for_entries<Rows, width>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      product.elements[i * width + j] =
          sum_products(along_row<Inner>(a, i), down_column<Inner>(b, j));
    });
    return {};
  }
};

/// c + `Sign` a b.
template <class Product, int Sign>
struct accumulate_formula;

template <int Rows, int Inner, int Columns, int Sign>
struct accumulate_formula<multiply_formula<Rows, Inner, Columns>, Sign> {
  static constexpr fallback on_failure = fallback::fill;
  using product = multiply_formula<Rows, Inner, Columns>;
  template <class V, int Height>
  using columns = typename product::template columns<V, Height>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Inner>& a,
                                                           const columns<V, Inner>& b,
                                                           const columns<V, Rows>& c,
                                                           columns<V, Rows>& sum) {
    for_entries<Rows, product::width>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      V total = c.elements[i * product::width + j];
      for_indices<Inner>([&](int k) PIVLET_INLINE_LAMBDA {
        total =
            multiply_add(Sign < 0 ? -a(i, k) : a(i, k), b.elements[k * product::width + j], total);
      });
      sum.elements[i * product::width + j] = total;
    });
    return {};
  }
};

template <class A, class B>
using multiply_formula_for =
    multiply_formula<small_rows<A>, small_columns<A>, facts_of<B>.rank == 2 ? 0 : small_columns<B>>;

template <class Forward>
struct multiply_vjp_formula;

template <int Rows, int Inner, int Columns>
struct multiply_vjp_formula<multiply_formula<Rows, Inner, Columns>> {
  static constexpr const char* names[] = {"a", "b", "product_gradients", "a_gradients",
                                          "b_gradients"};
  static constexpr fallback on_failure = fallback::zero;
  static constexpr mistake on_wrong_shape = mistake::multiply_vjp_shape;

  using forward = multiply_formula<Rows, Inner, Columns>;
  template <class V, int Height>
  using columns = typename forward::template columns<V, Height>;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, Inner>& a,
                                                           const columns<V, Inner>& b,
                                                           const columns<V, Rows>& d_product,
                                                           matrix<V, Rows, Inner>& d_a,
                                                           columns<V, Inner>& d_b) {
    constexpr int width = forward::width;
    columns<V, Rows> product;
    verdict<V> found = forward::apply(a, b, product);
    found.require(has_finite_entries(product), status::singular);

    for_entries<Rows, Inner>([&](int i, int k) PIVLET_INLINE_LAMBDA {
      d_a(i, k) = sum_products(along_row<width>(d_product, i), along_row<width>(b, k));
    });
    for_entries<Inner, width>([&](int k, int j) PIVLET_INLINE_LAMBDA {
      d_b.elements[k * width + j] =
          sum_products(down_column<Rows>(a, k), down_column<Rows>(d_product, j));
    });
    return found;
  }
};

/// `a` times the pose `b`, whose last row is 0 0 0 1 whether or not it is stored.
template <int Rows, int PoseRows>
struct compose_formula {
  static constexpr const char* names[] = {"a", "b", "products"};
  static constexpr fallback on_failure = fallback::fill;
  static constexpr mistake on_wrong_shape = mistake::compose_shape;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, 4>& a,
                                                           const matrix<V, PoseRows, 4>& b,
                                                           matrix<V, Rows, 4>& product) {
    for_entries<Rows, 4>([&](int i, int j) PIVLET_INLINE_LAMBDA {
      const auto row = along_row<3>(a, i);
      const auto column = down_column<3>(b, j);
      product(i, j) = j == 3 ? sum_products(row, column, a(i, 3)) : sum_products(row, column);
    });
    verdict<V> found;
    found.require(is_of_kind<affine_kind>(b), status::wrong_kind);
    return found;
  }
};

template <int Rows, int PoseRows>
struct compose_vjp_formula {
  static constexpr const char* names[] = {"a", "b", "product_gradients", "a_gradients",
                                          "b_gradients"};
  static constexpr fallback on_failure = fallback::zero;
  static constexpr mistake on_wrong_shape = mistake::compose_shape;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, 4>& a,
                                                           const matrix<V, PoseRows, 4>& b,
                                                           const matrix<V, Rows, 4>& d_product,
                                                           matrix<V, Rows, 4>& d_a,
                                                           matrix<V, PoseRows, 4>& d_b) {
    matrix<V, Rows, 4> product;
    verdict<V> found = compose_formula<Rows, PoseRows>::apply(a, b, product);
    found.require(has_finite_entries(product), status::singular);

    for_entries<Rows, 4>([&](int i, int k) PIVLET_INLINE_LAMBDA {
      d_a(i, k) =
          k == 3 ? d_product(i, 3) : sum_products(along_row<4>(d_product, i), along_row<4>(b, k));
    });
    for_entries<3, 4>([&](int k, int j) PIVLET_INLINE_LAMBDA {
      d_b(k, j) = sum_products(down_column<Rows>(a, k), down_column<Rows>(d_product, j));
    });
    clear_fixed_entries<affine_kind>(d_b);
    return found;
  }
};

template <int Rows, int Columns>
struct transpose_formula {
  static constexpr const char* names[] = {"a", "transposes"};
  static constexpr fallback on_failure = fallback::keep;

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
  static constexpr fallback on_failure = fallback::keep;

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

PIVLET_NAMESPACE_END
