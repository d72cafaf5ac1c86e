// Every call that the package makes. nvcc compiles this for the GPU, and any other compiler for the
// CPU. The names and the operands are those of the tables in Python.
#pragma once

#include <complex>
#include <pivlet/pivlet.hpp>
#include <type_traits>

#include "kernel_choice.hpp"

// A name, and the function of that name.
#define PIVLET_CALL(name) #name, [](auto... arguments) { return pivlet::name(arguments...); }
// The same for its gradient too.
#define PIVLET_CALLS(name) PIVLET_CALL(name), PIVLET_CALL(name##_vjp)

namespace pivlet_torch {

template <class T>
struct kernels {
  using real = decltype(std::real(T{}));
  static constexpr bool is_real = std::is_same_v<T, real>;
  static constexpr int any = pivlet::dynamic_extent;

  template <int... Extents>
  using in = operand<const T, Extents...>;
  template <int... Extents>
  using out = operand<T, Extents...>;
  template <int... Extents>
  using real_in = operand<const real, Extents...>;
  template <int... Extents>
  using real_out = operand<real, Extents...>;
  using matrix_in = in<any, any>;
  using matrix_out = out<any, any>;
  using quaternion_in = operand<const pivlet::quaternion<real, pivlet::wxyz>>;
  using quaternion_out = operand<pivlet::quaternion<real, pivlet::wxyz>>;

  kernel_choice& choice;

  void offer_solvers() const {
    const auto triangle = choice.option<pivlet::triangle>(0);
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(inverse));
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(solve));
    choice.offer<matrix_in, out<>>(PIVLET_CALL(determinant));
    choice.offer<matrix_in, out<>, real_out<>>(PIVLET_CALL(slogdet));
    choice.offer<matrix_in, matrix_out, operand<int, any>>(PIVLET_CALL(lu_factor));
    choice.offer<matrix_in, operand<const int, any>, matrix_in, matrix_out>(
        PIVLET_CALL(lu_solve), choice.option<bool>(0) ? pivlet::transposition::conjugate_transposed
                                                      : pivlet::transposition::none);
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(solve_triangular), triangle,
                                                   choice.option<pivlet::diagonal>(1));
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(cholesky), triangle);
    if constexpr (is_real) {
      choice.offer<matrix_in, in<>, matrix_out>(PIVLET_CALL(determinant_vjp));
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

  void offer_decompositions() const {
    if constexpr (is_real) {
      offer_spectra<2>();
      offer_spectra<3>();
    }
    offer_spectra<any>();
    const auto triangle = choice.option<pivlet::triangle>(0);
    const pivlet::rank_tolerance tolerance{choice.option<double>(0)};
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(multiply));
    choice.offer<matrix_in, matrix_out, matrix_out>(PIVLET_CALL(qr));
    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(least_squares));
    choice.offer<matrix_in, matrix_in, matrix_out, operand<int>>(
        PIVLET_CALL(truncated_least_squares), tolerance);
    choice.offer<matrix_in, matrix_out>(PIVLET_CALL(pseudo_inverse), tolerance);

    choice.offer<matrix_in, matrix_in, matrix_out>(PIVLET_CALL(cholesky_vjp), triangle);
    choice.offer<matrix_in, matrix_in, matrix_in, matrix_in, matrix_out>(PIVLET_CALL(qr_vjp));
    choice.offer<matrix_in, matrix_in, matrix_in, matrix_out, matrix_out>(
        PIVLET_CALL(least_squares_vjp));
    choice.offer<matrix_in, real_in<any>, matrix_in, real_in<any>, matrix_out>(
        PIVLET_CALL(eigenvectors_vjp));
    choice
        .offer<matrix_in, real_in<any>, matrix_in, matrix_in, real_in<any>, matrix_in, matrix_out>(
            PIVLET_CALL(singular_vectors_vjp));
  }

  void offer_geometry() const {
    offer_poses<3>();
    offer_poses<4>();
    offer_with_gradient<in<4, 4>, out<4, 4>>(PIVLET_CALLS(perspective_inverse));
    offer_with_gradient<in<4, 4>, out<4, 4>>(PIVLET_CALLS(orthographic_inverse));

    offer_with_gradient<quaternion_in, quaternion_out>(PIVLET_CALLS(normalize));
    offer_with_gradient<quaternion_in, quaternion_in, quaternion_out>(
        PIVLET_CALLS(quaternion_multiply));
    offer_with_gradient<quaternion_in, in<3>, out<3>>(PIVLET_CALLS(rotate));
    offer_with_gradient<quaternion_in, out<3, 3>>(PIVLET_CALLS(to_rotation));
    offer_with_gradient<in<3, 3>, quaternion_out>(PIVLET_CALLS(to_quaternion));
    offer_with_gradient<in<3>, quaternion_out>(PIVLET_CALLS(normal_to_quaternion));
    offer_with_gradient<in<3>, out<3, 3>>(PIVLET_CALLS(normal_to_frame));

    offer_with_gradient<in<3>, out<3, 3>>(PIVLET_CALLS(so3_exp));
    offer_with_gradient<in<3>, quaternion_out>(PIVLET_CALLS(so3_exp));
    offer_with_gradient<in<3, 3>, out<3>>(PIVLET_CALLS(so3_log));
    offer_with_gradient<quaternion_in, out<3>>(PIVLET_CALLS(so3_log));
    offer_with_gradient<in<6>, out<4, 4>>(PIVLET_CALLS(se3_exp));

    offer_with_gradient<quaternion_in, in<3>, out<3, 3>>(PIVLET_CALLS(to_covariance));
    offer_with_gradient<quaternion_in, in<3>, out<6>>(PIVLET_CALLS(to_packed_covariance));
    offer_with_gradient<in<2, 2>, out<2, 2>>(PIVLET_CALLS(to_conic));
    offer_with_gradient<in<3>, out<3>>(PIVLET_CALLS(to_conic));
    offer_in_dimension<2>();
    offer_in_dimension<3>();
  }

 private:
  /// Static orders 2 and 3 have formulas, which are faster than iterating.
  template <int N>
  void offer_spectra() const {
    const auto triangle = choice.option<pivlet::triangle>(0);
    choice.offer<in<N, N>, real_out<N>, out<N, N>>(PIVLET_CALL(symmetric_eigen), triangle);
    choice.offer<in<N, N>, real_out<N>>(PIVLET_CALL(symmetric_eigenvalues), triangle);
    choice.offer<in<N, N>, out<N, N>, real_out<N>, out<N, N>>(PIVLET_CALL(svd));
    choice.offer<in<N, N>, real_out<N>>(PIVLET_CALL(singular_values));
  }

  template <int Rows>
  void offer_poses() const {
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(rigid_inverse));
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(similarity_inverse));
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(affine_inverse));
    offer_with_gradient<in<Rows, Rows>, out<Rows, Rows>>(PIVLET_CALLS(intrinsics_inverse));
    offer_with_gradient<in<Rows, 4>, out<Rows, 4>>(PIVLET_CALLS(nearest_rotation));
    offer_with_gradient<in<Rows, 4>, out<6>>(PIVLET_CALLS(se3_log));
  }

  template <int N>
  void offer_in_dimension() const {
    offer_with_gradient<in<N, N>, out<N, N>>(PIVLET_CALLS(nearest_rotation));
    choice.offer<in<N, N>, out<N, N>, out<N, N>>(PIVLET_CALL(polar));
    choice.offer<in<N, N>, in<N, N>, in<N, N>, out<N, N>>(PIVLET_CALL(polar_vjp));
    offer_with_gradient<in<N, 3>, in<3, 3>, out<N, N>>(PIVLET_CALLS(transform_covariance));
    offer_with_gradient<in<N, 3>, in<6>, out<N*(N + 1) / 2>>(PIVLET_CALLS(transform_covariance));
  }

  template <class A, class X, class Call, class Vjp>
  void offer_with_gradient(const char* name, Call call, const char* vjp_name, Vjp vjp) const {
    choice.offer<A, X>(name, call);
    choice.offer<A, typename X::as_input, typename A::as_output>(vjp_name, vjp);
  }

  template <class A, class B, class X, class Call, class Vjp>
  void offer_with_gradient(const char* name, Call call, const char* vjp_name, Vjp vjp) const {
    choice.offer<A, B, X>(name, call);
    choice.offer<A, B, typename X::as_input, typename A::as_output, typename B::as_output>(vjp_name,
                                                                                           vjp);
  }
};

template <family Family, class T>
outcome run_in(const request& wanted) {
  kernel_choice choice(wanted);
  if constexpr (Family == family::solvers) {
    kernels<T>{choice}.offer_solvers();
  } else if constexpr (Family == family::decompositions) {
    kernels<T>{choice}.offer_decompositions();
  } else {
    kernels<T>{choice}.offer_geometry();
  }
  return choice.result();
}

}  // namespace pivlet_torch
