// The check that stands between a wrong contender and a timing.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "common/check.hpp"
#include "pivlet/status.hpp"

namespace pivlet_benchmarks {
namespace {

using pivlet::status;

/// Right answers to systems of order 2, by Cramer's rule.
struct answers {
  answers(data_kind data, std::int64_t count)
      : work({operation::solve, element_type::real_double, 2, data, count}) {
    const auto* a = static_cast<const double*>(work.a());
    const auto* b = static_cast<const double*>(work.b());
    for (std::int64_t i = 0; i < count; ++i, a += 4, b += 2) {
      const double determinant = a[0] * a[3] - a[1] * a[2];
      x.push_back((b[0] * a[3] - a[1] * b[1]) / determinant);
      x.push_back((a[0] * b[1] - b[0] * a[2]) / determinant);
      const flaw kind = work.flaw_of(i);
      statuses.push_back(kind == flaw::none           ? status::ok
                         : kind == flaw::not_a_number ? status::non_finite
                                                      : status::ill_conditioned);
    }
  }

  bool pass() const { return find_fault(work, x.data(), statuses.data(), true).empty(); }

  workload work;
  std::vector<double> x;
  std::vector<status> statuses;
};

TEST_CASE("one wrong or missing entry fails the check, even in a repeat of a matrix") {
  answers given(data_kind::gaussian, 140'000);
  REQUIRE(given.work.distinct() < 140'000);
  REQUIRE(given.pass());
  const double right = given.x.back();
  for (const double wrong : {right * 1.001, double{NAN}, double{INFINITY}}) {
    given.x.back() = wrong;
    CHECK_FALSE(given.pass());
  }
}

TEST_CASE("one matrix in a hundred is flawed, and a singular or NaN one needs its own status") {
  answers given(data_kind::doubtful, 600);
  REQUIRE(given.pass());
  int flawed = 0;
  for (int i = 0; i < 600; ++i) {
    const flaw kind = given.work.flaw_of(i);
    if (kind != flaw::none) ++flawed;
    if (kind != flaw::singular && kind != flaw::not_a_number) continue;
    const status other_failure = kind == flaw::singular ? status::non_finite : status::singular;
    for (const status wrong : {status::ok, other_failure}) {
      answers changed(data_kind::doubtful, 600);
      changed.statuses[static_cast<std::size_t>(i)] = wrong;
      CHECK_FALSE(changed.pass());
    }
  }
  CHECK(flawed == 6);
}

TEST_CASE("giving up on sound matrices fails the check") {
  answers given(data_kind::gaussian, 600);
  given.statuses[5] = status::singular;
  CHECK_FALSE(given.pass());
  given.statuses.assign(600, status::ill_conditioned);
  CHECK_FALSE(given.pass());
}

TEST_CASE("a decomposition must rebuild its matrix from orthogonal factors, in order") {
  const workload work({operation::symmetric_eigen, element_type::real_double, 2, {}, 1});
  const auto* a = static_cast<const double*>(work.a());
  const double angle = std::atan2(2 * a[1], a[0] - a[3]) / 2;
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const double large = (a[0] + a[3]) / 2 + std::hypot((a[0] - a[3]) / 2, a[1]);
  const double small = a[0] + a[3] - large;
  const auto passes = [&](const std::vector<double>& output) {
    return find_fault(work, output.data()).empty();
  };
  CHECK(passes({small, large, -s, c, c, s}));
  CHECK_FALSE(passes({large, small, c, -s, s, c}));
  CHECK_FALSE(passes({small, large * 1.001, -s, c, c, s}));
  CHECK_FALSE(passes({small / 4, large, -2 * s, c, 2 * c, s}));
  CHECK_FALSE(passes({small, large, -s, c, c, NAN}));
}

/// pivlet's and the peers' right answers pass in the benchmarks' own runs. These are wrong ones.
TEST_CASE(
    "every operation's check refuses outputs that are poisoned, zero, or a copy of the input") {
  for (int index = 0; index < operation_count; ++index) {
    const benchmark_case job{static_cast<operation>(index), element_type::real_float, 3, {}, 1};
    CAPTURE(job.name());
    const workload work(job);
    buffer output(job.output_bytes());
    output.poison();
    CHECK_FALSE(find_fault(work, output.data()).empty());
    std::memset(output.data(), 0, output.bytes());
    CHECK_FALSE(find_fault(work, output.data()).empty());
    std::memcpy(output.data(), work.a(), std::min(output.bytes(), job.a_bytes()));
    CHECK_FALSE(find_fault(work, output.data()).empty());
  }
}

/// The check of one float matrix of order 2, whose entries are a, b in its first row, and c, d.
struct single {
  explicit single(operation op, data_kind data = data_kind::gaussian)
      : work({op, element_type::real_float, 2, data, 1}) {}

  template <class Output = std::array<float, 4>>
  bool passes(const Output& output) const {
    return find_fault(work, &output).empty();
  }

  workload work;
  const float* entries = static_cast<const float*>(work.a());
  float a = entries[0];
  float b = entries[1];
  float c = entries[2];
  float d = entries[3];
  float determinant = a * d - b * c;
};

TEST_CASE("LU factors must rebuild their matrix with the pivots that they name") {
  struct factors {
    std::array<float, 4> lu;
    std::array<int, 2> pivots;
  };
  const single m(operation::lu_factor);
  const std::array<float, 4> swapped = {m.c, m.d, m.a / m.c, -m.determinant / m.c};
  CHECK(m.passes(factors{swapped, {2, 2}}));
  CHECK_FALSE(m.passes(factors{swapped, {1, 2}}));
  CHECK_FALSE(m.passes(factors{swapped, {2, 3}}));
}

TEST_CASE("a determinant needs the right sign and size") {
  const single m(operation::determinant);
  CHECK(m.passes({m.determinant}));
  CHECK_FALSE(m.passes({-m.determinant}));
  CHECK_FALSE(m.passes({1.01f * m.determinant}));
}

TEST_CASE("columns in very different units do not hide an error in the small entries") {
  const single m(operation::inverse, data_kind::mixed_units);
  const std::array<float, 4> right = {m.d / m.determinant, -m.b / m.determinant,
                                      -m.c / m.determinant, m.a / m.determinant};
  CHECK(m.passes(right));
  for (std::size_t k = 0; k < 4; ++k) {
    std::array<float, 4> wrong = right;
    wrong[k] *= 1.1f;
    CHECK_FALSE(m.passes(wrong));
  }
}

TEST_CASE("thin covariances have the axes that their name says") {
  const single m(operation::inverse, data_kind::thin_100);
  CHECK(m.a + m.d == doctest::Approx(1 + 1e-4));
  CHECK(m.determinant * 1e4 == doctest::Approx(1).epsilon(0.01));
  CHECK(m.b != 0);
}

}  // namespace
}  // namespace pivlet_benchmarks
