// The inverse and the log-determinant of a small real matrix, from L D L^T in registers.
//
// The drift t of cholesky/ldl_certificate.hpp bounds the errors of both: that of x_ij by
// t / (1 - t) times sqrt(x_ii x_jj), and that of the logarithm by t / (1 - t). Inverting L and
// multiplying add under 2n + 2 roundings for each unit of the trace, which its margin covers.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/cholesky/ldl_factors.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

template <class Context>
inline constexpr bool has_unrolled_factors =
    !Context::is_team && !is_subwarp<Context> && Context::is_unrolled &&
    is_real<typename Context::stored>;

template <class Context, bool Checked>
struct unrolled_factors {
  using R = typename Context::real;
  using order = fixed_extent<Context::capacity>;

  thread::ldl_factors<R, order, Checked> ldl;
  local_matrix<R, order, order> a;

  PIVLET_HOST_DEVICE PIVLET_INLINE unrolled_factors(const Context& context, int position)
      : a({}, {}) {
    context.read_hermitian(position, a);
    ldl.compute(a);
  }

  /// `inverse_diagonal(i)` is not used if the call is unchecked.
  template <class Diagonal>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_accepted(
      [[maybe_unused]] const Context& context, [[maybe_unused]] Diagonal inverse_diagonal) const {
    if constexpr (Checked) {
      definiteness<R> found;
      for_each_of<order::capacity>([&](int i) PIVLET_INLINE_LAMBDA {
        found.add_row(a(i, i), ldl.pivot(i), inverse_diagonal(i));
      });
      constexpr double largest_drift = acceptance::largest_error / (1 + acceptance::largest_error);
      const mask_of<R> certified =
          both(found.is_in_range,
               acceptance::is_nonsingular(
                   found.trace * R(definiteness<R>::drift_per_trace(order{})), largest_drift));
      if (!context.options().has(option::of_damping)) return certified;
      return both(certified, !magnifies_flushing(context.damping()));
    } else {
      return ldl.has_positive_pivots(order{});
    }
  }
};

PIVLET_NAMESPACE_END
