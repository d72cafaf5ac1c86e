// The data of one job, and the check that a contender's results must pass before it is timed.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "contenders.hpp"

namespace pivlet_benchmarks {

template <class T>
class workload {
 public:
  workload(operation op, int n)
      : n_(n),
        columns_(op == operation::solve ? 1 : n),
        count_(std::min(std::clamp(cache_bytes / (n * n * int{sizeof(T)}), fewest, most),
                        most_elements / (n * n))),
        a_(count_ * n * n),
        b_(count_ * n * columns_),
        output_(b_.size()),
        statuses_(count_) {
    std::mt19937 random(n);
    std::normal_distribution<T> normal;
    for (T& value : a_) value = normal(random);
    for (std::size_t k = 0; k < b_.size(); ++k) {
      const bool on_diagonal = k / n % n == k % n;
      b_[k] = op == operation::solve ? normal(random) : static_cast<T>(on_diagonal);
    }
  }

  batch<T> data() { return {count_, a_.data(), b_.data(), output_.data(), statuses_.data()}; }

  /// Runs the contender once, and tests a x = b for every matrix; an inverse's b is the identity.
  bool is_solved_by(const contender<T>& candidate) {
    std::fill(output_.begin(), output_.end(), std::numeric_limits<T>::quiet_NaN());
    candidate.run(data());
    // Half the digits: loose enough for cofactors on the worst of the matrices.
    const double limit = std::sqrt(std::numeric_limits<T>::epsilon());
    for (int i = 0; i < count_; ++i) {
      if (!(relative_residual(i) < limit)) return false;
    }
    return true;
  }

 private:
  // Enough distinct matrices that the rare doubtful ones occur and that a branch predictor cannot
  // learn the pivots. Up to n = 8 they fit in a second-level cache, and up to 32 in the third.
  static constexpr int fewest = 1024;
  static constexpr int most = 4096;
  static constexpr int cache_bytes = 256 << 10;
  static constexpr int most_elements = 1 << 23;  // Leaves 32 matrices at n = 512.

  double relative_residual(int index) const {
    const T* a = &a_[index * n_ * n_];
    const T* b = &b_[index * n_ * columns_];
    const T* x = &output_[index * n_ * columns_];
    double residual = 0;
    double scale = 0;
    for (int entry = 0; entry < n_ * columns_; ++entry) {
      double sum = -b[entry];
      for (int k = 0; k < n_; ++k) {
        const double term =
            double{a[entry / columns_ * n_ + k]} * x[k * columns_ + entry % columns_];
        sum += term;
        scale += std::abs(term);
      }
      residual += std::abs(sum);
    }
    return residual / scale;
  }

  int n_;
  int columns_;
  int count_;
  std::vector<T> a_;
  std::vector<T> b_;
  std::vector<T> output_;
  std::vector<pivlet::status> statuses_;
};

}  // namespace pivlet_benchmarks
