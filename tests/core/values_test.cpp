// matrix, vector, status and result.
#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <type_traits>

#include "pivlet/pivlet.hpp"

namespace {

TEST_CASE_TEMPLATE("a matrix is written and stored row by row", T, float, double) {
  pivlet::matrix<T, 2, 3> m{1, 2, 3, 4, 5, 6};
  CHECK(m(0, 2) == 3);
  CHECK(m(1, 0) == 4);
  m(1, 1) = 50;
  CHECK(m.data()[4] == 50);
  CHECK(m.rows() == 2);
  CHECK(m.columns() == 3);
  CHECK(m.size() == 6);
}

TEST_CASE_TEMPLATE("a vector is indexed from zero", T, float, double) {
  pivlet::vector<T, 3> v{1, 2, 3};
  CHECK(v[0] == 1);
  v[2] = 30;
  CHECK(v.data()[2] == 30);
  CHECK(v.size() == 3);
}

TEST_CASE_TEMPLATE("matrices and vectors are bare arrays of their elements", T, float, double) {
  using matrix = pivlet::matrix<T, 3, 3>;
  using vector = pivlet::vector<T, 3>;
  CHECK(sizeof(matrix) == 9 * sizeof(T));
  CHECK(sizeof(vector) == 3 * sizeof(T));
  CHECK(alignof(pivlet::matrix<T, 4, 4>) == alignof(T));
  // Trivial, so that they can be `__shared__` variables.
  CHECK(std::is_trivially_default_constructible_v<matrix>);
  CHECK(std::is_trivially_default_constructible_v<vector>);
  CHECK(std::is_trivially_copyable_v<matrix>);
  CHECK(std::is_trivially_copyable_v<vector>);
}

TEST_CASE("empty braces give zeros, in a constant expression too") {
  constexpr pivlet::matrix<float, 2, 2> zero{};
  constexpr pivlet::vector<double, 2> v{1, 2};
  constexpr double sum = zero(1, 1) + v[1];
  CHECK(sum == 2);
}

TEST_CASE("a status is one byte, with values that files and other languages rely on") {
  CHECK(std::is_same_v<std::underlying_type_t<pivlet::status>, std::uint8_t>);
  CHECK(static_cast<int>(pivlet::status::ok) == 0);
  CHECK(static_cast<int>(pivlet::status::ill_conditioned) == 1);
  CHECK(static_cast<int>(pivlet::status::singular) == 2);
  CHECK(static_cast<int>(pivlet::status::non_finite) == 3);
}

TEST_CASE("a status prints as its name") {
  CHECK(std::string(to_string(pivlet::status::ok)) == "ok");
  CHECK(std::string(to_string(pivlet::status::ill_conditioned)) == "ill_conditioned");
  CHECK(std::string(to_string(pivlet::status::singular)) == "singular");
  CHECK(std::string(to_string(pivlet::status::non_finite)) == "non_finite");
  CHECK(to_string(static_cast<pivlet::status>(200)) != nullptr);
}

TEST_CASE("a result unpacks into its value and its status") {
  const auto result = pivlet::inverse(pivlet::matrix<float, 2, 2>{2, 0, 0, 4});
  const auto [value, status] = result;
  CHECK(value(1, 1) == 0.25F);
  CHECK(result.value(0, 0) == 0.5F);
  CHECK(status == pivlet::status::ok);
  CHECK(result.status == pivlet::status::ok);
}

}  // namespace
