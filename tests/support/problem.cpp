#include "support/problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace pivlet_test {
namespace {

// Keeps the condition number times float's roundoff below the 1e-4 up to which `ok` is promised.
constexpr int condition_limit_per_row = 48;

int below(int limit, std::mt19937& random) { return static_cast<int>(random() % limit); }

template <class T>
std::vector<T> gaussians(int count, std::mt19937& random) {
  std::normal_distribution<T> normal;
  std::vector<T> values(count);
  for (T& value : values) value = normal(random);
  return values;
}

template <class T>
sample<T> regular_sample(shape size, std::mt19937& random) {
  const int b_size = size.op == operation::solve ? size.n * size.columns : 0;
  while (true) {
    const auto a = gaussians<T>(size.n * size.n, random);
    auto candidate = make_sample(size, a, gaussians<T>(b_size, random));
    if (candidate.condition <= condition_limit_per_row * size.n) return candidate;
  }
}

// Scaling by powers of two is exact. It leaves a solution alone, and scales an inverse's columns.
template <class T>
void scale_rows(sample<T>& s, shape size, std::mt19937& random) {
  const int range = std::numeric_limits<T>::max_exponent / 3;
  for (int row = 0; row < size.n; ++row) {
    const int exponent = below(2 * range, random) - range;
    for (int k = 0; k < size.n; ++k) s.a[row * size.n + k] *= std::ldexp(T{1}, exponent);
    for (int k = 0; k < size.columns; ++k) {
      if (size.op == operation::solve) {
        s.b[row * size.columns + k] *= std::ldexp(T{1}, exponent);
      } else {
        s.exact[k * size.n + row] *= std::ldexp(1.0L, -exponent);
        s.magnitude[k * size.n + row] *= std::ldexp(1.0L, -exponent);
      }
    }
  }
}

// Small integers, with the last row an integer combination of the others.
template <class T>
void lower_rank(std::vector<T>& a, int n, std::mt19937& random) {
  std::fill(a.begin(), a.end(), T{0});
  for (int row = 0; row < n - 1; ++row) {
    const auto weight = static_cast<T>(1 + below(5, random));
    for (int column = 0; column < n; ++column) {
      a[row * n + column] = static_cast<T>(below(41, random) - 20);
      a[(n - 1) * n + column] += weight * a[row * n + column];
    }
  }
}

template <class T>
sample<T> random_sample(shape size, kind what, std::mt19937& random) {
  sample<T> s = regular_sample<T>(size, random);
  s.what = what;
  const int n = size.n;
  const int line = below(n, random);
  const auto any_of = [&](std::vector<T>& values) -> T& {
    return values[random() % values.size()];
  };
  switch (what) {
    case kind::regular:
      break;
    case kind::badly_scaled:
      scale_rows(s, size, random);
      break;
    case kind::rank_deficient:
      lower_rank(s.a, n, random);
      break;
    case kind::zero_row:
      for (int k = 0; k < n; ++k) s.a[line * n + k] = 0;
      break;
    case kind::zero_column:
      for (int k = 0; k < n; ++k) s.a[k * n + line] = 0;
      break;
    case kind::nan_in_a:
      any_of(s.a) = std::numeric_limits<T>::quiet_NaN();
      break;
    case kind::infinity_in_a:
      any_of(s.a) *= std::numeric_limits<T>::infinity();
      break;
    case kind::nan_in_b:
      any_of(s.b.empty() ? s.a : s.b) = std::numeric_limits<T>::quiet_NaN();
      break;
  }
  return s;
}

}  // namespace

std::vector<shape> shapes(const std::vector<int>& solve_sizes) {
  std::vector<shape> all{shape::inverse(2), shape::inverse(3), shape::inverse(4)};
  for (const int n : solve_sizes) all.push_back(shape::solve(n));
  return all;
}

std::vector<shape> every_shape() {
  std::vector<int> sizes(32);
  std::iota(sizes.begin(), sizes.end(), 1);
  return shapes(sizes);
}

std::vector<shape> assorted_shapes() { return shapes({1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 32}); }

template <class T>
sample<T> make_sample(const shape& size, const std::vector<T>& a, const std::vector<T>& b) {
  const wide_matrix wide_a(a.begin(), a.end());
  sample<T> s{kind::regular, a, b, wide_inverse(wide_a, size.n), {}, 0};
  s.condition = infinity_norm(wide_a, size.n) * infinity_norm(s.exact, size.n);
  if (size.op == operation::solve) s.exact = wide_product(s.exact, {b.begin(), b.end()}, size.n);
  long double largest = 0;
  for (const long double value : s.exact) largest = std::max(largest, std::abs(value));
  s.magnitude.assign(s.exact.size(), largest);
  return s;
}

template <class T>
problem<T> make_problem(shape size, int count, const std::vector<kind>& kinds, unsigned seed) {
  std::mt19937 random(seed * 1000 + size.n);
  problem<T> batch{size, {}};
  for (int i = 0; i < count; ++i) {
    batch.samples.push_back(random_sample<T>(size, kinds[i % kinds.size()], random));
  }
  return batch;
}

template <class T>
problem<T> make_mixed_problem(shape size, int count) {
  // Failures alone and side by side, with a clean run after them for whole packs and warps.
  std::vector<kind> kinds(97, kind::regular);
  kinds[1] = kinds[18] = kind::badly_scaled;
  kinds[3] = kind::nan_in_a;
  kinds[4] = kind::zero_row;
  kinds[7] = kind::rank_deficient;
  kinds[10] = kind::infinity_in_a;
  kinds[15] = kind::zero_column;
  kinds[16] = kind::nan_in_b;
  return make_problem<T>(size, count, kinds);
}

template <class T>
problem<T> pick(const problem<T>& source, const std::vector<int>& indices) {
  problem<T> picked{{source.op, source.n, source.columns}, {}};
  for (const int index : indices) picked.samples.push_back(source.samples[index]);
  return picked;
}

template sample<float> make_sample(const shape&, const std::vector<float>&,
                                   const std::vector<float>&);
template sample<double> make_sample(const shape&, const std::vector<double>&,
                                    const std::vector<double>&);
template problem<float> make_problem(shape, int, const std::vector<kind>&, unsigned);
template problem<double> make_problem(shape, int, const std::vector<kind>&, unsigned);
template problem<float> make_mixed_problem(shape, int);
template problem<double> make_mixed_problem(shape, int);
template problem<float> pick(const problem<float>&, const std::vector<int>&);
template problem<double> pick(const problem<double>&, const std::vector<int>&);

}  // namespace pivlet_test
