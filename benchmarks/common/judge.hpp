// Whether one matrix's results are right, for each operation.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/dense.hpp"
#include "common/workload.hpp"

namespace pivlet_benchmarks {

template <class T>
class judge {
  using matrix = dense<T>;

 public:
  judge(const workload& work, const void* output)
      : work_(work),
        job_(work.job()),
        inputs_(job_.inputs()),
        outputs_(job_.outputs()),
        output_(output) {}

  /// `is_vouched_for` says that the result came with no warning.
  bool accepts(std::int64_t index, bool is_vouched_for) const {
    const int n = job_.n;
    const matrix a(
        static_cast<const T*>(work_.a()) + (job_.is_broadcast ? 0 : index) * job_.rows() * n,
        job_.rows(), n, work_.layout());
    const std::vector<matrix> in = load(work_.b(), inputs_, index);
    const std::vector<matrix> out = load(output_, outputs_, index);
    switch (job_.op) {
      case operation::solve:
      case operation::lu_solve:
      case operation::solve_triangular:
      case operation::cholesky_solve:
      case operation::solve_positive_definite:
        return solves(job_.is_transposed ? a.transpose() : a, out[0], in[0]);
      case operation::lu_inverse:
      case operation::inverse:
      case operation::inverse_positive_definite:
        return thinness_of(job_.data) > 0 ? is_near_inverse(a, out[0], is_vouched_for)
                                          : solves(a, out[0], matrix::identity(n));
      case operation::lu_factor:
        return is_lu(a, out[0], out[1]);
      case operation::cholesky:
        return is_cholesky(a, out[0]);
      case operation::determinant:
        return is_determinant(a, out[0](0, 0) / std::abs(out[0](0, 0)),
                              std::log(std::abs(out[0](0, 0))));
      case operation::slogdet:
        return is_determinant(a, out[0](0, 0), std::real(out[1](0, 0)));
      case operation::logdet_positive_definite:
        return is_determinant(a, 1, std::real(out[0](0, 0)));
      case operation::solve_vjp:
      case operation::inverse_vjp:
      case operation::slogdet_vjp:
      case operation::solve_positive_definite_vjp:
        return is_gradient(a, in, out);
      case operation::qr:
        return is_orthogonal(out[0]) && is_upper(out[1]) &&
               agree(out[0] * out[1], a, limit * a.largest());
      case operation::least_squares:
        return solves(a.adjoint() * a, out[0], a.adjoint() * in[0]);
      case operation::symmetric_eigen:
        return is_sorted(out[0], 1) && is_svd(a, out[1], out[0], out[1]);
      case operation::svd:
        return is_sorted(out[1], -1) && std::real(out[1](n - 1, 0)) >= 0 &&
               is_svd(a, out[0], out[1], out[2]);
      case operation::polar:
        return is_orthogonal(out[0]) && agree(out[1], out[1].transpose(), limit * a.largest()) &&
               agree(out[0] * out[1], a, limit * a.largest());
    }
    return false;
  }

 private:
  static constexpr double epsilon = std::numeric_limits<real_of<T>>::epsilon();
  /// Half the digits: loose enough for cofactors, and for Eigen's closed-form eigenvalues.
  static inline const double limit = std::sqrt(epsilon);

  std::vector<matrix> load(const void* memory, const std::vector<operand>& parts,
                           std::int64_t index) const {
    std::vector<matrix> items;
    for (const operand& part : parts) {
      const void* const start = static_cast<const char*>(memory) + part.offset +
                                part.item_bytes * static_cast<std::size_t>(index);
      const auto add = [&](const auto* entries) {
        items.emplace_back(entries, part.rows, part.columns, work_.layout());
      };
      if (part.kind == item::pivots) {
        add(static_cast<const int*>(start));
      } else if (part.kind == item::real_scalar) {
        add(static_cast<const real_of<T>*>(start));
      } else {
        add(static_cast<const T*>(start));
      }
    }
    return items;
  }

  static bool agree(const matrix& x, const matrix& y, double tolerance) {
    return (x - y).largest() <= tolerance;
  }

  /// How far a result may be from the reference, as a share of its size.
  static double forward_limit(const inversion<T>& reference) {
    return std::max(limit, 8 * epsilon * reference.condition);
  }

  static std::vector<double> column_sizes(const matrix& a) {
    std::vector<double> sizes(static_cast<std::size_t>(a.columns()),
                              std::numeric_limits<real_of<T>>::min());
    a.for_each([&](int i, int j) { at(sizes, j) = std::max(at(sizes, j), magnitude(a(i, j))); });
    return sizes;
  }

  template <class Values>
  static auto& at(Values& values, int index) {
    return values[static_cast<std::size_t>(index)];
  }

  /// Where columns are in very different units, the large ones would hide errors in the others.
  std::vector<double> units_of(const matrix& a) const {
    if (job_.data == data_kind::mixed_units) return column_sizes(a);
    std::vector<double> ones(static_cast<std::size_t>(a.columns()), 1);
    return ones;
  }

  /// Each row is judged by its own size, since the rows of real data differ by many orders of
  /// magnitude.
  bool solves(matrix a, matrix x, const matrix& b) const {
    const std::vector<double> units = units_of(a);
    std::vector<double> row_sums(units.size());
    a.for_each([&](int i, int j) { at(row_sums, i) += magnitude(a(i, j) /= at(units, j)); });
    x.for_each([&](int i, int j) { x(i, j) *= at(units, i); });
    const std::vector<double> x_sizes = column_sizes(x);
    matrix residual = b - a * x;
    residual.for_each([&](int i, int j) {
      residual(i, j) /= magnitude(b(i, j)) + at(row_sums, i) * at(x_sizes, j);
    });
    return std::isfinite(x.largest()) && residual.largest() <= limit;
  }

  /// A thin covariance's inverse can be as accurate as promised and yet have a large residual.
  static bool is_near_inverse(const matrix& a, const matrix& x, bool is_vouched_for) {
    constexpr double promised = 0.1;
    const inversion<T> reference(a);
    const double share = std::min(forward_limit(reference), is_vouched_for ? promised : 1);
    return agree(x, reference.inverse, share * reference.inverse.largest());
  }

  static bool is_lu(matrix a, const matrix& factors, const matrix& pivots) {
    const int n = a.rows();
    for (int k = 0; k < n; ++k) {
      const int row = static_cast<int>(std::real(pivots(k, 0))) - 1;
      if (row < k || row >= n) return false;
      a.swap_rows(k, row);
    }
    matrix lower = matrix::identity(n);
    matrix upper(n, n);
    a.for_each([&](int i, int j) { (i > j ? lower : upper)(i, j) = factors(i, j); });
    const std::vector<double> sizes = column_sizes(a);
    matrix error = a - lower * upper;
    error.for_each([&](int i, int j) { error(i, j) /= at(sizes, j); });
    return error.largest() <= limit;
  }

  /// LAPACK and Eigen leave the other triangle as it was.
  static bool is_cholesky(const matrix& a, matrix factor) {
    factor.for_each([&](int i, int j) { factor(i, j) = i < j ? 0.0 : factor(i, j); });
    matrix error = a - factor * factor.adjoint();
    error.for_each(
        [&](int i, int j) { error(i, j) /= std::sqrt(std::real(a(i, i)) * std::real(a(j, j))); });
    return error.largest() <= limit;
  }

  bool is_determinant(matrix a, typename matrix::wide sign, double log_magnitude) const {
    // A sum of n logarithms is rounded n times.
    const double rounding = std::sqrt(a.rows()) * epsilon * std::abs(log_magnitude);
    const std::vector<double> units = units_of(a);
    a.for_each([&](int i, int j) { a(i, j) /= at(units, j); });
    const std::vector<double> row_units = units_of(a.transpose());
    a.for_each([&](int i, int j) { a(i, j) /= at(row_units, i); });
    for (int k = 0; k < a.rows(); ++k) log_magnitude -= std::log(at(units, k) * at(row_units, k));
    const inversion<T> reference(a);
    const double error =
        magnitude(sign * std::exp(log_magnitude - reference.log_magnitude) - reference.sign);
    return std::isfinite(log_magnitude) && error <= forward_limit(reference) + rounding;
  }

  /// The formulas of docs/reference/lu.md and cholesky.md.
  bool is_gradient(const matrix& a, const std::vector<matrix>& in,
                   const std::vector<matrix>& out) const {
    const inversion<T> reference(a);
    const matrix back = reference.inverse.transpose();
    const auto is_near = [&](const matrix& given, const matrix& right) {
      return agree(given, right, forward_limit(reference) * right.largest());
    };
    if (job_.op == operation::inverse_vjp) return is_near(out[0], -1 * back * in[0] * back);
    if (job_.op == operation::slogdet_vjp) return is_near(out[0], in[0](0, 0) * back);
    const matrix y = back * in[1];
    const matrix outer = y * (reference.inverse * in[0]).transpose();
    return is_near(out[1], y) && is_near(out[0], job_.op == operation::solve_vjp
                                                     ? -1 * outer
                                                     : -0.5 * outer - 0.5 * outer.transpose());
  }

  static bool is_sorted(const matrix& values, double direction) {
    for (int i = 1; i < values.rows(); ++i) {
      if (direction * std::real(values(i, 0) - values(i - 1, 0)) < 0) return false;
    }
    return true;
  }

  static bool is_upper(matrix r) {
    r.for_each([&](int i, int j) { r(i, j) = i > j ? r(i, j) : 0.0; });
    return r.largest() == 0;
  }

  static bool is_orthogonal(const matrix& q) {
    return agree(q * q.transpose(), matrix::identity(q.rows()), limit);
  }

  /// a = u diag(values) v^T.
  static bool is_svd(const matrix& a, const matrix& u, const matrix& values, const matrix& v) {
    matrix scaled = u;
    u.for_each([&](int i, int j) { scaled(i, j) *= values(j, 0); });
    return is_orthogonal(u) && is_orthogonal(v) &&
           agree(scaled * v.transpose(), a, limit * a.largest());
  }

  const workload& work_;
  benchmark_case job_;
  std::vector<operand> inputs_;
  std::vector<operand> outputs_;
  const void* output_;
};

}  // namespace pivlet_benchmarks
