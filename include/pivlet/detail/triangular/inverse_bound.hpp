// Finds the z >= |M^-1| 1 and the drift of triangular/acceptance.hpp, in any context, from the LU
// or Cholesky factors of a well scaled matrix.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// What factors are for, which decides their tests. A solve checks its own result; factors that are
/// kept must be good for any later solve; and a determinant adds up the errors of all its pivots.
enum class factor_use : std::uint8_t { solving, keeping, determinant };

template <class R>
struct inverse_bound {
  R size;  // The largest entry of z.
  R drift;
  /// Over 1 - drift, this bounds the determinant's relative error, if no entry of L exceeds 1. It
  /// is the trace of z c^T >= |M^-1| |E|, where c_j bounds the entries in column j of |E|.
  R determinant_error;
};

/// Scratch memory for `inverse_bounds`, and for a step that needs `afterwards` beside it.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size inverse_bound_scratch(scratch_shapes shapes,
                                                                scratch_size afterwards = {}) {
  return shapes.column<part_of<V>>(3) + afterwards;
}

/// Scratch memory for `squares` matrices, and for a computed inverse at the orders that use one.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size with_inverse(scratch_shapes shapes, std::size_t squares) {
  const scratch_shapes proven{shapes.rows, least(shapes.order, acceptance::largest_proven_order),
                              shapes.rhs_count};
  return {0, most(squares * shapes.square<V>().wide, (squares + 1) * proven.square<V>().wide)};
}

/// Errors in the factors besides the elimination's roundings, such as those of storing them.
template <class R>
struct extra_errors {
  scalar_of<R> relative;
  R absolute;  // Summed along a row of the matrix.
};

/// The two ways to find z. `V` is the factors' type, which may be narrower than the context's.
template <factor_use Use, class Context, class V>
class inverse_bounds {
  using R = part_of<V>;

 public:
  column_of<Context, R> z;
  column_of<Context, R> terms;  // |L| |U| z.

  /// What holds before any bound is found.
  PIVLET_HOST_DEVICE PIVLET_INLINE static inverse_bound<R> none() {
    return {constant<R>(0), constant<R>(1), constant<R>(1)};
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE inverse_bounds(Context& context, triangles<array_view<V>> system,
                                                  extra_errors<R> extra)
      : z(context.template column<R>()),
        terms(context.template column<R>()),
        growth_(context.template column<R>()),
        context_(context),
        system_(system),
        extra_(extra) {}

  /// In O(n^2) operations.
  PIVLET_HOST_DEVICE PIVLET_INLINE inverse_bound<R> by_magnitudes() {
    if constexpr (Context::is_team) {
      if (acceptance::is_large(context_) && is_too_dense_to_bound(context_, system_)) return none();
    }
    fill(context_, z.view(), 1);
    substitute_magnitudes(context_, system_, z.view());
    return measure(acceptance::elimination_error<V>(context_.order()));
  }

  /// After z is set to the row sums of the computed inverse's magnitudes. Its residual may be small
  /// on either side.
  PIVLET_HOST_DEVICE PIVLET_INLINE inverse_bound<R> by_inverse() {
    return measure(acceptance::solve_error<V>(context_.order()));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE inverse_bound<R> measure(scalar_of<R> error) {
    multiply_magnitudes(context_, system_, z.view(), growth_.view(), terms.view());
    const R size = largest_entry(context_, z.view());
    const R lost = size * extra_.absolute;
    R trace = constant<R>(1);
    if constexpr (Use == factor_use::determinant) {
      trace = lost * constant<R>(context_.order()) +
              sum_over_rows(context_, [&](int m) PIVLET_INLINE_LAMBDA {
                return R(acceptance::elimination_error<V>(row_of(context_, m))) * growth_(m);
              });
    }
    return {size,
            multiply_add(R(error + extra_.relative), largest_entry(context_, terms.view()), lost),
            trace};
  }

  column_of<Context, R> growth_;  // |U| z.
  const Context& context_;
  triangles<array_view<V>> system_;
  extra_errors<R> extra_;
};

PIVLET_NAMESPACE_END
