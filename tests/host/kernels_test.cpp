// The CPU's kernels for large matrices against plain loops, at every way that packs can end.
#include "pivlet/detail/cpu/large_passes.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <vector>

#include "pivlet/detail/cholesky/cpu_factor.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/lu/cpu_factor.hpp"

#if PIVLET_SIMD_BYTES != 0

namespace pivlet_test {
namespace {

using namespace pivlet::detail;  // NOLINT(google-build-using-namespace)

std::vector<int> orders() {
  std::vector<int> chosen = {97, 170};
  for (int n = 33; n <= 48; ++n) chosen.push_back(n);
  return chosen;
}

/// Exactly as large as its entries, so that a sanitizer sees any access beyond them.
template <class T>
struct grid {
  int rows;
  int columns;
  std::vector<T> entries;

  template <class Entry>
  grid(int row_count, int column_count, Entry entry) : rows(row_count), columns(column_count) {
    entries.reserve(static_cast<std::size_t>(rows * columns));
    for (int k = 0; k < rows * columns; ++k)
      entries.push_back(static_cast<T>(entry(k / columns, k % columns)));
  }

  array_view<T> view() { return {entries.data(), columns, 1}; }
  T* data() { return entries.data(); }
};

/// Small whole numbers, whose sums are exact in any order, and which often tie for a pivot.
auto whole_numbers(int seed, int largest) {
  return [random = std::mt19937(static_cast<unsigned>(seed)), largest](int, int) mutable {
    return static_cast<int>(random() % static_cast<unsigned>(2 * largest + 1)) - largest;
  };
}

template <class T>
std::vector<int> factor_plainly(array_view<T> a, int n) {
  std::vector<int> pivots;
  for (int k = 0; k < n; ++k) {
    int row = k;
    for (int i = k + 1; i < n; ++i)
      row = is_smaller(pivot_merit(a(row, k)), pivot_merit(a(i, k))) ? i : row;
    pivots.push_back(row);
    for (int j = 0; j < n; ++j) exchange(a(k, j), a(row, j));
    const divisor<T> pivot = pivot_divisor(a(k, k));
    for (int i = k + 1; i < n; ++i) {
      a(i, k) = pivot.divide(a(i, k));
      for (int j = k + 1; j < n; ++j) a(i, j) = multiply_subtract(a(i, k), a(k, j), a(i, j));
    }
  }
  return pivots;
}

template <class T>
std::vector<int> factor_by_kernel(array_view<T> a, int n) {
  std::vector<int> pivots(static_cast<std::size_t>(n));
  std::vector<T> panel(static_cast<std::size_t>(panel_width<T>(n) * padded_pitch_for<T>(n)));
  host::factor_large(a, n, pivots.data(), panel.data());
  return pivots;
}

TEST_CASE_TEMPLATE("the CPU's factors are those of plain elimination, ties and extremes included",
                   T, float, double) {
  const T extreme = real_traits<T>::smallest_safe / 1024;
  for (const int n : orders()) {
    for (const T scale : {T{1}, T{0}, extreme, 1 / extreme}) {
      INFO("order ", n, ", scale ", scale);
      grid<T> a(n, n, whole_numbers(n, 1));
      for (int i = 0; i < n; ++i) {
        for (int j = n % 5; j < n; j += 5) a.view()(i, j) *= scale;
      }
      grid<T> expected = a;
      CHECK(factor_by_kernel(a.view(), n) == factor_plainly(expected.view(), n));
      CHECK(a.entries == expected.entries);
    }
  }
}

TEST_CASE_TEMPLATE("the CPU's pivots are valid among NaNs and infinities, which stay", T, float,
                   double) {
  using limits = std::numeric_limits<T>;
  for (const int n : orders()) {
    for (const T poison : {limits::quiet_NaN(), limits::infinity()}) {
      for (const int spacing : {1, 7, n + 3, n * n}) {
        INFO("order ", n, ", ", poison, " every ", spacing);
        grid<T> a(n, n, whole_numbers(n, 50));
        for (int k = spacing / 2; k < n * n; k += spacing) a.data()[k] = poison;
        int k = 0;
        bool are_valid = true;
        for (const int row : factor_by_kernel(a.view(), n)) are_valid &= k++ <= row && row < n;
        CHECK(are_valid);
        bool all_finite = true;
        for (const T entry : a.entries) all_finite &= is_finite(entry);
        CHECK(!all_finite);
      }
    }
  }
}

/// By rows and by columns, forwards and backwards.
template <class T>
std::vector<array_view<T>> orientations(grid<T>& square) {
  const array_view<T> a = square.view();
  const int n = square.rows;
  const array_view<T> backwards = a.upside_down(n).transposed().upside_down(n);
  return {a, a.transposed(), backwards, backwards.transposed()};
}

/// A lower triangle, with NaN wherever it is to be ignored.
template <class T>
void fill_triangle(array_view<T> t, int n, bool is_unit, T scale) {
  auto entry = whole_numbers(n, 2);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j)
      t(i, j) = j < i ? scale * static_cast<T>(entry(i, j)) : std::numeric_limits<T>::quiet_NaN();
    if (!is_unit) t(i, i) = scale * static_cast<T>(i % 3 == 0 ? -2 : 4);
  }
}

TEST_CASE_TEMPLATE("the CPU's substitution is exact on whole numbers, in every orientation", T,
                   float, double) {
  for (const int n : orders()) {
    grid<T> square(n, n, whole_numbers(0, 0));
    for (const array_view<T> t : orientations(square)) {
      for (const T scale : {T{0}, T{1}, real_traits<T>::smallest_normal / 16}) {
        const bool is_unit = is_zero(scale);
        fill_triangle(t, n, is_unit, is_unit ? 1 : scale);
        for (const int width : {1, 19}) {
          INFO("order ", n, ", strides ", t.row_stride, " and ", t.column_stride, ", scale ",
               scale);
          grid<T> solution(n, width, whole_numbers(1, 3));
          grid<T> x(n, width, [&](int i, int rhs) {
            T sum = solution.view()(i, rhs) * (is_unit ? 1 : t(i, i));
            for (int k = 0; k < i; ++k) sum += t(i, k) * solution.view()(k, rhs);
            return sum;
          });
          CHECK(host::substitute_by_simd(t, n, is_unit, x.view(), width, {}) == width);
          CHECK(x.entries == solution.entries);
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("the CPU's probes add their sources, alone and in pairs", T, float, double) {
  for (const int n : orders()) {
    INFO("order ", n);
    auto entry = whole_numbers(n, 9);
    grid<T> factors(n, n, [&](int i, int j) { return i == j ? 3.0 : entry(i, j) / 64.0; });
    grid<T> pivots(n, 1, [](int i, int /*j*/) { return i; });
    grid<T> sizes(n, 1, [](int i, int /*j*/) { return 1 + i % 3; });
    grid<T> pair(2, n, whole_numbers(0, 0));
    host::probe_pair(factors.view(), pivots.data(), n, pair.data(), sizes.data(), pair.data() + n);
    for (int rhs = 0; rhs < 2; ++rhs) {
      const probe_rhs<T> source{true, rhs == 0 ? sizes.data() : nullptr};
      const array_view<T> t = factors.view().transposed();
      grid<T> x(n, 1, whole_numbers(0, 0));
      host::substitute_by_simd(read_only(t), n, false, x.view(), 1, source);
      for (int i = 0; i < n; ++i) {
        T sum = 0;
        for (int k = 0; k < i; ++k) sum -= t(i, k) * x.data()[k];
        CHECK(magnitude(x.data()[i] * t(i, i)) == doctest::Approx(magnitude(sum) + source.size(i)));
      }
      host::substitute_by_simd(read_only(orientations(factors)[2]), n, true,
                               x.view().upside_down(n), 1, {});
      for (int i = 0; i < n; ++i) CHECK(pair.view()(rhs, i) == doctest::Approx(x.data()[i]));
    }
  }
}

template <class T>
void check_residuals(array_view<T> a, int n) {
  grid<T> scales(n, 1, [](int i, int /*j*/) { return 1 << i % 4; });
  constexpr int width = host::panel_sums<T>::width + 1;
  grid<T> x(n, width, whole_numbers(2, 5));
  int calls = 0;
  const auto check = [&](int i, int rhs, T residual, T weight) {
    for (int j = 0; j < n; ++j) {
      const T term = scales.data()[i] * a(i, j) * x.view()(j, rhs);
      residual += term;
      weight -= magnitude(term);
    }
    calls += residual == static_cast<T>(i) && weight == 0 ? 1 : 0;
  };
  host::large_passes<T>::template find_residuals<true>(
      read_only(a), n, scales.data(), x.view(), width,
      [](int i, int /*rhs*/) { return static_cast<T>(i); }, check);
  CHECK(calls == width * n);
}

template <total_of Kind, class T>
void check_terms(array_view<T> a, int n, bool is_upper) {
  using Sum = std::conditional_t<Kind == total_of::products, double, T>;
  grid<Sum> x(n, 1, [entry = whole_numbers(3, 5)](int i, int j) mutable {
    return entry(i, j) + (Kind == total_of::products ? 0 : 5);
  });
  grid<Sum> totals = x;
  host::large_passes<T>::template find_terms<Kind>(read_only(a), n, is_upper, x.data(),
                                                   totals.data());
  int right = 0;
  for (int i = 0; i < n; ++i) {
    double total = 0;
    for (int j = is_upper ? i + 1 : 0; j < (is_upper ? n : i); ++j) {
      const double term = double{a(i, j)} * x.data()[j];
      total = Kind == total_of::largest ? larger(total, magnitude(term))
              : Kind == total_of::magnitudes
                  ? total + magnitude(term)
                  : total + (Kind == total_of::squares ? term * term : term);
    }
    // Only a float's squares are not exact.
    right += magnitude(totals.data()[i] - total) <= (Kind == total_of::squares ? total / 1e5 : 0);
  }
  CHECK(right == n);
}

template <bool Upper, class T>
void check_column_sizes(array_view<T> a, int n) {
  int right = 0;
  host::large_passes<T>::template measure_columns<Upper>(a, n, [&](int j, T size) {
    T expected = 0;
    for (int i = 0; i < (Upper ? j + 1 : n); ++i) expected = larger(expected, magnitude(a(i, j)));
    right += size == expected ? 1 : 0;
  });
  CHECK(right == n);
}

TEST_CASE_TEMPLATE("the CPU's sums and copies take each entry once, by rows and by columns", T,
                   float, double) {
  for (const int n : orders()) {
    grid<T> square(n, n, whole_numbers(n, 500));
    check_column_sizes<false>(square.view(), n);
    check_column_sizes<true>(square.view(), n);
    for (const array_view<T> a : {square.view(), square.view().transposed()}) {
      INFO("order ", n, ", row stride ", a.row_stride);
      check_residuals(a, n);
      for (const bool is_upper : {false, true}) {
        check_terms<total_of::magnitudes>(a, n, is_upper);
        check_terms<total_of::largest>(a, n, is_upper);
        check_terms<total_of::squares>(a, n, is_upper);
        check_terms<total_of::products>(a, n, is_upper);
      }
      grid<T> scales(n, 1, whole_numbers(4, 3));
      grid<T> copy = square;
      host::large_passes<T>::copy(read_only(a), scales.data(), copy.view(), n);
      CHECK(copy.entries ==
            grid<T>(n, n, [&](int i, int j) { return a(i, j) * scales.data()[i]; }).entries);
    }
  }
}

template <class V>
bool are_equal(V a, V b) {
  return is_zero(a + -b);
}

/// Small whole numbers in each part.
template <class V>
std::vector<V> whole_entries(int count, int seed, int largest) {
  auto number = whole_numbers(seed, largest);
  std::vector<V> entries(static_cast<std::size_t>(count));
  for (V& entry : entries) {
    entry = constant<V>(number(0, 0));
    if constexpr (is_complex<V>) entry.im = constant<part_of<V>>(number(0, 0));
  }
  return entries;
}

std::vector<int> orders_from(int smallest) {
  std::vector<int> chosen = orders();
  for (int n = smallest; n < smallest + 4; ++n) chosen.push_back(n);
  return chosen;
}

TEST_CASE_TEMPLATE("the CPU's complex factors are those of plain elimination", V,
                   complex_number<float>, complex_number<double>) {
  for (const int n : orders_from(17)) {
    INFO("order ", n);
    std::vector<V> a = whole_entries<V>(n * n, n, 1);
    for (int i = 0; i < n; ++i) a.data()[i * n + 5] = constant<V>(0);
    std::vector<V> expected = a;
    CHECK(factor_by_kernel<V>({a.data(), n, 1}, n) ==
          factor_plainly<V>({expected.data(), n, 1}, n));
    CHECK(std::equal(a.begin(), a.end(), expected.begin(), are_equal<V>));
  }
}

TEST_CASE_TEMPLATE("the CPU's Cholesky factor of whole numbers is exact, and its inverse right", V,
                   float, complex_number<double>) {
  using T = part_of<V>;
  for (const int n : orders_from(is_complex<V> ? 17 : 49)) {
    INFO("order ", n);
    std::vector<V> factors = whole_entries<V>(n * n, n, 1);
    const array_view<V> l{factors.data(), n, 1};
    std::vector<V> given(factors.size());
    const array_view<V> a{given.data(), n, 1};
    for (int i = 0; i < n; ++i) {
      l(i, i) = constant<V>(i % 3 == 0 ? 32 : 64);
      for (int j = 0; j < i; ++j) l(j, i) = conjugate(l(i, j));
    }
    for (int i = 0; i < n * n; ++i) {
      for (int k = 0; k <= least(i / n, i % n); ++k) a(0, i) = a(0, i) + l(i / n, k) * l(k, i % n);
    }
    std::vector<V> found = given;
    CHECK(host::factor_definite(found.data(), n, n));
    CHECK(std::equal(found.begin(), found.end(), factors.begin(), are_equal<V>));

    host::invert_definite(found.data(), n, n);
    int right = 0;
    for (int i = 0; i < n * n; ++i) {
      V defect = constant<V>(i / n == i % n ? 1 : 0);
      for (int k = 0; k < n; ++k)
        defect = multiply_subtract(a(i / n, k), found.data()[k * n + i % n], defect);
      right += magnitude(defect) < 64 * real_traits<T>::unit_roundoff ? 1 : 0;
    }
    CHECK(right == n * n);

    a(n - 2, n - 2) = constant<V>(0);
    CHECK(!host::factor_definite(given.data(), n, n));
  }
}

template <class Matrix, class V>
void check_column(Matrix t, int n, const std::vector<V>& solution) {
  std::vector<V> x(solution.size());
  for (int i = 0; i < n; ++i) {
    V sum = diagonal_of(t, i) * solution.data()[i];
    for (int k = 0; k < i; ++k) sum = sum + t.get(i, k) * solution.data()[k];
    x.data()[i] = sum;
  }
  CHECK(host::substitute_by_simd<Matrix, V>(t, n, false, {x.data(), 1, 1}, 1, {}) == 1);
  CHECK(std::equal(x.begin(), x.end(), solution.begin(), are_equal<V>));
}

TEST_CASE("the CPU substitutes exactly with complex triangles and with their magnitudes") {
  using V = complex_number<float>;
  for (const int n : orders()) {
    std::vector<V> entries = whole_entries<V>(n * n, n, 2);
    const array_view<V> a{entries.data(), n, 1};
    for (int i = 0; i < n; ++i) a(i, i) = i % 3 == 0 ? V{0, -2} : V{4, 0};
    const array_view<V> backwards = a.upside_down(n).transposed().upside_down(n);
    for (const array_view<V> t : {a, a.transposed(), backwards, backwards.transposed()}) {
      INFO("order ", n, ", strides ", t.row_stride, " and ", t.column_stride);
      check_column(t, n, whole_entries<V>(n, 1, 3));
      check_column(mapped_matrix<array_view<V>, as_comparison>{t}, n,
                   whole_entries<float>(n, 1, 3));
    }
  }
}

TEST_CASE("the CPU's complex sums take each entry once, by rows and by columns") {
  using V = complex_number<float>;
  using passes = host::large_passes<V>;
  for (const int n : orders_from(17)) {
    const std::vector<V> entries = whole_entries<V>(n * n, n, 9);
    const std::vector<V> x = whole_entries<V>(n, 1, 5);
    const std::vector<float> twos(x.size(), 2);
    const strided_matrix<const V> square{entries.data(), n, 1};
    for (const auto a : {square, square.transposed()}) {
      for (const bool is_upper : {false, true}) {
        INFO("order ", n, ", row stride ", a.row_stride, ", upper ", is_upper);
        const hermitian_matrix<V> hermitian{{a, n, is_upper, false}, {0, 1}};
        std::vector<V> product = x;
        std::vector<V> copy(entries.size());
        std::vector<float> in_triangle(x.size());
        CHECK(passes::multiply(hermitian, product.data()));
        CHECK(passes::copy(hermitian, {copy.data(), n, 1}));
        passes::find_terms<total_of::magnitudes>(a, n, is_upper, twos.data(), in_triangle.data());
        int right = 0;
        const auto check = [&](int i, int /*rhs*/, V residual, float weight) {
          for (int j = 0; j < n; ++j) {
            residual = residual + a(i, j) * x.data()[j] * 2.0F;
            weight -= 2 * magnitude(a(i, j)) * magnitude(x.data()[j]);
            product.data()[i] =
                multiply_subtract(hermitian.get(i, j), x.data()[j], product.data()[i]);
            if (is_upper ? j > i : j < i) in_triangle.data()[i] -= 2 * magnitude(a(i, j));
            right += are_equal(copy.data()[i * n + j], hermitian.get(i, j)) ? 1 : 0;
          }
          right += is_zero(residual) && is_zero(weight) && is_zero(product.data()[i]) &&
                   is_zero(in_triangle.data()[i]);
        };
        passes::find_residuals(
            a, n, twos.data(), array_view<const V>{x.data(), 1, 1}, 1,
            [](int /*i*/, int /*rhs*/) { return constant<V>(0); }, check);
        CHECK(right == n * n + n);
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test

#endif
