// Calls as a user writes them, and their arguments' checks.
#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "pivlet/least_squares.hpp"
#include "pivlet/qr.hpp"
#include "pivlet/symmetric_eigen.hpp"

namespace {

using doctest::Approx;
using pivlet::cpu;
using pivlet::host_array;
using pivlet::host_matrices;
using pivlet::host_vectors;
using pivlet::ignore_status;
using pivlet::status;
using floats = std::vector<float>;

TEST_CASE("a wrong extent or tolerance is refused by name, with nothing written") {
  floats a(12, 1);
  floats q(16, 7);
  floats r(9, 7);
  const auto given = host_matrices(a.data(), 1, 4, 3);
  const pivlet::error wide_q = pivlet::qr(cpu{}, given, host_matrices(q.data(), 1, 4, 4),
                                          host_matrices(r.data(), 1, 3, 3), ignore_status);
  CHECK(std::string(wide_q.message()) ==
        "q: expected 3 columns, the shorter side of a 4x3 matrix, got 4");
  for (const double tolerance : {-1e-3, 2.0, double{NAN}}) {
    const pivlet::error refused =
        pivlet::pseudo_inverse(cpu{}, given, host_matrices(q.data(), 1, 3, 4), ignore_status,
                               pivlet::rank_tolerance{tolerance});
    CHECK(std::string(refused.argument()) == "rank_tolerance");
  }
  CHECK(q == floats(16, 7));
}

TEST_CASE("Q may replace its matrix, on several threads and with no workspace") {
  constexpr int count = 70;
  floats a(std::size_t{count} * 100 * 30);
  for (std::size_t k = 0; k < a.size(); ++k)
    a[k] = static_cast<float>(std::sin(static_cast<double>(k * k)));
  floats q(a.size());
  floats r(std::size_t{count} * 30 * 30);
  const auto in_place = host_matrices(a.data(), count, 100, 30);
  const auto triangles = host_matrices(r.data(), count, 30, 30);
  REQUIRE(!pivlet::qr(cpu{}, in_place, host_matrices(q.data(), count, 100, 30), triangles,
                      ignore_status));
  REQUIRE(!pivlet::qr(cpu{3}, in_place, in_place, triangles, ignore_status));
  CHECK(a == q);
}

TEST_CASE(
    "a packed matrix has the eigenvalues of the full one, and twice its gradient off the "
    "diagonal") {
  // The second differences, whose first vector is sin(k pi / 5).
  const pivlet::vector<float, 10> packed{2, -1, 0, 0, 2, -1, 0, 2, -1, 2};
  const double angle = std::acos(-1.0) / 5;
  CHECK(pivlet::symmetric_eigenvalues(packed).value[0] == Approx(2 - 2 * std::cos(angle)));
  const floats weights{1, 0, 0, 0};
  floats gradient(10);
  REQUIRE(!pivlet::symmetric_eigen_vjp(cpu{}, host_vectors(packed.data(), 1, 10),
                                       host_vectors(weights.data(), 1, 4),
                                       host_vectors(gradient.data(), 1, 10), ignore_status));
  CHECK(gradient[1] == Approx(2 * 0.4 * std::sin(angle) * std::sin(2 * angle)));
}

TEST_CASE("each problem may have its own damping, and a failure gets the fill") {
  const floats a{3, 4, 0, 0, 3, 4};
  const floats b{3, 4, 1, 1, 3, 4};
  const floats dampings{0, 0, 25};
  floats x(3);
  std::vector<status> statuses(3);
  REQUIRE(!pivlet::least_squares(
      cpu{}, host_matrices(a.data(), 3, 2, 1), host_vectors(b.data(), 3, 2),
      host_vectors(x.data(), 3, 1), host_array(statuses.data(), 3),
      pivlet::absolute_damping{host_array(dampings.data(), 3)}, pivlet::fill_value{9.0F}));
  CHECK(statuses == std::vector{status::ok, status::singular, status::ok});
  CHECK((x[0] == Approx(1) && x[1] == 9 && x[2] == Approx(0.5)));
}

TEST_CASE(
    "by value, the default tolerance finds the rank, and without recovery there is no proof") {
  const pivlet::matrix<float, 3, 2> a{1, 2, 2, 4, 3, 6};
  const pivlet::vector<float, 3> b{5, 10, 15};
  const auto [x, rank, verdict] = pivlet::truncated_least_squares(a, b);
  CHECK((verdict == status::ok && rank == 1 && x[0] == Approx(1) && x[1] == Approx(2)));
  CHECK(pivlet::least_squares(a, b, pivlet::without_recovery).status == status::unproven);
}

TEST_CASE("a small block of a graded matrix keeps its own eigenvalues") {
  const pivlet::matrix<float, 4, 4> a{1e9F, 0, 0, 0, 0, 2, 0, 0, 0, 1, 2, 0, 0, 0, 0, 5};
  const auto [values, verdict] = pivlet::symmetric_eigenvalues(a);
  CHECK((verdict == status::ok && values[0] == Approx(1) && values[1] == Approx(3)));
}

// No matrix is known to stall the real sweeps.
TEST_CASE("sweeps that make no progress stop, and give not_converged") {
  namespace detail = pivlet::detail;
  const detail::item<float> nothing{};
  detail::thread_context<float, 3> context({}, {nothing});
  detail::orthogonal::band_matrix<decltype(context), detail::dim::n> band(context);
  for (int i = 0; i < 3; ++i) band.d(i) = band.e(i) = 1;
  int sweeps = 0;
  const bool has_converged = band.diagonalise(
      context, true, [&](int, int, float) { ++sweeps; }, [](int, int) {});
  CHECK(sweeps == 60);
  CHECK(detail::orthogonal::judge_range(1.0F, 1.0F, has_converged).is(status::not_converged));
}

}  // namespace
