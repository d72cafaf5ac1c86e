#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <pivlet/core/status.hpp>
#include <vector>

namespace examples {

/// Returns the largest over the columns of max|a x - b| / max(|a||x| + |b|). Unlike a plain
/// residual, it does not grow with the units or with a camera's distance from the origin.
/// `a` is n by n; `x` and `b` are n by `columns`; all are row-major.
template <class T>
double relative_residual(const T* a, const T* x, const T* b, std::size_t n, std::size_t columns) {
  long double worst = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    long double residual = 0;
    long double scale = 0;
    for (std::size_t row = 0; row < n; ++row) {
      long double sum = -b[row * columns + column];
      long double magnitude = std::abs(sum);
      for (std::size_t k = 0; k < n; ++k) {
        const long double term = static_cast<long double>(a[row * n + k]) * x[k * columns + column];
        sum += term;
        magnitude += std::abs(term);
      }
      residual = std::max(residual, std::abs(sum));
      scale = std::max(scale, magnitude);
    }
    if (scale > 0) worst = std::max(worst, residual / scale);
  }
  return static_cast<double>(worst);
}

struct worst_residual {
  double value = 0;
  std::size_t index = 0;
};

/// Looks at the matrices that are `ok`; returns nothing if there are none.
template <class ResidualOf>
std::optional<worst_residual> find_worst_residual(const std::vector<pivlet::status>& statuses,
                                                  const ResidualOf& residual_of) {
  std::optional<worst_residual> worst;
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    if (statuses[i] != pivlet::status::ok) continue;
    const double value = residual_of(i);
    if (!worst || value > worst->value) worst = {value, i};
  }
  return worst;
}

}  // namespace examples
