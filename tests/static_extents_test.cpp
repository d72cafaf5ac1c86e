// Views whose types hold their extents.
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

/// Checks the results against the contract, and against those with extents at run time.
template <class T>
void check_static_views(const std::vector<shape>& sizes, view_types views, setup run_time = {}) {
  for (const shape size : sizes) {
    const problem<T> batch = make_mixed_problem<T>(size, 11);
    for (const setup& how : both_modes(run_time)) {
      setup static_extents = how;
      static_extents.views = views;
      for (const backend<T>& where : batch_backends<T>()) {
        INFO(describe(where.name, size, how));
        const outcomes<T> results = run(where, batch, static_extents);
        CHECK(first_fault(batch, results, how) == "");
        CHECK(first_difference(results, run(where, batch, how)) == "");
      }
    }
  }
}

std::vector<shape> showcase_shapes() { return shapes(to_vector(showcase_sizes{})); }

TEST_CASE_TEMPLATE("static extents give the run-time ones' bits", T, float, double) {
  check_static_views<T>(shapes(to_vector(static_sizes{})), view_types::static_row_major);
}

TEST_CASE_TEMPLATE("static extents may be column-major", T, float, double) {
  setup column_major;
  column_major.views = view_types::column_major;
  column_major.a = column_major.output = layout::column_major;
  check_static_views<T>(showcase_shapes(), view_types::static_column_major, column_major);
}

TEST_CASE_TEMPLATE("static and run-time extents mix in one call", T, float, double) {
  check_static_views<T>(showcase_shapes(), view_types::static_and_run_time);
}

TEST_CASE_TEMPLATE("arrays of matrix and vector objects make batches", T, float, double) {
  check_static_views<T>(showcase_shapes(), view_types::objects);
}

}  // namespace
}  // namespace pivlet_test
