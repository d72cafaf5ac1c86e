// The forms of `multiply` that the harness cannot describe: over either input, and with all three
// extents static. Entries are small integers, so every product is exact.
#include <doctest/doctest.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "harness/backends/views.hpp"
#include "harness/this_backend.hpp"

namespace pivlet_test {
namespace {

using pivlet::status;
using views =
    std::conditional_t<std::is_same_v<workspace, pivlet::host_workspace>, host_views, device_views>;
constexpr int count = 4;
constexpr float fill = 0.5F;

std::vector<float> integers(int size, int seed) {
  std::vector<float> values(size);
  for (int i = 0; i < size; ++i) values[i] = static_cast<float>((i * seed + i / 5) % 7 - 3);
  return values;
}

/// From its bits, since a NaN constant means nothing under fast math.
void set_to_nan(float& value) {
  const std::uint32_t bits = 0x7fc00000;
  std::memcpy(&value, &bits, sizeof value);
}

enum class target { apart, a, b, both };

/// In its last column, item 1 overflows and item 2 has a NaN. Extents that are not 0 are static.
template <int M = 0, int N = 0, int K = 0>
void check_batch(target over, int m = M, int n = N, int k = K) {
  INFO(m, " by ", n, " by ", k, ", target ", static_cast<int>(over));
  std::vector<float> b = integers(count * n * k, 3);
  b[2 * n * k - 1] = 3e38F;
  std::vector<float> a = over == target::both ? b : integers(count * m * n, 5);
  if (over != target::both) a[2 * m * n - 1] = 2;

  std::vector<float> expected;
  for (int item = 0; item < count; ++item) {
    for (int entry = 0; entry < m * k; ++entry) {
      long double sum = 0;
      for (int j = 0; j < n; ++j)
        sum += 1.0L * a[(item * m + entry / k) * n + j] * b[(item * n + j) * k + entry % k];
      expected.push_back(item == 1 || item == 2 ? fill : static_cast<float>(sum));
    }
  }
  set_to_nan(b[3 * n * k - 1]);

  const buffer<float> a_data(a), b_data(b), apart(expected.size());
  const buffer<float>& products = over == target::apart ? apart
                                  : over == target::a   ? a_data
                                                        : b_data;
  const float* const left = over == target::both ? b_data.data() : a_data.data();
  const buffer<status> statuses(count);
  const auto call = [&](auto memory) {
    const auto on = [&](auto... operands) {
      return pivlet::multiply(where, operands..., statuses.view(), pivlet::fill_value{fill},
                              memory);
    };
    if constexpr (M == 0) {
      return on(matrices(left, count, m, n), matrices(b_data.data(), count, n, k),
                matrices(products.data(), count, m, k));
    } else {
      return on(views::matrices<M, N>(left, count), views::matrices<N, K>(b_data.data(), count),
                views::matrices<M, K>(products.data(), count));
    }
  };
  std::size_t bytes = 0;
  REQUIRE(!call(pivlet::query_workspace{bytes}).failed());
  const buffer<char> memory(bytes);
  REQUIRE(!call(workspace{memory.data(), bytes}).failed());
  CHECK(statuses.read() ==
        std::vector{status::ok, status::singular, status::non_finite, status::ok});
  CHECK(products.read() == expected);
}

TEST_CASE("a product of several panels may replace either input, or both") {
  for (const int n : {3, 20, 35}) {
    check_batch(target::a, n + 2, n, n);
    check_batch(target::b, n, n, 37);
    check_batch(target::both, n, n, n);
  }
  check_batch(target::a, 40, 16, 16);     // One panel, so `a` is not copied.
  check_batch(target::a, 112, 112, 112);  // On a small card, the copy is in the workspace.
}

TEST_CASE("static extents work on both sides of the formula's limit, and of the registers'") {
  check_batch<6, 6, 6>(target::both);
  check_batch<2, 3, 7>(target::apart);
  check_batch<8, 7, 7>(target::a);
  check_batch<9, 9, 2>(target::b);
}

/// c + a b in place, and then the same taken away again. Item 1 has a NaN in c alone.
template <int M = 0, int N = 0, int K = 0>
void check_accumulation(int m = M, int n = N, int k = K) {
  INFO(m, " by ", n, " by ", k);
  const std::vector<float> a = integers(count * m * n, 5);
  const std::vector<float> b = integers(count * n * k, 3);
  std::vector<float> c = integers(count * m * k, 2);
  std::vector<float> sums = c;
  for (int at = 0; at < count * m * k; ++at) {
    for (int j = 0; j < n; ++j)
      sums[at] += a[at / k * n + j] * b[(at / (m * k) * n + j) * k + at % k];
  }
  std::fill_n(sums.begin() + m * k, m * k, fill);
  set_to_nan(c[2 * m * k - 1]);

  const buffer<float> a_data(a), b_data(b), c_data(c);
  const buffer<status> statuses(count);
  const auto run = [&](auto left, auto right, auto total) {
    REQUIRE(!pivlet::multiply_add(where, left, right, total, total, statuses.view(),
                                  pivlet::fill_value{fill}));
    CHECK(statuses.read() == std::vector{status::ok, status::non_finite, status::ok, status::ok});
    CHECK(c_data.read() == sums);
    REQUIRE(!pivlet::multiply_subtract(where, left, right, total, total, statuses.view()));
    CHECK(std::equal(c.begin(), c.begin() + m * k, c_data.read().begin()));
  };
  if constexpr (M == 0) {
    run(matrices(a_data.data(), count, m, n), matrices(b_data.data(), count, n, k),
        matrices(c_data.data(), count, m, k));
  } else {
    run(views::matrices<M, N>(a_data.data(), count), views::matrices<N, K>(b_data.data(), count),
        views::matrices<M, K>(c_data.data(), count));
  }
}

TEST_CASE("a product is added to a matrix in place, or taken from it") {
  check_accumulation<6, 3, 6>();
  check_accumulation(3, 2, 4);
  check_accumulation(20, 9, 37);
  const pivlet::matrix<float, 1, 2> row{1, 2};
  const pivlet::vector<float, 2> column{3, 4};
  CHECK(pivlet::multiply_add(row, column, pivlet::vector<float, 1>{5}).value[0] == 16);
  CHECK(pivlet::multiply_subtract(row, column, pivlet::vector<float, 1>{5}).value[0] == -6);
}

TEST_CASE("memory does not grow with the number of columns") {
  const auto bytes_for = [](int k) {
    float* const none = nullptr;
    std::size_t bytes = 0;
    pivlet::multiply(where, matrices(none, 1, 512, 512), matrices(none, 1, 512, k),
                     matrices(none, 1, 512, k), pivlet::ignore_status,
                     pivlet::query_workspace{bytes})
        .throw_if_failed();
    return bytes;
  };
  CHECK(bytes_for(1 << 20) == bytes_for(17));
}

#if defined(__CUDACC__)
template <class A, class B, class Result>
__global__ void multiply_in_kernel(const A* a, const B* b, Result* result) {
  *result = pivlet::multiply(*a, *b, pivlet::fill_value{+fill});
}
#endif

template <class A, class B>
auto by_value(const A& a, const B& b) {
#if defined(__CUDACC__)
  const buffer<A> left(std::vector{a});
  const buffer<B> right(std::vector{b});
  const buffer<decltype(pivlet::multiply(a, b))> result(1);
  multiply_in_kernel<<<1, 1>>>(left.data(), right.data(), result.data());
  return result.read().front();
#else
  return pivlet::multiply(a, b, pivlet::fill_value{fill});
#endif
}

/// Multiplies twice the identity by `B`, which is a matrix or a vector.
template <int M, int N, class B, class Product>
void check_by_value() {
  pivlet::matrix<float, M, N> a{};
  for (int i = 0; i < M; ++i) a(i, i) = 2;
  B b{};
  std::copy_n(integers(B::size(), 3).begin(), B::size(), b.data());
  const pivlet::result<Product> found = by_value(a, b);
  CHECK(found.status == status::ok);
  for (int i = 0; i < Product::size(); ++i) CHECK(found.value.data()[i] == 2 * b.data()[i]);

  b.data()[Product::size() - 1] = 3e38F;
  CHECK(by_value(a, b).status == status::singular);
  CHECK(by_value(a, b).value.data()[0] == fill);
  set_to_nan(b.data()[B::size() - 1]);  // It meets only zeros.
  CHECK(by_value(a, b).status == status::non_finite);
}

TEST_CASE("by value, a product is a matrix, or a vector for a vector") {
  using pivlet::matrix;
  using pivlet::vector;
  check_by_value<2, 3, matrix<float, 3, 1>, matrix<float, 2, 1>>();
  check_by_value<3, 7, vector<float, 7>, vector<float, 3>>();
  check_by_value<20, 64, matrix<float, 64, 18>, matrix<float, 20, 18>>();
}

#if !defined(__CUDACC__)  // nvcc takes no std::complex by value.
TEST_CASE("by value, small complex matrices multiply too") {
  using number = std::complex<double>;
  const auto [product, found] = pivlet::multiply(pivlet::matrix<number, 1, 2>{{{1, 2}, {0, 1}}},
                                                 pivlet::vector<number, 2>{{{3, -1}, {2, 0}}});
  CHECK(found == status::ok);
  CHECK(product[0] == number(5, 7));
}
#endif

}  // namespace
}  // namespace pivlet_test
