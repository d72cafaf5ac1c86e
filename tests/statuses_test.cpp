// Statuses, and the options that concern them.
#include <algorithm>

#include "support/checks.hpp"

namespace pivlet_test {
namespace {

TEST_CASE_TEMPLATE("each matrix of a mixed batch gets its own status", T, float, double) {
  for (const shape size : every_shape()) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("a batch of nothing but failures is reported in full", T, float, double) {
  for (const shape size : shapes({1, 4, 8, 13})) {
    check_on_every_backend(make_problem<T>(size, 35, {kind::nan_in_a, kind::zero_row}));
  }
}

TEST_CASE_TEMPLATE("a NaN or an infinity is noticed in any position", T, float, double) {
  using limits = std::numeric_limits<T>;
  const T spoilers[] = {limits::quiet_NaN(), limits::infinity(), -limits::infinity()};
  for (const shape size : shapes({1, 2, 3, 4, 7, 13})) {
    const sample<T> clean = make_problem<T>(size, 1, {kind::regular}).samples[0];
    problem<T> batch{size, {}};
    for (std::size_t k = 0; k < clean.a.size() + clean.b.size(); ++k) {
      sample<T>& s = batch.samples.emplace_back(clean);
      s.what = kind::nan_in_a;
      (k < s.a.size() ? s.a[k] : s.b[k - s.a.size()]) = spoilers[k % 3];
    }
    check_on_every_backend(batch);
  }
}

TEST_CASE_TEMPLATE("a NaN is reported although the matrix is also singular", T, float, double) {
  for (const shape size : shapes({2, 4, 13, 32})) {
    problem<T> batch = make_problem<T>(size, 1, {kind::nan_in_a});
    std::vector<T>& a = batch.samples[0].a;
    std::fill(a.begin(), a.end(), T{0});
    a.back() = std::numeric_limits<T>::quiet_NaN();
    check_on_every_backend(batch);
  }
}

TEST_CASE_TEMPLATE("failed results take the caller's fill, and no others do", T, float, double) {
  for (const shape size : assorted_shapes()) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    for (setup how : both_modes()) {
      how.fill_failed = true;
      check_on_every_backend(batch, how);
      how.views = view_types::strided;
      how.a = how.b = how.output = layout::padded;
      check_on_every_backend(batch, how);
    }
  }
}

TEST_CASE_TEMPLATE("ignoring the statuses changes no result", T, float, double) {
  for (const shape size : assorted_shapes()) {
    const problem<T> batch = make_mixed_problem<T>(size, 19);
    for (setup how : both_modes()) {
      how.fill_failed = size.n % 2 == 0;
      setup ignoring = how;
      ignoring.ignore_status = true;
      for (const backend<T>& where : batch_backends<T>()) {
        INFO(describe(where.name, size, how));
        outcomes<T> expected = run(where, batch, how);
        for (outcome<T>& result : expected) result.status = pivlet::status::ok;
        CHECK(first_difference(run(where, batch, ignoring), expected) == "");
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test
