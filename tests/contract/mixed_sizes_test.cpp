// Batches in which each matrix has its own order. Each run also checks that padding is untouched.
#include <algorithm>
#include <climits>

#include "harness/checks.hpp"

namespace pivlet_test {
namespace {

std::vector<sample> of_orders(const element_type& type, const request& how, int columns,
                              const std::vector<int>& orders) {
  std::vector<sample> samples;
  for (const int n : orders) {
    const int turn = static_cast<int>(samples.size() % 7);
    samples.push_back(make_mixed_samples(type, how, {n, columns}, turn + 1).back());
  }
  return samples;
}

void check_mixed_orders(const request& how) {
  const std::vector<std::vector<int>> batches = {{3, 4, 2, 1, 4, 1, 2},
                                                 {8, 2, 5, 1, 7, 8, 3, 6},
                                                 {2, 17, 9, 30, 4, 16},
                                                 {36, 5, 2, 33, 12, 1}};
  for (const backend& where : batch_backends_for(how)) {
    int columns = 1;
    for (const std::vector<int>& orders : batches) {
      run_and_check(where, how, of_orders(*where.type, how, columns, orders));
      columns = 3 - columns;
    }
  }
}

TEST_CASE("items of mixed orders lie in the corners of their places") {
  for (request how : every_operation(with::orders)) {
    how.arrangement = layout::padded_column_major;
    check_mixed_orders(how);
    how.views = view_kind::strided_pointers;
    check_mixed_orders(how);
  }
}

TEST_CASE("items of mixed orders behind packed pointers are packed at their own order") {
  for (request how : every_operation(with::orders)) {
    for (const view_kind views :
         {view_kind::row_major_pointers, view_kind::column_major_pointers}) {
      how.views = views;
      check_mixed_orders(how);
    }
  }
}

TEST_CASE("mixed orders go with other options, and in place") {
  for (const unsigned option : {with::unchecked, with::condition}) {
    for (request how : every_operation(with::orders | option)) {
      how.is_in_place = true;
      check_mixed_orders(how);
    }
  }
}

TEST_CASE("an item's bits do not depend on the orders of its neighbours") {
  for (request how : every_operation(with::orders)) {
    how.largest_order = 7;
    for (const backend& where : batch_backends_for(how)) {
      INFO(describe(where, how, {7}));
      std::vector<int> orders(where.is_gpu() ? 9 : 41);  // Enough to fill SIMD packs.
      for (std::size_t i = 0; i < orders.size(); ++i)
        orders[i] = i % 2 == 0 ? 3 : 5 + static_cast<int>(i % 3);
      const std::vector<sample> samples = of_orders(*where.type, how, 1, orders);
      const std::vector<answer> answers = run_and_check(where, how, samples);
      for (std::size_t i = 0; i < samples.size(); i += 3)
        CHECK(have_same_bits(run_one(where, how, samples[i]), answers[i]));
    }
  }
}

TEST_CASE("order 0 is ok, and an order out of range fails only its own item") {
  for (request how : every_operation(with::orders)) {
    for (const backend& where : batch_backends_for(how)) {
      for (const int largest : assorted_orders(where)) {
        INFO(describe(where, how, {largest}));
        how.largest_order = largest;
        const std::vector<sample> samples = make_samples(*where.type, how, {largest - 1}, 6);
        std::vector<item> items = to_items(samples);
        items[0] = blank_item(how.op, {0});
        items[1].bad_order = -1;
        items[2].bad_order = largest + 1;
        items[4].bad_order = INT_MIN;
        items[5].bad_order = INT_MAX;

        const std::vector<answer> answers = run(where, how, items);
        CHECK(answers[0].status == status::ok);
        // An empty matrix's determinant is 1, and its logarithm 0.
        const number of_nothing = how.op == operation::logdet_positive_definite ? 0 : 1;
        for (const number& value : answers[0].values.values) CHECK(value == of_nothing);
        CHECK(largest_entry(answers[0].second) == 0);
        for (const std::size_t i : {1U, 2U, 4U, 5U}) {
          CHECK(answers[i].status == status::invalid_argument);
        }
        CHECK(find_fault(*where.type, how, samples[3], answers[3]) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
