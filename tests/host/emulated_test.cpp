// The short list of tests for a build that runs under an emulator, where long double is slow.
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

TEST_CASE_TEMPLATE("a mixed batch is right, packed, strided and in place", T, float, double) {
  setup interleaved;
  interleaved.views = view_types::strided;
  interleaved.a = interleaved.b = interleaved.output = layout::interleaved;
  setup column_major;
  column_major.views = view_types::column_major;
  column_major.a = column_major.output = layout::column_major;
  setup in_place;
  in_place.place = storage::in_place;

  for (const shape size : assorted_shapes()) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    for (const setup& layouts : {setup{}, interleaved, column_major}) {
      for (const setup& how : both_modes(layouts)) check_on_every_backend(batch, how);
    }
    const std::vector<backend<T>> all = backends_for<T>(size);
    const outcomes<T> expected = run(all.at(0), batch);
    for (const backend<T>& where : all) {
      INFO(describe(where.name, size, {}));
      CHECK(first_difference(run(where, batch, in_place), expected) == "");
    }
  }
}

TEST_CASE_TEMPLATE("orders beyond the tuned routines are right", T, float, double) {
  for (const shape size : {shape::solve(35), shape::inverse(6)}) {
    check_on_every_backend(make_mixed_problem<T>(size, 19));
  }
}

}  // namespace
}  // namespace pivlet_test
