// pivlet, through its public calls. CMake writes a source file for each operation and element type.
#pragma once

#include <memory>
#include <vector>

#include "common/pivlet_call.hpp"
#include "cpu/contenders/forms.hpp"

namespace pivlet_benchmarks {

static_assert(any == pivlet::dynamic_extent);

/// What a call needs that is made off the clock.
struct prepared_call {
  prepared_call(const batch& data, storage how)
      : factors(factors_by(how == storage::by_rows ? "row_major" : "checked", data)),
        arguments(data.job, data, factors ? factors->data() : nullptr) {
    for (std::size_t i = 0; how == storage::pointers && i < arguments.parts.size(); ++i) {
      const operand& part = arguments.parts[i];
      if (!takes_pointers(part.kind)) continue;
      std::vector<const void*>& addresses = pointers.emplace_back();
      for (std::size_t offset = 0; offset < part.end - part.offset; offset += part.item_bytes)
        addresses.push_back(static_cast<const char*>(arguments.places[i]) + offset);
      arguments.places[i] = static_cast<const void*>(addresses.data());
    }
  }

  std::shared_ptr<buffer> factors;
  call_arguments arguments;
  std::vector<std::vector<const void*>> pointers;
};

template <operation Op, class T, int N, int K, storage Storage, class... Options>
void add_call(const char* name) {
  const auto takes = [](const benchmark_case& job) {
    return fits_form<Op, T, N, K>(job) && job.is_broadcast == (Storage == storage::broadcast);
  };
  const auto set_up = [](const batch& data) -> task {
    return [call = std::make_shared<prepared_call>(data, Storage), threads = data.threads] {
      pivlet_call<Op, T, N, K>::template run<Storage>(pivlet::cpu{threads}, call->arguments,
                                                      Options{}...);
    };
  };
  contenders().push_back(
      {name, sizeof...(Options) == 0 ? role::checked : role::unchecked, takes, set_up,
       Storage == storage::by_rows ? matrix_layout::by_rows : matrix_layout::by_columns});
}

/// Those that MKL's compact routines do in one or two calls, and the solve at every order.
constexpr bool has_unchecked_form(operation op, element_type type, int n, int columns) {
  if (type != element_type::real_float || columns != 1) return false;
  return op == operation::solve ||
         (n >= 4 &&
          (op == operation::inverse || is_either(op, operation::lu_factor, operation::cholesky)));
}

/// "checked" has a static order where there is one. The other forms of storage share its kernels.
template <operation Op, class T>
bool add_pivlet() {
  for_each_form<Op, T>([](auto order, auto columns) {
    constexpr int n = decltype(order)::value;
    constexpr int k = decltype(columns)::value;
    add_call<Op, T, n, k, storage::by_columns>("checked");
    if constexpr (is_in(family::factorisations, Op) && type_of<T> == element_type::real_float)
      add_call<Op, T, n, k, storage::by_rows>("row_major");
    if constexpr (has_unchecked_form(Op, type_of<T>, n, k))
      add_call<Op, T, n, k, storage::by_columns, pivlet::unchecked_t>("unchecked");
    if constexpr (Op == operation::solve && k == 1)
      add_call<Op, T, n, k, storage::broadcast>("checked");
    if constexpr (n == any) add_call<Op, T, n, k, storage::by_columns>("run_time");
    if constexpr (n == any && is_in(family::factorisations, Op) && is_real(type_of<T>))
      add_call<Op, T, n, k, storage::pointers>("pointers");
  });
  return true;
}

}  // namespace pivlet_benchmarks
