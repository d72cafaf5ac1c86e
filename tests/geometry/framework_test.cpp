// What all geometry calls promise, shown on a formula that is easy to work out by hand.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "geometry/operands.hpp"
#include "geometry/sample_formulas.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::status;
using numbers = std::vector<float>;

constexpr pivlet::matrix<float, 2, 3> a{1, 2, 3, 4, 5, 6};
constexpr pivlet::quaternion<float, pivlet::xyzw> q{7, 8, 9, 10};

template <class Answer>
numbers flat(const Answer& answer) {
  return numbers_of<float>(outputs_of(answer));
}

TEST_CASE("a quaternion's components follow the order in its type") {
  const auto real_first = pivlet::reordered<pivlet::wxyz>(q);
  CHECK(numbers_of<float>(std::tuple(real_first)) == numbers{10, 7, 8, 9});
  CHECK(flat(sample_call<>::by_value(a, q, 2.0F)) == numbers{2, 4, 6, 8, 10, 12, 7, 8, 3, 20, 6});
  CHECK(flat(sample_call<>::by_value(a, real_first, 2.0F)) ==
        numbers{2, 4, 6, 8, 10, 12, 20, 7, 8, 3, 6});
}

TEST_CASE("a failure gives the fill, the identity or zero") {
  const auto [scaled, turn, sum, verdict] = sample_call<>::by_value(a, q, -1.0F);
  CHECK(verdict == status::wrong_kind);
  CHECK(std::isnan(sum));
  CHECK(flat(sample_call<>::by_value(a, q, -1.0F, pivlet::fill_value{5.0F})) == numbers(11, 5));
  CHECK(flat(sample_call<fallback::identity>::by_value(a, q, -1.0F)) ==
        numbers{1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
  CHECK(flat(sample_call<fallback::zero>::by_value(a, q, -1.0F)) == numbers(11, 0));
}

TEST_CASE("non-finite input outranks any other status, and an overflow is singular") {
  const float infinity = std::numeric_limits<float>::infinity();
  CHECK(sample_call<>::by_value(a, q, -infinity).status == status::non_finite);
  const pivlet::matrix<float, 2, 3> huge{1, 2, 3, 4, 5, 3e38F};
  CHECK(sample_call<>::by_value(huge, q, 2.0F).status == status::singular);
}

TEST_CASE("an ill-conditioned result is kept, unless the fallback must be safe") {
  const auto kept = sample_call<>::by_value(a, q, 2000.0F);
  CHECK(kept.status == status::ill_conditioned);
  CHECK(kept.third == 2000);
  const auto zeroed = sample_call<fallback::zero>::by_value(a, q, 2000.0F);
  CHECK(zeroed.status == status::ill_conditioned);
  CHECK(flat(zeroed) == numbers(11, 0));
}

struct batch_fixture {
  static constexpr int count = 40000;  // Enough for two threads.
  std::vector<pivlet::matrix<float, 2, 3>> matrices{count, a};
  std::vector<pivlet::quaternion<float, pivlet::xyzw>> turns{count, q};
  numbers sums = numbers(count, -1);
  std::vector<status> statuses{count, status::singular};
  float factor = 2;

  template <class Sums>
  pivlet::error run_in_place(const Sums& target, std::int64_t turn_count = count) {
    const auto scaled = pivlet::host_matrices(matrices.data(), count);
    const auto rotations = pivlet::host_quaternions(turns.data(), count).slice(0, turn_count);
    return sample_call<>::batch(pivlet::cpu{2}, scaled, rotations,
                                pivlet::host_array(&factor, 1).broadcast(count), scaled, rotations,
                                target, pivlet::host_array(statuses.data(), count));
  }
};

TEST_CASE_FIXTURE(batch_fixture, "outputs may be their inputs, and one input may serve all") {
  REQUIRE_FALSE(run_in_place(pivlet::host_array(sums.data(), count)).failed());
  CHECK(sums == numbers(count, 6));
  CHECK(statuses == std::vector<status>(count, status::ok));
  CHECK(numbers_of<float>(std::tuple(matrices.back(), turns.back())) ==
        numbers{2, 4, 6, 8, 10, 12, 7, 8, 3, 20});
}

TEST_CASE_FIXTURE(batch_fixture, "a bad argument is named, and nothing is written") {
  const auto message = [](const pivlet::error& e) { return std::string(e.message()); };
  const auto all_sums = pivlet::host_array(sums.data(), count);
  CHECK(message(run_in_place(all_sums, 3)) ==
        "turns: expected 40000 vectors, as in matrices, got 3");
  CHECK(message(run_in_place(all_sums, count + 1)).find("turns: expected a slice") == 0);
  CHECK(message(run_in_place(pivlet::host_array(static_cast<float*>(nullptr), count))) ==
        "sums: expected a pointer to data, got null");
  CHECK(message(run_in_place(pivlet::host_array(matrices[0].data(), count)))
            .find("overlaps matrices") != std::string::npos);
  CHECK(sums == numbers(count, -1));
  CHECK(statuses == std::vector<status>(count, status::singular));
}

}  // namespace
}  // namespace pivlet_test::geometry
