// Built with ThreadSanitizer, which fails the program on any race. Callers share their inputs.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "concurrency/callers.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/solve.hpp"
#include "pivlet/summary.hpp"

namespace pivlet_test {
namespace {

constexpr pivlet::fill_value<float> zero{0};

std::int64_t signed_size(const written& out) {
  return static_cast<std::int64_t>(out.statuses.size());
}

pivlet::error invert(int threads, const std::vector<float>& a, written& out) {
  const std::int64_t count = signed_size(out);
  return pivlet::inverse(pivlet::cpu{threads}, pivlet::host_matrices<4, 4>(a.data(), count),
                         pivlet::host_matrices<4, 4>(out.values.data(), count),
                         pivlet::host_array(out.statuses.data(), count), zero);
}

/// With threads, enough matrices for a call to start one of its own.
std::size_t count_for(int threads, int n) {
  return threads == 1 ? 50 : static_cast<std::size_t>(2 * pivlet::detail::host::chunk_for(n) + 3);
}

TEST_CASE("callers may invert and count at once, with and without threads of their own") {
  for (const int threads : {1, 2}) {
    const std::size_t count = count_for(threads, 4);
    const std::vector<float> a = mixed_matrices(count, 4);
    CHECK(agrees_on_threads([&] {
      written out(count, 16);
      invert(threads, a, out).throw_if_failed();
      std::vector<std::int64_t> counts(2);
      pivlet::count_statuses(pivlet::cpu{threads},
                             pivlet::host_array(out.statuses.data(), signed_size(out)),
                             pivlet::host_array(counts.data(), 2))
          .throw_if_failed();
      return std::make_pair(out, counts);
    }));
  }
}

#if defined(PIVLET_TEST_EVERYTHING)
TEST_CASE("callers may solve at once on the general route, which allocates scratch memory") {
  constexpr int n = 40;
  for (const int threads : {1, 2}) {
    const std::size_t count = count_for(threads, n);
    const std::vector<float> a = mixed_matrices(count, n);
    const std::vector<float> b = mixed_matrices(1, n);
    CHECK(agrees_on_threads([&] {
      written out(count, n);
      pivlet::solve(pivlet::cpu{threads}, pivlet::host_matrices<n, n>(a.data(), signed_size(out)),
                    pivlet::host_vectors<n>(b.data(), 1).broadcast(signed_size(out)),
                    pivlet::host_vectors<n>(out.values.data(), signed_size(out)),
                    pivlet::host_array(out.statuses.data(), signed_size(out)), zero)
          .throw_if_failed();
      return out;
    }));
  }
}
#endif

TEST_CASE("callers may invert by value at once") {
  const std::vector<float> a = mixed_matrices(50, 4);
  CHECK(agrees_on_threads([&] {
    written out(50, 16);
    for (std::size_t i = 0; i < 50; ++i) {
      pivlet::matrix<float, 4, 4> one;
      std::copy_n(&a[16 * i], 16, one.data());
      const auto [inverse, status] = pivlet::inverse(one, zero);
      std::copy_n(inverse.data(), 16, &out.values[16 * i]);
      out.statuses[i] = status;
    }
    return out;
  }));
}

TEST_CASE("callers get their own error messages") {
  const std::vector<float> a(16);
  CHECK(agrees_on_threads([&] {
    written out(1, 16);
    return std::string(invert(-2, a, out).message());
  }));
}

// Run on its own, to show that the sanitizer sees the library's accesses.
TEST_CASE("callers that share an output race" * doctest::skip()) {
  const std::vector<float> a = mixed_matrices(50, 4);
  written shared(50, 16);
  agrees_on_threads([&] { return invert(1, a, shared).failed(); });
}

}  // namespace
}  // namespace pivlet_test
