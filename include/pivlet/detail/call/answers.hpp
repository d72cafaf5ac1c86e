// What calls by value return.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/value_list.hpp"
#include "pivlet/detail/call/type_facts.hpp"
#include "pivlet/results.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class First, class Second = void, class Third = void>
struct result_choice {
  using type =
      std::conditional_t<std::is_void_v<Second>, result<First>, results<First, Second, Third>>;
};
/// `result` for one output, and `results` for two or three.
template <class... Outputs>
using result_for = typename result_choice<Outputs...>::type;

/// Member `Index` of an aggregate that has `Count`.
template <std::size_t Index, int Count, class Aggregate>
PIVLET_HOST_DEVICE PIVLET_INLINE auto& member_at(Aggregate& whole) {
  if constexpr (Count == 2) {
    auto& [a, b] = whole;
    return argument_at<Index>(a, b);
  } else if constexpr (Count == 3) {
    auto& [a, b, c] = whole;
    return argument_at<Index>(a, b, c);
  } else if constexpr (Count == 4) {
    auto& [a, b, c, d] = whole;
    return argument_at<Index>(a, b, c, d);
  } else {
    auto& [a, b, c, d, e] = whole;
    return argument_at<Index>(a, b, c, d, e);
  }
}

/// Output `Index` of `Count`. An answer is any struct of the outputs and then a `status`, or a
/// `result` whose value is a struct of the outputs.
template <std::size_t Index, int Count, class Answer>
PIVLET_HOST_DEVICE PIVLET_INLINE auto& output_at(Answer& answer) {
  if constexpr (is_result<Answer> && Count > 1) {
    return member_at<Index, Count>(answer.value);
  } else {
    return member_at<Index, Count + 1>(answer);
  }
}

/// The real type of a call on `A`: double for double or complex double, and otherwise float.
template <class A>
using real_of = decltype(signed_log<element_of<A>>::log_magnitude);

template <class A>
using factors_of = lu_factors<element_of<A>, (static_rows<A> > 0 ? static_rows<A> : 1)>;

// The two inputs that `lu_factors` holds. Any other type gives a stand-in, so that the static
// checks refuse the call with our own message.
template <class T, int Order>
PIVLET_HOST_DEVICE const matrix<T, Order, Order>& lu_part(const lu_factors<T, Order>& factors) {
  return factors.lu;
}
template <class T, int Order>
PIVLET_HOST_DEVICE const vector<int, Order>& pivots_part(const lu_factors<T, Order>& factors) {
  return factors.pivots;
}
template <class Other>
PIVLET_HOST_DEVICE std::conditional_t<is_result<Other>, result<int>, int> lu_part(
    const Other& /*other*/) {
  return {};
}
template <class Other>
PIVLET_HOST_DEVICE int pivots_part(const Other& /*other*/) {
  return 0;
}

PIVLET_NAMESPACE_END
