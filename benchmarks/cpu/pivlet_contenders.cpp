#include "cpu/contenders.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/solve.hpp"

namespace pivlet_benchmarks {
namespace {

template <int N, class T>
auto matrices(T* values, const batch& data) {
  if constexpr (N == any_order) {
    return pivlet::host_matrices(values, data.count, data.n, data.n);
  } else {
    return pivlet::host_matrices<N, N>(values, data.count);
  }
}

template <int N, class T>
auto vectors(T* values, const batch& data) {
  if constexpr (N == any_order) {
    return pivlet::host_vectors(values, data.count, data.n);
  } else {
    return pivlet::host_vectors<N>(values, data.count);
  }
}

template <operation Op, class T, int N, class... Options>
void run(const batch& data) {
  const pivlet::cpu where{data.threads};
  const auto a = matrices<N>(static_cast<const T*>(data.a), data);
  auto* const output = static_cast<T*>(data.output);
  const auto statuses = pivlet::host_array(static_cast<pivlet::status*>(data.statuses), data.count);
  if constexpr (Op == operation::solve) {
    const auto b = vectors<N>(static_cast<const T*>(data.b), data);
    pivlet::solve(where, a, b, vectors<N>(output, data), statuses, Options{}...).throw_if_failed();
  } else {
    pivlet::inverse(where, a, matrices<N>(output, data), statuses, Options{}...).throw_if_failed();
  }
}

template <operation Op, class T, int N>
void add_order(contender_list& all) {
  const auto add_modes = [&](const char* checked, const char* unchecked) {
    all.push_back({checked, role::checked, Op, type_of<T>, N, run<Op, T, N>});
    all.push_back(
        {unchecked, role::unchecked, Op, type_of<T>, N, run<Op, T, N, pivlet::unchecked_t>});
  };
  add_modes("checked", "unchecked");
  if (N == any_order) add_modes("checked_run_time", "unchecked_run_time");
}

template <operation Op, class T, int... Orders>
void add_orders([[maybe_unused]] contender_list& all, orders<Orders...> /*compiled*/) {
  (add_order<Op, T, Orders>(all), ...);
}

}  // namespace

void add_pivlet(contender_list& all) {
  for_compiled_orders([&](auto zero, auto solves, auto inverses) {
    add_orders<operation::solve, decltype(zero)>(all, solves);
    add_orders<operation::inverse, decltype(zero)>(all, inverses);
  });
}

}  // namespace pivlet_benchmarks
