// A matrix gives the same bits, whatever else is in the batch and however it is run.
#include "family/support/checks.hpp"

namespace pivlet_test::family {
namespace {

/// `count` of the values, starting at `first` and stepping by `step`, round and round.
template <class T>
std::vector<T> cycled(const std::vector<T>& values, std::size_t count, std::size_t first,
                      std::size_t step) {
  std::vector<T> picked;
  picked.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    picked.push_back(values[(first + i * step) % values.size()]);
  return picked;
}

TEST_CASE("a matrix gives the same bits alone, and anywhere among bad neighbours") {
  for (const request& how : every_operation_in_both_modes()) {
    for (const backend& where : batch_backends_for(how)) {
      for (const int n : assorted_orders(where)) {
        INFO(describe(where, how, {n, 2}));
        // Unchecked calls get the bad matrices too.
        const std::vector<item> items =
            to_items(make_mixed_samples(*where.type, how.op, {n, 2}, 5));
        std::vector<answer> alone;
        alone.reserve(items.size());
        for (const item& each : items) alone.push_back(run_one(where, how, each));

        // More than a block's or a SIMD register's worth, and a ragged end.
        const std::size_t count = n <= 4 ? 133 : n <= 8 || !where.is_gpu() ? 19 : 5;
        CHECK(first_difference(run(where, how, cycled(items, count, 1, 2)),
                               cycled(alone, count, 1, 2)) == "");
      }
    }
  }
}

TEST_CASE("the number of threads changes no bit") {
  for (request how : every_operation()) {
    for (const backend& where : batch_backends_for(how)) {
      if (where.is_gpu() || where.type->is_narrow()) continue;
      for (const int n : {7, 35}) {
        INFO(describe(where, how, {n, 2}));
        how.threads = 1;
        const std::vector<item> items = to_items(make_mixed_samples(*where.type, how, {n, 2}, 7));
        const std::vector<answer> expected = run(where, how, items);
        const std::size_t count = n == 7 ? 1201 : 29;  // Small batches would use one thread.
        how.threads = n == 7 ? 0 : 3;
        CHECK(first_difference(run(where, how, cycled(items, count, 0, 1)),
                               cycled(expected, count, 0, 1)) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::family
