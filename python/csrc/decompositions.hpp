// The kernels of QR, least squares, eigenvalues and the SVD, with Cholesky's gradient.
#pragma once

#include <pivlet/cholesky.hpp>
#include <pivlet/least_squares.hpp>
#include <pivlet/qr.hpp>
#include <pivlet/svd.hpp>
#include <pivlet/symmetric_eigen.hpp>

#include "kernel_choice.hpp"

namespace pivlet_torch {

template <class T>
struct decompositions {
  template <int... Extents>
  using in = operand<const T, Extents...>;
  template <int... Extents>
  using out = operand<T, Extents...>;
  using matrix_in = in<any, any>;
  using matrix_out = out<any, any>;
  using values_in = operand<const real_of<T>, any>;
  template <int N>
  using values_out = operand<real_of<T>, N>;

  kernel_choice& choice;

  void offer() const {
    if constexpr (std::is_floating_point_v<T>) {
      offer_spectra<2>();
      offer_spectra<3>();
    }
    offer_spectra<any>();
    const auto triangle = choice.option<pivlet::triangle>(0);
    const pivlet::rank_tolerance tolerance{choice.option<double>(0)};
    choice.offer<matrix_in, matrix_out, matrix_out>(PIVLET_CALL(qr));
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(least_squares));
    choice.offer<matrix_in, matrix_in, matrix_out, operand<int>>(
        PIVLET_CALL(truncated_least_squares), tolerance);
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(pseudo_inverse), tolerance);

    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(cholesky_vjp), triangle);
    choice.offer<matrix_in, matrix_in, matrix_in, matrix_in, matrix_out>(PIVLET_CALL(qr_vjp));
    choice.offer<matrix_in, matrix_in, matrix_in, matrix_out, matrix_out>(
        PIVLET_CALL(least_squares_vjp));
    choice.offer<matrix_in, values_in, matrix_in, values_in, matrix_out>(
        PIVLET_CALL(eigenvectors_vjp));
    choice.offer<matrix_in, values_in, matrix_in, matrix_in, values_in, matrix_in, matrix_out>(
        PIVLET_CALL(singular_vectors_vjp));
  }

 private:
  /// Static orders 2 and 3 have formulas, which are faster than iterating.
  template <int N>
  void offer_spectra() const {
    const auto triangle = choice.option<pivlet::triangle>(0);
    choice.offer<in<N, N>, values_out<N>, out<N, N>>(PIVLET_CALL(symmetric_eigen), triangle);
    choice.offer<in<N, N>, values_out<N>>(PIVLET_CALL(symmetric_eigenvalues), triangle);
    choice.offer<in<N, N>, out<N, N>, values_out<N>, out<N, N>>(PIVLET_CALL(svd));
    choice.offer<in<N, N>, values_out<N>>(PIVLET_CALL(singular_values));
  }
};

}  // namespace pivlet_torch
