// Compiled as C++ it uses CPU batches, and as CUDA, GPU batches.
#pragma once

#include "geometry/everywhere.hpp"
#include "geometry/exponentiate.hpp"
#include "pivlet/lie.hpp"

namespace pivlet_test::geometry {

template <class T>
void exponentiate(lie_record<T>* records, std::int64_t count) {
  const auto all = [count](auto& first) {
    using operand = std::decay_t<decltype(first)>;
    constexpr std::int64_t step = sizeof(lie_record<T>) / sizeof(T);
    return view_of<operand>(
        placed_operand<T>{first.data(), count, {step, pivlet::detail::static_columns<operand>, 1}});
  };
  constexpr test_backend where{};
  constexpr auto ignored = pivlet::ignore_status;  // A failure's output is far from right.
  lie_record<T>& r = *records;
  auto& w = *reinterpret_cast<pivlet::vector<T, 3>*>(&r.twist[3]);
  for (const pivlet::error& outcome :
       {pivlet::se3_exp(where, all(r.twist), all(r.pose), ignored),
        pivlet::so3_exp(where, all(w), all(r.quaternion), ignored),
        pivlet::se3_log(where, all(r.given_pose), all(r.of_pose), ignored),
        pivlet::so3_log(where, all(r.given_quaternion), all(r.of_quaternion), ignored),
        pivlet::se3_left_jacobian(where, all(r.twist), all(r.jacobian), ignored),
        pivlet::se3_left_jacobian_inverse(where, all(r.twist), all(r.inverse_jacobian), ignored)})
    outcome.throw_if_failed();
  finish_work();
}

template void exponentiate(lie_record<float>*, std::int64_t);
template void exponentiate(lie_record<double>*, std::int64_t);

}  // namespace pivlet_test::geometry
