// The gradients and the failures of the exponentials and logarithms.
#include <doctest/doctest.h>

#include "geometry/exact_rotation.hpp"
#include "geometry/gradient_check.hpp"
#include "geometry/lie_calls.hpp"

namespace pivlet_test::geometry {
namespace {

template <class Forward, class Backward, class Input>
void check_lie_gradient(std::mt19937_64& random, const Input& input) {
  using output = decltype(Forward::by_value(input).value);
  INFO(Forward::text);
  CHECK(gradient_error(&Forward::template by_value<Input>,
                       &Backward::template by_value<Input, output>, random_operand<output>(random),
                       input) < 1e-7);
}

TEST_CASE("the gradients of exponentials and logarithms match finite differences at any angle") {
  std::mt19937_64 random(11);
  for (const double angle : {0.0, 1e-9, 1e-4, 0.3, 1.5, 3.0, 3.1415, 3.999, 4.001, 6.3, 20.0}) {
    CAPTURE(angle);
    auto twist = random_operand<pivlet::vector<double, 6>>(random);
    const auto w = twist.segment<3>(3) * (angle / norm(twist.segment<3>(3)));
    twist.set_segment(3, w);
    check_lie_gradient<call_so3_exp, call_so3_exp_vjp>(random, w);
    check_lie_gradient<call_so3_exp_xyzw, call_so3_exp_vjp>(random, w);
    check_lie_gradient<call_se3_exp, call_se3_exp_vjp>(random, twist);
    check_lie_gradient<call_so3_log, call_so3_log_vjp>(random, pivlet::so3_exp(w).value);
    const auto q = pivlet::so3_exp<pivlet::xyzw>(w).value;
    check_lie_gradient<call_so3_log, call_so3_log_vjp>(random,
                                                       converted<std::decay_t<decltype(q)>>(q, -3));
    check_lie_gradient<call_se3_log, call_se3_log_vjp>(random, pivlet::se3_exp<3>(twist).value);
  }
}

TEST_CASE("a failed exponential gives the identity, and a failed logarithm zero") {
  using pivlet::status;
  using turn = pivlet::vector<float, 3>;
  constexpr auto unit = pivlet::identity<float, 3>();
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(fails_with(pivlet::so3_exp(turn{0, nan, 0}), status::non_finite, unit));
  CHECK(pivlet::so3_exp(turn{0, 3e4F, 0}).ok());
  CHECK(fails_with(pivlet::so3_exp(turn{0, 4e4F, 0}), status::ill_conditioned, unit));
  CHECK(fails_with(pivlet::so3_exp(turn{0, 3e38F, 0}), status::ill_conditioned, unit));
  CHECK(fails_with(pivlet::so3_left_jacobian_inverse(turn{6.2831853F, 0, 0}),
                   status::ill_conditioned, unit));
  CHECK(fails_with(pivlet::so3_log(-unit), status::wrong_kind));
  CHECK(fails_with(pivlet::so3_log(wxyz_of<float>{}), status::singular));

  auto pose = pivlet::identity<float, 4>();
  CHECK(fails_with(pivlet::se3_exp(pivlet::vector<float, 6>{3e38F, 3e38F, 0, 0, 0, 1}),
                   status::singular, pose));
  CHECK(fails_with(pivlet::se3_log(pose * 1.01F), status::wrong_kind));
  pose(3, 0) = 1;
  CHECK(fails_with(pivlet::se3_log(pose), status::wrong_kind));
  CHECK(fails_with(pivlet::se3_log_vjp(pose, pivlet::vector<float, 6>{1}), status::wrong_kind));
}

}  // namespace
}  // namespace pivlet_test::geometry
