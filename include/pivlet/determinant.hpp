// Determinants. docs/reference/options.md lists the options.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/lu/determinant_operation.hpp"
#include "pivlet/view.hpp"

PIVLET_API_BEGIN

/// The determinant of one `matrix`. `ok` says that its relative error is small, so a matrix that
/// is singular never is; for a plain 0, use `unchecked`. One that overflows is `singular`.
///
///     auto [volume, status] = pivlet::determinant(edges);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<detail::element_of<A>> determinant(const A& a,
                                                                           Options... options) {
  return detail::call_by_value<detail::determinant_operation, result<detail::element_of<A>>>(
      a, options...);
}

/// The determinant of each matrix of `a`, into the array view `determinants`.
///
///     auto volumes = pivlet::device_array(volume_pointer, count);
///     pivlet::determinant(pivlet::gpu{stream}, a, volumes, statuses).throw_if_failed();
template <class Where, class A, class Determinants, class Statuses = detail::missing_statuses,
          class... Options, detail::if_backend<Where> = 0>
error determinant(Where where, const A& a, const Determinants& determinants,
                  const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::determinant_operation>(where, a, determinants, statuses,
                                                              options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::determinant(team, a[i], determinants(i));
template <class Team, class A, class Determinants, class... Options, detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status determinant(const Team& members, A&& a,
                                                             Determinants&& determinants,
                                                             Options... options) {
  return detail::team_caller<Team>::template call<detail::determinant_operation>(
      members, a, determinants, options...);
}

/// The determinant of one `matrix` as `sign * exp(log_magnitude)`, which cannot overflow.
///
///     auto [logarithm, status] = pivlet::slogdet(covariance);
template <class A, class... Options, detail::if_value<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE result<signed_log<detail::element_of<A>>> slogdet(
    const A& a, Options... options) {
  return detail::call_by_value<detail::slogdet_operation,
                               result<signed_log<detail::element_of<A>>>>(a, options...);
}

/// The same for each matrix of `a`, into two array views. `log_magnitudes` are real.
///
///     pivlet::slogdet(pivlet::gpu{stream}, a, signs, logarithms, statuses).throw_if_failed();
template <class Where, class A, class Signs, class LogMagnitudes,
          class Statuses = detail::missing_statuses, class... Options,
          detail::if_backend<Where> = 0>
error slogdet(Where where, const A& a, const Signs& signs, const LogMagnitudes& log_magnitudes,
              const Statuses& statuses = {}, Options... options) {
  return detail::call_on_batch<detail::slogdet_operation>(where, a, signs, log_magnitudes, statuses,
                                                          options...);
}

/// The same for one matrix, by a `team` inside a kernel.
///
///     auto status = pivlet::slogdet(team, a[i], signs(i), log_magnitudes(i));
template <class Team, class A, class Signs, class LogMagnitudes, class... Options,
          detail::if_team<Team> = 0>
[[nodiscard]] PIVLET_DEVICE PIVLET_INLINE status slogdet(const Team& members, A&& a, Signs&& signs,
                                                         LogMagnitudes&& log_magnitudes,
                                                         Options... options) {
  return detail::team_caller<Team>::template call<detail::slogdet_operation>(
      members, a, signs, log_magnitudes, options...);
}

PIVLET_API_END
