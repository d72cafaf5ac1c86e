// The careful path's scratch memory: on the stack for one thread, in shared memory for a warp.
#pragma once

#include <cstddef>

#include "pivlet/core/config.hpp"

namespace pivlet::detail::careful {

/// Names the parts of the scratch memory for a system of order `n`. Each vector has n entries.
class workspace {
  static constexpr int real_vectors = 6;
  static constexpr int integer_vectors = 7;

 public:
  template <int Order, int RightSides>
  struct storage {
    double reals[std::size_t{Order} * (real_vectors + (Order | 1) + RightSides)];
    int integers[std::size_t{Order} * integer_vectors + RightSides];
  };

  template <int Order, int RightSides>
  PIVLET_HOST_DEVICE workspace(storage<Order, RightSides>& memory, int order)
      : reals_(memory.reals), integers_(memory.integers), n_(order) {}

  PIVLET_HOST_DEVICE int order() const { return n_; }

  // Balancing: entry (i, j) is scaled by 2^(row_exponents[i] + column_exponents[j]).
  PIVLET_HOST_DEVICE int* row_exponents() const { return integers(0); }
  PIVLET_HOST_DEVICE int* column_exponents() const { return integers(1); }
  PIVLET_HOST_DEVICE int* slack() const { return integers(2); }
  PIVLET_HOST_DEVICE int* previous_column() const { return integers(3); }
  PIVLET_HOST_DEVICE int* visited() const { return integers(4); }

  // A pairing of rows with columns, or `unpaired`: first the matching, later the pivots.
  static constexpr int unpaired = -1;
  PIVLET_HOST_DEVICE int* row_of_column() const { return integers(5); }
  PIVLET_HOST_DEVICE int* column_of_row() const { return integers(6); }

  /// A row of the balanced matrix, on its way to the inverse. The odd pitch puts the rows of a
  /// warp's lanes in different banks.
  PIVLET_HOST_DEVICE double* tableau_row(int row) const {
    return reals(real_vectors) + std::ptrdiff_t{row} * (n_ | 1);
  }

  // Refinement and the error bound, all in the balanced system.
  PIVLET_HOST_DEVICE double* residual() const { return reals(0); }
  PIVLET_HOST_DEVICE double* weight() const { return reals(1); }
  PIVLET_HOST_DEVICE double* sensitivity() const { return reals(2); }
  PIVLET_HOST_DEVICE double* first_order_error() const { return reals(3); }
  PIVLET_HOST_DEVICE double* error_bound() const { return reals(4); }
  PIVLET_HOST_DEVICE double* second_order_error() const { return reals(5); }

  /// One column of the solution, in units of 2^side_exponents[side].
  PIVLET_HOST_DEVICE double* solution(int side) const {
    return reals(real_vectors + (n_ | 1) + side);
  }
  PIVLET_HOST_DEVICE int* side_exponents() const { return integers(integer_vectors); }

 private:
  PIVLET_HOST_DEVICE double* reals(int index) const { return reals_ + std::ptrdiff_t{index} * n_; }
  PIVLET_HOST_DEVICE int* integers(int index) const {
    return integers_ + std::ptrdiff_t{index} * n_;
  }

  double* reals_;
  int* integers_;
  int n_;
};

}  // namespace pivlet::detail::careful
