// A proof that the matrix is regular, with a bound on each entry's error.
//
// For any R, the error d of x satisfies d = R r + (I - R A) d. Let f >= |R r| be positive, and
// G >= |I - R A|. If some e has f + G e <= e, then G's spectral radius is below 1, so A is regular
// and |d| <= f + G e. This does not trust R, and holds in any scaling.
#pragma once

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/exponent.hpp"
#include "pivlet/careful/tableau.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"

namespace pivlet::detail::careful {

template <class Team, class T>
class error_bounder {
 public:
  PIVLET_HOST_DEVICE explicit error_bounder(const balanced_matrix<T>& a)
      : a_(a), space_(a.space), inverse_(a.space), n_(a.space.order()) {}

  /// The relative uncertainty of each product: our rounding, and one rounding of the input to T.
  /// With the latter, a float matrix that is singular but for its own rounding is not `ok`,
  /// although double arithmetic could invert it.
  PIVLET_HOST_DEVICE double uncertainty() const {
    return (n_ + 2) * real_traits<double>::unit_roundoff + double{real_traits<T>::unit_roundoff};
  }

  /// Starts f at what underflow may have cost the balanced system.
  PIVLET_HOST_DEVICE void reset() const {
    constexpr double underflow_floor = 0x1p-480;
    for (const int i : Team::share(n_)) space_.weight()[i] = underflow_floor;
    Team::sync();
    for (const int i : Team::share(n_)) {
      space_.sensitivity()[i] = 0;
      space_.first_order_error()[i] = inverse_.magnitudes_times(i, space_.weight());
    }
    Team::sync();
  }

  /// Makes f cover the column just refined too, which is 2^exponent times the unit of f.
  PIVLET_HOST_DEVICE void include_column(int exponent) const {
    for (const int i : Team::share(n_)) {
      const double sensitivity = inverse_.magnitudes_times(i, space_.weight());
      const double error =
          multiply_add(uncertainty(), sensitivity, inverse_.magnitudes_times(i, space_.residual()));
      space_.sensitivity()[i] += times_power_of_two(sensitivity, exponent);
      space_.first_order_error()[i] += times_power_of_two(error, exponent);
    }
    Team::sync();
  }

  /// Looks for e by inflating f. On success, the workspace's error bound holds f + G e.
  PIVLET_HOST_DEVICE bool prove() const {
    // One try is usual. The others let entries of f that are nearly zero catch up.
    constexpr int most_tries = 5;
    double* bound = space_.error_bound();
    for (const int i : Team::share(n_)) bound[i] = space_.first_order_error()[i];
    for (int tries = 0; tries < most_tries; ++tries) {
      for (const int i : Team::share(n_)) bound[i] *= 2;
      find_second_order_error();
      bool escapes = false;
      for (const int i : Team::share(n_)) {
        const double next = space_.first_order_error()[i] + space_.second_order_error()[i];
        escapes = escapes || !is_finite(next) || !is_finite(bound[i]) || next >= bound[i];
        bound[i] = next;
      }
      if (!anywhere<Team>(escapes)) return true;
    }
    return false;
  }

 private:
  /// G e, a column of G at a time, where G = |I - R A| + uncertainty |R| |A|.
  PIVLET_HOST_DEVICE void find_second_order_error() const {
    const double* bound = space_.error_bound();
    double* column = space_.residual();
    double* moved = space_.weight();  // |A| e.
    for (const int i : Team::share(n_)) {
      space_.second_order_error()[i] = 0;
      moved[inverse_.slot(i)] = 0;
    }
    for (int j = 0; j < n_; ++j) {
      Team::sync();
      for (const int i : Team::share(n_)) {
        const int slot = inverse_.slot(i);
        column[slot] = a_(i, j);
        moved[slot] = multiply_add(magnitude(column[slot]), bound[j], moved[slot]);
      }
      Team::sync();
      for (const int i : Team::share(n_)) {
        const double defect = magnitude((i == j ? 1 : 0) - inverse_.times(i, column));
        double& sum = space_.second_order_error()[i];
        sum = multiply_add(defect, bound[j], sum);
      }
    }
    for (const int i : Team::share(n_)) {
      double& sum = space_.second_order_error()[i];
      sum = multiply_add(uncertainty(), inverse_.magnitudes_times(i, moved), sum);
    }
    Team::sync();
  }

  balanced_matrix<T> a_;
  workspace space_;
  tableau<Team> inverse_;
  int n_;
};

}  // namespace pivlet::detail::careful
