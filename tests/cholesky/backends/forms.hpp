// Calls an operation by its number at any scope, and links the forms that a backend compiles.
#pragma once

#include <type_traits>
#include <utility>

#include "cholesky/support/call.hpp"
#include "pivlet/cholesky.hpp"

namespace pivlet_test::cholesky {

template <class T>
using real_of = decltype(pivlet::signed_log<T>::log_magnitude);

template <class... Values>
constexpr unsigned set_of(Values... values) {
  return (0U | ... | (1U << static_cast<int>(values)));
}

inline constexpr unsigned every_operation = ~0U;
inline constexpr unsigned every_variant = ~0U;
inline constexpr unsigned checked_variants = ~set_of(variant::unchecked);
inline constexpr unsigned plain_variant = set_of(variant::plain);

// A batch call is for the host alone, and a team's for the device.
#define PIVLET_TEST_CALL_OPERATION(Op, ...)                  \
  if constexpr ((Op) == operation::factor) {                 \
    return pivlet::cholesky(__VA_ARGS__);                    \
  } else if constexpr ((Op) == operation::factor_solve) {    \
    return pivlet::cholesky_solve(__VA_ARGS__);              \
  } else if constexpr ((Op) == operation::solve) {           \
    return pivlet::solve_positive_definite(__VA_ARGS__);     \
  } else if constexpr ((Op) == operation::inverse) {         \
    return pivlet::inverse_positive_definite(__VA_ARGS__);   \
  } else if constexpr ((Op) == operation::logdet) {          \
    return pivlet::logdet_positive_definite(__VA_ARGS__);    \
  } else {                                                   \
    return pivlet::solve_positive_definite_vjp(__VA_ARGS__); \
  }

PIVLET_HOST_DEVICE inline pivlet::triangle triangle_of(const call& c) {
  return c.is_upper ? pivlet::triangle::upper : pivlet::triangle::lower;
}

template <class T>
PIVLET_HOST_DEVICE T& element_of(const operand& o, int64_t index, int row = 0, int column = 0) {
  return static_cast<T*>(o.data)[index * o.step.batch + row * o.step.row + column * o.step.column];
}

/// `Runner::run<Op, Options, IsPacked>` takes a call.
template <class Runner, unsigned Operations, unsigned Variants, int... Form>
void link_forms(backend& where, std::integer_sequence<int, Form...> /*forms*/) {
  const auto link_one = [&]([[maybe_unused]] auto number) {
    constexpr auto op = static_cast<operation>(decltype(number)::value / 12);
    constexpr auto options = static_cast<variant>(decltype(number)::value / 2 % 6);
    [[maybe_unused]] constexpr bool is_packed = decltype(number)::value % 2 != 0;
    if constexpr ((Operations & set_of(op)) != 0 && (Variants & set_of(options)) != 0 &&
                  takes(op, options)) {
      where.entry_points.push_back(
          {{op, options, is_packed}, &Runner::template run<op, options, is_packed>});
    }
  };
  (link_one(std::integral_constant<int, Form>{}), ...);
}

/// Gradients are only for float and double.
template <class Runner, unsigned Operations, unsigned Variants>
void link_backend(backend where) {
  constexpr unsigned refused =
      std::is_floating_point_v<typename Runner::element> ? 0 : set_of(operation::gradient);
  link_forms<Runner, Operations & ~refused, Variants>(where, std::make_integer_sequence<int, 72>{});
#ifdef PIVLET_TEST_FAST_MATH  // nvcc has no macro of its own for it.
  where.is_fast_math = true;
#endif
  linked_backends().push_back(std::move(where));
}

}  // namespace pivlet_test::cholesky
