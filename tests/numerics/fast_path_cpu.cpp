#include "numerics/fast_path.hpp"
#include "numerics/fast_path_call.hpp"

namespace pivlet_test::numerics {

const bool runs_on_gpu = false;

template <class T>
std::int64_t count_doubtful(int n, const std::vector<T>& a, const std::vector<T>& b) {
  const auto count = static_cast<std::int64_t>(a.size()) / (n * n);
  std::vector<T> matrices = a;
  std::vector<T> vectors = b;
  std::vector<pivlet::status> statuses(static_cast<std::size_t>(count));
  run_fast_path<host_views>(pivlet::cpu{}, n, count, matrices.data(),
                            b.empty() ? nullptr : vectors.data(), statuses.data());
  return count_not_ok(statuses.data(), count);
}

template std::int64_t count_doubtful(int, const std::vector<float>&, const std::vector<float>&);
template std::int64_t count_doubtful(int, const std::vector<double>&, const std::vector<double>&);

}  // namespace pivlet_test::numerics
