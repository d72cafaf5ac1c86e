// Holds the decompositions of hard matrices against their definitions, and against LAPACK's.
#include <doctest/doctest.h>
#include <lapacke.h>

#include <iomanip>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>

#include "geometry/batch_trial.hpp"
#include "geometry/decompose.hpp"
#include "geometry/hard_spectra.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::status;

constexpr long double promised_epsilons = 16;

template <class T, int N>
wide_square widened(const pivlet::matrix<T, N, N>& m) {
  wide_square wide{};
  for (int k = 0; k < N * N; ++k) wide[k / N][k % N] = m.elements[k];
  return wide;
}

template <class T, int N>
wide_values widened(const pivlet::vector<T, N>& v) {
  return {v[0], v[1], N == 3 ? v[N - 1] : 0};
}

wide_square transposed(const wide_square& m) { return recomposed(identity_of(3), {1, 1, 1}, m); }

long double determinant(wide_square m, int n) {
  if (n == 2) m[2][2] = 1;
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
         m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/// LAPACK always works in double, on columns 3 apart.
struct lapack_square {
  explicit lapack_square(const wide_square& m = {}) {
    for (int k = 0; k < 9; ++k) entries[k] = static_cast<double>(m[k % 3][k / 3]);
  }
  wide_square widened() const {
    wide_square m;
    for (int k = 0; k < 9; ++k) m[k % 3][k / 3] = entries[k];
    return m;
  }
  double entries[9];
};

constexpr int lapack_work = 32;

/// It asks for the vectors too. Without them LAPACK squares entries, and underflow costs it digits.
wide_values lapack_eigenvalues(const wide_square& lower, int n) {
  double values[3] = {};
  double work[lapack_work];
  REQUIRE(LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', n, lapack_square(lower).entries, 3, values,
                             work, lapack_work) == 0);
  return {values[0], values[1], values[2]};
}

struct lapack_svd {
  lapack_svd(const wide_square& a, int n) {
    lapack_square u;
    lapack_square v_transposed;
    double values[3] = {};
    double work[lapack_work];
    REQUIRE(LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'A', 'A', n, n, lapack_square(a).entries, 3,
                                values, u.entries, 3, v_transposed.entries, 3, work,
                                lapack_work) == 0);
    s = {values[0], values[1], values[2]};
    const wide_square v = transposed(v_transposed.widened());
    wide_values signs{1, 1, 1};
    signs[n - 1] = determinant(u.widened(), n) * determinant(v, n) < 0 ? -1 : 1;
    rotation = recomposed(u.widened(), signs, v);
    gap = s[n - 2] + signs[n - 1] * s[n - 1];
    own_error = n * largest_difference(recomposed(u.widened(), s, v), a);
  }

  wide_values s{};
  wide_square rotation{};
  long double gap;  ///< The nearest rotation is unique unless this is 0.
  /// A bound on its residual's norm. At close values it stops short, by over 16 epsilons of double.
  long double own_error;
};

/// Keeps the worst error of each kind, in machine epsilons.
class judge {
 public:
  judge(int n, long double epsilon) : n_(n), epsilon_(epsilon) {}

  void eigen(const wide_square& lower, const wide_values& values, const wide_square& vectors) {
    wide_square a = lower;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < i; ++j) a[j][i] = a[i][j];
    }
    given_ = a;
    const wide_values expected = lapack_eigenvalues(a, n_);
    const long double norm = std::max(-expected[0], expected[n_ - 1]);
    require(std::is_sorted(values.begin(), values.begin() + n_), "ascending values");
    require(determinant(vectors, n_) > 0, "vectors that are a rotation");
    note(0, largest_difference(recomposed(vectors, values, vectors), a), norm);
    note(1, orthogonality(vectors), 1);
    note(2, largest_difference({values}, {expected}), norm);
  }

  void svd(const wide_square& a, const lapack_svd& expected, const wide_square& u,
           const wide_values& s, const wide_square& v) {
    given_ = a;
    require(s[0] >= s[1] && s[1] >= s[2] && s[2] >= 0, "descending values");
    require(determinant(v, n_) > 0, "a v that is a rotation");
    note(3, largest_difference(recomposed(u, s, v), a), expected.s[0]);
    note(4, std::max(orthogonality(u), orthogonality(v)), 1);
    note(5, largest_difference({s}, {expected.s}) - expected.own_error, expected.s[0]);
  }

  void polar(const wide_square& a, const lapack_svd& expected, const wide_square& rotation,
             const wide_square& stretch, status found) {
    given_ = a;
    const long double norm = expected.s[0];
    require(determinant(rotation, n_) > 0, "a rotation");
    require(stretch == transposed(stretch), "a symmetric stretch");
    note(6, largest_difference(recomposed(rotation, {1, 1, 1}, stretch), a), norm);
    note(7, orthogonality(rotation), 1);
    // The stretch's trace is the larger, the nearer the rotation is, unique or not.
    const long double best = expected.gap + (n_ == 3 ? norm : 0);
    require(best - stretch[0][0] - stretch[1][1] - stretch[2][2] <=
                promised_epsilons * n_ * epsilon_ * norm,
            "no nearer rotation");
    if (found == status::ok) {
      const long double error = largest_difference(rotation, expected.rotation);
      require(expected.gap > 128 * epsilon_ * norm && error < 0.1L, "ok only if it is determined");
      note(8, error * expected.gap - expected.own_error, norm);
    } else {
      require(found == status::ill_conditioned && expected.gap <= 512 * epsilon_ * norm, "ok");
    }
  }

  void require(bool holds, const char* expected) const {
    if (holds) return;
    std::ostringstream entries;
    for (int k = 0; k < n_ * n_; ++k)
      entries << ' ' << std::hexfloat << static_cast<double>(given_[k / n_][k % n_]);
    FAIL("expected ", std::string(expected), " for", entries.str());
  }

  void print() const {
    std::cout << std::fixed << std::setprecision(1);
    for (int kind = 0; kind < kinds; ++kind)
      std::cout << (kind % 3 == 0 ? "\n  " : ", ") << names[kind] << ' ' << worst_[kind];
    std::cout << '\n';
  }

 private:
  static constexpr int kinds = 9;
  static constexpr const char* names[kinds] = {
      "eigen's reconstruction", "orthogonality", "values",
      "svd's reconstruction",   "orthogonality", "values",
      "polar's reconstruction", "orthogonality", "rotation"};

  long double orthogonality(const wide_square& q) const {
    const wide_square rows = transposed(q);
    return std::max(largest_difference(recomposed(q, {1, 1, 1}, q), identity_of(n_)),
                    largest_difference(recomposed(rows, {1, 1, 1}, rows), identity_of(n_)));
  }

  void note(int kind, long double error, long double norm) {
    if (error <= 0) return;
    const long double epsilons = error / (norm * epsilon_);
    worst_[kind] = std::max(worst_[kind], epsilons);
    if (!(epsilons <= promised_epsilons))
      require(false, ("less than " + std::to_string(epsilons) + " in " + names[kind]).c_str());
  }

  int n_;
  long double epsilon_;
  wide_square given_{};
  long double worst_[kinds] = {};
};

template <class T, int N>
void sweep() {
  using limits = std::numeric_limits<T>;
  constexpr std::int64_t chunk = 5'000;
  const shared_bytes memory(chunk * sizeof(decomposed<T, N>));
  auto* items = static_cast<decomposed<T, N>*>(memory.get());
  hard_spectra spectra(N, limits::digits, sizeof(T) == 4 ? 30 : 290, N + sizeof(T));
  judge errors(N, limits::epsilon());

  for (std::int64_t done = 0; done < sweep_size(); done += chunk) {
    for (std::int64_t i = 0; i < chunk; ++i) {
      const hard_spectra::pair made = spectra.next();
      for (int k = 0; k < N * N; ++k) {
        items[i].a.elements[k] = static_cast<T>(made.general[k / N][k % N]);
        items[i].lower.elements[k] =
            k / N < k % N ? limits::quiet_NaN() : static_cast<T>(made.symmetric[k / N][k % N]);
      }
    }
    decompose(items, chunk);
    for (std::int64_t i = 0; i < chunk; ++i) {
      const decomposed<T, N>& item = items[i];
      errors.eigen(widened(item.lower), widened(item.values), widened(item.vectors));
      errors.require(item.eigen_status == status::ok, "ok");
      const wide_square a = widened(item.a);
      const lapack_svd expected(a, N);
      errors.svd(a, expected, widened(item.u), widened(item.s), widened(item.v));
      errors.require(item.svd_status == status::ok, "ok");
      errors.polar(a, expected, widened(item.rotation), widened(item.stretch), item.polar_status);
    }
  }
  std::cout << sweep_size() << (sizeof(T) == 4 ? " float " : " double ") << N << 'x' << N
            << " matrices, worst errors in machine epsilons:";
  errors.print();
}

TEST_CASE_TEMPLATE("hard matrices decompose as in LAPACK, within 16 epsilons", T, float, double) {
  sweep<T, 2>();
  sweep<T, 3>();
}

template <class T, int N>
void check_ends_of_range() {
  using limits = std::numeric_limits<T>;
  struct sample {
    T diagonal;
    T rest;
    status expected;
  };
  const sample samples[] = {{limits::max(), 0, status::ok},
                            {limits::max() / 2, limits::max() / 8, status::ok},
                            {limits::min(), 0, status::ok},
                            {limits::max(), limits::max(), status::singular},
                            {limits::min() / 2, limits::denorm_min(), status::ill_conditioned},
                            {limits::denorm_min(), 0, status::ill_conditioned},
                            {1, limits::quiet_NaN(), status::non_finite},
                            {limits::quiet_NaN(), 0, status::non_finite},
                            {limits::infinity(), 1, status::non_finite}};
  const shared_bytes memory(sizeof(decomposed<T, N>));
  auto* item = static_cast<decomposed<T, N>*>(memory.get());
  for (const sample& each : samples) {
    INFO("order ", N, ", sample ", &each - samples);
    for (int k = 0; k < N * N; ++k)
      item->a.elements[k] = item->lower.elements[k] = k % (N + 1) == 0 ? each.diagonal : each.rest;
    decompose(item, 1);
    CHECK(item->eigen_status == each.expected);
    CHECK(item->svd_status == each.expected);
    // A stretch's entries can be in range while its norm is not.
    if (each.expected != status::singular) CHECK(item->polar_status == each.expected);
    const bool is_filled = each.expected >= status::singular;
    CHECK(std::isnan(item->values[0]) == is_filled);
    CHECK(std::isnan(item->u(0, 0)) == is_filled);
    if (each.expected != status::ok) continue;
    const long double largest = each.diagonal + (N - 1.0L) * each.rest;
    for (const T value : {item->values[N - 1], item->s[0]})
      CHECK(std::abs(value / largest - 1) <= promised_epsilons * limits::epsilon());
  }
}

TEST_CASE_TEMPLATE("the ends of the range are right, or get a status", T, float, double) {
  check_ends_of_range<T, 2>();
  check_ends_of_range<T, 3>();
}

}  // namespace
}  // namespace pivlet_test::geometry
