#include <cmath>

#include "support/affine_matrices.hpp"
#include "support/checks.hpp"

namespace pivlet_test {
namespace {

using pivlet::status;

template <class T>
problem<T> invert_4x4(const std::vector<T>& a, kind what = kind::regular) {
  problem<T> one{shape::inverse(4), {make_sample(shape::inverse(4), a)}};
  one.samples[0].what = what;
  return one;
}

// Rotated about a skew axis, and a few units from the origin.
template <class T>
std::vector<T> rigid_pose() {
  const T third = T{1} / 3;
  return {2 * third, -third,    2 * third, 5,   //
          2 * third, 2 * third, -third,    -3,  //
          -third,    2 * third, 2 * third, 2,   //
          0,         0,         0,         1};
}

TEST_CASE_TEMPLATE("inverses of each size agree with long double", T, float, double) {
  for (int n = 2; n <= 4; ++n) {
    const problem<T> batch = make_problem<T>(shape::inverse(n), 200);
    for (const setup& how : both_modes()) check_on_every_backend(batch, how);
  }
}

TEST_CASE_TEMPLATE("a small determinant is no reason to refuse a scaling", T, float, double) {
  for (const T s : {static_cast<T>(0.05), static_cast<T>(1e-12)}) {
    problem<T> scaling = invert_4x4<T>({s, 0, 0, 0, 0, s, 0, 0, 0, 0, s, 0, 0, 0, 0, 1});
    // Exact to rounding: each entry is judged by its own size, so a zero must be a zero.
    scaling.samples[0].magnitude = scaling.samples[0].exact;
    scaling.samples[0].condition = 0.5;
    check_on_every_backend(scaling);
  }
}

TEST_CASE_TEMPLATE("the matrix of the numbers 1 to 16 is not ok", T, float, double) {
  check_on_every_backend(
      invert_4x4<T>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, kind::rank_deficient));
}

TEST_CASE_TEMPLATE("a transform with scale 0 on one axis is singular", T, float, double) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<T> flattened = rigid_pose<T>();
    for (int row = 0; row < 3; ++row) flattened[row * 4 + axis] = 0;
    check_on_every_backend(invert_4x4(flattened, kind::zero_column));
  }
}

TEST_CASE_TEMPLATE("a rigid pose whose last diagonal entry is 0 is singular", T, float, double) {
  std::vector<T> pose = rigid_pose<T>();
  pose[15] = 0;
  check_on_every_backend(invert_4x4(pose, kind::zero_row));
}

TEST_CASE_TEMPLATE("a pose whose rotation is NaN is non-finite", T, float, double) {
  std::vector<T> pose = rigid_pose<T>();
  for (const int k : {0, 1, 2, 4, 5, 6, 8, 9, 10}) pose[k] = std::numeric_limits<T>::quiet_NaN();
  check_on_every_backend(invert_4x4(pose, kind::nan_in_a));
}

TEST_CASE_TEMPLATE("a scaled and sheared pose gets its true inverse", T, float, double) {
  std::vector<T> pose = rigid_pose<T>();
  for (int row = 0; row < 3; ++row) pose[row * 4] = 3 * pose[row * 4] + pose[row * 4 + 1];
  check_on_every_backend(invert_4x4(pose));
}

TEST_CASE_TEMPLATE("a pose far from the origin is ok, with its rotation right", T, float, double) {
  std::vector<T> pose = rigid_pose<T>();
  for (int row = 0; row < 3; ++row) pose[row * 4 + 3] *= 1e6F;
  problem<T> far = invert_4x4(pose);
  sample<T>& s = far.samples[0];
  s.condition = 3;  // That of the rotation alone.
  for (int k = 0; k < 16; ++k) {
    if (k % 4 < 3 || k == 15) s.magnitude[k] = 1;
  }
  check_on_every_backend(far);
}

TEST_CASE_TEMPLATE("an affine matrix's inverse ends in exactly 0 0 0 1", T, float, double) {
  for (const setup& how : both_modes()) {
    // Unchecked cofactors may leave the exponent range.
    const int decades = how.checked ? 15 : 3;
    problem<T> batch{shape::inverse(4), {}};
    for (const auto& a : affine_matrices(96, decades, unit_roundoff<T>))
      batch.samples.emplace_back().a.assign(a.begin(), a.end());
    for (const backend<T>& where : backends_for<T>(batch, how)) {
      INFO(describe(where.name, batch, how));
      int results = 0;
      for (const outcome<T>& x : run(where, batch, how)) {
        if (x.status == status::singular) continue;
        ++results;
        CHECK(std::vector<T>(x.values.begin() + 12, x.values.end()) == std::vector<T>{0, 0, 0, 1});
      }
      CHECK(results > 80);
    }
  }
}

TEST_CASE_TEMPLATE("a matrix whose determinant leaves the exponent range is ok", T, float, double) {
  constexpr int exponent = std::numeric_limits<T>::max_exponent * 2 / 3;
  for (int n = 2; n <= 4; ++n) {
    problem<T> batch = make_problem<T>(shape::inverse(n), 8);
    for (int i = 0; i < batch.count(); ++i) {
      std::vector<T> a = batch.samples[i].a;
      for (T& value : a) value = std::ldexp(value, i % 2 == 0 ? exponent : -exponent);
      batch.samples[i] = make_sample(batch, a);
    }
    check_on_every_backend(batch);
  }
}

TEST_CASE_TEMPLATE("an inverse too large to represent is singular", T, float, double) {
  // Every entry is a normal number, and the inverse's corner is -large / small.
  const T large = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent * 2 / 3);
  const shape size = shape::inverse(2);
  const problem<T> batch{size, {make_sample<T>(size, {1, large, 0, 1 / large})}};
  for (const backend<T>& where : backends_for<T>(size)) {
    INFO(where.name);
    const outcome<T> result = run(where, batch)[0];
    CHECK(result.status == status::singular);
    CHECK(std::isnan(result.values[0]));
  }
}

TEST_CASE_TEMPLATE("an unchecked inverse passes any determinant but zero", T, float, double) {
  const shape size = shape::inverse(2);
  const T epsilon = std::numeric_limits<T>::epsilon();
  const problem<T> batch{
      size, {make_sample<T>(size, {1, 1, 1, 1 + epsilon}), make_sample<T>(size, {1, 2, 2, 4})}};
  setup how;
  how.checked = false;
  for (const backend<T>& where : backends_for<T>(size)) {
    INFO(where.name);
    const outcomes<T> results = run(where, batch, how);
    CHECK(results[0].status == status::ok);
    CHECK(results[1].status == status::singular);
  }
}

}  // namespace
}  // namespace pivlet_test
