#include <Eigen/Core>
#include <Eigen/LU>

#include "contenders.hpp"

namespace pivlet_benchmarks {
namespace {

template <class T, int N>
using matrix = Eigen::Matrix<T, N, N, Eigen::RowMajor>;
template <class T, int N>
using vector = Eigen::Matrix<T, N, 1>;

template <class T>
void invert(const batch<T>& data) {
  for (std::int64_t i = 0; i < data.count; ++i) {
    Eigen::Map<matrix<T, 4>>(data.output + i * 16) =
        Eigen::Map<const matrix<T, 4>>(data.a + i * 16).inverse();
  }
}

template <class T, int N>
void solve(const batch<T>& data) {
  for (std::int64_t i = 0; i < data.count; ++i) {
    const Eigen::Map<const matrix<T, N>> a(data.a + i * N * N);
    const Eigen::Map<const vector<T, N>> b(data.b + i * N);
    Eigen::Map<vector<T, N>>(data.output + i * N) = a.partialPivLu().solve(b);
  }
}

/// With run-time sizes, and memory that is allocated once.
template <class T, int N>
void solve_large(const batch<T>& data) {
  using any_vector = vector<T, Eigen::Dynamic>;
  Eigen::PartialPivLU<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>> factors(N);
  for (std::int64_t i = 0; i < data.count; ++i) {
    factors.compute(Eigen::Map<const matrix<T, Eigen::Dynamic>>(data.a + i * N * N, N, N));
    Eigen::Map<any_vector>(data.output + i * N, N) =
        factors.solve(Eigen::Map<const any_vector>(data.b + i * N, N));
  }
}

template <class T, int N>
constexpr auto solver() {
  if constexpr (N <= 32) {
    return solve<T, N>;
  } else {
    return solve_large<T, N>;
  }
}

template <class T, int... Sizes>
std::vector<contender<T>> contenders() {
  return {{operation::inverse, 4, "eigen", invert<T>},
          {operation::solve, Sizes, "eigen", solver<T, Sizes>()}...};
}

}  // namespace

template <class T>
std::vector<contender<T>> eigen_contenders() {
  return contenders<T, 4, 8, 16, 32, 64, 128, 512>();
}

template std::vector<contender<float>> eigen_contenders();
template std::vector<contender<double>> eigen_contenders();

}  // namespace pivlet_benchmarks
