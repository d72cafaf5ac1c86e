// The values with several parts that calls on one matrix return.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/matrix.hpp"
#include "pivlet/status.hpp"

namespace pivlet {

/// PA = LU, as LAPACK's `getrf` leaves it: U on and above the diagonal, and below it L, less its
/// diagonal of ones. Step k exchanged rows k and `pivots[k] - 1`.
template <class T, int Order>
struct lu_factors {
  matrix<T, Order, Order> lu;
  vector<int, Order> pivots;
};

/// The number `sign * exp(log_magnitude)`. A complex sign has modulus 1.
template <class T>
struct signed_log {
  T sign;
  std::conditional_t<std::is_same_v<detail::part_of<detail::stored_as<T>>, double>, double, float>
      log_magnitude;
};

/// What a call with two or three outputs returns.
///
///     auto [a_gradient, b_gradient, status] = pivlet::solve_vjp(a, b, x_gradient);
template <class First, class Second, class Third = void>
struct [[nodiscard]] results {
  First first;
  Second second;
  Third third;
  pivlet::status status;

  PIVLET_HOST_DEVICE constexpr bool ok() const { return status == pivlet::status::ok; }
};

template <class First, class Second>
struct [[nodiscard]] results<First, Second, void> {
  First first;
  Second second;
  pivlet::status status;

  PIVLET_HOST_DEVICE constexpr bool ok() const { return status == pivlet::status::ok; }
};

}  // namespace pivlet
