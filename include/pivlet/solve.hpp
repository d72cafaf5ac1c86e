// Linear systems of order 1 to 32, in float or double.
#pragma once

#include <type_traits>

#include "pivlet/core/make_view.hpp"
#include "pivlet/core/matrix.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/operations/batch.hpp"
#include "pivlet/operations/by_value.hpp"
#include "pivlet/operations/solve.hpp"

namespace pivlet {

/// Solves `a x = b` by LU with partial pivoting, on the host or in any kernel. `a` is a square
/// `matrix`; `b` is a `vector`, or a `matrix` with a right-hand side in each column, and x has
/// the same type. Up to order 8 the work stays in registers.
///
///     auto [x, status] = pivlet::solve(jacobian, residual);
///
/// Options: `unchecked`, `fill_failed_with(value)`.
template <class A, class B, class... Options, std::enable_if_t<!detail::is_backend<A>, int> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<B> solve(const A& a, const B& b, Options... options) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  using T = element_of<A>;
  using operation = solve_operation<T, wants_checks<Options...>, columns_of<B>>;
  constexpr mistake found =
      first_of<require<is_matrix<A> && (is_matrix<B> || is_vector<B>), mistake::not_a_value>,
               check_elements<T, element_of<B>>, check_extents<A, rows_of<B>>,
               check_order<operation, rows_of<A>>, check_options<T, Options...>>;
  if constexpr (accept<found>::value) {
    return run_by_value<operation, B>(typename operation::inputs{}, chosen_fill<T>(options...), a,
                                      b);
  } else {
    return {b, status::ok};  // Never compiled: `accept` has stopped the build.
  }
}

/// Solves `a[i] x[i] = b[i]` for a view of matrices and two views of vectors, on `cpu{threads}` or
/// `gpu{stream}`. `x` may be exactly `b`. `statuses` is an array view of `status`, or
/// `ignore_status`.
///
///     auto a = pivlet::device_matrices(a_pointer, count, n, n, pivlet::column_major);
///     auto b = pivlet::device_vectors(b_pointer, count, n);
///     auto statuses = pivlet::device_array(status_pointer, count);
///     pivlet::solve(pivlet::gpu{stream}, a, b, b, statuses).throw_if_failed();
///
/// Options: `unchecked`, `fill_failed_with(value)`.
template <class Where, class A, class B, class X, class Statuses = detail::missing_statuses,
          class... Options, std::enable_if_t<detail::is_backend<Where>, int> = 0>
error solve(Where where, const A& a, const B& b, const X& x, const Statuses& statuses = {},
            Options... options) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  using T = element_of<A>;
  using operation = solve_operation<T, wants_checks<Options...>>;
  constexpr int order = known_extent<rows_of<A>, columns_of<A>, rows_of<B>, rows_of<X>>;
  constexpr mistake found =
      first_of<check_views<Where, Statuses, X, A, B>,
               require<rank_of<A> == 3 && rank_of<B> == 2 && rank_of<X> == 2, mistake::wrong_rank>,
               check_extents<A, rows_of<B>, rows_of<X>>, check_order<operation, order>,
               check_options<T, Options...>>;
  if constexpr (accept<found>::value) {
    return run_batch<operation, order>(where, chosen_fill<T>(options...), statuses, named{"x", x},
                                       named{"a", a}, named{"b", b});
  } else {
    return {};
  }
}

}  // namespace pivlet
