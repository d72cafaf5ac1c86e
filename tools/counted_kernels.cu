// Instantiates the kernels that scripts/count-instructions reports on. It is never run.
#include <pivlet/pivlet.hpp>

template <class T, int N, class... Options>
pivlet::error solve_batch(const T* a, T* b, pivlet::status* statuses, Options... options) {
  const auto x = pivlet::device_vectors<N>(b, 1);
  return pivlet::solve(pivlet::gpu{}, pivlet::device_matrices<N, N>(a, 1), x, x,
                       pivlet::device_array(statuses, 1), options...);
}

template <class T, class... Options>
bool run_all(T* a, T* b, pivlet::status* statuses, Options... options) {
  const auto poses = pivlet::device_matrices<4, 4>(a, 1);
  return pivlet::inverse(pivlet::gpu{}, poses, poses, pivlet::device_array(statuses, 1),
                         options...) ||
         solve_batch<T, 4>(a, b, statuses, options...) ||
         solve_batch<T, 8>(a, b, statuses, options...) ||
         solve_batch<T, 12>(a, b, statuses, options...) ||
         solve_batch<T, 16>(a, b, statuses, options...) ||
         solve_batch<T, 24>(a, b, statuses, options...) ||
         solve_batch<T, 32>(a, b, statuses, options...);
}

template bool run_all(float*, float*, pivlet::status*);
template bool run_all(double*, double*, pivlet::status*);
template bool run_all(float*, float*, pivlet::status*, pivlet::unchecked_t);
template bool run_all(double*, double*, pivlet::status*, pivlet::unchecked_t);
