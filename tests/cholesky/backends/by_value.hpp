// Runs one item of a call by value, on the host or in a kernel.
#pragma once

#include "cholesky/backends/forms.hpp"

namespace pivlet_test::cholesky {

template <class T, int Order, int Columns>
struct value_call {
  using sides =
      std::conditional_t<Columns == 1, pivlet::vector<T, Order>, pivlet::matrix<T, Order, Columns>>;
  template <bool IsPacked>
  using symmetric = std::conditional_t<IsPacked, pivlet::vector<T, Order*(Order + 1) / 2>,
                                       pivlet::matrix<T, Order, Order>>;

  template <operation Op, variant Options, bool IsPacked>
  PIVLET_HOST_DEVICE static void run_item(const call& c, int64_t index) {
    const auto a = read<symmetric<IsPacked>>(c.a, index);
    auto& status = element_of<pivlet::status>(c.statuses, index);
    if constexpr (Op == operation::gradient) {
      const auto found = with_options<Op, Options>(c, index, a, read<sides>(c.b, index),
                                                   read<sides>(c.x_gradient, index));
      write(found.first, c.output, index);
      write(found.second, c.b_gradient, index);
      status = found.status;
    } else if constexpr (Op == operation::solve || Op == operation::factor_solve) {
      const auto found = with_options<Op, Options>(c, index, a, read<sides>(c.b, index));
      write(found.value, c.output, index);
      status = found.status;
    } else {
      const auto found = with_options<Op, Options>(c, index, a);
      if constexpr (Op == operation::logdet) {
        element_of<real_of<T>>(c.output, index) = found.value;
      } else {
        write(found.value, c.output, index);
      }
      status = found.status;
    }
  }

 private:
  template <class Value>
  PIVLET_HOST_DEVICE static Value read(const operand& from, int64_t index) {
    Value value{};
    for (int k = 0; k < Value::size(); ++k)
      value.data()[k] = element_of<T>(from, index, k / Value::columns(), k % Value::columns());
    return value;
  }
  template <class Value>
  PIVLET_HOST_DEVICE static void write(const Value& value, const operand& to, int64_t index) {
    for (int k = 0; k < Value::size(); ++k)
      element_of<T>(to, index, k / Value::columns(), k % Value::columns()) = value.data()[k];
  }

  template <operation Op, class... Arguments>
  PIVLET_HOST_DEVICE static auto call_library(const Arguments&... arguments) {
    PIVLET_TEST_CALL_OPERATION(Op, arguments...)
  }

  template <operation Op, variant Options, class... Inputs>
  PIVLET_HOST_DEVICE static auto with_options(const call& c, [[maybe_unused]] int64_t index,
                                              const Inputs&... inputs) {
    if constexpr (Options == variant::damped) {
      return call_library<Op>(inputs..., triangle_of(c),
                              pivlet::relative_damping{element_of<real_of<T>>(c.relative, index)},
                              pivlet::absolute_damping{element_of<real_of<T>>(c.absolute, index)});
    } else if constexpr (Options == variant::unchecked) {
      return call_library<Op>(inputs..., triangle_of(c), pivlet::unchecked);
    } else {
      static_assert(Options == variant::plain);
      return call_library<Op>(inputs..., triangle_of(c));
    }
  }
};

}  // namespace pivlet_test::cholesky
