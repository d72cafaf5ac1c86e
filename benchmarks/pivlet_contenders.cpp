#include "contenders.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_benchmarks {
namespace {

template <class T, class... Options>
void invert(const batch<T>& data) {
  pivlet::inverse(pivlet::cpu{}, pivlet::host_matrices<4, 4>(data.a, data.count),
                  pivlet::host_matrices<4, 4>(data.output, data.count),
                  pivlet::host_array(data.statuses, data.count), Options{}...)
      .throw_if_failed();
}

template <class T, int N, class... Options>
void solve(const batch<T>& data) {
  pivlet::solve(pivlet::cpu{}, pivlet::host_matrices<N, N>(data.a, data.count),
                pivlet::host_vectors<N>(data.b, data.count),
                pivlet::host_vectors<N>(data.output, data.count),
                pivlet::host_array(data.statuses, data.count), Options{}...)
      .throw_if_failed();
}

template <class T, int... Sizes>
std::vector<contender<T>> contenders() {
  return {{operation::inverse, 4, "checked", invert<T>},
          {operation::inverse, 4, "unchecked", invert<T, pivlet::unchecked_t>},
          {operation::solve, Sizes, "checked", solve<T, Sizes>}...,
          {operation::solve, Sizes, "unchecked", solve<T, Sizes, pivlet::unchecked_t>}...};
}

}  // namespace

template <class T>
std::vector<contender<T>> pivlet_contenders() {
  return contenders<T, 4, 8, 16, 32, 64, 128, 512>();
}

template std::vector<contender<float>> pivlet_contenders();
template std::vector<contender<double>> pivlet_contenders();

}  // namespace pivlet_benchmarks
