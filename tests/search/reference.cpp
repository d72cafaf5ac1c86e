// With X an approximate inverse of A and G >= |I - XA|, the error e of any x obeys
// |e| <= |X||b - Ax| + G|e|. A positive w that exceeds the right side when put for |e| proves that
// A is regular and that |e| < w, in any scaling.
#include "search/reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <utility>
#include <vector>

namespace pivlet_test::search {
namespace {

/// Like `dense`, in the cheapest type that will do.
template <class T>
struct table {
  table(int row_count, int column_count, T fill = 0)
      : rows(row_count),
        columns(column_count),
        values(static_cast<std::size_t>(rows * columns), fill) {}

  T* operator[](int i) { return values.data() + i * columns; }
  const T* operator[](int i) const { return values.data() + i * columns; }

  int rows;
  int columns;
  std::vector<T> values;
};

// These spare the checks for overflow in std::complex, which take most of its time.
template <class T>
T size_of(T x) {
  return std::abs(x);
}
double size_of(std::complex<double> z) { return std::sqrt(std::norm(z)); }
template <class T>
T times(T x, T y) {
  return x * y;
}
std::complex<double> times(std::complex<double> x, std::complex<double> y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

template <class T>
table<T> from_dense(const dense& m) {
  table<T> made(m.rows, m.columns);
  std::transform(m.values.begin(), m.values.end(), made.values.begin(), [](const number& z) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(z.real());
    } else {
      return T(z);
    }
  });
  return made;
}

template <class T>
auto sizes(const table<T>& m) {
  table<decltype(size_of(T{}))> made(m.rows, m.columns);
  for (std::size_t k = 0; k < m.values.size(); ++k) made.values[k] = size_of(m.values[k]);
  return made;
}

template <class T>
void add_multiple(T* to, T factor, const T* from, int length) {
  if (factor == T{0}) return;
  for (int j = 0; j < length; ++j) to[j] += times(factor, from[j]);
}

/// sum + factor * left * right.
template <class T>
table<T> add_product(table<T> sum, T factor, const table<T>& left, const table<T>& right) {
  for (int i = 0; i < left.rows; ++i) {
    if (right.columns == 1) {
      T dot = 0;
      for (int k = 0; k < left.columns; ++k) dot += times(left[i][k], *right[k]);
      *sum[i] += times(factor, dot);
      continue;
    }
    for (int k = 0; k < left.columns; ++k)
      add_multiple(sum[i], times(factor, left[i][k]), right[k], right.columns);
  }
  return sum;
}

template <class T>
table<T> operator*(const table<T>& left, const table<T>& right) {
  return add_product({left.rows, right.columns}, T{1}, left, right);
}

template <class Real>
Real largest(const table<Real>& m) {
  return *std::max_element(m.values.begin(), m.values.end());
}

template <class Real>
table<Real> largest_in_rows(const table<Real>& m) {
  table<Real> made(m.rows, 1);
  for (int i = 0; i < m.rows; ++i) *made[i] = *std::max_element(m[i], m[i] + m.columns);
  return made;
}

/// An upper bound on the spectral radius of a nonnegative matrix: the most by which it stretches
/// an entry of a positive vector. The power method improves `v`.
template <class Real, class Apply>
Real spectral_bound(table<Real>& v, Apply apply) {
  for (Real bound = std::numeric_limits<Real>::infinity();;) {
    const table<Real> next = apply(v);
    const Real top = largest(next);
    Real stretch = 0;
    for (int i = 0; i < v.rows; ++i) {
      stretch = std::max(stretch, *next[i] / *v[i]);
      *v[i] = *next[i] / top + std::sqrt(std::numeric_limits<Real>::min());
    }
    if (!(stretch < bound * Real{0.9})) return std::min(bound, stretch);
    bound = stretch;
  }
}

template <class T>
class solver {
  using real = decltype(size_of(T{}));

 public:
  solver(const request& how, const linear_system& system)
      : how_(how), system_(system), a_(from_dense<T>(system.a)), a_sizes_(sizes(a_)) {}

  std::optional<truth> work_out() {
    // The rows' sizes guide the pivoting, and depend on the columns' units. A poor inverse still
    // tells what those should have been.
    table<real> units(n_, 1, 1);
    for (int attempt = 0; attempt < (exchanges_rows_ ? 3 : 1); ++attempt) {
      if (!invert(a_sizes_ * units)) return {};
      std::optional<truth> found = verify();
      if (found) return found;
      condition(units);
    }
    return {};
  }

 private:
  /// Gauss-Jordan elimination. Triangular and definite matrices are best left in their order.
  bool invert(table<real> row_sizes) {
    table<T>& x = inverse_ = a_;
    std::vector<int> exchanges;
    pivots_.clear();
    for (int k = 0; k < n_; ++k) {
      int row = k;
      for (int i = k + 1; exchanges_rows_ && i < n_; ++i) {
        if (size_of(x[i][k]) * *row_sizes[row] > size_of(x[row][k]) * *row_sizes[i]) row = i;
      }
      exchanges.push_back(row);
      std::swap_ranges(x[k], x[k] + (row == k ? 0 : n_), x[row]);
      std::swap(*row_sizes[k], *row_sizes[row]);
      const T pivot = std::exchange(x[k][k], 1);
      if (pivot == T{0}) return false;
      pivots_.push_back(row == k ? pivot : -pivot);
      const T reciprocal = T{1} / pivot;
      for (int j = 0; j < n_; ++j) x[k][j] = times(x[k][j], reciprocal);
      for (int i = 0; i < n_; ++i) {
        if (i != k) add_multiple(x[i], -std::exchange(x[i][k], 0), x[k], n_);
      }
    }
    for (int k = n_ - 1; k >= 0; --k, exchanges.pop_back()) {
      for (int i = 0; i < n_; ++i) std::swap(x[i][k], x[i][exchanges.back()]);
    }
    inverse_sizes_ = sizes(x);
    return true;
  }

  /// The spectral radius of |A⁻¹||A| is the condition number after the best scaling.
  real condition(table<real>& v) const {
    return spectral_bound(v, [&](const table<real>& w) { return inverse_sizes_ * (a_sizes_ * w); });
  }

  std::optional<truth> verify() const {
    const real rounding = static_cast<real>(n_ + 2) * std::numeric_limits<real>::epsilon();
    table<T> identity(n_, n_);
    for (int i = 0; i < n_; ++i) identity[i][i] = 1;
    const table<real> defect = sizes(add_product(std::move(identity), T{-1}, inverse_, a_));
    const auto g = [&](const table<real>& w) {
      return add_product(defect * w, rounding, inverse_sizes_, a_sizes_ * w);
    };

    table<T> x = inverse_;
    table<real> source(n_, 1);
    if (how_.takes_b()) {
      const table<T> b = from_dense<T>(system_.b);
      x = inverse_ * b;
      x = add_product(x, T{1}, inverse_, add_product(b, T{-1}, a_, x));
      const table<real> residual = sizes(add_product(b, T{-1}, a_, x));
      source =
          inverse_sizes_ * largest_in_rows(add_product(residual, 2 * rounding, a_sizes_, sizes(x)));
    } else {
      source = g(largest_in_rows(inverse_sizes_));
    }

    table<real> w = source;
    bool is_proved = false;
    for (int round = 0; round < n_ + 4 && !is_proved; ++round) {
      for (real& each : w.values) each = 2 * each + std::sqrt(std::numeric_limits<real>::min());
      const table<real> spread = g(w);
      is_proved = true;
      for (int i = 0; i < n_; ++i) {
        const real next = *source[i] + *spread[i];
        is_proved &= next < std::exchange(*w[i], next);
      }
    }
    if (!is_proved) return {};

    truth found;
    for (const T& pivot : pivots_)
      found.is_indefinite |= how_.is_hermitian() && std::real(pivot) < 0;
    if (how_.gives_number()) {
      // The pivots are those of X's inverse but for rounding, and det XA is near 1 - trace(I - XA).
      table<real> v(n_, 1, 1);
      set_determinant(found, static_cast<real>(2 * n_) * spectral_bound(v, g));
    } else {
      found.exact = numerics::to_dense(n_, x.columns, x.values.data());
      found.doubt = largest(w);
    }
    table<real> v(n_, 1, 1);
    found.kappa = std::max(condition(v), how_.gives_number() ? 0 : sensitivity(sizes(x)));
    return found;
  }

  /// Of the worst right-hand side, or of an inverse as a whole.
  real sensitivity(const table<real>& x) const {
    const table<real> moved = inverse_sizes_ * (a_sizes_ * x);
    if (how_.inverts()) return largest(moved) / largest(x);
    real worst = 0;
    for (int j = 0; j < x.columns; ++j) {
      real top = 0;
      for (int i = 0; i < n_; ++i) top = std::max(top, x[i][j]);
      for (int i = 0; top > 0 && i < n_; ++i) worst = std::max(worst, moved[i][j] / top);
    }
    return worst;
  }

  void set_determinant(truth& found, long double relative_doubt) const {
    number product = 1;
    int exponent = 0;  // Apart, since even long double's range may not do.
    for (const T& pivot : pivots_) {
      product *= number(pivot);
      const int excess = std::ilogb(numerics::magnitude(product));
      product = numerics::scaled(product, -excess);
      exponent += excess;
    }
    const bool is_log = how_.op == operation::logdet;
    const number value = is_log ? std::log(std::abs(product)) + exponent * std::log(2.0L)
                                : numerics::scaled(product, exponent);
    found.exact = dense(1, 1, value);
    found.doubt = is_log ? relative_doubt : relative_doubt * std::abs(value);
  }

  const request& how_;
  const linear_system& system_;
  const int n_ = system_.a.rows;
  const bool exchanges_rows_ = !how_.is_hermitian() && how_.op != operation::triangular;
  const table<T> a_;
  const table<real> a_sizes_;
  table<T> inverse_{0, 0};
  table<real> inverse_sizes_{0, 0};
  std::vector<T> pivots_;  // Negated where rows were exchanged.
};

}  // namespace

std::optional<truth> work_out(const element_type& type, const request& how,
                              const linear_system& system) {
  if (type.is_complex) return solver<std::complex<double>>(how, system).work_out();
  if (type.is_double()) return solver<long double>(how, system).work_out();
  return solver<double>(how, system).work_out();
}

}  // namespace pivlet_test::search
