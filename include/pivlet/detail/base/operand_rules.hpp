// Which operands the algebra of operators.hpp takes, and its compile-time messages.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/matrix.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class Value>
inline constexpr bool is_matrix = false;
template <class T, int Rows, int Columns>
inline constexpr bool is_matrix<matrix<T, Rows, Columns>> = true;

template <class Value>
inline constexpr bool is_vector = false;
template <class T, int Size>
inline constexpr bool is_vector<vector<T, Size>> = true;

template <class Value>
inline constexpr bool is_object =
    is_matrix<std::remove_const_t<Value>> || is_vector<std::remove_const_t<Value>>;

template <class Answer>
inline constexpr bool is_result = false;
template <class Value>
inline constexpr bool is_result<result<Value>> = true;

template <class Value>
inline constexpr bool is_scalar = std::is_arithmetic_v<Value> || !std::is_void_v<stored_as<Value>>;

template <class Value>
inline constexpr bool is_ours = is_object<Value> || is_result<std::remove_const_t<Value>>;

/// A wrong operand of ours or a number gets our message. Other types are left to their owners.
template <class A, class B = A>
using if_operands =
    std::enable_if_t<(is_ours<A> && (is_ours<B> || is_scalar<B>)) || (is_scalar<A> && is_ours<B>),
                     int>;

enum class algebra_mistake : std::uint8_t {
  none,
  result,
  number,
  element,
  precision,
  shape,
  product,
  factor,
  cross,
  trace,
  not_vectors,
  const_target
};

/// Whether there is no mistake. If there is one, compilation stops with its message.
template <algebra_mistake Found>
struct accept_algebra {
  static_assert(Found != algebra_mistake::result,
                "pivlet: this operand is a result: test its ok(), and then use its .value");
  static_assert(Found != algebra_mistake::number,
                "pivlet: a number can only multiply or divide a matrix or a vector; to add one to "
                "the diagonal, write number * pivlet::identity<T, N>()");
  static_assert(Found != algebra_mistake::element,
                "pivlet: algebra is in float or double, a complex of those, __half or "
                "__nv_bfloat16; not integers or any other type");
  static_assert(Found != algebra_mistake::precision,
                "pivlet: mixed precisions: both operands must have one element type, so with "
                "floats write 2.0f, not 2.0; nothing is converted silently");
  static_assert(Found != algebra_mistake::shape,
                "pivlet: the operands must have the same rows and columns");
  static_assert(Found != algebra_mistake::product,
                "pivlet: a * b needs a row of b for each column of a; there are also pivlet::dot "
                "and outer for vectors, and compose for 3x4 poses");
  static_assert(Found != algebra_mistake::factor,
                "pivlet: only a number can divide; for a matrix, use pivlet::solve");
  static_assert(Found != algebra_mistake::cross, "pivlet: a cross product takes vectors of 3");
  static_assert(Found != algebra_mistake::trace, "pivlet: a trace takes a square matrix");
  static_assert(Found != algebra_mistake::not_vectors, "pivlet: dot and outer take vectors");
  static_assert(Found != algebra_mistake::const_target,
                "pivlet: the target is const; a block, row, column or segment is a copy, so write "
                "it back with set_block or its like");

  static constexpr bool value = Found == algebra_mistake::none;
};

/// What the rules need to know of an operand. A number has no rows.
template <class Value, bool = is_object<Value>>
struct operand_facts {
  using element = Value;
  static constexpr int rows = 0;
  static constexpr int columns = 0;
};
template <class Value>
struct operand_facts<Value, true> {
  using element = typename Value::value_type;
  static constexpr int rows = Value::rows();
  static constexpr int columns = Value::columns();
};

template <class A, class B>
inline constexpr bool have_one_shape =
    operand_facts<A>::rows == operand_facts<B>::rows&& operand_facts<A>::columns ==
    operand_facts<B>::columns;

/// The first mistake in an operation on two objects, whose own rule about shapes is `otherwise`
/// unless it `holds`.
template <class A, class B>
PIVLET_HOST_DEVICE constexpr algebra_mistake check_objects(
    bool holds = true, algebra_mistake otherwise = algebra_mistake::none) {
  using T = typename operand_facts<A>::element;
  using U = typename operand_facts<B>::element;
  return is_result<A> || is_result<B>                  ? algebra_mistake::result
         : !is_object<A> || !is_object<B>              ? algebra_mistake::number
         : std::is_void_v<stored_as<T>>                ? algebra_mistake::element
         : !std::is_same_v<stored_as<T>, stored_as<U>> ? algebra_mistake::precision
         : holds                                       ? algebra_mistake::none
                                                       : otherwise;
}

template <class A, class B>
PIVLET_HOST_DEVICE constexpr algebra_mistake check_vectors(
    bool holds = true, algebra_mistake otherwise = algebra_mistake::none) {
  constexpr bool are_vectors = is_vector<A> && is_vector<B>;
  return check_objects<A, B>(are_vectors && holds,
                             are_vectors ? otherwise : algebra_mistake::not_vectors);
}

/// A factor is an integer, an element, or a number of the elements' real type.
template <class A, class Factor>
PIVLET_HOST_DEVICE constexpr algebra_mistake check_factor() {
  constexpr algebra_mistake found = is_result<Factor>   ? algebra_mistake::result
                                    : is_object<Factor> ? algebra_mistake::factor
                                                        : check_objects<A, A>();
  if constexpr (found == algebra_mistake::none) {
    using S = stored_as<typename A::value_type>;
    return std::is_integral_v<Factor> || std::is_same_v<stored_as<Factor>, S> ||
                   std::is_same_v<Factor, real_for<S>>
               ? algebra_mistake::none
               : algebra_mistake::precision;
  } else {
    return found;
  }
}

PIVLET_NAMESPACE_END
