// Views whose types hold their extents.
#include "harness/checks.hpp"

namespace pivlet_test {
namespace {

/// Checks the results against the contract, and against those with extents at run time.
void check_static_views(view_kind views, view_kind at_run_time) {
  for (const operation op : {operation::solve, operation::inverse}) {
    for_each_case(in_both_modes({{op, 0, views}}), sweep::none, [&](const batch_case& c) {
      if (c.where.runs != scope::batch || c.where.static_order == 0) return;
      const std::vector<sample> samples = make_mixed_samples(c.type, c.how, c.size, 11);
      const std::vector<answer> answers = run_and_check(c.where, c.how, samples);
      const request plain(op, c.how.options, at_run_time);
      int compared = 0;
      for (const backend& other : linked_backends()) {
        if (other.type != &c.type || !other.takes_any_batch()) continue;
        CHECK(first_difference(run(other, plain, samples), answers) == "");
        ++compared;
      }
      CHECK(compared == 1);
    });
  }
}

TEST_CASE("static extents give the run-time ones' bits") {
  check_static_views(view_kind::row_major, view_kind::row_major);
}

TEST_CASE("static extents may be column-major") {
  check_static_views(view_kind::column_major, view_kind::column_major);
}

TEST_CASE("static and run-time extents mix in one call") {
  check_static_views(view_kind::static_a, view_kind::row_major);
}

TEST_CASE("arrays of matrix and vector objects make batches") {
  check_static_views(view_kind::objects, view_kind::row_major);
}

TEST_CASE("a static count of right-hand sides keeps the contract, in place too") {
  const std::vector<request> solves{{operation::solve, 0, view_kind::objects},
                                    {operation::solve_positive_definite, 0, view_kind::objects}};
  for_each_case(solves, sweep::none, [](batch_case c) {
    if (c.where.runs != scope::batch || c.where.static_order == 0) return;
    const std::vector<sample> samples =
        make_mixed_samples(c.type, c.how, {c.size.n, by_value_columns}, 37);
    const std::vector<answer> answers = run_and_check(c.where, c.how, samples);
    c.how.is_in_place = true;
    CHECK(first_difference(run(c.where, c.how, samples), answers) == "");
  });
}

}  // namespace
}  // namespace pivlet_test
