// The common calls inside a user's kernel, each with only its loads and stores around it.
#include <cooperative_groups.h>

#include <algorithm>
#include <cmath>
#include <pivlet/team.hpp>
#include <string>

#include "launch.cuh"

namespace {

using pivlet::status;
using pivlet::use;
constexpr int threads = 64;

/// Diagonally dominant and symmetric, so that every call takes its usual path.
template <class T, int N>
struct batch {
  T* a = cost::shared_array<T>(threads * N * N);
  T* b = cost::shared_array<T>(threads * N);
  status* statuses = cost::shared_array<status>(threads);

  batch() {
    for (int k = 0; k < threads * N * N; ++k) {
      const int i = k / N % N;
      const int j = k % N;
      const int item = k / (N * N);
      a[k] = static_cast<T>(i == j ? N : std::sin(i * j + item));
      b[k / N] = static_cast<T>(i + 1);
    }
    std::fill_n(statuses, threads, status::singular);
  }

  __device__ auto matrix(unsigned i) const { return pivlet::device_matrices<N, N>(a, threads)[i]; }
  __device__ auto vector(unsigned i) const { return pivlet::device_vectors<N>(b, threads)[i]; }
};

template <use Use, class T, int N, auto... Mode>
__global__ void by_value(const batch<T, N> given) {
  const unsigned i = threadIdx.x;
  const auto a = pivlet::load(given.matrix(i));
  const auto keep = [&](auto item, const auto& found) {
    pivlet::store(item, found.value);
    given.statuses[i] = found.status;
  };
  if constexpr (Use == use::solve) {
    keep(given.vector(i), pivlet::solve(a, pivlet::load(given.vector(i)), Mode...));
  } else if constexpr (Use == use::solve_positive_definite) {
    keep(given.vector(i),
         pivlet::solve_positive_definite(a, pivlet::load(given.vector(i)), Mode...));
  } else if constexpr (Use == use::inverse) {
    keep(given.matrix(i), pivlet::inverse(a, Mode...));
  } else if constexpr (Use == use::inverse_positive_definite) {
    keep(given.matrix(i), pivlet::inverse_positive_definite(a, Mode...));
  } else if constexpr (Use == use::cholesky) {
    keep(given.matrix(i), pivlet::cholesky(a, Mode...));
  } else {
    const auto [factors, verdict] = pivlet::lu_factor(a, Mode...);
    keep(given.matrix(i), pivlet::result<decltype(factors.lu)>{factors.lu, verdict});
  }
}

/// `Blocks` of them on a multiprocessor cap the registers: 16 at 64, and 8 at 128.
template <use Use, int N, unsigned Lanes, int Blocks, auto... Mode>
__global__ void __launch_bounds__(threads, Blocks) in_team(const batch<float, N> given) {
  __shared__ pivlet::team_storage<float, N, Use, Mode...> storage[threads / Lanes];
  const auto tile =
      cooperative_groups::tiled_partition<Lanes>(cooperative_groups::this_thread_block());
  const unsigned i = threadIdx.x / Lanes;
  const pivlet::team team{tile, storage[i]};
  const auto a = given.matrix(i);
  const auto b = given.vector(i);
  status found = status::ok;
  if constexpr (Use == use::solve) {
    found = pivlet::solve(team, a, b, b, Mode...);
  } else if constexpr (Use == use::solve_positive_definite) {
    found = pivlet::solve_positive_definite(team, a, b, b, Mode...);
  } else if constexpr (Use == use::inverse) {
    found = pivlet::inverse(team, a, a, Mode...);
  } else {
    found = pivlet::cholesky(team, a, a, Mode...);
  }
  if (tile.thread_rank() == 0) given.statuses[i] = found;
}

template <class T, int N>
void count(const std::string& name, int lanes, void (*kernel)(batch<T, N>)) {
  const batch<T, N> given;
  cost::launch(name.c_str(), threads / lanes, threads, kernel, given);
  cost::require(std::count(given.statuses, given.statuses + threads, status::ok) == threads / lanes,
                name.c_str());
}

}  // namespace

int main() {
  constexpr auto unchecked = pivlet::unchecked;
  constexpr auto unrecovered = pivlet::without_recovery;
  constexpr use definite = use::solve_positive_definite;
  count("inverse 4", 1, by_value<use::inverse, float, 4>);
  count("inverse 4 without_recovery", 1, by_value<use::inverse, float, 4, unrecovered>);
  count("inverse 4 unchecked", 1, by_value<use::inverse, float, 4, unchecked>);
  count("inverse 9 unchecked", 1, by_value<use::inverse, float, 9, unchecked>);
  count("solve 6", 1, by_value<use::solve, float, 6>);
  count("solve 6 without_recovery", 1, by_value<use::solve, float, 6, unrecovered>);
  count("solve 12", 1, by_value<use::solve, float, 12>);
  count("solve 12 unchecked", 1, by_value<use::solve, float, 12, unchecked>);
  count("double solve 8 unchecked", 1, by_value<use::solve, double, 8, unchecked>);
  count("lu_factor 12 unchecked", 1, by_value<use::lu_factor, float, 12, unchecked>);
  count("cholesky 12 unchecked", 1, by_value<use::cholesky, float, 12, unchecked>);
  count("solve_positive_definite 9 unchecked", 1, by_value<definite, float, 9, unchecked>);
  count("solve_positive_definite 12 without_recovery", 1,
        by_value<definite, float, 12, unrecovered>);
  count("inverse_positive_definite 9 without_recovery", 1,
        by_value<use::inverse_positive_definite, float, 9, unrecovered>);

  count("team of 32: solve 32", 32, in_team<use::solve, 32, 32, 8>);

  count("team of 32: solve 32 without_recovery", 32, in_team<use::solve, 32, 32, 8, unrecovered>);
  count("team of 32: solve 32 unchecked", 32, in_team<use::solve, 32, 32, 16, unchecked>);
  count("team of 8: solve 16", 8, in_team<use::solve, 16, 8, 8>);
  count("team of 8: solve_positive_definite 16 without_recovery", 8,
        in_team<definite, 16, 8, 8, unrecovered>);
  count("team of 16: solve_positive_definite 32", 16, in_team<definite, 32, 16, 6>);
  count("team of 8: inverse 16 without_recovery", 8, in_team<use::inverse, 16, 8, 8, unrecovered>);
  count("team of 8: cholesky 16 without_recovery", 8,
        in_team<use::cholesky, 16, 8, 8, unrecovered>);
}
