// Seeded matrices of each kind of data. All are row-major.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "common/dense.hpp"
#include "common/workload.hpp"

namespace pivlet_benchmarks {

template <class T>
class random_matrices {
  using real = real_of<T>;

 public:
  explicit random_matrices(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

  void fill_gaussian(T* values, std::int64_t count) {
    std::generate_n(reinterpret_cast<real*>(values), is_real(type_of<T>) ? count : 2 * count,
                    [&] { return normal_(random_); });
  }

  void fill_unit_vectors(T* b, int n, int columns) {
    std::fill_n(b, n * columns, T{});
    for (int j = 0; j < columns; ++j) b[static_cast<int>(uniform() * n) * columns + j] = 1;
  }

  void fill_matrix(T* a, const benchmark_case& job, flaw kind) {
    if (thinness_of(job.data) > 0) {
      fill_covariance(a, job.n, thinness_of(job.data));
    } else if (is_positive_definite(job.op)) {
      fill_normal_equations(a, job.n, job.data, kind);
    } else if (row_of(job.op).a == matrix_kind::lower_triangular) {
      fill_triangle(a, job.n, job.data);
    } else {
      fill_patterned(a, job.rows(), job.n, job.data);
      spoil(a, job.n, kind);
    }
  }

 private:
  double uniform() { return std::uniform_real_distribution<double>()(random_); }

  bool is_kept(int i, int j, int n, data_kind data) {
    if (data == data_kind::block_triangular) return i < n / 2 || j >= n / 2;
    if (data == data_kind::banded) return std::abs(i - j) <= 2;
    const bool is_sparse = data == data_kind::sparse || data == data_kind::sparse_unit_b;
    return !is_sparse || i == j || uniform() * n < 2;
  }

  /// Each n rows have the pattern.
  void fill_patterned(T* a, int rows, int n, data_kind data) {
    fill_gaussian(a, rows * n);
    if (data == data_kind::gaussian || data == data_kind::doubtful || data == data_kind::unit_b)
      return;
    // Without a firm diagonal, matrices with few entries are often nearly singular.
    const bool has_units = data == data_kind::mixed_units;
    const auto boost = static_cast<real>(data == data_kind::dominant ? 2 * n : has_units ? 0 : 1);
    for (int j = 0; j < n; ++j) {
      const auto unit = static_cast<real>(has_units ? std::pow(10, 12 * uniform() - 6) : 1);
      for (int i = 0; i < rows; ++i) {
        T& entry = a[i * n + j];
        if (i % n == j) entry += std::copysign(boost, std::real(entry));
        entry = is_kept(i % n, j, n, data) ? entry * unit : T{};
      }
    }
  }

  /// Like the Cholesky factor of normal equations (Bartlett). A Gaussian triangle's condition
  /// number would be about 2^n.
  void fill_triangle(T* a, int n, data_kind data) {
    fill_patterned(a, n, n, data);
    for (int i = 0; i < n; ++i) {
      a[i * n + i] = static_cast<real>(std::sqrt(2 * n - i));
      std::fill(a + i * n + i + 1, a + (i + 1) * n, T{});
    }
  }

  /// Makes the last row a sum of others, which rounding hides from an elimination, or nearly so.
  static void spoil(T* a, int n, flaw kind) {
    if (kind == flaw::none) return;
    if (kind == flaw::not_a_number) {
      a[n * n / 2] = std::numeric_limits<real>::quiet_NaN();
      return;
    }
    const int summed_rows = std::min(n - 1, 2);
    // So few digits that the sum is exact.
    for (int k = 0; k < summed_rows * n; ++k) a[k] = std::round(std::real(a[k]) * 1024) / 1024;
    const real noise = kind == flaw::singular ? 0 : 16 * std::numeric_limits<real>::epsilon();
    T* const last_row = a + (n - 1) * n;
    for (int column = 0; column < n; ++column) {
      T sum = 0;
      for (int row = 0; row < summed_rows; ++row) sum += real{3} * a[row * n + column];
      last_row[column] = sum + noise * last_row[column];
    }
  }

  /// a = J^H J.
  static void fill_gram(T* a, const dense<T>& jacobian) {
    const dense<T> gram = jacobian.adjoint() * jacobian;
    const int n = gram.rows();
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j)
        a[i * n + j] = static_cast<T>((gram(i, j) + conjugate(gram(j, i))) / 2.0);
    }
  }

  /// In flawed ones, the last row and column repeat the first, or nearly so.
  void fill_normal_equations(T* a, int n, data_kind data, flaw kind) {
    std::vector<T> entries(static_cast<std::size_t>(2 * n * n));
    fill_patterned(entries.data(), 2 * n, n, data);
    dense<T> jacobian(entries.data(), 2 * n, n, matrix_layout::by_rows);
    for (int i = 0; kind != flaw::none && i < 2 * n; ++i) jacobian(i, n - 1) = jacobian(i, 0);
    fill_gram(a, jacobian);
    if (kind == flaw::nearly_singular)
      a[n * n - 1] *= 1 + 16 * std::numeric_limits<real>::epsilon();
    if (kind == flaw::not_a_number) a[n * n - 1] = std::numeric_limits<real>::quiet_NaN();
  }

  /// The axes run from 1 to 1 / `thinness`, those between are anywhere from a disc's to a needle's,
  /// and random plane rotations turn them.
  void fill_covariance(T* a, int n, double thinness) {
    dense<T> axes(n, n);
    for (int i = 0; i < n; ++i)
      axes(i, i) = std::pow(thinness, i == 0 ? 0 : i == n - 1 ? -1 : -uniform());
    for (int turn = 0; turn < 2 * n; ++turn) {
      const double angle = 2 * std::acos(-1) * uniform();
      for (int i = 0; i < n; ++i) {
        auto& x = axes(i, turn % n);
        auto& y = axes(i, (turn + 1) % n);
        y = std::sin(angle) * std::exchange(x, std::cos(angle) * x - std::sin(angle) * y) +
            std::cos(angle) * y;
      }
    }
    fill_gram(a, axes);
  }

  std::mt19937_64 random_;
  std::normal_distribution<real> normal_;
};

}  // namespace pivlet_benchmarks
