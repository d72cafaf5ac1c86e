// What the operations that are built on orthogonal transformations share.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/call/answers.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/kernel/decomposition.hpp"
#include "pivlet/detail/orthogonal/projection.hpp"
#include "pivlet/detail/orthogonal/scaling.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct decomposition_defaults : operation_defaults {
  static constexpr unsigned options = option::fill | option::of_workspaces;
  static constexpr mistake on_wrong_value = mistake::not_a_geometry_value;
  static constexpr mistake on_wrong_shape = mistake::decomposition_shape;
  static constexpr mistake on_other_element = mistake::narrow_element;
  static constexpr bool is_decomposition = true;
  static constexpr int register_bytes = 256;
  static constexpr bool decides = true;

  template <class Call>
  using kernels = decomposition_kernels<Call>;

  PIVLET_HOST_DEVICE static constexpr int useful_threads(extents shape) {
    return (shape.m == 0 ? shape.n : least(shape.m, shape.n)) * orthogonal::blocks_in(shape.size());
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& /*context*/, int decided) {
    return static_cast<status>(decided);
  }
};

struct decomposition_gradient_defaults : decomposition_defaults {
  static constexpr unsigned options = option::of_workspaces;
  static constexpr bool is_gradient = true;
  static constexpr int register_bytes = 144;  // They hold several matrices.
};

/// Stands for a team's context, where only its types matter.
template <class S>
using sizing_context = team_context<S, solo_team>;

/// The types of the results of a call by value on `A`. They are valid even after a mistake, so that
/// the user sees only our message.
template <class A>
struct parts_of {
  using element = element_of<A>;
  static constexpr int m = most(static_rows<A>, 1);
  static constexpr int n = most(static_columns<A>, 1);
  static constexpr int shorter = least(m, n);
  /// Of a symmetric matrix, which may be packed.
  static constexpr int order = is_vector<A> ? most(order_of_packed(m), 1) : m;
};

PIVLET_NAMESPACE_END

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

using rectangle = shape::matrix<dim::m, dim::n>;

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_number(R value) {
  return is_smaller(value, R(infinity<scalar_of<R>>()));
}

/// From the largest entries of the input and of the results.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE verdict<R> judge_range(
    R input, R output, mask_of<R> has_converged = mask_of<R>(true)) {
  verdict<R> found;
  found.require(is_number(input), status::non_finite);
  found.require(has_converged, status::not_converged);
  found.require(is_number(output), status::singular);
  found.require(
      either(is_zero(input), !is_smaller(input, R(+real_traits<scalar_of<R>>::smallest_normal))),
      status::ill_conditioned);
  return found;
}

/// A gradient's status. Its results are kept unless they or the inputs are not finite.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE verdict<R> judge_gradient(R input, R output,
                                                           mask_of<R> is_determined) {
  verdict<R> found;
  found.require(is_number(input), status::non_finite);
  found.require(is_number(output), status::singular);
  found.require(is_determined, status::ill_conditioned);
  return found;
}

/// The largest part of any of the matrices' `entry(i, j)`, or NaN if any is. Also a `sync`.
template <class Context, class... Entry>
PIVLET_HOST_DEVICE PIVLET_INLINE typename Context::real largest_among(const Context& context,
                                                                      int rows, int columns,
                                                                      Entry... entry) {
  running_largest<typename Context::real> largest;
  const auto add = [&](auto each) PIVLET_INLINE_LAMBDA {
    context.for_each_entry(rows, columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      largest.add(exact_size(each(i, j)));
    });
  };
  (add(entry), ...);
  return context.largest_of(largest.value());
}

/// The largest `exponent(k)`, or 0 if they are all those of zeros.
template <class Exponent>
PIVLET_HOST_DEVICE int largest_exponent(int count, Exponent exponent) {
  int found = no_exponent;
  PIVLET_ROLLED
  for (int k = 0; k < count; ++k) found = most(found, exponent(k));
  return is_no_exponent(found) ? 0 : found;
}

/// A matrix whose entries are computed when they are wanted.
template <class Entry>
struct computed_matrix {
  Entry entry;

  PIVLET_HOST_DEVICE PIVLET_INLINE auto get(int i, int j) const { return entry(i, j); }
};

/// The entries of a view, as a function.
template <class View>
PIVLET_HOST_DEVICE PIVLET_INLINE auto entries_of(View view) {
  return [view](int i, int j = 0) PIVLET_INLINE_LAMBDA { return view.get(i, j); };
}

template <class Entry>
PIVLET_HOST_DEVICE PIVLET_INLINE auto adjoint_of(Entry entry) {
  return [entry](int i, int j) PIVLET_INLINE_LAMBDA { return conjugate(entry(j, i)); };
}

/// Calls `take(i, j, sum)` with each entry of a product. Ends with a `sync`.
template <class Context, class Left, class Right, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_product(const Context& context, int rows, int columns,
                                                   int depth, Left left, Right right, Take take) {
  using V = typename Context::value;
  if constexpr (Context::is_team) {
    context.for_each_entry(rows, columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      V sum = constant<V>(0);
      context.repeat(0, depth, [&](int k) PIVLET_INLINE_LAMBDA {
        sum = add_product(left(i, k), right(k, j), sum);
      });
      take(i, j, opaque(sum));
    });
    context.sync();
  } else {
    fold_in_tiles(
        context, computed_matrix<Left>{left}, computed_matrix<Right>{right}, rows, columns, depth,
        [](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); },
        [](V sum, V a, V b) PIVLET_INLINE_LAMBDA { return add_product(a, b, sum); },
        [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA { take(i, j, opaque(sum)); });
  }
}

/// A `take` that fills an array.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE auto into(array_view<V> target) {
  return [target](int i, int j, V value) PIVLET_INLINE_LAMBDA { target(i, j) = value; };
}

/// Copies both triangles of a symmetric operand. Ends with a `sync`.
template <class Context, class Array>
PIVLET_HOST_DEVICE PIVLET_INLINE void load_hermitian(const Context& context, int position,
                                                     Array& values) {
  if constexpr (Context::is_team) {
    context.hermitian(position).copy_to(context.members(), values);
    context.sync();
  } else {
    context.read_hermitian(position, values);
  }
}

/// Stores the gradient of a symmetric operand, from its lower triangle. In packed storage, an entry
/// off the diagonal stands for two, and gets their sum.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void write_hermitian_gradient(const Context& context, int position,
                                                               typename Context::mask wanted,
                                                               array_view<V> lower) {
  const auto share = constant<part_of<V>>(context.options().has(option::packed) ? 2 : 1);
  context.template write<shape::symmetric>(
      position, wanted, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        return i == j ? from_real<V>(real_part(lower(i, i)))
                      : (i > j ? lower(i, j) : conjugate(lower(j, i))) * share;
      });
}

PIVLET_NAMESPACE_END
