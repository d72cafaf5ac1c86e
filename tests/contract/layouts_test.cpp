// Where the operands lie. Every run also checks the guards, the gaps and the inputs.
#include <algorithm>

#include "harness/checks.hpp"

namespace pivlet_test {
namespace {

void check_mixed(const batch_case& c) { run_and_check(c.where, c.how, c.mixed()); }

std::vector<request> arranged(std::vector<request> requests, layout arrangement) {
  for (request& how : requests) how.arrangement = arrangement;
  return requests;
}

/// Only the fused kernels move whole batches, and differently for each layout. The others share one
/// way to reach an element, so their cases take the variants in turn.
class rota {
 public:
  bool takes(const batch_case& c) { return c.is_fused || ++turn_ % (is_quick_set() ? 11 : 5) == 0; }

 private:
  int turn_ = 0;
};

TEST_CASE("packed, interleaved and pointer views give the right answers") {
  for (const view_kind views :
       {view_kind::column_major, view_kind::interleaved, view_kind::row_major_pointers,
        view_kind::column_major_pointers, view_kind::strided_pointers, view_kind::pointers_to_a}) {
    for_each_batch_case(arranged(every_operation(0, views), layout::padded), sweep::none,
                        check_mixed);
  }
}

TEST_CASE("unchecked calls take cuBLAS's arrays of pointers") {
  for_each_batch_case(every_operation(with::unchecked, view_kind::column_major_pointers),
                      sweep::none, check_mixed);
}

TEST_CASE("column-major matrices of every size are understood") {
  for_each_batch_case(in_both_modes(fused_operations(0, view_kind::column_major)), sweep::every,
                      check_mixed);
}

TEST_CASE("a transposed view stands for the transposed matrices") {
  for_each_batch_case(in_both_modes(fused_operations(0, view_kind::transposed)), sweep::assorted,
                      check_mixed);
}

TEST_CASE("strides may describe any layout") {
  rota turns;
  for (const layout each : {layout::column_major, layout::padded, layout::padded_column_major,
                            layout::spaced, layout::interleaved, layout::reversed_batch}) {
    for_each_batch_case(arranged(in_both_modes(every_operation()), each),
                        each == layout::padded ? sweep::every : sweep::few,
                        [&](const batch_case& c) {
                          if (turns.takes(c)) check_mixed(c);
                        });
  }
}

TEST_CASE("strides may be negative, with pointers too") {
  for_each_case(arranged(every_operation(), layout::reversed), sweep::few, check_mixed);
  for_each_batch_case(arranged(fused_operations(with::unchecked), layout::reversed), sweep::few,
                      check_mixed);
  for_each_batch_case(arranged(every_operation(0, view_kind::strided_pointers), layout::reversed),
                      sweep::none, check_mixed);
}

TEST_CASE("one strided operand may join packed ones") {
  rota turns;
  for_each_batch_case(in_both_modes(every_operation()), sweep::few, [&](batch_case c) {
    c.how.views = view_kind::strided;
    const std::vector<sample> samples = c.mixed();
    for (c.how.odd_operand = 0; c.how.odd_operand < c.how.described().operand_count();
         ++c.how.odd_operand) {
      for (const layout odd : {layout::interleaved, layout::spaced}) {
        c.how.odd_arrangement = odd;
        CAPTURE(c.how.odd_operand);
        if (c.size.n <= 16 && turns.takes(c)) run_and_check(c.where, c.how, samples);
      }
    }
  });
}

TEST_CASE("the operands may be fields of one array of structs") {
  for_each_batch_case(in_both_modes(every_operation()), sweep::few, [](batch_case c) {
    c.how.views = view_kind::strided;
    c.how.is_array_of_structs = true;
    if (c.is_fused || c.size.n <= 8) check_mixed(c);
  });
}

/// Whether a broadcast first operand takes another kernel, whose last bits may differ.
bool shares_factors(const batch_case& c) {
  const operation op = c.how.op;
  return c.type.is_float_or_double() &&
         (op == operation::solve || op == operation::solve_triangular ||
          op == operation::solve_positive_definite || op == operation::cholesky_solve);
}

TEST_CASE("one item, or one of its inputs, may serve a whole batch") {
  for_each_batch_case(in_both_modes(every_operation()), sweep::few, [](batch_case c) {
    if (!c.is_fused && c.size.n > 8 && c.how.has(with::unchecked)) return;
    c.how.views = view_kind::strided;
    const std::vector<sample> varied = c.regular(c.is_fused ? 35 : 3);
    request all = c.how;
    all.arrangement = layout::broadcast;
    run_and_check(c.where, all, std::vector(varied.size(), varied.front()));

    for (int index = 0; !c.how.described().operands[index].is_output; ++index) {
      if (c.how.described().operands[index].holds == content::pivots) continue;
      if (!c.is_fused && c.size.n > 4) break;
      std::vector<item> items = to_items(varied);
      const auto shared = member_of(c.how.op, index);
      for (item& each : items) each.*shared = varied.front().*shared;
      request one = c.how;
      one.odd_operand = index;
      one.odd_arrangement = layout::broadcast;
      CAPTURE(index);
      const std::vector<answer> found = run(c.where, one, items);
      const std::vector<answer> expected = run(c.where, c.how, items);
      if (index != 0 || !shares_factors(c)) {
        CHECK(first_difference(found, expected) == "");
        continue;
      }
      for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK(found[i].status == expected[i].status);
        CHECK(largest_entry(found[i].values - expected[i].values) <=
              8 * c.size.n * c.type.roundoff() * largest_entry(expected[i].values));
      }
    }
  });
}

TEST_CASE("a pointer needs only its element's alignment") {
  for_each_batch_case(in_both_modes(every_operation()), sweep::assorted, [](const batch_case& c) {
    if (!c.is_fused && c.size.n > 4) return;
    // With a count that four divides, the margins decide the distance from a 16-byte boundary.
    const std::vector<sample> samples = c.regular(c.is_fused && c.size.n <= 8 ? 68 : 4);
    const std::vector<answer> expected = run_and_check(c.where, c.how, samples);
    const int operands = c.how.described().operand_count();
    // Each operand in turn is off the boundary, and then all of them.
    for (int turn = 0; turn < operands + 2; ++turn) {
      request how = c.how;
      for (int index = 0; index <= most_operands; ++index)
        how.margins[index] += turn == operands  ? 2
                              : turn > operands ? (index + 2) % 3 + 1
                                                : index == turn;
      CAPTURE(turn);
      CHECK(first_difference(run(c.where, how, samples), expected) == "");
    }
  });
}

void check_in_place(const batch_case& c) {
  const signature& described = c.how.described();
  if (std::none_of(described.begin(), described.end(),
                   [](const operand_spec& each) { return each.replaces >= 0; }))
    return;
  run_and_check_in_place(c.where, c.how, c.mixed());
}

TEST_CASE("an output may be its input, also on the careful path") {
  for_each_case(arranged(every_operation(), layout::padded), sweep::assorted, check_in_place);
  for_each_case(arranged(every_operation(with::unchecked), layout::column_major), sweep::assorted,
                check_in_place);
  for (const view_kind views : {view_kind::row_major, view_kind::column_major})
    for_each_batch_case(in_both_modes(fused_operations(0, views)), sweep::assorted, check_in_place);
}

TEST_CASE("options left out mean no transposition, a stored lower triangle and no workspace") {
  for_each_batch_case(every_operation(with::defaults), sweep::none, [](const batch_case& c) {
    if (c.size.n <= 32 || !c.where.is_gpu()) check_mixed(c);  // It may need a workspace.
  });
}

}  // namespace
}  // namespace pivlet_test
