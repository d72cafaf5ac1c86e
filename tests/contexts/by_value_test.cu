// Every operation by one thread of a user's kernel.

#include "contexts/judge.hpp"
#include "harness/this_backend.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_test {
namespace {

template <class T, int N>
__global__ void by_value_kernel(record<T, N>* records) {
  record<T, N>& own = records[threadIdx.x];
  const auto take = [&](call::index which, const auto& result) {
    own.statuses[which] = 1U << static_cast<unsigned>(result.status);
    return result.value;
  };
  own.x = take(call::solve, pivlet::solve(own.a, own.b));
  own.inverse = take(call::inverse, pivlet::inverse(own.a));
  const pivlet::lu_factors<T, N> factors = take(call::lu_factor, pivlet::lu_factor(own.a));
  own.lu = factors.lu;
  own.pivots = factors.pivots;
  own.adjoint_x =
      take(call::lu_solve,
           pivlet::lu_solve(factors, own.b, pivlet::transposition::conjugate_transposed));
  own.lower_x =
      take(call::triangular, pivlet::solve_triangular(own.lower, own.b, pivlet::triangle::lower));
  own.determinant = take(call::determinant, pivlet::determinant(own.a));
  const pivlet::signed_log<T> logarithm = take(call::slogdet, pivlet::slogdet(own.a));
  own.sign = logarithm.sign;
  own.log_magnitude = logarithm.log_magnitude;
}

template <class T, int N>
void check_by_value() {
  CAPTURE(N);
  constexpr unsigned threads = 5;
  constexpr unsigned bad = 2;
  auto given = make_records<T, N>(threads);
  for (int k = 0; k < N; ++k) given[bad].a(1, k) = given[bad].lower(1, k) = 0;
  const buffer<record<T, N>> records(given);
  by_value_kernel<<<1, threads>>>(records.data());
  const auto found = records.read();
  for (unsigned i = 0; i < threads; ++i) {
    if (i != bad) check_results(given[i], found[i]);
  }
  for (const call::index which : {call::solve, call::inverse, call::lu_factor, call::triangular}) {
    CHECK(found[bad].statuses[which] == only(pivlet::status::singular));
  }
}

TEST_CASE("one thread does every operation by value, beside one whose matrix is singular") {
  check_by_value<float, 3>();
  check_by_value<float, 9>();  // Its factors are sealed.
#if defined(PIVLET_TEST_EVERYTHING)
  check_by_value<float, 13>();  // Too large for registers.
#endif
}

}  // namespace
}  // namespace pivlet_test
