// Products of any extents and element type, with a status: by value, on a batch and in a team. An
// overflow is `singular`, and a failure gives NaN, or the `fill_value`.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/products/multiply_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// A matrix times a matrix or a vector, in any element type. `b` has a row for each column of `a`,
/// which is at most 64x64; for 3x4 poses there is `compose`.
///
///     auto [step, status] = pivlet::multiply(jacobian, velocity);
template <class A, class B, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto multiply(const A& a, const B& b, Options... options) {
  return detail::call_by_value<detail::multiply_operation,
                               typename detail::product_result<A, B>::type>(a, b, options...);
}

/// The same for each matrix of `a`, up to 512x512, with static or run-time extents. `products` may
/// be exactly `a` or `b`.
///
///     pivlet::multiply(pivlet::gpu{stream}, a, b, products, statuses).throw_if_failed();
template <class Where, class A, class B, class Products, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error multiply(Where where, const A& a, const B& b, const Products& products,
               const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::multiply_operation>(where, a, b, products, statuses,
                                                           options...);
}

/// The same for one product, by a `team` inside a kernel.
template <class Team, class A, class B, class Products, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status multiply(const Team& members, A&& a, B&& b,
                                                          Products&& products, Options... options) {
  return detail::team_caller<Team>::template call<detail::multiply_operation>(members, a, b,
                                                                              products, options...);
}

/// c + a b, with the shapes of `multiply`. The output may be exactly `c`.
///
///     pivlet::multiply_add(gpu, j.transposed(), j, h, h, statuses).throw_if_failed();
template <class A, class B, class C, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<C> multiply_add(const A& a, const B& b, const C& c,
                                                        Options... options) {
  return detail::call_by_value<detail::multiply_add_operation, result<C>>(a, b, c, options...);
}

template <class Where, class A, class B, class C, class Sums,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error multiply_add(Where where, const A& a, const B& b, const C& c, const Sums& sums,
                   const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::multiply_add_operation>(where, a, b, c, sums, statuses,
                                                               options...);
}

template <class Team, class A, class B, class C, class Sums, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status multiply_add(const Team& members, A&& a, B&& b,
                                                              C&& c, Sums&& sums,
                                                              Options... options) {
  return detail::team_caller<Team>::template call<detail::multiply_add_operation>(members, a, b, c,
                                                                                  sums, options...);
}

/// c - a b, likewise.
///
///     auto status = pivlet::multiply_subtract(team, y[i], w.transposed()[i], schur, schur);
template <class A, class B, class C, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<C> multiply_subtract(const A& a, const B& b, const C& c,
                                                             Options... options) {
  return detail::call_by_value<detail::multiply_subtract_operation, result<C>>(a, b, c, options...);
}

template <class Where, class A, class B, class C, class Differences,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error multiply_subtract(Where where, const A& a, const B& b, const C& c,
                        const Differences& differences, const Statuses& statuses = {},
                        Options... options) {
  return detail::call_on_batch<detail::multiply_subtract_operation>(where, a, b, c, differences,
                                                                    statuses, options...);
}

template <class Team, class A, class B, class C, class Differences, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status multiply_subtract(const Team& members, A&& a,
                                                                   B&& b, C&& c,
                                                                   Differences&& differences,
                                                                   Options... options) {
  return detail::team_caller<Team>::template call<detail::multiply_subtract_operation>(
      members, a, b, c, differences, options...);
}

PIVLET_API_END
