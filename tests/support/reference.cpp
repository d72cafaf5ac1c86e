#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace pivlet_test {

wide_matrix wide_inverse(wide_matrix a, int n) {
  wide_matrix inverse(a.size());
  const auto at = [n](wide_matrix& m, int row, int column) -> long double& {
    return m[row * n + column];
  };
  for (int k = 0; k < n; ++k) at(inverse, k, k) = 1;

  for (int k = 0; k < n; ++k) {
    int pivot_row = k;
    for (int row = k; row < n; ++row) {
      if (std::abs(at(a, row, k)) > std::abs(at(a, pivot_row, k))) pivot_row = row;
    }
    const long double pivot = at(a, pivot_row, k);
    for (wide_matrix* m : {&a, &inverse}) {
      for (int column = 0; column < n; ++column) {
        std::swap(at(*m, k, column), at(*m, pivot_row, column));
        at(*m, k, column) /= pivot;
      }
    }
    for (int row = 0; row < n; ++row) {
      if (row == k) continue;
      const long double factor = at(a, row, k);
      for (int column = 0; column < n; ++column) {
        at(a, row, column) -= factor * at(a, k, column);
        at(inverse, row, column) -= factor * at(inverse, k, column);
      }
    }
  }
  return inverse;
}

wide_matrix wide_product(const wide_matrix& a, const wide_matrix& b, int n) {
  const int columns = static_cast<int>(b.size()) / n;
  wide_matrix product(b.size());
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < columns; ++column) {
      for (int k = 0; k < n; ++k) {
        product[row * columns + column] += a[row * n + k] * b[k * columns + column];
      }
    }
  }
  return product;
}

long double infinity_norm(const wide_matrix& a, int n) {
  wide_matrix sums(n);
  for (std::size_t i = 0; i < a.size(); ++i) sums[i / (a.size() / n)] += std::abs(a[i]);
  return *std::max_element(sums.begin(), sums.end());
}

}  // namespace pivlet_test
