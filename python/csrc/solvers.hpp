// The kernels of the LU and Cholesky families.
#pragma once

#include <pivlet/cholesky.hpp>
#include <pivlet/determinant.hpp>
#include <pivlet/inverse.hpp>
#include <pivlet/lu.hpp>
#include <pivlet/solve.hpp>
#include <pivlet/triangular.hpp>

#include "kernel_choice.hpp"

namespace pivlet_torch {

template <class T>
struct solvers {
  template <int... Extents>
  using in = operand<const T, Extents...>;
  template <int... Extents>
  using out = operand<T, Extents...>;
  using matrix_in = in<any, any>;
  using matrix_out = out<any, any>;

  kernel_choice& choice;

  void offer() const {
    const auto triangle = choice.option<pivlet::triangle>(0);
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(inverse));
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(solve));
    choice.offer<matrix_in, out<>>(PIVLET_CALL(determinant));
    choice.offer<matrix_in, out<>, operand<real_of<T>>>(PIVLET_CALL(slogdet));
    choice.offer<matrix_in, matrix_out, operand<int, any>>(PIVLET_CALL(lu_factor));
    choice.offer<matrix_in, matrix_out, operand<int, any>>(
        "unchecked_lu_factor", [](auto... arguments) { return pivlet::lu_factor(arguments...); },
        pivlet::unchecked);
    choice.offer<matrix_in, operand<const int, any>, matrix_in, matrix_out>(
        PIVLET_CALL(lu_solve), choice.option<bool>(0) ? pivlet::transposition::conjugate_transposed
                                                      : pivlet::transposition::none);
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(solve_triangular), triangle,
                                                   choice.option<pivlet::diagonal>(1));
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(cholesky), triangle);
    if constexpr (std::is_floating_point_v<T>) {
      choice.offer<matrix_in, matrix_in, in<>, in<>, matrix_out>(
          "solve_positive_definite",
          [](auto where, auto a, auto b, auto relative, auto absolute, auto... rest) {
            return pivlet::solve_positive_definite(where, a, b, rest...,
                                                   pivlet::relative_damping{relative},
                                                   pivlet::absolute_damping{absolute});
          },
          triangle);
    }
  }
};

}  // namespace pivlet_torch
