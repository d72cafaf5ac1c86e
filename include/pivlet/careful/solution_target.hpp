// Where the careful path's results go in the gradients of a solve: Y, and then -Y X^T.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

/// Takes the careful path's Y, or its X. One type serves both, so that it is compiled once.
template <class T>
struct solution_target {
  strided_matrix<T> y;
  strided_matrix<T> a_gradient;
  int order;
  bool takes_y;

  PIVLET_HOST_DEVICE T get(int row, int side) const { return y(row, side); }

  PIVLET_HOST_DEVICE void set(int row, int side, T value) const {
    if (takes_y) return y.set(row, side, value);
    PIVLET_ROLLED
    for (int i = 0; i < order; ++i)
      a_gradient(i, row) = multiply_subtract(y(i, side), value, side == 0 ? 0 : a_gradient(i, row));
  }
};

}  // namespace pivlet::PIVLET_DETAIL::careful
