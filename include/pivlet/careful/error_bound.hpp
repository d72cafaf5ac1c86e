// A proof that the matrix is regular, with a bound on each entry's error.
//
// For any R, the error d of x satisfies d = R r + (I - R A) d. Let f >= |R r| be positive, and
// G >= |I - R A|. If some e has f + G e <= e, then G's spectral radius is below 1, so A is regular
// and |d| <= f + G e. This does not trust R, and holds in any scaling.
#pragma once

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/tableau.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::detail::careful {

template <class Space, class A>
class error_bounder {
  using W = typename Space::value;

 public:
  /// The bound allows for a relative error of `input_roundoff` in each entry. So a float matrix
  /// that is singular but for its own rounding is not `ok`, although double arithmetic could invert
  /// it.
  PIVLET_HOST_DEVICE error_bounder(const balanced_matrix<Space, A>& a, double input_roundoff)
      : a_(a),
        space_(a.space),
        inverse_(a.space),
        input_roundoff_(input_roundoff),
        n_(a.space.order()) {}

  /// The relative uncertainty of each product in a plain sum: our rounding, and the input's.
  PIVLET_HOST_DEVICE double uncertainty() const {
    return (n_ + 2) * (is_complex<W> ? 2 : 1) * real_traits<double>::unit_roundoff +
           input_roundoff_;
  }

  /// Starts f at what underflow may have cost the balanced system.
  PIVLET_HOST_DEVICE void reset() const {
    constexpr double underflow_floor = 0x1p-480;
    for (const int i : space_.share()) space_.weight()[i] = underflow_floor;
    space_.sync();
    for (const int i : space_.share()) {
      space_.sensitivity()[i] = 0;
      space_.first_order_error()[i] = inverse_.magnitudes_times(i, space_.weight());
    }
    space_.sync();
  }

  /// Makes f cover the column just refined too, which is 2^exponent times the unit of f.
  PIVLET_HOST_DEVICE void include_column(int exponent) const {
    // Residuals are summed in twice the input's precision, so their rounding adds very little.
    const double residual_uncertainty = input_roundoff_ * (1 + 0x1p-16);
    for (const int i : space_.share()) {
      const double sensitivity = inverse_.magnitudes_times(i, space_.weight());
      const double error = multiply_add(residual_uncertainty, sensitivity,
                                        inverse_.magnitudes_times(i, space_.residual()));
      space_.sensitivity()[i] += times_power_of_two(sensitivity, exponent);
      space_.first_order_error()[i] += times_power_of_two(error, exponent);
    }
    space_.sync();
  }

  /// Looks for e by inflating f. On success, the workspace's error bound holds f + G e.
  PIVLET_HOST_DEVICE bool prove() const {
    // One try is usual. The others let entries of f that are nearly zero catch up.
    constexpr int most_tries = 5;
    double* bound = space_.error_bound();
    for (const int i : space_.share()) bound[i] = space_.first_order_error()[i];
    PIVLET_ROLLED
    for (int tries = 0; tries < most_tries; ++tries) {
      for (const int i : space_.share()) bound[i] *= 2;
      find_second_order_error();
      bool escapes = false;
      for (const int i : space_.share()) {
        const double next = space_.first_order_error()[i] + space_.second_order_error()[i];
        escapes = escapes || !is_finite(next) || !is_finite(bound[i]) || next >= bound[i];
        bound[i] = next;
      }
      if (!space_.anywhere(escapes)) return true;
    }
    return false;
  }

  /// The trace of G, which bounds the relative error of the product of the pivots, to first order.
  PIVLET_HOST_DEVICE double trace() const {
    for (const int i : space_.share()) {
      W defect = constant<W>(1);
      double size = 0;
      PIVLET_ROLLED
      for (int j = 0; j < n_; ++j) {
        const W entry = inverse_.row_of_inverse(i)[inverse_.slot(j)];
        defect = multiply_subtract(entry, a_(j, i), defect);
        size = multiply_add(magnitude(entry), magnitude(a_(j, i)), size);
      }
      space_.second_order_error()[i] = multiply_add(uncertainty(), size, magnitude(defect));
    }
    space_.sync();
    double sum = 0;
    PIVLET_ROLLED
    for (int i = 0; i < n_; ++i) sum += space_.second_order_error()[i];
    space_.sync();
    return sum;
  }

 private:
  /// G e, a column of G at a time, where G = |I - R A| + uncertainty |R| |A|.
  PIVLET_HOST_DEVICE void find_second_order_error() const {
    const double* bound = space_.error_bound();
    W* column = space_.residual();
    double* moved = space_.weight();  // |A| e.
    for (const int i : space_.share()) {
      space_.second_order_error()[i] = 0;
      moved[inverse_.slot(i)] = 0;
    }
    PIVLET_ROLLED
    for (int j = 0; j < n_; ++j) {
      space_.sync();
      for (const int i : space_.share()) {
        const int slot = inverse_.slot(i);
        column[slot] = a_(i, j);
        moved[slot] = multiply_add(magnitude(column[slot]), bound[j], moved[slot]);
      }
      space_.sync();
      for (const int i : space_.share()) {
        const double defect = magnitude(constant<W>(i == j ? -1 : 0) + inverse_.times(i, column));
        double& sum = space_.second_order_error()[i];
        sum = multiply_add(defect, bound[j], sum);
      }
    }
    for (const int i : space_.share()) {
      double& sum = space_.second_order_error()[i];
      sum = multiply_add(uncertainty(), inverse_.magnitudes_times(i, moved), sum);
    }
    space_.sync();
  }

  balanced_matrix<Space, A> a_;
  Space space_;
  tableau<Space> inverse_;
  double input_roundoff_;
  int n_;
};

}  // namespace pivlet::detail::careful
