#include <doctest/doctest.h>

#include <array>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "pivlet/pivlet.hpp"

namespace {

pivlet::error solve_eight_systems(int right_hand_sides) {
  const std::array<pivlet::matrix<float, 2, 2>, 8> a{};
  const std::array<pivlet::vector<float, 2>, 8> b{};
  std::array<pivlet::vector<float, 2>, 8> x{};
  return pivlet::solve(pivlet::cpu{}, pivlet::host_matrices(a.data(), 8),
                       pivlet::host_vectors(b.data(), right_hand_sides),
                       pivlet::host_vectors(x.data(), 8), pivlet::ignore_status);
}

TEST_CASE("a call with good arguments has no error, though its matrices be singular") {
  const pivlet::error error = solve_eight_systems(8);
  CHECK_FALSE(error.failed());
  CHECK_FALSE(static_cast<bool>(error));
  CHECK(error.code() == pivlet::error_code::none);
  CHECK(error.cuda_error() == 0);
  CHECK(std::string(error.argument()).empty());
  CHECK_NOTHROW(error.throw_if_failed());
}

TEST_CASE("an error names the argument, what was expected and what came") {
  const pivlet::error error = solve_eight_systems(7);
  CHECK(error.failed());
  CHECK(static_cast<bool>(error));
  CHECK(error.code() == pivlet::error_code::invalid_argument);
  CHECK(error.cuda_error() == 0);
  CHECK(std::string(error.argument()) == "b");
  CHECK(std::string(error.message()) == "b: expected 8 vectors, as in a, got 7");
}

TEST_CASE("a bad argument is thrown as std::invalid_argument, with its message") {
  CHECK_THROWS_WITH_AS(solve_eight_systems(7).throw_if_failed(),
                       "b: expected 8 vectors, as in a, got 7", std::invalid_argument);
}

TEST_CASE("a copy of an error keeps its message after the original is gone") {
  pivlet::error original = solve_eight_systems(7);
  const pivlet::error copy = original;
  original = solve_eight_systems(6);
  CHECK(std::string(copy.message()) == "b: expected 8 vectors, as in a, got 7");
  CHECK(std::string(original.message()) == "b: expected 8 vectors, as in a, got 6");
}

TEST_CASE("an error allocates nothing, and does not turn into a number by accident") {
  CHECK(std::is_trivially_copyable_v<pivlet::error>);
  CHECK_FALSE(std::is_convertible_v<pivlet::error, bool>);
}

}  // namespace
