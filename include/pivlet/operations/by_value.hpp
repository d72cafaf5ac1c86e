// Runs any operation on one matrix, in the calling thread.
#pragma once

#include <type_traits>

#include "pivlet/careful/recover.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/core/tile.hpp"

namespace pivlet::detail {

template <class Order, class From, class To>
PIVLET_HOST_DEVICE PIVLET_INLINE void copy_elements(const From& from, To& to, int rows,
                                                    int columns) {
  PIVLET_UNROLL(Order)
  for (int i = 0; i < rows; ++i) {
    PIVLET_UNROLL(Order)
    for (int j = 0; j < columns; ++j) to.elements[i * columns + j] = from.elements[i * columns + j];
  }
}

template <class Shape, class Order, class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE auto to_tile(const Value& value, Order n) {
  tile_for<typename Value::value_type, Shape, Order> values(n, Shape::columns(n));
  copy_elements<Order>(value, values, Value::rows(), Value::columns());
  return values;
}

/// Takes copies, so that the caller's matrices need no address and can stay in registers.
template <class Operation, class Output, class T, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE result<Output> recover_value(fill_bits<T> fill,
                                                                   const Inputs... inputs) {
  careful::storage_for<Operation, Output::rows()> storage;
  result<Output> answer{};
  answer.status = careful::recover<Operation, careful::solo_team>(
      storage, Output::rows(), fill, strided_matrix<T>{answer.value.data(), Output::columns(), 1},
      strided_matrix<const T>{inputs.data(), Inputs::columns(), 1}...);
  return answer;
}

template <class Operation, class Output, class Indices, class... Shapes, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE result<Output> run_by_value(
    indexed_shapes<Indices, Shapes...> /*shapes*/, fill_bits<typename Output::value_type> fill,
    const Inputs&... inputs) {
  using T = typename Output::value_type;
  using order = std::conditional_t<(Output::rows() <= largest_unrolled_order),
                                   fixed_extent<Output::rows()>, bounded_extent<Output::rows()>>;
  const order n = order::of(Output::rows());

  tile_for<T, typename Operation::output, order> output(n, Operation::output::columns(n));
  if (PIVLET_UNLIKELY(!Operation::in_thread(output, to_tile<Shapes>(inputs, n)...))) {
    return recover_value<Operation, Output, T>(fill, inputs...);
  }
  result<Output> answer;
  copy_elements<order>(output, answer.value, Output::rows(), Output::columns());
  answer.status = status::ok;
  return answer;
}

}  // namespace pivlet::detail
