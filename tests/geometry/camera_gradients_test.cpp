// The gradients of the camera inverses and of the small algebra, against central differences.
#include <string>

#include "geometry/camera_calls.hpp"
#include "geometry/camera_reference.hpp"
#include "geometry/gradient_check.hpp"

namespace pivlet_test::geometry {
namespace {

using pivlet::vector;

constexpr double agreement = 1e-7;
constexpr wide_4x4 weights{1, -2, 3, 4, 5, 6, -7, 8, 9, 1, 2, -3, 4, -5, 6, 7};
constexpr vector<double, 3> point{0.7, -0.4, 2.5};
constexpr vector<double, 3> pull{3, 1, -2};
constexpr const char* any_entry = "****************";
constexpr const char* pose_entries = "************----";
// Of moderate size, so that every entry's gradient counts.
constexpr wide_4x4 lens{1.5L, 0.3L, 0.6L, 0, 0, 2, -0.4L, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// Only the camera's entries marked `*` move, so the others' gradients must be 0.
template <class Camera>
Camera with_free_entries(Camera camera, const Camera& moved, const char* pattern) {
  for (int k = 0; k < Camera::size(); ++k) {
    if (pattern[k] == '*') camera.elements[k] = moved.elements[k];
  }
  return camera;
}

template <class Call, class Vjp, class Weights, class Camera, class... Rest>
void check_gradient(const char* pattern, const Weights& given, const Camera& camera,
                    const Rest&... rest) {
  const auto forward = [&](const Camera& moved, const Rest&... others) {
    return Call::by_value(with_free_entries(camera, moved, pattern), others...);
  };
  const auto backward = [](const auto&... arguments) { return Vjp::by_value(arguments...); };
  INFO(std::string(Vjp::text), " of ", Camera::rows(), " rows");
  CHECK(gradient_error(forward, backward, given, camera, rest...) < agreement);
}

template <class Call, class Vjp, int Rows = 4, int Columns = 4>
void check_inverse_gradient(const char* pattern, const wide_4x4& a) {
  check_gradient<Call, Vjp>(pattern, corner_of<double, Rows, Columns>(weights),
                            corner_of<double, Rows, Columns>(a));
}

template <class Answer>
bool has_zero_gradients(status expected, const Answer& answer) {
  const auto numbers = numbers_of<double>(outputs_of(answer));
  return answer.status == expected && std::all_of(numbers.begin(), numbers.end(), [](double each) {
           return pivlet::detail::is_zero(each);
         });
}

TEST_CASE("the camera inverses' gradients match differences") {
  pose_maker make;
  const wide_4x4 affine = make.affine(0.5L, 1, -2);
  check_inverse_gradient<call_rigid_inverse, call_rigid_inverse_vjp>(pose_entries, make.rigid());
  check_inverse_gradient<call_rigid_inverse, call_rigid_inverse_vjp, 3>(pose_entries, make.rigid());
  check_inverse_gradient<call_similarity_inverse, call_similarity_inverse_vjp>(
      pose_entries, make.affine(3, 3, 3));
  check_inverse_gradient<call_affine_inverse, call_affine_inverse_vjp>(pose_entries, affine);
  check_gradient<call_camera_center, call_camera_center_vjp>(pose_entries, pull,
                                                             corner_of<double>(affine));

  check_inverse_gradient<call_intrinsics_inverse, call_intrinsics_inverse_vjp, 3, 3>("***-**---",
                                                                                     lens);
  check_inverse_gradient<call_intrinsics_inverse, call_intrinsics_inverse_vjp>("***--**---------",
                                                                               lens);
  for (const frustum& each : frusta) {
    check_inverse_gradient<call_perspective_inverse, call_perspective_inverse_vjp>(
        "***--**---**----", with_entry(each.projection(), 0, 1, 0.2L));
  }
  check_inverse_gradient<call_orthographic_inverse, call_orthographic_inverse_vjp>(
      "*--*-*-*--**----", with_entry(orthographic_box, 2, 2, -0.5L));
}

TEST_CASE("the gradients of products and transforms match differences") {
  const wide_4x4 pose = pose_maker().affine(0.5L, 1, -2);
  const auto top = corner_of<double, 3>(pose);
  const auto wide = corner_of<double, 2, 3>(pose);
  const auto top_weights = corner_of<double, 3>(weights);
  check_gradient<call_multiply, call_multiply_vjp>(any_entry, corner_of<double, 2, 4>(weights),
                                                   wide, top);
  check_gradient<call_multiply, call_multiply_vjp>(any_entry, vector<double, 2>{2, -3}, wide,
                                                   point);
  check_gradient<call_compose, call_compose_vjp>(any_entry, top_weights, top_weights, top);
  check_gradient<call_compose, call_compose_vjp>(any_entry, corner_of<double>(weights),
                                                 corner_of<double>(frusta[0].projection()), top);
  check_gradient<call_transpose, call_transpose_vjp>(any_entry, corner_of<double, 3, 2>(weights),
                                                     wide);
  check_gradient<call_transform_point, call_transform_point_vjp>(pose_entries, pull,
                                                                 corner_of<double>(pose), point);
  check_gradient<call_transform_direction, call_transform_direction_vjp>(pose_entries, pull, top,
                                                                         point);
}

TEST_CASE("a 4x4 pose composes with the gradient of its 3x4 form, and none for its last row") {
  const wide_4x4 pose = pose_maker().affine(0.5L, 1, -2);
  const auto a = corner_of<double, 3>(weights);
  const auto whole = call_compose_vjp::by_value(a, corner_of<double>(pose), a);
  const auto top = call_compose_vjp::by_value(a, corner_of<double, 3>(pose), a);
  REQUIRE(whole.status == status::ok);
  for (int k = 0; k < 12; ++k) {
    CHECK(whole.first.elements[k] == doctest::Approx(top.first.elements[k]));
    CHECK(whole.second.elements[k] == doctest::Approx(top.second.elements[k]));
  }
  for (int j = 0; j < 4; ++j) CHECK(whole.second(3, j) == 0);
  CHECK(has_zero_gradients(status::wrong_kind,
                           call_compose_vjp::by_value(a, corner_of<double>(weights), a)));
}

/// Takes the pixel's and the depth's gradients as one vector.
struct call_packed_project_vjp {
  static constexpr const char* text = call_project_vjp::text;

  template <class Camera>
  static auto by_value(const Camera& camera, const vector<double, 3>& p,
                       const vector<double, 3>& d) {
    return call_project_vjp::by_value(camera, p, vector<double, 2>{d[0], d[1]}, d[2]);
  }
};

TEST_CASE("the gradients of projections match differences") {
  const auto k = corner_of<double, 3, 3>(lens);
  const auto m = corner_of<double>(
      product_of(frusta[3].projection(), with_entry(pose_maker().rigid(1), 2, 3, 4)));
  const vector<double, 2> pixel{0.3, -0.6};
  check_gradient<call_project, call_packed_project_vjp>("***-**---", pull, k, point);
  check_gradient<call_project, call_packed_project_vjp>(any_entry, pull, m, point);
  check_gradient<call_unproject, call_unproject_vjp>("***-**---", pull, k, pixel, 2.5);
  check_gradient<call_unproject, call_unproject_vjp>(any_entry, pull, m, pixel, 0.4);
}

TEST_CASE("the careful path gives the same gradients, in its units") {
  // Cofactors of this size leave the exponent range.
  constexpr double unit = 0x1p400;
  const auto check_scaled = [](const auto& plain, const auto& scaled, double factor) {
    REQUIRE(scaled.status == status::ok);
    const auto expected = std::get<0>(outputs_of(plain));
    for (int k = 0; k < 12; ++k) {
      const double entry =
          std::get<0>(outputs_of(scaled)).elements[k] * factor * (k % 4 < 3 ? unit : 1);
      CHECK(entry == doctest::Approx(expected.elements[k]).epsilon(1e-10));
    }
  };
  const auto enlarged = [](const wide_4x4& a) {
    return corner_of<double>(product_of(a, scaling(unit, unit, unit)));
  };
  const wide_4x4 pose = pose_maker().affine(0.5L, 1, -2);
  const auto d_inverse = corner_of<double>(weights);
  check_scaled(call_affine_inverse_vjp::by_value(corner_of<double>(pose), d_inverse),
               call_affine_inverse_vjp::by_value(enlarged(pose), d_inverse), unit);
  check_scaled(call_camera_center_vjp::by_value(corner_of<double>(pose), pull),
               call_camera_center_vjp::by_value(enlarged(pose), pull), unit);
  const wide_4x4 m = frusta[3].projection();
  const vector<double, 2> pixel{0.3, -0.6};
  check_scaled(call_unproject_vjp::by_value(corner_of<double>(m), pixel, 0.4, pull),
               call_unproject_vjp::by_value(enlarged(m), pixel, 0.4, pull), unit);
}

TEST_CASE("an ill-conditioned camera keeps its gradient") {
  // In double, the same cameras are well conditioned.
  const auto check_kept = [](auto gradient_in) {
    const auto kept = gradient_in(0.0F);
    const auto precise = gradient_in(0.0);
    CHECK(kept.status == status::ill_conditioned);
    CHECK(precise.status == status::ok);
    CHECK(std::get<0>(outputs_of(kept))(0, 0) ==
          doctest::Approx(std::get<0>(outputs_of(precise))(0, 0)).epsilon(0.01).scale(0));
  };
  const wide_4x4 thin{1, 1, 0, 1, 1, 1 + 0x1p-23L, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  check_kept([&](auto zero) {
    using T = decltype(zero);
    return call_affine_inverse_vjp::by_value(corner_of<T>(thin), corner_of<T>(weights));
  });
  check_kept([&](auto zero) {
    using T = decltype(zero);
    return call_camera_center_vjp::by_value(corner_of<T>(thin), vector<T, 3>{3, 1, -2});
  });
  // The point is 1 in front of a camera that is 2^22 from the origin.
  const wide_4x4 distant{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 1, -0x1p22L};
  check_kept([&](auto zero) {
    using T = decltype(zero);
    return call_project_vjp::by_value(corner_of<T>(distant), vector<T, 3>{2, 3, 0x1p22 + 1},
                                      vector<T, 2>{3, 1}, zero);
  });
  check_kept([&](auto zero) {
    using T = decltype(zero);
    return call_unproject_vjp::by_value(corner_of<T>(distant), vector<T, 2>{2, 3}, zero + 1,
                                        vector<T, 3>{3, 1, -2});
  });
}

TEST_CASE("a camera that failed has zero gradients") {
  const wide_4x4 pose = pose_maker().rigid();
  const auto d = corner_of<double>(weights);
  const auto flat = corner_of<double>(product_of(pose, scaling(1, 0, 1)));
  const auto k = corner_of<double, 3, 3>(lens);
  CHECK(has_zero_gradients(status::wrong_kind, call_rigid_inverse_vjp::by_value(d, d)));
  CHECK(has_zero_gradients(status::singular, call_affine_inverse_vjp::by_value(flat, d)));
  CHECK(has_zero_gradients(status::singular, call_camera_center_vjp::by_value(flat, pull)));
  CHECK(has_zero_gradients(status::singular, call_packed_project_vjp::by_value(k, pull, pull)));
  CHECK(has_zero_gradients(status::singular,
                           call_unproject_vjp::by_value(k, vector<double, 2>{}, 0.0, pull)));

  // These results overflow, though their gradients would not.
  const auto huge = corner_of<double>(with_entry(scaling(1e300L, 1, 1), 1, 3, 1));
  const vector<double, 3> distant{1e300, 0, 0};
  CHECK(has_zero_gradients(status::singular,
                           call_transform_point_vjp::by_value(huge, distant, pull)));
  CHECK(has_zero_gradients(status::singular,
                           call_multiply_vjp::by_value(corner_of<double, 2, 3>(huge), distant,
                                                       vector<double, 2>{2, -3})));
  const auto beyond = corner_of<double>(with_entry(scaling(1e-10L, 1, 1), 0, 3, 1e300L));
  CHECK(has_zero_gradients(
      status::singular, call_orthographic_inverse_vjp::by_value(beyond, matrix<double, 4, 4>{})));
}

}  // namespace
}  // namespace pivlet_test::geometry
