// The rules by which every kernel accepts a result of the LU and Cholesky families. A kernel only
// gathers the evidence for them, in the way that suits where its data lie. |A| is taken entry by
// entry, ||x|| is the largest magnitude in x, 1 is a vector of ones, and u is the unit roundoff.
//
// Let M = L U be the product of the computed factors, and A = M - E. Suppose that z >= |M^-1| 1 and
// that |E| z <= t 1, where t < 1 is called the drift. Then E M^-1 shrinks every vector, so A is
// nonsingular, and |A^-1| 1 <= z / (1 - t). So a solution whose residual is r errs by at most
// ||z|| ||r|| / (1 - t). There are two ways to find z:
//
// 1. Substitution with the factors' magnitudes and no cancellation, in O(n^2) operations. It is
//    tight for diagonally dominant matrices, and loosens exponentially for dense ones.
// 2. Computed inverses, in O(n^3) operations. Their own rounding errors add to the drift.
//
// See Oishi and Rump, Fast verification of solutions of matrix equations (2002), and chapters 8, 9
// and 14 of Higham, Accuracy and Stability of Numerical Algorithms, second edition, which the other
// files cite as "Higham". docs/internals/numerics.md has the whole argument.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/scalar.hpp"

PIVLET_NAMESPACE_BEGIN(detail::acceptance)

/// Up to this order every `ok` rests on a bound. Above it, worst-case bounds on the rounding errors
/// would refuse most dense float matrices.
inline constexpr int largest_proven_order = 32;

template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool is_large(const Context& context) {
  return Context::capacity > largest_proven_order && context.order() > largest_proven_order;
}

/// The limit on a proven relative error. It is measured against the computed result, and 0.09 of
/// that is under 10% of the true one.
inline constexpr double largest_error = 0.09;

/// The limit where an estimate stands in for a bound. It is lower, as an estimate may fall short.
inline constexpr double largest_estimated_error = 1.0 / 16;
/// An estimated error that uses so little of that limit is not worth computing more closely.
inline constexpr double negligible_error = largest_estimated_error / 16;

/// Any drift under 1 proves A nonsingular. This limit at most doubles the bounds on the errors.
inline constexpr double largest_drift = 0.5;
/// The limit in recovery, where no slower path is left to try.
inline constexpr double largest_final_drift = 0.875;

/// Under this drift, the O(n^2) bound is tight enough for most right-hand sides.
inline constexpr double small_drift = 1.0 / 16;

/// Above this, the reciprocal of a solution's size would be too near underflow to scale by.
template <class T>
inline constexpr T largest_solution = real_traits<T>::largest / 16;

/// A complex `magnitude` is |re| + |im|, so the modulus is at least 1 / sqrt(2) of it.
template <class V>
inline constexpr double modulus_per_magnitude = is_complex<V> ? 0.7 : 1;

/// The relative error of `count` real or complex operations in a row, on scalars or packs `V`.
template <class V>
PIVLET_HOST_DEVICE constexpr auto roundings(int count) {
  using T = scalar_of<part_of<V>>;
  return static_cast<T>(is_complex<V> ? 2 * count : count) * real_traits<T>::unit_roundoff;
}

/// |E| <= |L| D |U| (after Higham, chapter 9), where D is diagonal and this is its entry `step`,
/// counted from 0. Each step rounds what is left of an entry, which is the sum of the later steps'
/// products. The other five roundings are a product's, a division's, and one of the input.
template <class V>
PIVLET_HOST_DEVICE constexpr auto elimination_error(int step) {
  return roundings<V>(step + 5);
}

/// |E| is at most this times |L| |U| for factors that the caller gives. They may carry four more
/// roundings from Cholesky's square roots, and two in each factor from triangular/seal.hpp.
template <class V>
PIVLET_HOST_DEVICE constexpr auto given_factors_error(int order) {
  constexpr int of_roots_and_seal = 4 + 2 * 2;
  return elimination_error<V>(order + of_roots_and_seal);
}

/// A solve with the factors has a residual of at most this times |L| |U| |x|. Term m of a row meets
/// about m roundings in the elimination, m going forward and n - m going back; the rest are those
/// of products, divisions, roots and triangular/seal.hpp. Larger orders may sum in any order.
template <class V>
PIVLET_HOST_DEVICE constexpr auto solve_error(int order) {
  return roundings<V>((order > largest_proven_order ? 3 : 2) * order + 20);
}

/// Stands in for `solve_error` in an estimate, where it multiplies the 2-norm of a row's terms.
/// That covers four roundings of each of n terms that all point one way, or n^2 independent ones.
template <class T>
PIVLET_HOST_DEVICE T independent_error(int order) {
  return roundings<T>(4) * square_root(static_cast<T>(order));
}

/// What storing both factors as `S` adds to `elimination_error` and `solve_error`.
template <class S>
PIVLET_HOST_DEVICE constexpr real_for<S> storage_error() {
  constexpr real_for<S> roundoff = storage_traits<S>::unit_roundoff;
  return is_narrow<S> ? roundoff * (2 + roundoff) : 0;
}

/// This times |A| |x| bounds the rounding error of b - A x, and the effect of rounding A once.
template <class V>
PIVLET_HOST_DEVICE constexpr auto residual_noise(int order, bool is_summed_precisely = false) {
  return is_summed_precisely ? roundings<part_of<V>>(2) : roundings<V>(order + 2);
}

/// A stable elimination leaves each row a residual well below this fraction of |A| |x|. That is a
/// componentwise backward error (Oettli and Prager; Higham, chapter 7), so it moves x by only a
/// modest multiple of u |A^-1| |A| |x|.
template <class R>
PIVLET_HOST_DEVICE constexpr auto stable_backward_error(int order) {
  return roundings<R>(2 * order + 4);
}

/// Refinement has converged when a correction is under this fraction of the result.
template <class R>
inline constexpr scalar_of<R> refined_error = roundings<R>(8);

/// Whether the drift proves A nonsingular. False for NaN, whatever the compiler's flags.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_nonsingular(R drift, double limit = largest_drift) {
  return is_smaller(drift, constant<R>(limit));
}

template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_small_drift(R drift) {
  return is_smaller(drift, constant<R>(small_drift));
}

/// Whether error / (1 - drift) < `largest_error` size. `error` is ||z|| ||r||, allowing for the
/// rounding in r, and `size` is ||x||. A must have been proven nonsingular.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_accurate(R error, R drift, R size) {
  const R limit = constant<R>(largest_error);
  return is_smaller(error, multiply_subtract(limit, drift, limit) * size);
}

/// The test above `largest_proven_order`, where the O(n^2) bound fails. If y^T A = 0, then
/// y^T (p - A z) = y^T p for any z. So when p has the signs of y, no solve can leave a residual
/// much smaller than p. `residual` bounds an entry of p - A z, where p's magnitudes are 1 to 1.5.
/// Only the signs are an estimate.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> seems_nonsingular(R residual) {
  return is_smaller(residual, constant<R>(largest_estimated_error));
}

/// The matching test of a solution. Its error is the `correction` M^-1 (b - A x), plus the `unseen`
/// effect of the rounding in that residual. Both are relative to ||x||.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> seems_accurate(R correction, R unseen) {
  return is_smaller(correction + unseen, constant<R>(largest_estimated_error));
}

/// Added to a positive definite matrix's errors at a unit diagonal. It keeps out what is definite
/// only through the input's own errors.
template <class R>
inline constexpr scalar_of<R> definite_margin = roundings<R>(512);

/// The drift of a large Cholesky factor, which is taken to be that of a matrix within n + 1
/// roundings of H's norm. `inverse_norm` is an estimate.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R estimated_definite_drift(int order, R norm, R inverse_norm,
                                                            R uncertainty) {
  return inverse_norm * multiply_add(roundings<R>(4 * order + 4), norm, uncertainty);
}

/// Whether a correction may be added to a solution that has been accepted. Where the row-scaled
/// inverse is larger, the solve for it can magnify one row's rounding far beyond x's sensitivity.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> can_trust_corrections(R inverse_size,
                                                                  scalar_of<R> roundoff) {
  return is_smaller(inverse_size * R(roundoff), constant<R>(0.25));
}

PIVLET_NAMESPACE_END
