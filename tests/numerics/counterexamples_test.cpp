// Structured systems on which a simpler check says `ok` to a wrong answer. Each is small and
// triangular or block diagonal, so that substitution in long double is exact enough to judge by.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "pivlet/pivlet.hpp"

namespace {

using pivlet::status;

struct lower_system {
  const char* trap;
  std::vector<std::vector<float>> rows;  // Each ends at the diagonal.
  std::vector<float> b;
};

std::vector<lower_system> lower_systems() {
  return {
      {"the correction loses a small row's residual",
       {{5}, {3, 0.7F}, {4, 0, 1e-16F}},
       {1e-14F, 3, 0}},
      {"the signs' solve overflows",
       {{0x1.8p4F},
        {0, 0x1.8p21F},
        {-0x1.8p41F, 0x1p29F, 0x1p4F},
        {0, 0, 0x1p45F, 0x1.8p15F},
        {0, 0, 0, -0x1p55F, 0x1p19F},
        {0, 0, 0, 0, 0x1.8p42F, 0x1.8p-2F}},
       {0x1.14aa66p5F, 0x1.51a254p22F, -0x1.149c54p42F, -0x1.14aa66p16F, -0x1.9b6eaap40F,
        0x1.41ed44p43F}},
      {"the signs' solve overflows, in factors too",
       {{0x1p-17F}, {-0x1.8p61F, 0x1p16F}, {0, 0x1.8p6F, 0x1.8p-18F}, {0, 0, 0x1.8p29F, 0x1p-12F}},
       {0x1.f903e2p-17F, -0x1.7ac2eap62F, 0x1.7bf0f4p15F, -0x1.da8ac4p-12F}},
      {"an unknown underflows beside a huge one",
       {{0x1p100F}, {0x1p100F, 0x1p-100F}, {0, 0, 1}},
       {0x1p-60F, 0, 0x1p32F}},
      {"the probe's terms cancel, and swallow a weight",
       {{0x1.8p-17F},
        {0, 0x1.8p-18F},
        {0, 0x1p12F, 0x1.8p-18F},
        {0, 0x1p4F, -0x1.8p5F, 0x1.8p5F},
        {0x1p6F, 0, -0x1p-23F, 0x1p-23F, 0x1p-23F},
        {0, 0, 0, 0, -0x1p11F, 0x1.8p-21F},
        {0, 0, 0, 0, 0, 0x1.8p19F, 0x1p-15F}},
       {0x1.775f4ep-41F, 0x1.118f32p-17F, 0x1.6cbeeep12F, 0x1.6cbeeep4F, 0x1.f47f12p-19F,
        0x1.d3c7c6p-21F, 0x1.d3c7c6p19F}},
      {"evenly spaced sources cancel",
       {{0x1p19F},
        {0, 0x1.8p3F},
        {0, 0, 0x1p-12F},
        {0, 0, -0x1.8p7F, 0x1p6F},
        {0, 0, 0, -0x1p29F, 0x1.8p-10F},
        {0, 0, 0, 0, -0x1.8p21F, 0x1.8p19F},
        {0, 0, 0, 0, 0, 0x1p-7F, 0x1p-7F}},
       {0, 0x1.17d48p-2F, 0x1.905236p-12F, -0x1.2c3da8p8F, 0x1.905236p-6F, 0x1.a1cf7ep18F,
        0x1.01bef2p-6F}},
  };
}

/// Whether `x` is within 10% of the solution's largest entry.
bool is_right(const lower_system& system, const std::vector<float>& x) {
  std::vector<long double> exact(system.b.begin(), system.b.end());
  long double size = 0;
  long double error = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) exact[i] -= system.rows[i][j] * exact[j];
    exact[i] /= system.rows[i][i];
    size = std::max(size, std::abs(exact[i]));
    error = std::max(error, std::abs(x[i] - exact[i]));
  }
  return error <= size / 10;
}

TEST_CASE("no operation says ok to a wrong answer on the triangular traps") {
  for (const lower_system& system : lower_systems()) {
    CAPTURE(doctest::String(system.trap));
    const auto n = static_cast<int>(system.b.size());
    std::vector<float> entries(system.b.size() * system.b.size());
    const auto a = pivlet::host_matrices(entries.data(), 1, n, n);
    for (std::size_t i = 0; i < system.b.size(); ++i)
      std::copy(system.rows[i].begin(), system.rows[i].end(), &a(0, i, 0));
    std::vector<float> solution(system.b.size());
    std::vector<int> rows(system.b.size());
    const auto b = pivlet::host_vectors(system.b.data(), 1, n);
    const auto x = pivlet::host_vectors(solution.data(), 1, n);
    const auto pivots = pivlet::host_vectors(rows.data(), 1, n);
    status found = status::ok;
    const auto statuses = pivlet::host_array(&found, 1);

    // A limit that nothing reaches sends each call down the general route.
    const pivlet::cpu cpu;
    const pivlet::condition_limit general{std::numeric_limits<double>::infinity()};
    pivlet::solve(cpu, a, b, x, statuses, general).throw_if_failed();
    CHECK((found != status::ok || is_right(system, solution)));
    pivlet::solve_triangular(cpu, a, b, x, statuses, general, pivlet::triangle::lower)
        .throw_if_failed();
    CHECK((found != status::ok || is_right(system, solution)));
    pivlet::lu_factor(cpu, a, a, pivots, statuses, general).throw_if_failed();
    if (found != status::ok) continue;
    pivlet::lu_solve(cpu, a, pivots, b, x, statuses, general).throw_if_failed();
    CHECK((found != status::ok || is_right(system, solution)));
  }
}

TEST_CASE("repeated blocks, whose errors add up, give no wrong determinant that is ok") {
  const float block[2][2] = {{0.90647268F, 0.55766702F}, {0.94697446F, 0.58259290F}};
  const double of_block = double{block[0][0]} * block[1][1] - double{block[0][1]} * block[1][0];
  constexpr int blocks = 20;
  pivlet::matrix<float, 2 * blocks, 2 * blocks> a{};
  for (int i = 0; i < 2 * blocks; ++i) {
    for (int j = 0; j < 2; ++j) a(i, i - i % 2 + j) = block[i % 2][j];
  }
  const auto [logarithm, found] = pivlet::slogdet(a);
  REQUIRE((found == status::ok || found == status::ill_conditioned));
  // Right in any case, since the careful path works in double.
  CHECK(std::abs(logarithm.log_magnitude - blocks * std::log(std::abs(of_block))) < 0.01);
}

}  // namespace
