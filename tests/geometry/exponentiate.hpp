// What lie_sweep_test.cpp asks of a build of the library.
#pragma once

#include <cstdint>

#include "pivlet/matrix.hpp"
#include "pivlet/quaternion_types.hpp"

namespace pivlet_test::geometry {

/// One twist, its exponential as rounded from long double, and what the calls make of them.
template <class T>
struct lie_record {
  pivlet::vector<T, 6> twist;
  pivlet::matrix<T, 3, 4> given_pose;
  pivlet::quaternion<T, pivlet::wxyz> given_quaternion;

  pivlet::matrix<T, 3, 4> pose;
  pivlet::quaternion<T, pivlet::wxyz> quaternion;
  pivlet::vector<T, 6> of_pose;
  pivlet::vector<T, 3> of_quaternion;
  pivlet::matrix<T, 6, 6> jacobian;
  pivlet::matrix<T, 6, 6> inverse_jacobian;
};

template <class T>
void exponentiate(lie_record<T>* records, std::int64_t count);

int lie_sweep_size();

}  // namespace pivlet_test::geometry
