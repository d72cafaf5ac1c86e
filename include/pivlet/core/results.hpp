// The values with several parts that calls on one matrix return.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/matrix.hpp"
#include "pivlet/core/type_facts.hpp"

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
  std::conditional_t<(detail::kind_of<T> >= detail::element_kind::float64), double, float>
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
};

template <class First, class Second>
struct [[nodiscard]] results<First, Second, void> {
  First first;
  Second second;
  pivlet::status status;
};

namespace PIVLET_DETAIL {

template <class First, class Second = void, class Third = void>
struct result_choice {
  using type =
      std::conditional_t<std::is_void_v<Second>, result<First>, results<First, Second, Third>>;
};
template <class... Outputs>
using result_for = typename result_choice<Outputs...>::type;

template <class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE result<Value> flattened(const result<Value>& answer) {
  return answer;
}
template <class A, class B>
PIVLET_HOST_DEVICE PIVLET_INLINE results<A, B> flattened(const result<results<A, B>>& answer) {
  return {answer.value.first, answer.value.second, answer.status};
}

template <class A>
using real_of = decltype(signed_log<element_of<A>>::log_magnitude);

template <class A>
using factors_of = lu_factors<element_of<A>, (static_rows<A> > 0 ? static_rows<A> : 1)>;

// Anything but factors becomes an argument that the static checks refuse.
template <class T, int Order>
PIVLET_HOST_DEVICE const matrix<T, Order, Order>& lu_part(const lu_factors<T, Order>& factors) {
  return factors.lu;
}
template <class T, int Order>
PIVLET_HOST_DEVICE const vector<int, Order>& pivots_part(const lu_factors<T, Order>& factors) {
  return factors.pivots;
}
template <class Other>
PIVLET_HOST_DEVICE int lu_part(const Other& /*other*/) {
  return 0;
}
template <class Other>
PIVLET_HOST_DEVICE int pivots_part(const Other& /*other*/) {
  return 0;
}

}  // namespace PIVLET_DETAIL
}  // namespace pivlet
