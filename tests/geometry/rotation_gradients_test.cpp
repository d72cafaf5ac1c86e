// The gradients of quaternions, normals and splats.
#include <doctest/doctest.h>

#include "geometry/exact_rotation.hpp"
#include "geometry/gradient_check.hpp"
#include "geometry/rotation_calls.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::status;
using quaternion = wxyz_of<double>;
template <int Size>
using vector = pivlet::vector<double, Size>;
template <int Rows, int Columns = Rows>
using matrix = pivlet::matrix<double, Rows, Columns>;

constexpr double allowed = 1e-7;

/// With a random gradient of the output.
template <class Forward, class Backward, class... Inputs>
double error_of(std::mt19937_64& random, const Inputs&... inputs) {
  using output = decltype(Forward::by_value(inputs...).value);
  return gradient_error(&Forward::template by_value<Inputs...>,
                        &Backward::template by_value<Inputs..., output>,
                        random_operand<output>(random), inputs...);
}

TEST_CASE("the gradients of quaternions match finite differences") {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 50; ++trial) {
    const auto q = converted<quaternion>(random_operand<quaternion>(random), 3);
    const auto other = random_operand<quaternion>(random);
    const auto v = random_operand<vector<3>>(random);
    CHECK(error_of<call_normalize, call_normalize_vjp>(random, q) < allowed);
    CHECK(error_of<call_quaternion_multiply, call_quaternion_multiply_vjp>(random, q, other) <
          allowed);
    CHECK(error_of<call_rotate, call_rotate_vjp>(random, q, v) < allowed);
    CHECK(error_of<call_to_rotation, call_to_rotation_vjp>(random, q) < allowed);

    auto rotation = call_to_rotation::by_value(q).value;
    rotation.elements[trial % 9] += 4e-4 * (trial % 2);
    CHECK(error_of<call_to_wxyz, call_to_quaternion_vjp>(random, rotation) < allowed);
  }
}

TEST_CASE("the gradients of normals match finite differences, at the poles too") {
  std::mt19937_64 random(8);
  // The last two lie on either side of the rim of the cap around -z.
  std::vector<vector<3>> normals{{0, 0, 1}, {0, 0, -1},      {1, 0, 0},
                                 {3, 4, 0}, {.03, .04, -52}, {.03, .04, -50}};
  while (normals.size() < 50) normals.push_back(random_operand<vector<3>>(random));
  for (const vector<3>& normal : normals) {
    CHECK(error_of<call_normal_to_wxyz, call_normal_to_quaternion_vjp>(random, normal) < allowed);
    CHECK(error_of<call_normal_to_frame, call_normal_to_frame_vjp>(random, normal) < allowed);
  }
}

TEST_CASE("a normal's gradient stays bounded all the way to -z") {
  const wxyz_of<float> weights{0.5, 0.5, 0.5, 0.5};
  for (int exponent = 0; exponent > -160; --exponent) {
    const pivlet::vector<float, 3> normal{std::ldexp(1.0F, exponent), 0, -1};
    const auto [gradient, found] = call_normal_to_quaternion_vjp::by_value(normal, weights);
    REQUIRE(found == status::ok);
    REQUIRE(length_of(gradient) <= 1024);
    REQUIRE(length_of(gradient) >= 0.1L);
  }
}

TEST_CASE("the gradients of splats match finite differences, by the numbers that are stored") {
  std::mt19937_64 random(9);
  for (int trial = 0; trial < 50; ++trial) {
    const auto q = converted<quaternion>(random_operand<quaternion>(random), 3);
    auto scales = random_operand<vector<3>>(random);
    if (trial % 4 == 0) scales[2] = 0;
    CHECK(error_of<call_to_covariance, call_to_covariance_vjp>(random, q, scales) < allowed);
    CHECK(error_of<call_to_packed_covariance, call_to_packed_covariance_vjp>(random, q, scales) <
          allowed);

    const auto transform_error = [&](const auto& m, const auto& c) {
      return error_of<call_transform_covariance, call_transform_covariance_vjp>(random, m, c);
    };
    const auto full = call_to_covariance::by_value(q, vector<3>{1, 2, scales[2]}).value;
    const auto packed = random_operand<vector<6>>(random);
    CHECK(transform_error(random_operand<matrix<3>>(random), full) < allowed);
    CHECK(transform_error(random_operand<matrix<2, 3>>(random), packed) < allowed);

    const auto [a, b, c] = random_operand<vector<3>>(random).elements;
    CHECK(error_of<call_to_conic, call_to_conic_vjp>(random, vector<3>{a + 3, b, c + 9}) < allowed);
    CHECK(error_of<call_to_conic, call_to_conic_vjp>(random, matrix<2>{a + 3, b, b, c + 9}) <
          allowed);
  }
}

TEST_CASE("a gradient is inversely proportional to a quaternion's or a normal's length") {
  const quaternion q{1, -2, 3, 4};
  const vector<3> normal{1, 2, -3};
  const matrix<3> weights{1, 2, 3, -4, 5, 6, 7, 8, -9};
  for (const wide length : {0x1p-1000L, 0x1p1000L}) {
    const auto of_q = call_to_rotation_vjp::by_value(converted<quaternion>(q, length), weights);
    CHECK(epsilons_between(converted<quaternion>(of_q.value, length),
                           call_to_rotation_vjp::by_value(q, weights).value) == 0);
    const auto of_normal =
        call_normal_to_frame_vjp::by_value(converted<vector<3>>(normal, length), weights);
    CHECK(epsilons_between(converted<vector<3>>(of_normal.value, length),
                           call_normal_to_frame_vjp::by_value(normal, weights).value) == 0);
  }
}

TEST_CASE("a call that fails has zero gradients") {
  constexpr double huge = std::numeric_limits<double>::max();
  const quaternion q{5, 0, 0, 2};
  const quaternion zero{};
  const vector<3> v{1, 2, 3};
  const matrix<3> m{1, 2, 3, -4, 5, 6, 7, 8, -9};
  CHECK(fails_with(call_normalize_vjp::by_value(zero, q), status::singular));
  CHECK(fails_with(call_normalize_vjp::by_value(q, quaternion{not_a_number<double>()}),
                   status::non_finite));
  CHECK(fails_with(call_normalize_vjp::by_value(quaternion{0, 1e-300}, quaternion{1e300}),
                   status::singular));
  CHECK(fails_with(call_quaternion_multiply_vjp::by_value(zero, q, q), status::singular));
  CHECK(fails_with(call_rotate_vjp::by_value(zero, v, v), status::singular));
  CHECK(fails_with(call_to_rotation_vjp::by_value(zero, m), status::singular));
  CHECK(fails_with(call_to_quaternion_vjp::by_value(m, q), status::wrong_kind));
  CHECK(fails_with(call_normal_to_frame_vjp::by_value(vector<3>{}, m), status::singular));
  CHECK(fails_with(call_to_covariance_vjp::by_value(zero, v, m), status::singular));
  CHECK(fails_with(call_transform_covariance_vjp::by_value(m, m, m), status::wrong_kind));
  CHECK(fails_with(call_to_conic_vjp::by_value(v, v), status::wrong_kind));

  // Only the function overflows here, and not its gradient.
  CHECK(fails_with(call_quaternion_multiply_vjp::by_value(quaternion{huge}, q, quaternion{0.5}),
                   status::singular));
  CHECK(fails_with(call_to_covariance_vjp::by_value(q, vector<3>{1e200}, matrix<3>{1e-200}),
                   status::singular));
  CHECK(fails_with(
      call_transform_covariance_vjp::by_value(matrix<3>{1e200}, matrix<3>{1}, matrix<3>{1e-200}),
      status::singular));
}

}  // namespace
}  // namespace pivlet_test::geometry
