#include <Eigen/Core>
#include <Eigen/LU>

#include "cpu/contenders.hpp"

namespace pivlet_benchmarks {
namespace {

template <operation Op, class T, int N>
void run_fixed(const batch& data) {
  using matrix = Eigen::Matrix<T, N, N, Eigen::RowMajor>;
  using vector = Eigen::Matrix<T, N, 1>;
  // Locals, or each store would make the compiler read `data` again.
  const auto* const a = static_cast<const T*>(data.a);
  const auto* const b = static_cast<const T*>(data.b);
  auto* const output = static_cast<T*>(data.output);
  for (std::int64_t i = 0, count = data.count; i < count; ++i) {
    const Eigen::Map<const matrix> item(a + i * N * N);
    if constexpr (Op == operation::solve) {
      Eigen::Map<vector>(output + i * N) =
          item.partialPivLu().solve(Eigen::Map<const vector>(b + i * N));
    } else {
      Eigen::Map<matrix>(output + i * N * N) = item.inverse();
    }
  }
}

/// The factors' memory is allocated once for the batch.
template <operation Op, class T>
void run_dynamic(const batch& data) {
  using column_major = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using row_major = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  const int n = data.n;
  const auto* const a = static_cast<const T*>(data.a);
  const auto* const b = static_cast<const T*>(data.b);
  auto* const output = static_cast<T*>(data.output);
  Eigen::PartialPivLU<column_major> factors(n);
  for (std::int64_t i = 0; i < data.count; ++i) {
    if constexpr (Op == operation::solve) {
      factors.compute(Eigen::Map<const row_major>(a + i * n * n, n, n));
      Eigen::Map<vector>(output + i * n, n) = factors.solve(Eigen::Map<const vector>(b + i * n, n));
    } else {
      // The inverse of the transpose is the transpose of the inverse, so Eigen keeps its layout.
      factors.compute(Eigen::Map<const column_major>(a + i * n * n, n, n));
      Eigen::Map<column_major>(output + i * n * n, n, n) = factors.inverse();
    }
  }
}

template <operation Op, class T, int N>
contender eigen_contender() {
  if constexpr (N == any_order) {
    return {"eigen_dynamic", role::peer, Op, type_of<T>, N, run_dynamic<Op, T>};
  } else {
    return {"eigen_fixed", role::peer, Op, type_of<T>, N, run_fixed<Op, T, N>};
  }
}

template <operation Op, class T, int... Orders>
void add_orders([[maybe_unused]] contender_list& all, orders<Orders...> /*compiled*/) {
  (all.push_back(eigen_contender<Op, T, Orders>()), ...);
}

}  // namespace

void add_eigen(contender_list& all) {
  for_compiled_orders([&](auto zero, auto solves, auto inverses) {
    add_orders<operation::solve, decltype(zero)>(all, solves);
    add_orders<operation::inverse, decltype(zero)>(all, inverses);
  });
}

std::string eigen_version() {
  return std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace pivlet_benchmarks
