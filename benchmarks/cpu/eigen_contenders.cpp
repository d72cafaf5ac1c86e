#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>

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

/// A symmetric matrix is its own transpose, so Eigen keeps its layout. `N` may be `Eigen::Dynamic`.
template <class T, int N>
void run_cholesky(const batch& data) {
  using matrix = Eigen::Matrix<T, N, N>;
  using vector = Eigen::Matrix<T, N, 1>;
  const int n = N == Eigen::Dynamic ? data.n : N;
  const auto* const a = static_cast<const T*>(data.a);
  const auto* const b = static_cast<const T*>(data.b);
  auto* const output = static_cast<T*>(data.output);
  Eigen::LLT<matrix> factors(n);
  for (std::int64_t i = 0, count = data.count; i < count; ++i) {
    factors.compute(Eigen::Map<const matrix>(a + i * n * n, n, n));
    Eigen::Map<vector>(output + i * n, n) = factors.solve(Eigen::Map<const vector>(b + i * n, n));
  }
}

/// `IsDirect` takes the closed form of the eigenvalues, which is faster and less accurate.
template <operation Op, class T, int N, bool IsDirect = false>
void run_decomposition(const batch& data) {
  using matrix = Eigen::Matrix<T, N, N>;
  using stored = Eigen::Matrix<T, N, N, Eigen::RowMajor>;
  using vector = Eigen::Matrix<T, N, 1>;
  const auto* const a = static_cast<const T*>(data.a);
  const auto [first, second, third] = outputs_of<T>(Op, data);
  for (std::int64_t i = 0, count = data.count; i < count; ++i) {
    const matrix item = Eigen::Map<const stored>(a + i * N * N);
    if constexpr (Op == operation::symmetric_eigen) {
      Eigen::SelfAdjointEigenSolver<matrix> solver;
      if constexpr (IsDirect) {
        solver.computeDirect(item);
      } else {
        solver.compute(item);
      }
      Eigen::Map<vector>(first + i * N) = solver.eigenvalues();
      Eigen::Map<stored>(second + i * N * N) = solver.eigenvectors();
    } else {
      const Eigen::JacobiSVD<matrix> svd(item, Eigen::ComputeFullU | Eigen::ComputeFullV);
      if constexpr (Op == operation::svd) {
        Eigen::Map<stored>(first + i * N * N) = svd.matrixU();
        Eigen::Map<vector>(second + i * N) = svd.singularValues();
        Eigen::Map<stored>(third + i * N * N) = svd.matrixV();
      } else {
        Eigen::Map<stored>(first + i * N * N) = svd.matrixU() * svd.matrixV().transpose();
        Eigen::Map<stored>(second + i * N * N) =
            svd.matrixV() * svd.singularValues().asDiagonal() * svd.matrixV().transpose();
      }
    }
  }
}

template <operation Op, class T, int N>
void add_order(contender_list& all) {
  const auto add = [&](const char* name, void (*run)(const batch&)) {
    all.push_back({name, role::peer, Op, type_of<T>, N, run});
  };
  const char* const name = N == any_order ? "eigen_dynamic" : "eigen_fixed";
  if constexpr (Op == operation::cholesky) {
    add(name, run_cholesky<T, (N == any_order ? Eigen::Dynamic : N)>);
  } else if constexpr (is_decomposition(Op)) {
    add(name, run_decomposition<Op, T, N>);
    if constexpr (Op == operation::symmetric_eigen)
      add("eigen_direct", run_decomposition<Op, T, N, true>);
  } else if constexpr (N == any_order) {
    add(name, run_dynamic<Op, T>);
  } else {
    add(name, run_fixed<Op, T, N>);
  }
}

template <operation Op, class T, int... Orders>
void add_orders(contender_list& all, orders<Orders...> /*compiled*/) {
  (add_order<Op, T, Orders>(all), ...);
}

}  // namespace

void add_eigen(contender_list& all) {
  for_compiled_orders([&](auto op, auto zero, auto sizes) {
    add_orders<decltype(op)::value, decltype(zero)>(all, sizes);
  });
}

std::string eigen_version() {
  return std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace pivlet_benchmarks
