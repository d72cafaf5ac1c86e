// A number in twice double's precision (Dekker, 1971). A sum or a product errs by at most 8 u^2 of
// its terms, if they are moderate.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

/// A compiler may neither fuse nor regroup these steps, so each is an FMA or `opaque`.
class double_double {
 public:
  double_double() = default;
  PIVLET_HOST_DEVICE explicit double_double(double value) : high_(value), low_(0) {}
  PIVLET_HOST_DEVICE explicit operator double() const { return high_; }

  friend PIVLET_HOST_DEVICE double_double operator-(double_double a) { return {-a.high_, -a.low_}; }

  friend PIVLET_HOST_DEVICE double_double operator+(double_double a, double_double b) {
    const double_double sum = exact_sum(a.high_, b.high_);
    return exact_sum(sum.high_, opaque(sum.low_ + opaque(a.low_ + b.low_)));
  }

  friend PIVLET_HOST_DEVICE double_double operator*(double_double a, double_double b) {
    const double product = opaque(detail::multiply_add(a.high_, b.high_, 0.0));
    return exact_sum(product, opaque(rounding_of_product(a.high_, b.high_, product) +
                                     opaque(a.high_ * b.low_ + a.low_ * b.high_)));
  }

  friend PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE double_double multiply_add(double_double a,
                                                                          double_double b,
                                                                          double_double c) {
    return a * b + c;
  }

  /// By a step of Newton's method.
  friend PIVLET_HOST_DEVICE double_double reciprocal(double_double a) {
    const double_double guess(opaque(1 / a.high_));
    return multiply_add(guess, multiply_add(-a, guess, double_double(1)), guess);
  }

 private:
  PIVLET_HOST_DEVICE double_double(double high, double low) : high_(high), low_(low) {}

  /// Knuth's TwoSum.
  PIVLET_HOST_DEVICE static double_double exact_sum(double a, double b) {
    const double sum = opaque(opaque(a) + opaque(b));
    const double taken = opaque(sum - a);
    return {sum, opaque(opaque(a - opaque(sum - taken)) + opaque(b - taken))};
  }

  double high_;
  double low_;
};

PIVLET_NAMESPACE_END
