// The CPU side, compiled by nvcc. This program has no other instance of it to link to instead.
#include "pivlet/pivlet.hpp"
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

template <class T, int N>
pivlet::error solve_on_threads(const call<T>& c) {
  return pivlet::solve(pivlet::cpu{2}, pivlet::host_matrices<N, N>(c.a.data, c.a.count),
                       pivlet::host_vectors<N>(c.b.data, c.b.count),
                       pivlet::host_vectors<N>(c.output.data, c.output.count),
                       pivlet::host_array(c.statuses.data, c.statuses.count));
}

template <class T>
pivlet::error invert_on_threads(const call<T>& c) {
  return pivlet::inverse(pivlet::cpu{2}, pivlet::host_matrices<4, 4>(c.a.data, c.a.count),
                         pivlet::host_matrices<4, 4>(c.output.data, c.output.count),
                         pivlet::host_array(c.statuses.data, c.statuses.count));
}

template <class T>
pivlet::error solve_by_value(const call<T>& c) {
  const auto* a = reinterpret_cast<const pivlet::matrix<T, 4, 4>*>(c.a.data);
  const auto* b = reinterpret_cast<const pivlet::vector<T, 4>*>(c.b.data);
  for (int64_t i = 0; i < c.a.count; ++i) {
    const auto [x, status] = pivlet::solve(a[i], b[i]);
    reinterpret_cast<pivlet::vector<T, 4>*>(c.output.data)[i] = x;
    c.statuses.data[i] = status;
  }
  return {};
}

template <class T>
void check_on_host(shape size, int count, pivlet::error (*function)(const call<T>&)) {
  const problem<T> batch = make_mixed_problem<T>(size, count);
  const backend<T> where{"cpu", &host_memory, {}, function};
  CHECK(first_fault(batch, run(where, batch)) == "");
}

TEST_CASE_TEMPLATE("a .cu file can run CPU batches on threads", T, float, double) {
  check_on_host<T>(shape::inverse(4), 30'001, invert_on_threads<T>);
  check_on_host<T>(shape::solve(4), 30'001, solve_on_threads<T, 4>);
  check_on_host<T>(shape::solve(13), 3'001, solve_on_threads<T, 13>);
}

TEST_CASE_TEMPLATE("a .cu file can solve by value on the host", T, float, double) {
  check_on_host<T>(shape::solve(4), 19, solve_by_value<T>);
}

}  // namespace
}  // namespace pivlet_test
