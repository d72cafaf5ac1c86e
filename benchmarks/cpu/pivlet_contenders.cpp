#include "cpu/contenders.hpp"
#include "pivlet/cholesky.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/solve.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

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
pivlet::error call(const batch& data) {
  const pivlet::cpu where{data.threads};
  const auto a = matrices<N>(static_cast<const T*>(data.a), data);
  [[maybe_unused]] const auto b = vectors<N>(static_cast<const T*>(data.b), data);
  const auto outputs = outputs_of<T>(Op, data);
  [[maybe_unused]] const auto matrix = [&](std::size_t i) {
    return matrices<N>(outputs.at(i), data);
  };
  [[maybe_unused]] const auto vector = [&](std::size_t i) {
    return vectors<N>(outputs.at(i), data);
  };
  const auto statuses = pivlet::host_array(static_cast<pivlet::status*>(data.statuses), data.count);
  if constexpr (Op == operation::solve) {
    return pivlet::solve(where, a, b, vector(0), statuses, Options{}...);
  } else if constexpr (Op == operation::inverse) {
    return pivlet::inverse(where, a, matrix(0), statuses, Options{}...);
  } else if constexpr (Op == operation::cholesky) {
    return pivlet::solve_positive_definite(where, a, b, vector(0), statuses, Options{}...);
  } else if constexpr (Op == operation::symmetric_eigen) {
    return pivlet::symmetric_eigen(where, a, vector(0), matrix(1), statuses);
  } else if constexpr (Op == operation::svd) {
    return pivlet::svd(where, a, matrix(0), vector(1), matrix(2), statuses);
  } else {
    return pivlet::polar(where, a, matrix(0), matrix(1), statuses);
  }
}

template <operation Op, class T, int N, class... Options>
void run(const batch& data) {
  call<Op, T, N, Options...>(data).throw_if_failed();
}

template <operation Op, class T, int N>
void add_order(contender_list& all) {
  const auto add_modes = [&](const char* checked, [[maybe_unused]] const char* unchecked) {
    all.push_back({checked, role::checked, Op, type_of<T>, N, run<Op, T, N>});
    if constexpr (!is_decomposition(Op)) {
      all.push_back(
          {unchecked, role::unchecked, Op, type_of<T>, N, run<Op, T, N, pivlet::unchecked_t>});
    }
  };
  add_modes("checked", "unchecked");
  if (N == any_order) add_modes("checked_run_time", "unchecked_run_time");
}

template <operation Op, class T, int... Orders>
void add_orders(contender_list& all, orders<Orders...> /*compiled*/) {
  (add_order<Op, T, Orders>(all), ...);
}

}  // namespace

void add_pivlet(contender_list& all) {
  for_compiled_orders([&](auto op, auto zero, auto sizes) {
    add_orders<decltype(op)::value, decltype(zero)>(all, sizes);
  });
}

}  // namespace pivlet_benchmarks
