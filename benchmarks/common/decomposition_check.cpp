#include "common/decomposition_check.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

namespace pivlet_benchmarks {
namespace {

template <class T>
class factor_judge {
 public:
  factor_judge(const T* a, int n) : a_(a), n_(n) {
    for (int k = 0; k < n * n; ++k) norm_ = std::max<double>(norm_, std::abs(a[k]));
  }

  /// a = u diag(s) v^T, with no `s` for ones.
  bool rebuilds(const T* u, const T* s, const T* v) const {
    return agrees([&](int i, int j) { return product(u, s, v, i, j) - a_[i * n_ + j]; }, norm_);
  }
  bool is_orthogonal(const T* q) const {
    return agrees([&](int i, int j) { return product(q, nullptr, q, i, j) - (i == j ? 1 : 0); }, 1);
  }
  bool is_symmetric(const T* s) const {
    return agrees([&](int i, int j) { return double{s[i * n_ + j] - s[j * n_ + i]}; }, norm_);
  }

 private:
  double product(const T* u, const T* s, const T* v, int i, int j) const {
    double sum = 0;
    for (int k = 0; k < n_; ++k)
      sum += double{u[i * n_ + k]} * (s != nullptr ? s[k] : 1) * v[j * n_ + k];
    return sum;
  }

  template <class Difference>
  bool agrees(const Difference& difference, double scale) const {
    // Half the digits: loose enough for Eigen's closed-form eigenvalues.
    const double limit = std::sqrt(std::numeric_limits<T>::epsilon()) * scale;
    for (int k = 0; k < n_ * n_; ++k) {
      if (!(std::abs(difference(k / n_, k % n_)) <= limit)) return false;
    }
    return true;
  }

  const T* a_;
  int n_;
  double norm_ = 0;
};

template <class T>
bool is_decomposed_in(const workload& work, const void* output, std::int64_t index) {
  const benchmark_case& job = work.job();
  const int n = job.n;
  std::vector<const T*> parts;
  const T* start = static_cast<const T*>(output);
  for (const int columns : job.outputs()) {
    parts.push_back(start + index * n * columns);
    start += job.count * n * columns;
  }

  const factor_judge<T> judge(static_cast<const T*>(work.a()) + index * n * n, n);
  if (job.op == operation::symmetric_eigen) {
    return std::is_sorted(parts[0], parts[0] + n) && judge.is_orthogonal(parts[1]) &&
           judge.rebuilds(parts[1], parts[0], parts[1]);
  }
  if (job.op == operation::svd) {
    return std::is_sorted(parts[1], parts[1] + n, std::greater<T>()) && parts[1][n - 1] >= 0 &&
           judge.is_orthogonal(parts[0]) && judge.is_orthogonal(parts[2]) &&
           judge.rebuilds(parts[0], parts[1], parts[2]);
  }
  return judge.is_orthogonal(parts[0]) && judge.is_symmetric(parts[1]) &&
         judge.rebuilds(parts[0], nullptr, parts[1]);
}

}  // namespace

bool is_decomposed(const workload& work, const void* output, std::int64_t index) {
  return work.job().type == element_type::real_float
             ? is_decomposed_in<float>(work, output, index)
             : is_decomposed_in<double>(work, output, index);
}

}  // namespace pivlet_benchmarks
