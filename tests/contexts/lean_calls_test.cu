// Teams with sized storage, on the batch kernels' routines, and calls that do without recovery.
#include <cooperative_groups.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "harness/this_backend.hpp"
#include "pivlet/team.hpp"

namespace pivlet_test {
namespace {

using pivlet::status;
using pivlet::use;

// The manual gives these sizes.
static_assert(sizeof(pivlet::team_storage<float, 32, use::solve, pivlet::unchecked>) <= 4500);
static_assert(sizeof(pivlet::team_storage<float, 32, use::solve>) <= std::size_t{10} * 1024);

/// What is wrong with each of a batch's first systems. The others are ordinary.
enum flaw { none, has_nan, has_zero_row, is_doubtful, flaw_count };
constexpr int system_count = 7;  // So that some teams of the last warp leave at once.

template <class T>
struct systems {
  int n;
  std::vector<T> a, b;
  std::vector<T> x;

  /// A definite matrix is garbage above its diagonal, or below it if it `is_upper`.
  systems(int order, bool is_definite, bool is_upper) : n(order) {
    std::mt19937 random(static_cast<unsigned>(n));
    const auto draw = [&] { return static_cast<T>(static_cast<int>(random() % 9) - 4); };
    a.resize(static_cast<std::size_t>(system_count * n * n));
    for (int k = 0; k < system_count * n; ++k) x.push_back(draw());
    for (int item = 0; item < system_count; ++item) {
      const auto at = pivlet::host_matrices(a.data() + item * n * n, 1, n, n);
      for (int k = 0; k < n * n; ++k) at(0, k / n, k % n) = draw();
      for (int i = 0; i < n; ++i) {
        at(0, i, is_definite ? i : (i + 1) % n) = static_cast<T>(5 * n);
        for (int j = 0; j < i && is_definite; ++j) at(0, j, i) = at(0, i, j);
      }
      for (int j = 0; j < n && item == has_zero_row; ++j) at(0, 0, j) = at(0, j, 0) = 0;
      for (int i = 0; i < n; ++i) {
        T sum = 0;
        for (int j = 0; j < n; ++j) sum += at(0, i, j) * x[static_cast<std::size_t>(item * n + j)];
        b.push_back(item == is_doubtful ? sum * tiny : sum);
      }
      for (int k = 0; k < n * n; ++k) {
        if (item == is_doubtful) at(0, k / n, k % n) *= tiny;
        if (is_definite && (is_upper ? k / n > k % n : k / n < k % n)) at(0, k / n, k % n) = nan;
      }
      if (item == has_nan) at(0, 0, 0) = nan;
    }
  }

  /// Subnormal, so that only the careful path can vouch for it.
  static constexpr T tiny = 16 * std::numeric_limits<T>::denorm_min();
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
};

/// Solves in place. `Threads` of 0 stands for a block.
template <bool IsDefinite, int Order, unsigned Threads, auto... Mode, class A, class B>
__device__ status solve_as_team(A a, B b, pivlet::triangle part, unsigned slot) {
  constexpr use purpose = IsDefinite ? use::solve_positive_definite : use::solve;
  using T = std::decay_t<decltype(b(0, 0))>;
  __shared__ pivlet::team_storage<T, Order, purpose, Mode...>
      storage[Threads == 0 ? 1 : 32 / Threads];
  const auto call = [&](const auto& group, unsigned index) {
    const pivlet::team team{group, storage[index]};
    if constexpr (IsDefinite) {
      return pivlet::solve_positive_definite(team, a[slot], b[slot], b[slot], part, Mode...);
    } else {
      return pivlet::solve(team, a[slot], b[slot], b[slot], Mode...);
    }
  };
  const auto block = cooperative_groups::this_thread_block();
  if constexpr (Threads == 0) {
    return call(block, 0);
  } else {
    return call(cooperative_groups::tiled_partition<Threads>(block), slot % (32 / Threads));
  }
}

template <bool IsDefinite, int Order, unsigned Threads, class A, class B, auto... Mode>
__global__ void solve_by_teams(A a, B b, pivlet::triangle part, unsigned* seen) {
  const unsigned rank = cooperative_groups::this_thread_block().thread_rank();
  const unsigned slot = Threads == 0 ? blockIdx.y : (blockIdx.y * 32 + rank) / (Threads + !Threads);
  if (slot >= system_count) return;
  const status found = solve_as_team<IsDefinite, Order, Threads, Mode...>(a, b, part, slot);
  atomicOr(&seen[slot], 1U << static_cast<unsigned>(found));
}

/// An `Extent` of 0 leaves the order `n` to run time.
template <class T, bool IsDefinite, int Order, int Extent, unsigned Threads, auto... Mode>
void check_teams(int n, std::vector<status> expected, dim3 block = {8, 2, 2}) {
  expected.resize(system_count, status::ok);
  for (const bool by_columns : {false, true}) {
    INFO("order ", n, ", ", Threads, " threads, by columns: ", by_columns);
    // Read by columns, a definite matrix's lower triangle is its upper one.
    systems<T> given(n, IsDefinite, false);
    for (int k = 0; k < system_count * n * n && by_columns && !IsDefinite; ++k) {
      const int mirror = k - k % (n * n) + k % n * n + k / n % n;
      if (k < mirror) std::swap(given.a.begin()[k], given.a.begin()[mirror]);
    }
    const buffer<T> a_data(given.a), b_data(given.b);
    const buffer<unsigned> seen{std::vector<unsigned>(system_count)};
    const pivlet::strides steps{n * n, by_columns ? 1 : n, by_columns ? n : 1};
    const auto launch = [&](auto a, auto b) {
      solve_by_teams<IsDefinite, Order, Threads, decltype(a), decltype(b), Mode...>
          <<<dim3(1, system_count), block>>>(
              a, b, by_columns ? pivlet::triangle::upper : pivlet::triangle::lower, seen.data());
    };
    if constexpr (Extent == 0) {
      launch(matrices(a_data.data(), system_count, n, n, steps),
             vectors(b_data.data(), system_count, n));
    } else {
      launch(pivlet::device_matrices<Extent, Extent>(a_data.data(), system_count, steps),
             pivlet::device_vectors<Extent>(b_data.data(), system_count));
    }
    const std::vector<T> x = b_data.read();
    const std::vector<unsigned> found = seen.read();
    for (std::size_t k = 0; k < x.size(); ++k) {
      const std::size_t item = k / static_cast<std::size_t>(n);
      CAPTURE(item);
      REQUIRE(found[item] == 1U << static_cast<unsigned>(expected[item]));
      if (expected[item] == status::invalid_argument) {
        CHECK(x[k] == given.b[k]);
      } else if (expected[item] == status::ok && item != has_nan) {
        CHECK(std::abs(x[k] - given.x[k]) < 100 * std::numeric_limits<T>::epsilon());
      } else {
        CHECK(std::isnan(x[k]));
      }
    }
  }
}

TEST_CASE("a team solves with the fused routines, and a bad matrix costs its neighbours nothing") {
  const std::vector general{status::ok, status::non_finite, status::singular};
  check_teams<float, false, 32, 32, 32>(32, general);
  check_teams<float, false, 12, 11, 4>(11, general);
  for (const int n : {1, 2, 9, 16}) check_teams<double, false, 16, 0, 0>(n, general, {5, 9});

  const std::vector definite{status::ok, status::non_finite, status::not_positive_definite};
  check_teams<float, true, 16, 16, 8>(16, definite);
  for (const int n : {1, 7, 17, 32}) check_teams<float, true, 32, 0, 16>(n, definite);
}

TEST_CASE("without recovery, a team's doubtful matrix is unproven, and unchecked it is singular") {
  constexpr status unproven = status::unproven;
  check_teams<float, true, 8, 7, 32, pivlet::without_recovery>(
      7, {status::ok, unproven, unproven, unproven});
  check_teams<float, false, 24, 24, 8, pivlet::unchecked>(
      24, {status::ok, status::ok, status::singular, status::singular});
}

TEST_CASE("a block with too few threads for its sized storage is refused, with nothing written") {
  check_teams<double, false, 16, 0, 0>(9, std::vector(system_count, status::invalid_argument), 15);
}

struct schur_blocks {
  pivlet::matrix<float, 9, 3> w;
  pivlet::matrix<float, 9, 9> s, factor;
  status statuses[2];
};

__global__ void reduce_and_factor(schur_blocks* all) {
  __shared__ pivlet::team_storage<float, 9, use::multiply, use::cholesky, pivlet::without_recovery>
      storage[2];
  __shared__ pivlet::matrix<float, 9, 9> reduced[2];
  const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  const unsigned i = tile.meta_group_rank();
  const pivlet::team team{tile, storage[i]};
  const auto w = pivlet::device_matrices(&all[i].w, 1);
  const status formed =
      pivlet::multiply_subtract(team, w[0], w.transposed()[0], all[i].s, reduced[i]);
  const status factored =
      pivlet::cholesky(team, reduced[i], all[i].factor, pivlet::without_recovery);
  if (tile.thread_rank() != 0) return;
  all[i].statuses[0] = formed;
  all[i].statuses[1] = factored;
}

TEST_CASE("a team forms a Schur complement in shared memory, and factors it") {
  schur_blocks given{};
  for (int k = 0; k < 27; ++k) given.w.elements[k] = static_cast<float>(k * k % 5 - 2);
  std::vector blocks(2, given);
  blocks[1].s = 100 * pivlet::identity<float, 9>();
  const buffer<schur_blocks> memory(blocks);
  reduce_and_factor<<<1, 16>>>(memory.data());
  const std::vector<schur_blocks> found = memory.read();
  CHECK(found[0].statuses[0] == status::ok);
  CHECK(found[0].statuses[1] == status::unproven);
  CHECK(found[1].statuses[1] == status::ok);
  CHECK(norm(found[1].factor * found[1].factor.transposed() + given.w * given.w.transposed() -
             blocks[1].s) < 1e-4F);
}

struct by_value_record {
  pivlet::matrix<float, 12, 12> a;
  pivlet::vector<float, 12> b;
  pivlet::result<pivlet::vector<float, 12>> checked;
  pivlet::result<pivlet::matrix<float, 5, 5>> inverse;
  pivlet::result<pivlet::matrix<float, 3, 2>> from_bad_pivots;
};

__global__ void call_by_value(by_value_record* records) {
  by_value_record& own = records[threadIdx.x];
  own.checked = pivlet::solve(own.a, own.b);
  own.inverse =
      pivlet::inverse(own.a.block<5, 5>(0, 0), pivlet::without_recovery, pivlet::fill_value{7.0F});
  const pivlet::lu_factors<float, 3> factors{pivlet::identity<float, 3>(),
                                             {1, 2, static_cast<int>(threadIdx.x)}};
  own.from_bad_pivots = pivlet::lu_solve(factors, own.a.block<3, 2>(0, 0), pivlet::unchecked);
}

TEST_CASE("calls by value in registers give every status, and fill every column") {
  const systems<float> given(12, false, false);
  std::vector<by_value_record> records(flaw_count);
  for (std::size_t i = 0; i < records.size(); ++i) {
    std::copy_n(&given.a[144 * i], 144, records[i].a.data());
    std::copy_n(&given.b[12 * i], 12, records[i].b.data());
  }
  const buffer<by_value_record> memory(records);
  call_by_value<<<1, flaw_count>>>(memory.data());
  const std::vector<by_value_record> found = memory.read();
  const status expected[] = {status::ok, status::non_finite, status::singular, status::ok};
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i);
    CHECK(found[i].checked.status == expected[i]);
    if (found[i].checked.ok())
      CHECK(std::abs(found[i].checked.value[11] - given.x[12 * i + 11]) < 1e-5F);
    CHECK(found[i].inverse.status == (i == none ? status::ok : status::unproven));
    CHECK((found[i].inverse.value(4, 4) == 7) == (i != none));
  }
  CHECK(norm(found[none].inverse.value * records[none].a.block<5, 5>(0, 0) -
             pivlet::identity<float, 5>()) < 1e-3F);
  CHECK(found[0].from_bad_pivots.status == status::invalid_argument);
  CHECK(std::isnan(found[0].from_bad_pivots.value(2, 1)));
  CHECK(found[3].from_bad_pivots.value == records[3].a.block<3, 2>(0, 0));
}

}  // namespace
}  // namespace pivlet_test
