#include "geometry/decompose.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"

namespace pivlet_test::geometry {

template <class T, int N>
void decompose(decomposed<T, N>* items, std::int64_t count) {
  constexpr std::int64_t bytes = sizeof(decomposed<T, N>);
  constexpr std::int64_t step = bytes / std::int64_t{sizeof(T)};
  const auto matrices = [&](pivlet::matrix<T, N, N>& first) {
    return pivlet::host_matrices<N, N>(first.data(), count, pivlet::strides{step, N, 1});
  };
  const auto vectors = [&](pivlet::vector<T, N>& first) {
    return pivlet::host_vectors<N>(first.data(), count, pivlet::strides{step, 1});
  };
  const auto statuses = [&](pivlet::status& first) {
    return pivlet::host_array(&first, count, pivlet::strides{bytes});
  };
  pivlet::symmetric_eigen(pivlet::cpu{1}, matrices(items->lower), vectors(items->values),
                          matrices(items->vectors), statuses(items->eigen_status))
      .throw_if_failed();
  pivlet::svd(pivlet::cpu{1}, matrices(items->a), matrices(items->u), vectors(items->s),
              matrices(items->v), statuses(items->svd_status))
      .throw_if_failed();
  pivlet::polar(pivlet::cpu{1}, matrices(items->a), matrices(items->rotation),
                matrices(items->stretch), statuses(items->polar_status))
      .throw_if_failed();
}

template void decompose(decomposed<float, 2>*, std::int64_t);
template void decompose(decomposed<float, 3>*, std::int64_t);
template void decompose(decomposed<double, 2>*, std::int64_t);
template void decompose(decomposed<double, 3>*, std::int64_t);

#if defined(PIVLET_TEST_EVERYTHING)
std::int64_t sweep_size() { return 2'500'000; }
#elif defined(__FAST_MATH__)
std::int64_t sweep_size() { return 50'000; }
#else
std::int64_t sweep_size() { return 250'000; }
#endif

}  // namespace pivlet_test::geometry
