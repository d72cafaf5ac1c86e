// Iterative refinement of one column of the solution, in the balanced system.
#pragma once

#include <cstdint>

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/exponent.hpp"
#include "pivlet/careful/tableau.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/thread/certificate.hpp"

namespace pivlet::detail::careful {

/// The right-hand sides: a matrix or, with no data, the identity.
template <class T>
struct right_sides {
  strided_matrix<const T> values;
  int count;

  PIVLET_HOST_DEVICE static right_sides identity(int order) { return {{nullptr, 0, 0}, order}; }

  PIVLET_HOST_DEVICE double operator()(int row, int side) const {
    if (values.data == nullptr) return row == side ? 1 : 0;
    return static_cast<double>(values(row, side));
  }
};

template <class Team, class T>
class refiner {
 public:
  PIVLET_HOST_DEVICE refiner(const balanced_matrix<T>& a, const right_sides<T>& b, int side)
      : a_(a), b_(b), inverse_(a.space), x_(a.space.solution(side)), side_(side) {}

  /// Sets the column, and leaves b - A x and |b| + |A| |x| in the workspace's residual and weight,
  /// in the tableau's slots.
  PIVLET_HOST_DEVICE void run() const {
    // Each round gains -log10 of (condition times roundoff) digits: two or more, if `ok`.
    constexpr int most_rounds = 10;
    const int exponent = a_.space.side_exponents()[side_];
    for (const int i : Team::share(order())) x_[i] = 0;
    Team::sync();
    std::int64_t first_size = 0;
    for (int round = 0; !find_residual(exponent) && round < most_rounds; ++round) {
      const std::int64_t size = find_correction();
      if (round == 0) first_size = size;
      if (round > 0 && size >= first_size) break;  // Diverging: the first answer is the best.
      for (const int i : Team::share(order())) x_[i] += correction()[i];
      Team::sync();
    }
  }

 private:
  PIVLET_HOST_DEVICE int order() const { return a_.space.order(); }
  PIVLET_HOST_DEVICE double* correction() const { return a_.space.error_bound(); }

  /// Returns whether every row's residual is down to rounding.
  PIVLET_HOST_DEVICE bool find_residual(int exponent) const {
    constexpr double tolerance =
        2 * real_traits<double>::unit_roundoff + double{real_traits<T>::unit_roundoff} / 1024;
    bool is_large = false;
    for (const int i : Team::share(order())) {
      const double b = times_power_of_two(b_(i, side_), a_.space.row_exponents()[i] - exponent);
      row_residual<double> row{b, magnitude(b)};
      for (int j = 0; j < order(); ++j) row.subtract(a_(i, j), x_[j]);
      a_.space.residual()[inverse_.slot(i)] = row.residual;
      a_.space.weight()[inverse_.slot(i)] = row.weight;
      is_large = is_large || magnitude(row.residual) > tolerance * row.weight;
    }
    return !anywhere<Team>(is_large);
  }

  /// Returns the bits of the correction's largest magnitude.
  PIVLET_HOST_DEVICE std::int64_t find_correction() const {
    std::int64_t size = 0;
    for (const int i : Team::share(order())) {
      correction()[i] = inverse_.times(i, a_.space.residual());
      keep_largest(size, magnitude_bits(correction()[i]));
    }
    return Team::largest(size);
  }

  balanced_matrix<T> a_;
  right_sides<T> b_;
  tableau<Team> inverse_;
  double* x_;
  int side_;
};

}  // namespace pivlet::detail::careful
