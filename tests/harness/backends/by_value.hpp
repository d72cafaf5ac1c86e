// Runs one item of a call by value, on the host or in a kernel.
#pragma once

#include "harness/backends/options.hpp"

namespace pivlet_test {

template <class Form, int Index>
PIVLET_HOST_DEVICE auto load_operand(const call& c, int64_t item) {
  using at = typename Form::template operand_at<Index>;
  using T = typename at::template type<>;
  if constexpr (at::rank == 1) {
    return element_at<T>(c.operands[Index], item);
  } else {
    std::conditional_t<at::rank == 2, pivlet::vector<T, at::rows>,
                       pivlet::matrix<T, at::rows, at::columns>>
        loaded{};
    for (int k = 0; k < at::rows * at::columns; ++k)
      loaded.data()[k] = element_at<T>(c.operands[Index], item, k / at::columns, k % at::columns);
    return loaded;
  }
}

// Each `store` writes a value to the outputs from `to` on.

template <class T>
PIVLET_HOST_DEVICE void store(const T& value, const operand* to, int64_t item) {
  element_at<T>(*to, item) = value;
}
template <class T, int Size>
PIVLET_HOST_DEVICE void store(const pivlet::vector<T, Size>& value, const operand* to,
                              int64_t item) {
  for (int k = 0; k < Size; ++k) element_at<T>(*to, item, k) = value.data()[k];
}
template <class T, int Rows, int Columns>
PIVLET_HOST_DEVICE void store(const pivlet::matrix<T, Rows, Columns>& value, const operand* to,
                              int64_t item) {
  for (int k = 0; k < Rows * Columns; ++k)
    element_at<T>(*to, item, k / Columns, k % Columns) = value.data()[k];
}
template <class T, int N>
PIVLET_HOST_DEVICE void store(const pivlet::lu_factors<T, N>& value, const operand* to,
                              int64_t item) {
  store(value.lu, to, item);
  store(value.pivots, to + 1, item);
}
template <class T>
PIVLET_HOST_DEVICE void store(const pivlet::signed_log<T>& value, const operand* to, int64_t item) {
  store(value.sign, to, item);
  store(value.log_magnitude, to + 1, item);
}
template <class Value>
PIVLET_HOST_DEVICE void store(const pivlet::result<Value>& found, const operand* to, int64_t item) {
  store(found.value, to, item);
}
template <class First, class Second>
PIVLET_HOST_DEVICE void store(const pivlet::results<First, Second>& found, const operand* to,
                              int64_t item) {
  store(found.first, to, item);
  store(found.second, to + 1, item);
}

template <class Form, int... Input, unsigned... Bit>
PIVLET_HOST_DEVICE void call_by_value(const call& c, int64_t item,
                                      std::integer_sequence<int, Input...> /*inputs*/,
                                      std::integer_sequence<unsigned, Bit...> /*options*/) {
  using T = typename Form::element;
  [[maybe_unused]] const item_arrays<real_of<T>> arrays{item};
  const auto found = [&] {
    if constexpr (Form::op == operation::lu_solve || Form::op == operation::lu_inverse) {
      // Their first two operands are one value.
      const pivlet::lu_factors<T, Form::template operand_at<0>::rows> factors{
          load_operand<Form, 0>(c, item), load_operand<Form, 1>(c, item)};
      if constexpr (Form::op == operation::lu_solve) {
        return Form::functions::by_value(factors, load_operand<Form, 2>(c, item),
                                         make_option<Bit, T>(c, arrays)...);
      } else {
        return Form::functions::by_value(factors, make_option<Bit, T>(c, arrays)...);
      }
    } else {
      return Form::functions::by_value(load_operand<Form, Input>(c, item)...,
                                       make_option<Bit, T>(c, arrays)...);
    }
  }();
  store(found, c.operands + Form::input_count, item);
  element_at<pivlet::status>(c.statuses, item) = found.status;
}

}  // namespace pivlet_test
