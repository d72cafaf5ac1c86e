// The loops and the arithmetic on elements behind operators.hpp.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/operand_rules.hpp"
#include "pivlet/matrix.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// An element as it is computed with. A caller's type is never operated on.
template <class T>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto computed(const T& element) {
  if constexpr (std::is_arithmetic_v<T>) {
    return element;
  } else {
    return load(reinterpret_cast<const stored_as<T>*>(&element));
  }
}

template <class T, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr T element_from(V value) {
  if constexpr (is_real<T>) {
    return value;
  } else {
    T element;
    store(reinterpret_cast<stored_as<T>*>(&element), value);
    return element;
  }
}

/// A factor of an `A`, as it is computed with.
template <class A, class Factor>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto computed_factor(const Factor& factor) {
  if constexpr (std::is_integral_v<Factor>) {
    return static_cast<real_for<stored_as<typename A::value_type>>>(factor);
  } else {
    return computed(factor);
  }
}

/// The object whose element k, in the order of storage, is `value_at(k)`.
template <class Object, class ValueAt>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr Object tabulated(ValueAt value_at) {
  Object made{};
  PIVLET_UNROLL_IF(Object::size() <= most_unrolled_elements)
  for (int k = 0; k < Object::size(); ++k)
    made.elements[k] = element_from<typename Object::value_type>(value_at(k));
  return made;
}

/// Ends a compound assignment.
template <class Target, class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr Target& assigned(Target& target,
                                                            [[maybe_unused]] const Value& value) {
  constexpr algebra_mistake found = std::is_const_v<Target>         ? algebra_mistake::const_target
                                    : have_one_shape<Target, Value> ? algebra_mistake::none
                                                                    : algebra_mistake::shape;
  if constexpr (accept_algebra<found>::value && std::is_same_v<Target, Value>) {
    target = value;
  } else if constexpr (found == algebra_mistake::none && is_object<Value>) {
    copy_block<Value::size(), 1>(target.elements, 1, value.elements, 1);
  }
  return target;
}

/// Real sums are plain, so that the compiler fuses and schedules them as it would a user's.
template <int Count, class Term>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto sum_of(Term term) {
  auto sum = term(0);
  PIVLET_UNROLL_IF(Count <= most_unrolled_elements)
  for (int k = 1; k < Count; ++k) sum = sum + term(k);
  return sum;
}

/// The sum of `left(k) right(k)`.
template <int Count, class Left, class Right>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto sum_of_terms(Left left, Right right) {
  auto sum = left(0) * right(0);
  PIVLET_UNROLL_IF(Count <= most_unrolled_elements)
  for (int k = 1; k < Count; ++k) {
    if constexpr (is_complex<decltype(sum)>) {
      sum = multiply_subtract(-left(k), right(k), sum);
    } else {
      sum += left(k) * right(k);
    }
  }
  return sum;
}

template <class A, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R sum_of_squares(const A& a, R scale) {
  R sum = 0;
  PIVLET_UNROLL_IF(A::size() <= most_unrolled_elements)
  for (int k = 0; k < A::size(); ++k)
    sum = add_squared_modulus(opaque(computed(a.elements[k]) * scale), sum);
  return sum;
}

/// Sums the plain squares, and only if that leaves the range, scaled ones (Blue, "A portable
/// Fortran program to find the Euclidean norm of a vector", 1978).
template <class A, class R = real_for<stored_as<typename A::value_type>>>
PIVLET_HOST_DEVICE PIVLET_INLINE R norm_of_object(const A& a) {
  const R plain = sum_of_squares(a, R{1});
  const bool is_tiny = is_smaller(plain, R{real_traits<R>::smallest_safe} * A::size());
  if (!PIVLET_UNLIKELY(is_tiny || !is_finite(plain))) return square_root(plain);
  constexpr auto lift = static_cast<R>(sizeof(R) == 4 ? 0x1p100 : 0x1p600);
  constexpr auto shrink = static_cast<R>(sizeof(R) == 4 ? 0x1p-80 : 0x1p-600);
  return opaque(square_root(sum_of_squares(a, is_tiny ? lift : shrink))) *
         (is_tiny ? 1 / lift : 1 / shrink);
}

PIVLET_NAMESPACE_END
