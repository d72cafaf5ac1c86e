// Holds the exponentials, logarithms and Jacobians against their power series in long double.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>

#include "geometry/batch_trial.hpp"
#include "geometry/exact_rotation.hpp"
#include "geometry/exponentiate.hpp"
#include "pivlet/lie.hpp"

namespace pivlet_test::geometry {
namespace {

constexpr wide half_turn = 3.14159265358979323846264338327950288L;
template <int Rows, int Columns = Rows>
using wide_matrix = pivlet::matrix<wide, Rows, Columns>;
using wide_twist = pivlet::vector<wide, 6>;

template <int N>
wide_matrix<N> product_of(const wide_matrix<N>& a, const wide_matrix<N>& b) {
  wide_matrix<N> made{};
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      for (int k = 0; k < N; ++k) made(i, j) += a(i, k) * b(k, j);
    }
  }
  return made;
}

/// The sum of x^k Shift! / (k + Shift)!.
template <int Shift, int N>
wide_matrix<N> power_series(const wide_matrix<N>& x, int terms) {
  wide_matrix<N> sum{};
  for (int k = terms; k > 0; --k) {
    sum = converted<wide_matrix<N>>(product_of(x, sum), 1.0L / (k + Shift));
    for (int i = 0; i < N; ++i) sum(i, i) += 1;
  }
  return sum;
}

wide_matrix<3> across(const wide_twist& twist, int first) {
  const wide* v = &twist[first];
  return {0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0};
}

int terms_for(const wide_twist& twist) {
  return 14 + static_cast<int>(8 * length_of(twist.segment<3>(3)));
}

wide_matrix<3, 4> exact_pose(const wide_twist& twist) {
  wide_matrix<4> x{};
  x.set_block(0, 0, across(twist, 3));
  x.set_block(0, 3, twist.segment<3>(0));
  return power_series<0>(x, terms_for(twist)).block<3, 4>(0, 0);
}

wide_matrix<6> exact_jacobian(const wide_twist& twist) {
  wide_matrix<6> adjoint{};
  adjoint.set_block(0, 0, across(twist, 3));
  adjoint.set_block(3, 3, across(twist, 3));
  adjoint.set_block(0, 3, across(twist, 0));
  return power_series<1>(adjoint, terms_for(twist));
}

/// Newton's step x (2 - j x), which squares the error.
wide_matrix<6> improved_inverse(const wide_matrix<6>& j, const wide_matrix<6>& x) {
  auto factor = converted<wide_matrix<6>>(product_of(j, x), -1);
  for (int i = 0; i < 6; ++i) factor(i, i) += 2;
  return product_of(x, factor);
}

wxyz_of<wide> exact_quaternion(const wide_twist& twist) {
  const wide angle = length_of(twist.segment<3>(3));
  const wide ratio = angle == 0 ? 0 : std::sin(angle / 2) / angle;
  return {std::cos(angle / 2), ratio * twist[3], ratio * twist[4], ratio * twist[5]};
}

/// The angles crowd 0, down to 1e-30, and a half turn from below.
template <class T>
lie_record<T> make_record(int index, wide largest, std::mt19937_64& random) {
  const wide place = static_cast<wide>(random()) * 0x1p-64L;
  const wide closest = 8 * std::numeric_limits<T>::epsilon();
  const wide angles[] = {largest * place, std::pow(1e-30L, place),
                         half_turn * (1 - std::pow(closest, place))};
  auto twist = random_operand<wide_twist>(random);
  if (index % 5 == 0) twist[3 + index % 4 % 3] = 0;
  const auto axis = twist.segment<3>(3);
  const wide angle = index == 0 ? 0 : angles[index % 3];
  twist.set_segment(3, converted<pivlet::vector<wide, 3>>(axis, angle / length_of(axis)));

  lie_record<T> made{};
  made.twist = converted<decltype(made.twist)>(twist);
  twist = converted<wide_twist>(made.twist);
  made.given_pose = converted<decltype(made.given_pose)>(exact_pose(twist));
  made.given_quaternion = converted<wxyz_of<T>>(exact_quaternion(twist), index % 2 == 0 ? 1 : -4);
  return made;
}

/// The worst error of each result, in epsilons of its scale, for angles up to `largest`.
template <class T>
std::map<std::string, double> worst_errors(int count, wide largest) {
  const shared_bytes memory(sizeof(lie_record<T>) * static_cast<std::size_t>(count));
  auto* records = static_cast<lie_record<T>*>(memory.get());
  std::mt19937_64 random(5);
  for (int i = 0; i < count; ++i) records[i] = make_record<T>(i, largest, random);
  exponentiate(records, count);

  std::map<std::string, double> worst;
  const auto add = [&](const char* name, const auto& found, const auto& exact, wide scale) {
    const double error = epsilons_between(found, exact);
    worst[name] = std::max(worst[name], error == 0 ? 0 : static_cast<double>(error / scale));
  };
  for (int i = 0; i < count; ++i) {
    const lie_record<T>& r = records[i];
    const auto twist = converted<wide_twist>(r.twist);
    const auto v = twist.template segment<3>(0);
    const auto w = twist.template segment<3>(3);
    const wide_matrix<3, 4> pose = exact_pose(twist);
    add("rotation", r.pose.template block<3, 3>(0, 0), pose.block<3, 3>(0, 0), 1);
    add("translation", r.pose.column(3), pose.column(3), length_of(v));
    add("quaternion", r.quaternion, exact_quaternion(twist), 1);
    const wide_matrix<6> jacobian = exact_jacobian(twist);
    add("Jacobian", r.jacobian, jacobian, std::max(1.0L, length_of(v)));
    if (length_of(w) > half_turn * (1 - 4 * std::numeric_limits<T>::epsilon())) continue;
    add("inverse Jacobian", r.inverse_jacobian,
        improved_inverse(jacobian, converted<wide_matrix<6>>(r.inverse_jacobian)),
        std::max(1.0L, length_of(v)));
    add("logarithm of a matrix", r.of_pose.template segment<3>(3), w, length_of(w));
    add("logarithm of a quaternion", r.of_quaternion, w, length_of(w));
    add("logarithm of a translation", r.of_pose.template segment<3>(0), v, length_of(v));
  }
  return worst;
}

TEST_CASE_TEMPLATE("exponentials and logarithms are right to 8 epsilons up to a half turn", T,
                   float, double) {
  for (const auto& [name, error] : worst_errors<T>(lie_sweep_size(), half_turn)) {
    std::printf("%s, %s: %.1f\n", sizeof(T) == 4 ? "float" : "double", name.c_str(), error);
    CHECK(error < 8);
  }
}

TEST_CASE("past a half turn, an exponential's error grows only with the angle") {
  for (const auto& [name, error] : worst_errors<float>(3000, 4 * half_turn)) CHECK(error < 4 * 8);
  for (const double angle : {4.5, 7.0, 100.0, 1e6}) {
    const auto turned = pivlet::so3_exp(pivlet::vector<double, 3>{0, 0, angle}).value;
    CHECK(std::abs(turned(1, 0) - std::sin(wide{angle})) < 4e-16 * angle);
    CHECK(std::abs(turned(1, 1) - std::cos(wide{angle})) < 4e-16 * angle);
  }
}

TEST_CASE_TEMPLATE("the calls on rotations are parts of those on poses", T, float, double) {
  const pivlet::vector<T, 6> twist{1, 2, 3, 0.5, -1, 2};
  const auto w = twist.template segment<3>(3);
  const auto corner = [](const auto& found) { return found.value.template block<3, 3>(0, 0); };
  CHECK(epsilons_between(pivlet::so3_exp(w).value, corner(pivlet::se3_exp(twist))) < 2);
  CHECK(epsilons_between(pivlet::so3_left_jacobian(w).value,
                         corner(pivlet::se3_left_jacobian(twist))) < 2);
  CHECK(epsilons_between(pivlet::so3_left_jacobian_inverse(w).value,
                         corner(pivlet::se3_left_jacobian_inverse(twist))) < 2);
  CHECK(epsilons_between(pivlet::so3_log(pivlet::so3_exp(w).value).value, w) < 16);
  const auto exactly_half = pivlet::so3_log(pivlet::matrix<T, 3, 3>{-1, 0, 0, 0, 1, 0, 0, 0, -1});
  CHECK(epsilons_between(exactly_half.value, pivlet::vector<wide, 3>{0, half_turn, 0}) < 16);
}

}  // namespace
}  // namespace pivlet_test::geometry
