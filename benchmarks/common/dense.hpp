// Just enough linear algebra, in double, to make inputs and judge results without any contender.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

inline double conjugate(double value) { return value; }
inline std::complex<double> conjugate(std::complex<double> value) { return std::conj(value); }

inline double magnitude(double value) { return std::abs(value); }
inline double magnitude(std::complex<double> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

/// A matrix of `T`s, widened to double.
template <class T>
class dense {
 public:
  using wide = std::conditional_t<is_real(type_of<T>), double, std::complex<double>>;

  dense(int rows, int columns)
      : rows_(rows), columns_(columns), entries_(static_cast<std::size_t>(rows * columns)) {}

  template <class Stored>
  dense(const Stored* values, int rows, int columns, matrix_layout layout) : dense(rows, columns) {
    const bool by_rows = layout == matrix_layout::by_rows;
    for_each([&](int i, int j) {
      (*this)(i, j) = static_cast<wide>(values[by_rows ? i * columns + j : j * rows + i]);
    });
  }

  static dense identity(int n) {
    dense result(n, n);
    for (int i = 0; i < n; ++i) result(i, i) = 1;
    return result;
  }

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  wide& operator()(int i, int j) { return entries_[static_cast<std::size_t>(i * columns_ + j)]; }
  const wide& operator()(int i, int j) const {
    return entries_[static_cast<std::size_t>(i * columns_ + j)];
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int i = 0; i < rows_; ++i) {
      for (int j = 0; j < columns_; ++j) visit(i, j);
    }
  }

  /// NaN if any entry is.
  double largest() const {
    double most = 0;
    for (const wide& entry : entries_) {
      if (magnitude(entry) > most || std::isnan(magnitude(entry))) most = magnitude(entry);
    }
    return most;
  }

  dense transpose() const {
    dense result(columns_, rows_);
    for_each([&](int i, int j) { result(j, i) = (*this)(i, j); });
    return result;
  }

  dense adjoint() const {
    dense result = transpose();
    for (wide& entry : result.entries_) entry = conjugate(entry);
    return result;
  }

  void swap_rows(int i, int k) {
    for (int j = 0; j < columns_; ++j) std::swap((*this)(i, j), (*this)(k, j));
  }

  /// Adds `factor` times row k of `source` to row i.
  void add_row(int i, wide factor, const dense& source, int k) {
    if (factor == wide{}) return;
    wide* const to = &(*this)(i, 0);
    const wide* const from = &source(k, 0);
    for (int j = 0, length = columns_; j < length; ++j) to[j] += factor * from[j];
  }

  friend dense operator*(const dense& left, const dense& right) {
    dense result(left.rows_, right.columns_);
    left.for_each([&](int i, int k) { result.add_row(i, left(i, k), right, k); });
    return result;
  }
  friend dense operator*(wide factor, dense matrix) {
    for (wide& entry : matrix.entries_) entry *= factor;
    return matrix;
  }
  friend dense operator-(dense left, const dense& right) {
    for (int i = 0; i < left.rows_; ++i) left.add_row(i, -1, right, i);
    return left;
  }

 private:
  int rows_;
  int columns_;
  std::vector<wide> entries_;
};

/// The inverse and the determinant, by Gauss-Jordan elimination with partial pivoting.
template <class T>
struct inversion {
  explicit inversion(dense<T> a) : inverse(dense<T>::identity(a.rows())) {
    const int n = a.rows();
    const double size = a.largest();
    for (int k = 0; k < n; ++k) {
      int best = k;
      for (int i = k + 1; i < n; ++i) best = magnitude(a(i, k)) > magnitude(a(best, k)) ? i : best;
      a.swap_rows(k, best);
      inverse.swap_rows(k, best);
      const auto pivot = a(k, k);
      sign *= (best == k ? pivot : -pivot) / std::abs(pivot);
      log_magnitude += std::log(std::abs(pivot));
      for (int j = 0; j < n; ++j) {
        a(k, j) /= pivot;
        inverse(k, j) /= pivot;
      }
      for (int i = 0; i < n; ++i) {
        const auto factor = i == k ? 0.0 : -a(i, k);
        a.add_row(i, factor, a, k);
        inverse.add_row(i, factor, inverse, k);
      }
    }
    condition = n * size * inverse.largest();
  }

  dense<T> inverse;
  typename dense<T>::wide sign = 1;
  double log_magnitude = 0;
  double condition = 0;  ///< Within a factor of n of the usual ones.
};

}  // namespace pivlet_benchmarks
