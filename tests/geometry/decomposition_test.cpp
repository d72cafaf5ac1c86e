// The decompositions' conventions and gradients, by value. The sweep has their accuracy.
#include <doctest/doctest.h>

#include <limits>
#include <random>

#include "geometry/decomposition_calls.hpp"
#include "geometry/gradient_check.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::status;
using pair = pivlet::vector<double, 2>;
using triple = pivlet::vector<double, 3>;
using plane = pivlet::matrix<double, 2, 2>;
using space = pivlet::matrix<double, 3, 3>;
using pose = pivlet::matrix<double, 3, 4>;
using full_pose = pivlet::matrix<double, 4, 4>;

constexpr space identity{1, 0, 0, 0, 1, 0, 0, 0, 1};
constexpr space turn{2. / 3, -1. / 3, 2. / 3, 2. / 3, 2. / 3, -1. / 3, -1. / 3, 2. / 3, 2. / 3};
constexpr space weights{1, 2, 3, -4, 5, 6, 7, 8, -9};

template <class Operand>
double distance(const Operand& a, const Operand& b) {
  double sum = 0;
  for (int k = 0; k < Operand::size(); ++k) sum += std::abs(a.elements[k] - b.elements[k]);
  return sum;
}

/// `m diag(factors)`
space stretched(space m, const triple& factors) {
  for (int k = 0; k < 9; ++k) m.elements[k] *= factors[k % 3];
  return m;
}

TEST_CASE("the identity and diagonal matrices decompose exactly") {
  CHECK(distance(call_symmetric_eigen::by_value(identity).second, identity) == 0);
  CHECK(distance(call_svd::by_value(identity).first, identity) == 0);
  CHECK(distance(call_svd::by_value(identity).third, identity) == 0);
  CHECK(distance(call_nearest_rotation::by_value(identity).value, identity) == 0);

  const space graded = stretched(identity, {3e-100, -7, 0.1});
  CHECK(distance(call_symmetric_eigen::by_value(graded).first, {-7, 3e-100, 0.1}) == 0);
  CHECK(distance(call_svd::by_value(graded).second, {7, 0.1, 3e-100}) == 0);
  CHECK(distance(call_signed_svd::by_value(graded).second, {7, 0.1, -3e-100}) == 0);
}

TEST_CASE("a packed matrix has the eigensystem of the lower triangle") {
  const auto [values, vectors, found] =
      call_symmetric_eigen::by_value(pivlet::vector<double, 6>{1, -4, 7, 5, 8, -9});
  CHECK(found == status::ok);
  CHECK(distance(values, call_symmetric_eigen::by_value(weights).first) == 0);
  CHECK(distance(vectors, call_symmetric_eigen::by_value(weights).second) == 0);
  CHECK(distance(call_symmetric_eigen::by_value(triple{5, 2, 2}).first, {1, 6}) < 1e-14);
}

TEST_CASE("an inverted element keeps a rotation, and its smallest stretch is negative") {
  const space inverted = stretched(turn, {2, -0.5, 3});
  const auto [rotation, stretch, found] = call_polar::by_value(inverted);
  CHECK(found == status::ok);
  CHECK(distance(rotation, turn) < 1e-14);
  CHECK(distance(stretch, stretched(identity, {2, -0.5, 3})) < 1e-14);

  const auto [u, s, v, signed_status] = call_signed_svd::by_value(inverted);
  const auto plain = call_svd::by_value(inverted);
  CHECK(signed_status == status::ok);
  CHECK(distance(s, {3, 2, -0.5}) < 1e-14);
  CHECK(distance(u, stretched(plain.first, {1, 1, -1})) == 0);
  CHECK(distance(v, plain.third) == 0);
  CHECK(distance(call_nearest_rotation::by_value(u).value, u) < 1e-14);
}

TEST_CASE("the values of a subnormal matrix are ill_conditioned, and keep their gradient") {
  const space tiny{0x3p-1030, 0, 0, 0, 0x2p-1030, 0, 0, 0, 0x1p-1030};
  for (const auto& answer : {call_symmetric_eigen_vjp::by_value(tiny, triple{1, 1, 1}),
                             call_svd_vjp::by_value(tiny, triple{1, 1, 1})}) {
    CHECK(answer.status == status::ill_conditioned);
    CHECK(distance(answer.value, identity) < 1e-14);
  }
}

TEST_CASE("a rotation that is not unique is ill_conditioned, and has no gradient") {
  CHECK(call_polar::by_value(stretched(turn, {1, 1, 0})).status == status::ok);
  for (const triple& factors : {triple{1, 1, -1}, {5, 2, -2}, {0, 3, 0}, {0, 0, 0}}) {
    const space a = stretched(turn, factors);
    const auto [rotation, found] = call_nearest_rotation::by_value(a);
    CHECK(found == status::ill_conditioned);
    CHECK(distance(call_nearest_rotation::by_value(rotation).value, rotation) < 1e-14);
    for (const auto& answer : {call_nearest_rotation_vjp::by_value(a, weights),
                               call_polar_vjp::by_value(a, weights, weights)}) {
      CHECK(answer.status == status::ill_conditioned);
      CHECK(distance(answer.value, {}) == 0);
    }
  }
  CHECK(distance(call_nearest_rotation::by_value(space{}).value, identity) == 0);
  CHECK(call_polar::by_value(plane{0, 1, 1, 0}).status == status::ill_conditioned);
  CHECK(call_polar::by_value(plane{0, 1, 0, 0}).status == status::ok);
}

TEST_CASE("a drifted pose gets its rotation back, and keeps its translation") {
  const space drifted = stretched(turn, {1.01, 0.98, 1.002});
  full_pose given{0, 0, 0, 5.4e6, 0, 0, 0, -0.1, 0, 0, 0, 7, 0, 0, 0, 1};
  full_pose expected = given;
  for (int k = 0; k < 9; ++k) {
    given(k / 3, k % 3) = drifted.elements[k];
    expected(k / 3, k % 3) = turn.elements[k];
  }
  const auto [repaired, found] = call_nearest_rotation::by_value(given);
  CHECK(found == status::ok);
  CHECK(distance(repaired, expected) < 2e-15);

  full_pose ones;
  for (double& entry : ones.elements) entry = 1;
  const full_pose gradient = call_nearest_rotation_vjp::by_value(given, ones).value;
  for (int k = 0; k < 4; ++k) CHECK(gradient(3, k) == 0);
  for (int k = 0; k < 3; ++k) CHECK(gradient(k, 3) == 1);

  given(3, 0) = 1e-9;
  const auto refused = call_nearest_rotation::by_value(given, pivlet::fill_value{-2.0});
  CHECK(refused.status == status::wrong_kind);
  CHECK(refused.value(0, 3) == -2);
  CHECK(call_nearest_rotation_vjp::by_value(given, ones).status == status::wrong_kind);
}

// Each has the one output that its gradient is of.
const auto eigenvalues = [](const auto& a) {
  const auto all = call_symmetric_eigen::by_value(a);
  return pivlet::result<decltype(all.first)>{all.first, all.status};
};
template <class Call>
const auto singular_values = [](const auto& a) {
  const auto all = Call::by_value(a);
  return pivlet::result<decltype(all.second)>{all.second, all.status};
};
template <class Call>
const auto of = [](const auto&... arguments) { return Call::by_value(arguments...); };

template <class Matrix>
double polar_gradient_error(const Matrix& a, const Matrix& of_rotation, const Matrix& of_stretch) {
  using both = pivlet::matrix<double, 2 * Matrix::rows(), Matrix::rows()>;
  const std::vector<double> numbers = numbers_of<double>(std::tuple(of_rotation, of_stretch));
  const auto backward = [&](const Matrix& at, const both& /*weights*/) {
    return call_polar_vjp::by_value(at, of_rotation, of_stretch);
  };
  return gradient_error(of<call_polar>, backward, std::get<0>(operands_from<both>(numbers.data())),
                        a);
}

template <class Operand>
Operand drawn(std::mt19937& random) {
  Operand operand;
  for (double& entry : operand.elements) entry = static_cast<double>(random() % 2001) / 100 - 10;
  return operand;
}

template <int N>
void check_gradients(std::mt19937& random) {
  using matrix = pivlet::matrix<double, N, N>;
  const auto a = drawn<matrix>(random);
  const auto g = drawn<matrix>(random);
  const auto h = drawn<pivlet::vector<double, N>>(random);
  const auto packed = drawn<pivlet::vector<double, N*(N + 1) / 2>>(random);
  CHECK(gradient_error(eigenvalues, of<call_symmetric_eigen_vjp>, h, packed) < 1e-7);
  CHECK(gradient_error(singular_values<call_svd>, of<call_svd_vjp>, h, a) < 1e-7);
  CHECK(gradient_error(singular_values<call_signed_svd>, of<call_signed_svd_vjp>, h, a) < 1e-7);
  CHECK(gradient_error(of<call_nearest_rotation>, of<call_nearest_rotation_vjp>, g, a) < 1e-7);
  CHECK(polar_gradient_error(a, g, drawn<matrix>(random)) < 1e-7);

  // A full matrix's gradient is that of its symmetric part.
  const auto symmetric_part = [](matrix m) {
    const matrix given = m;
    for (int k = 0; k < N * N; ++k) m.elements[k] = (m.elements[k] + given(k % N, k / N)) / 2;
    return m;
  };
  CHECK(gradient_error([&](const matrix& m) { return eigenvalues(symmetric_part(m)); },
                       of<call_symmetric_eigen_vjp>, h, symmetric_part(a)) < 1e-7);
}

TEST_CASE("the decompositions' gradients agree with central differences") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 100; ++trial) {
    INFO("trial ", trial);
    check_gradients<2>(random);
    check_gradients<3>(random);
    const auto a = drawn<pose>(random);
    CHECK(gradient_error(of<call_nearest_rotation>, of<call_nearest_rotation_vjp>,
                         drawn<pose>(random), a) < 1e-7);
  }
}

TEST_CASE("gradients are right at repeated values, wherever the loss has one") {
  for (const triple& factors : {triple{1, 1, 1}, {2, 2, 1}, {3, 1, 1}, {2, 2, 0}, {2, 2, -1}}) {
    const space a = stretched(turn, factors);
    CHECK(polar_gradient_error(a, weights, turn) < 1e-7);
    CHECK(gradient_error(of<call_nearest_rotation>, of<call_nearest_rotation_vjp>, weights, a) <
          1e-7);
    CHECK(gradient_error(singular_values<call_signed_svd>, of<call_signed_svd_vjp>, triple{2, 2, 2},
                         a) < 1e-7);
  }
  // Its values are 1, 1 and 4.
  CHECK(gradient_error(eigenvalues, of<call_symmetric_eigen_vjp>, triple{3, 3, -1},
                       pivlet::vector<double, 6>{2, 1, 1, 2, 1, 2}) < 1e-7);

  // Where the loss has a kink, it is the gradient on one side.
  for (const auto& answer : {call_symmetric_eigen_vjp::by_value(identity, triple{1, 2, 3}),
                             call_svd_vjp::by_value(space{}, triple{1, 2, 3})}) {
    CHECK(answer.status == status::ok);
    CHECK(distance(call_svd::by_value(answer.value).second, {3, 2, 1}) < 1e-14);
  }
}

TEST_CASE("gradients follow a matrix's scale, and fail where the forward call does") {
  const space ordinary = call_nearest_rotation_vjp::by_value(weights, turn).value;
  for (const double scale : {0x1p-990, 0x1p990}) {
    const auto [gradient, found] =
        call_nearest_rotation_vjp::by_value(stretched(weights, {scale, scale, scale}), turn);
    CHECK(found == status::ok);
    CHECK(distance(stretched(gradient, {scale, scale, scale}), ordinary) < 1e-14);
  }

  const double huge = std::numeric_limits<double>::max();
  const plane a{huge, -huge, huge, huge};
  CHECK(call_polar::by_value(a).status == status::singular);
  CHECK(call_nearest_rotation::by_value(a).status == status::ok);
  for (const auto& answer :
       {call_polar_vjp::by_value(a, plane{1, 2, 3, 4}, plane{}),
        call_symmetric_eigen_vjp::by_value(a, pair{1, 2}), call_svd_vjp::by_value(a, pair{1, 2})}) {
    CHECK(answer.status == status::singular);
    CHECK(distance(answer.value, {}) == 0);
  }
}

}  // namespace
}  // namespace pivlet_test::geometry
