// The careful path, for the matrices that a fast path could not certify: balance, invert in
// double, refine, and prove a bound on the error. It alone gives the statuses other than `ok`.
#pragma once

#include <cstdint>

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/error_bound.hpp"
#include "pivlet/careful/exponent.hpp"
#include "pivlet/careful/refine.hpp"
#include "pivlet/careful/tableau.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/status.hpp"

namespace pivlet::detail::careful {

/// Each balanced right-hand side peaks at 2^this: halfway to overflow, which leaves room for the
/// inverse's size above and for 450 decades of smaller entries below.
inline constexpr int right_side_peak = 512;

template <class Team, class T>
class solver {
 public:
  PIVLET_HOST_DEVICE solver(strided_matrix<const T> a, const right_sides<T>& b, workspace space)
      : a_{a, space}, b_(b), space_(space), n_(space.order()) {}

  /// Reads all of a and b before it writes x, which may be either of them. For `singular` and
  /// `non_finite`, x may be anything.
  PIVLET_HOST_DEVICE status run(strided_matrix<T> x) const {
    if (!inputs_are_finite()) return status::non_finite;
    if (!balancer<Team, T>(a_.original, space_).run()) return status::singular;
    if (!tableau<Team>(space_).invert(a_)) return status::singular;

    const error_bounder<Team, T> bounder(a_);
    const int bound_exponent = choose_side_exponents();
    bounder.reset();
    for (int side = 0; side < b_.count; ++side) {
      refiner<Team, T>(a_, b_, side).run();
      bounder.include_column(space_.side_exponents()[side] - bound_exponent);
    }
    const bool is_regular = bounder.prove();

    const int peak = largest_result_exponent();
    const double rounding = write_result(x, peak);
    if (is_no_exponent(bound_exponent)) return is_regular ? status::ok : status::ill_conditioned;
    if (!is_finite(rounding) || rounding >= 1) return status::singular;
    if (!is_regular) return status::ill_conditioned;

    // Both are in units of 2^peak, which is at most the result's largest entry.
    const double error = largest_unbalanced(space_.error_bound(), bound_exponent - peak) + rounding;
    const double sensitivity = largest_unbalanced(space_.sensitivity(), bound_exponent - peak);
    constexpr double largest_error = 0.09;  // Of the computed entry; so under 10% of the true one.
    constexpr double modest_multiple = 8;
    const bool is_accurate = is_finite(error) && error < largest_error &&
                             error < modest_multiple * bounder.uncertainty() * sensitivity;
    return is_accurate ? status::ok : status::ill_conditioned;
  }

 private:
  PIVLET_HOST_DEVICE bool inputs_are_finite() const {
    bool finite = true;
    for (const int i : Team::share(n_)) {
      for (int j = 0; j < n_; ++j) finite = finite && is_finite(a_.original(i, j));
      for (int side = 0; side < b_.count; ++side) finite = finite && is_finite(b_(i, side));
    }
    return !anywhere<Team>(!finite);
  }

  /// Chooses each right-hand side's unit, and returns the exponent of the largest.
  PIVLET_HOST_DEVICE int choose_side_exponents() const {
    std::int64_t largest = 2 * no_exponent;
    for (const int side : Team::share(b_.count)) {
      std::int64_t peak = no_exponent;
      for (int i = 0; i < n_; ++i) {
        keep_largest(peak, exponent_of(b_(i, side)) + space_.row_exponents()[i]);
      }
      space_.side_exponents()[side] = static_cast<int>(peak) - right_side_peak;
      keep_largest(largest, peak - right_side_peak);
    }
    return static_cast<int>(Team::largest(largest));
  }

  PIVLET_HOST_DEVICE int unbalancing_exponent(int i, int side) const {
    return space_.column_exponents()[i] + space_.side_exponents()[side];
  }

  PIVLET_HOST_DEVICE int largest_result_exponent() const {
    std::int64_t peak = no_exponent;
    for (const int i : Team::share(n_)) {
      for (int side = 0; side < b_.count; ++side) {
        keep_largest(peak, exponent_of(space_.solution(side)[i]) + unbalancing_exponent(i, side));
      }
    }
    return static_cast<int>(Team::largest(peak));
  }

  /// Returns the largest error of rounding to T, in units of 2^peak: not finite on overflow, and
  /// at least 1 if even the largest entry became zero.
  PIVLET_HOST_DEVICE double write_result(strided_matrix<T> x, int peak) const {
    std::int64_t largest = 0;
    for (const int i : Team::share(n_)) {
      for (int side = 0; side < b_.count; ++side) {
        const double balanced = space_.solution(side)[i];
        const int exponent = unbalancing_exponent(i, side);
        const T rounded = opaque(static_cast<T>(times_power_of_two(balanced, exponent)));
        x(i, side) = rounded;
        const double error = times_power_of_two(static_cast<double>(rounded), -peak) -
                             times_power_of_two(balanced, exponent - peak);
        keep_largest(largest, is_finite(rounded) ? magnitude_bits(error)
                                                 : real_traits<double>::exponent_mask);
      }
    }
    return opaque(bit_cast<double>(Team::largest(largest)));
  }

  /// The largest entry of a vector of the balanced system, in the caller's scaling.
  PIVLET_HOST_DEVICE double largest_unbalanced(const double* balanced, int exponent) const {
    std::int64_t largest = 0;
    for (const int i : Team::share(n_)) {
      keep_largest(largest, magnitude_bits(times_power_of_two(
                                balanced[i], space_.column_exponents()[i] + exponent)));
    }
    return opaque(bit_cast<double>(Team::largest(largest)));
  }

  balanced_matrix<T> a_;
  right_sides<T> b_;
  workspace space_;
  int n_;
};

/// Out of line, and the same code for every order and operation.
template <class Team, class T>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE status solve(strided_matrix<const T> a, right_sides<T> b,
                                                   strided_matrix<T> x, workspace space) {
  return solver<Team, T>(a, b, space).run(x);
}

}  // namespace pivlet::detail::careful
