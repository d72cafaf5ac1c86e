// Every operation through every kind of view. Each run also checks guards, gaps and inputs.
#include <cmath>

#include "family/support/checks.hpp"

namespace pivlet_test::family {
namespace {

void check_every_order(const request& how) {
  for (const backend& where : batch_backends_for(how)) {
    for (const int n : assorted_orders(where)) {
      if (n > 32 && where.is_gpu() && how.has(with::defaults))
        continue;  // It may need a workspace.
      for (const int columns : {1, 2}) {
        if (columns == 2 && !takes_b(how.op)) continue;
        run_and_check(where, how,
                      make_mixed_samples(*where.type, how, {n, columns}, n < 8 ? 9 : 3));
      }
    }
  }
}

TEST_CASE("packed, interleaved and pointer views give the right answers") {
  for (request how : every_operation()) {
    how.arrangement = layout::padded;  // For the views that have strides.
    for (const view_kind views : {view_kind::column_major, view_kind::interleaved,
                                  view_kind::row_major_pointers, view_kind::column_major_pointers,
                                  view_kind::strided_pointers, view_kind::pointers_to_a}) {
      how.views = views;
      check_every_order(how);
    }
  }
}

TEST_CASE("unchecked calls take cuBLAS's arrays of pointers") {
  for (request how : every_operation(with::unchecked)) {
    how.views = view_kind::column_major_pointers;
    check_every_order(how);
  }
}

TEST_CASE("strides may be negative, with pointers too") {
  for (request how : every_operation()) {
    how.arrangement = layout::reversed;
    check_every_order(how);
    how.views = view_kind::strided_pointers;
    check_every_order(how);
  }
}

TEST_CASE("one item can be broadcast to the whole batch") {
  for (request how : every_operation()) {
    how.arrangement = layout::broadcast;
    for (const backend& where : batch_backends_for(how)) {
      for (const int n : {3, 19}) {
        const sample only = make_samples(*where.type, how, {n, 2}, 1).front();
        run_and_check(where, how, std::vector<sample>(3, only));
      }
    }
  }
}

TEST_CASE("options left out mean no transposition, a stored diagonal and no workspace") {
  for (const request& how : every_operation(with::defaults)) check_every_order(how);
}

void check_in_place(const backend& where, request how, const std::vector<sample>& samples) {
  const std::vector<answer> apart = run(where, how, samples);
  how.is_in_place = true;
  INFO(describe(where, how, {samples.front().a.rows, samples.front().b.columns}));
  CHECK(first_difference(run_and_check(where, how, samples), apart) == "");
}

TEST_CASE("an output may be its input, also on the careful path") {
  for (request how : every_operation_in_both_modes()) {
    if (how.op == operation::determinant || how.op == operation::slogdet) continue;
    how.arrangement = how.has(with::unchecked) ? layout::column_major : layout::padded;
    for (const backend& where : backends_for(how)) {
      for (const int n : assorted_orders(where)) {
        check_in_place(where, how, make_mixed_samples(*where.type, how, {n, by_value_columns}, 5));
      }
    }
  }
}

TEST_CASE("a solve in place survives a last right-hand side that needs the careful path") {
  constexpr int columns = 37;  // More than any kernel takes at once.
  for (const operation op : {operation::solve, operation::lu_solve, operation::triangular}) {
    for (const backend& where : without_narrow_types(batch_backends_for(op))) {
      const element_type& type = *where.type;
      for (const int n : assorted_orders(where)) {
        std::vector<sample> samples = make_samples(type, op, {n, columns}, 3);
        auto next = samples.begin();
        // No fast path certifies a column so near the ends of the range.
        for (const int exponent : {type.max_exponent - 5, -type.max_exponent - 5}) {
          if (exponent < 0 && op == operation::lu_solve) break;  // It would doubt that column.
          sample& each = *next++;
          for (int i = 0; i < n; ++i) {
            number& entry = each.b(i, columns - 1);
            entry = type.rounded(numerics::scaled(entry, exponent));
          }
        }
        samples.back().b(n - 1, columns - 1) = std::nanl("");
        samples.back().what = kind::non_finite;
        check_in_place(where, op, samples);

        // Beside a huge column, an error in the others would not show.
        request how(op);
        how.is_in_place = true;
        answer given = run_one(where, how, samples.front());
        for (int i = 0; i < n; ++i) {
          given.values(i, columns - 1) = samples.front().b(i, columns - 1) = 0;
        }
        CHECK(find_fault(type, how, samples.front(), given) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::family
