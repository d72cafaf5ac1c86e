// The stack that a CPU batch takes. SIMD packs of matrices live there, so it grows with the width.
#include <doctest/doctest.h>
#include <pthread.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

#include "pivlet/pivlet.hpp"

namespace pivlet {
namespace {

constexpr std::ptrdiff_t promised_bytes = PIVLET_SIMD_BYTES > 32 ? 350'000 : 200'000;

/// Runs the call on a painted stack, and finds the deepest byte that changed.
std::ptrdiff_t stack_taken_by(std::function<void()> call) {
  constexpr unsigned char paint = 0xab;
  std::vector<unsigned char> stack(1 << 20, paint);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto start = [](void* erased) -> void* {
    (*static_cast<std::function<void()>*>(erased))();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &call) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack.end() -
         std::find_if(stack.begin(), stack.end(), [](unsigned char byte) { return byte != paint; });
}

/// Gaussian, dominant and nearly singular matrices in turn, so that every path is taken.
std::vector<float> assorted_matrices(int count, int n) {
  std::mt19937 random(1);
  std::normal_distribution<float> gaussian;
  std::vector<float> entries;
  for (int index = 0; index < count; ++index) {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        const float diagonal = i == j && index % 3 == 1 ? static_cast<float>(3 * n) : 0;
        entries.push_back(j == 1 && index % 3 == 2 ? entries.back() * 1.000001F
                                                   : gaussian(random) + diagonal);
      }
    }
  }
  return entries;
}

TEST_CASE("the deepest calls keep within the documented stack") {
  constexpr int count = 18;
  for (const int n : {8, 16, 22, 32, 33, 130}) {
    CAPTURE(n);
    const std::vector<float> matrices = assorted_matrices(count, n);
    std::vector<float> results(matrices.size());
    std::vector<float> numbers(count);
    std::vector<float> conditions(count);
    std::vector<int> exchanges(matrices.size());
    const auto a = host_matrices(matrices.data(), count, n, n);
    const auto x = host_matrices(results.data(), count, n, n);
    const auto pivots = host_vectors(exchanges.data(), count, n);
    const auto values = host_array(numbers.data(), count);
    const report_condition report{host_array(conditions.data(), count)};
    const auto check = [](const auto& call) {
      CHECK(stack_taken_by([&] { call().throw_if_failed(); }) <= promised_bytes);
    };
    check([&] { return solve(cpu{}, a, a, x, ignore_status); });
    check([&] { return solve(cpu{}, a, a, x, ignore_status, refine, report); });
    check([&] { return inverse(cpu{}, a, x, ignore_status, refine, report); });
    check([&] { return lu_factor(cpu{}, a, x, pivots, ignore_status, report); });
    check([&] { return lu_inverse(cpu{}, a, pivots, x, ignore_status); });
    check([&] { return determinant(cpu{}, a, values, ignore_status, report); });
    check([&] { return solve_positive_definite(cpu{}, a, a, x, ignore_status, refine, report); });
    check([&] { return cholesky(cpu{}, a, x, ignore_status, report); });
    check([&] { return inverse_vjp(cpu{}, a, a, x, ignore_status); });
  }
}

}  // namespace
}  // namespace pivlet
