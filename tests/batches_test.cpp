// How many matrices there are, and where one sits among them, must make no difference to it.
#include <algorithm>
#include <numeric>
#include <random>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

/// Runs the matrices at `indices` as a batch of their own, and compares with `expected`.
template <class T>
void check_same_bits(const backend<T>& where, const problem<T>& batch, const setup& how,
                     const outcomes<T>& expected, const std::vector<int>& indices) {
  outcomes<T> picked;
  for (const int index : indices) picked.push_back(expected[index]);
  INFO("a batch of ", indices.size());
  CHECK(first_difference(run(where, pick(batch, indices), how), picked) == "");
}

/// 0, 1, ..., period - 1, and again, `count` in all.
std::vector<int> cycle(int count, int period) {
  std::vector<int> indices(count);
  for (int i = 0; i < count; ++i) indices[i] = i % period;
  return indices;
}

TEST_CASE_TEMPLATE("counts at SIMD, warp and block edges are computed in full", T, float, double) {
  for (const shape size : shapes({1, 3, 4, 6, 8, 9, 16, 17, 32})) {
    const problem<T> batch = make_problem<T>(size, 11);
    const int last_edge = size.n <= 8 ? 512 : 64;
    for (setup how : both_modes()) {
      std::fill(std::begin(how.margins), std::end(how.margins), 0);  // Stray reads stop the test.
      for (const backend<T>& where : batch_backends<T>()) {
        INFO(describe(where.name, size, how));
        const outcomes<T> expected = run(where, batch, how);
        CHECK(first_fault(batch, expected, how) == "");
        for (int edge = 2; edge <= last_edge; edge *= 2) {
          for (int count = edge - 1; count <= edge + 1; ++count) {
            check_same_bits(where, batch, how, expected, cycle(count, batch.count()));
          }
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("nothing is read beyond a batch of any size or layout", T, float, double) {
  setup packed;
  std::fill(std::begin(packed.margins), std::end(packed.margins), 0);
  setup column_major = packed;
  column_major.views = view_types::column_major;
  column_major.a = column_major.output = layout::column_major;
  setup reversed = packed;
  reversed.views = view_types::strided;
  reversed.a = reversed.b = reversed.output = layout::reversed;
  for (const shape size : every_shape()) {
    const problem<T> batch = make_problem<T>(size, 3, {kind::regular, kind::badly_scaled});
    for (const setup& layouts : {packed, column_major, reversed}) {
      for (const setup& how : both_modes(layouts)) check_on_every_backend(batch, how);
    }
  }
}

TEST_CASE_TEMPLATE("70,000 matrices are all computed", T, float, double) {
  for (const shape size : {shape::inverse(4), shape::solve(2), shape::solve(9)}) {
    problem<T> batch = make_problem<T>(size, 101);
    batch.samples[100] = make_problem<T>(size, 1, {kind::zero_row}).samples[0];
    const setup how;
    for (const backend<T>& where : batch_backends<T>()) {
      INFO(describe(where.name, size, how));
      const outcomes<T> expected = run(where, batch, how);
      CHECK(first_fault(batch, expected, how) == "");
      check_same_bits(where, batch, how, expected, cycle(70'000, batch.count()));
    }
  }
}

TEST_CASE_TEMPLATE("a matrix gives the same bits alone and among any others", T, float, double) {
  std::mt19937 random(1);
  for (const shape size : assorted_shapes()) {
    const problem<T> batch = make_mixed_problem<T>(size, size.n <= 8 ? 67 : 19);
    std::vector<int> shuffled = cycle(batch.count(), batch.count());
    std::shuffle(shuffled.begin(), shuffled.end(), random);
    for (const setup& how : both_modes()) {
      for (const backend<T>& where : batch_backends<T>()) {
        INFO(describe(where.name, size, how));
        const outcomes<T> expected = run(where, batch, how);
        check_same_bits(where, batch, how, expected, shuffled);
        for (const int alone : {1, 2, 7, 17}) check_same_bits(where, batch, how, expected, {alone});
      }
    }
  }
}

TEST_CASE_TEMPLATE("a matrix by value gives the same bits as in a batch", T, float, double) {
  // Above this, a GPU batch may share a matrix among lanes, and sums in another order.
  constexpr int largest_alike_on_gpu = 6;
  for (const shape size : every_shape()) {
    const problem<T> batch = make_mixed_problem<T>(size, size.n <= 8 ? 200 : 19);
    for (const backend<T>& single : backends_for<T>(size)) {
      if (!single.by_value()) continue;
      if (single.memory != &host_memory && size.n > largest_alike_on_gpu) continue;
      for (const backend<T>& batched : batch_backends<T>()) {
        if (batched.memory != single.memory) continue;
        for (const setup& how : both_modes()) {
          INFO(describe(single.name + " and " + batched.name, size, how));
          CHECK(first_difference(run(single, batch, how), run(batched, batch, how)) == "");
        }
      }
    }
  }
}

TEST_CASE_TEMPLATE("an empty batch succeeds, with null pointers too", T, float, double) {
  for (const shape size : shapes({1, 4, 32})) {
    for (const backend<T>& where : batch_backends<T>()) {
      for (const setup& how : both_modes()) {
        INFO(describe(where.name, size, how));
        const staged_call<T> staged(where, problem<T>{size, {}}, how);
        call<T> c = staged.arguments;
        CHECK_FALSE(where.run(c).failed());
        CHECK(staged.nothing_was_written());
        c.a.data = c.b.data = c.output.data = nullptr;
        c.statuses.data = nullptr;
        CHECK_FALSE(where.run(c).failed());
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
