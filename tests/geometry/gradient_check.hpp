// Compares a vector-Jacobian product with central differences, in double.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include "geometry/operands.hpp"

namespace pivlet_test::geometry {

/// The largest difference between `backward(inputs..., weights)` and the differences of
/// `weights . forward(inputs...)`, over the largest gradient. It is infinite unless every call is
/// `ok`. A right gradient at an ordinary point gives under 1e-7.
template <class Forward, class Backward, class Weights, class... Inputs>
double gradient_error(Forward forward, Backward backward, const Weights& weights,
                      const Inputs&... inputs) {
  constexpr double failed = std::numeric_limits<double>::infinity();
  constexpr double step = 0x1p-18;
  const auto answer = backward(inputs..., weights);
  const std::vector<double> gradient = numbers_of<double>(outputs_of(answer));
  const std::vector<double> factors = numbers_of<double>(std::tuple(weights));
  const std::vector<double> point = numbers_of<double>(std::tuple(inputs...));
  if (answer.status != pivlet::status::ok || gradient.size() != point.size()) return failed;

  double error = 0;
  double size = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < point.size(); ++i) {
    double slope = 0;
    for (const double side : {-1.0, 1.0}) {
      std::vector<double> moved = point;
      moved[i] += side * step;
      const auto result = std::apply(forward, operands_from<Inputs...>(moved.data()));
      if (result.status != pivlet::status::ok) return failed;
      const std::vector<double> values = numbers_of<double>(outputs_of(result));
      for (std::size_t k = 0; k < values.size(); ++k)
        slope += side * factors.at(k) * values[k] / (2 * step);
    }
    error = std::max(error, std::abs(slope - gradient[i]));
    size = std::max(size, std::abs(slope));
  }
  return error / size;
}

}  // namespace pivlet_test::geometry
