// The calls of kernels.hpp. Each backend and precision has its own file, to compile in parallel.
#pragma once

#include <pivlet/gradients.hpp>
#include <pivlet/inverse.hpp>
#include <pivlet/normal.hpp>
#include <pivlet/solve.hpp>

#include "kernels.hpp"

namespace pivlet_torch {

/// Makes the call twice: to ask how much scratch memory it wants, and then with that memory.
template <class Where, class T, class Call>
pivlet::error with_workspace(const kernels<Where, T>& self, Call call) {
  using workspace = std::conditional_t<std::is_same_v<Where, pivlet::gpu>, pivlet::device_workspace,
                                       pivlet::host_workspace>;
  std::size_t bytes = 0;
  if (pivlet::error refusal = call(pivlet::query_workspace{bytes})) return refusal;
  return call(workspace{bytes == 0 ? nullptr : self.allocate(bytes), bytes});
}

template <class Vectors>
pivlet::quaternion_view<pivlet::wxyz, Vectors> as_wxyz(Vectors components) {
  return {components};
}

template <class Where, class T>
pivlet::error kernels<Where, T>::inverse(input a, output inverses, status_array statuses) const {
  return with_workspace(
      *this, [&](auto scratch) { return pivlet::inverse(where, a, inverses, statuses, scratch); });
}

template <class Where, class T>
pivlet::error kernels<Where, T>::inverse_vjp(input a, input inverse_gradient, output a_gradient,
                                             status_array statuses) const {
  return with_workspace(*this, [&](auto scratch) {
    return pivlet::inverse_vjp(where, a, inverse_gradient, a_gradient, statuses, scratch);
  });
}

template <class Where, class T>
pivlet::error kernels<Where, T>::solve(input a, input b, output x, status_array statuses) const {
  return with_workspace(
      *this, [&](auto scratch) { return pivlet::solve(where, a, b, x, statuses, scratch); });
}

template <class Where, class T>
pivlet::error kernels<Where, T>::solve_vjp(input a, input b, input x_gradient, output a_gradient,
                                           output b_gradient, status_array statuses) const {
  return with_workspace(*this, [&](auto scratch) {
    return pivlet::solve_vjp(where, a, b, x_gradient, a_gradient, b_gradient, statuses, scratch);
  });
}

template <class Where, class T>
pivlet::error kernels<Where, T>::normal_to_quaternion(view<const T, 3> normals,
                                                      view<T, 4> quaternions,
                                                      status_array statuses) const {
  return pivlet::normal_to_quaternion(where, normals, as_wxyz(quaternions), statuses);
}

template <class Where, class T>
pivlet::error kernels<Where, T>::normal_to_quaternion_vjp(view<const T, 3> normals,
                                                          view<const T, 4> quaternion_gradients,
                                                          view<T, 3> normal_gradients,
                                                          status_array statuses) const {
  return pivlet::normal_to_quaternion_vjp(where, normals, as_wxyz(quaternion_gradients),
                                          normal_gradients, statuses);
}

}  // namespace pivlet_torch
