// The inverse of a pose [A t], which is [A⁻¹ -A⁻¹t]. A⁻¹ = adj(A) / det A, by Cramer's rule, with
// the error bound of lu/thread_inverse.hpp. A pose that fails a bound goes to the general recovery.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/geometry/entries.hpp"
#include "pivlet/detail/geometry/kinds.hpp"
#include "pivlet/detail/kernel/formula_evaluator.hpp"
#include "pivlet/detail/kernel/fused_by_value.hpp"
#include "pivlet/detail/lu/inverse_operation.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// The A of a pose [A t].
template <class V, int Rows>
PIVLET_HOST_DEVICE PIVLET_INLINE thread::square<V, 3> linear_part(const matrix<V, Rows, 4>& pose) {
  thread::square<V, 3> a({}, {});
  for_entries<3, 3>([&](int i, int j) PIVLET_INLINE_LAMBDA { a(i, j) = pose(i, j); });
  return a;
}

/// Sets the first three rows of `inverse`. `scale` is 1 / det A.
template <class V, int Rows>
PIVLET_HOST_DEVICE PIVLET_INLINE void invert_by_adjugate(const matrix<V, Rows, 4>& pose,
                                                         const thread::square<V, 3>& adjugate,
                                                         V scale, matrix<V, Rows, 4>& inverse) {
  for_entries<3, 3>([&](int i, int j)
                        PIVLET_INLINE_LAMBDA { inverse(i, j) = opaque(adjugate(i, j) * scale); });
  for_indices<3>([&](int i) PIVLET_INLINE_LAMBDA {
    inverse(i, 3) = -sum_products(along_row<3>(inverse, i), down_column<3>(pose, 3));
  });
}

/// Whether -A⁻¹t is accurate relative to its own largest entry. Its error is at most 6u times
/// `terms`, the sum of the magnitudes of all products in adj(A) t / det A. The limit keeps that
/// under 2% of the entry.
template <class V, int Rows>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_certified_translation(
    const matrix<V, Rows, 4>& pose, V scale, const matrix<V, Rows, 4>& inverse) {
  using traits = real_traits<scalar_of<V>>;
  const auto sizes = magnitudes_of(pose);
  V terms = constant<V>(0);
  V products = constant<V>(0);
  for_indices<3>([&](int j) PIVLET_INLINE_LAMBDA {
    const int r = thread::skipping(j, 0);
    const int s = thread::skipping(j, 1);
    const vector<V, 3> others{sizes(s, 1) + sizes(s, 2), sizes(s, 0) + sizes(s, 2),
                              sizes(s, 0) + sizes(s, 1)};
    const V cofactor_terms = sum_products(along_row<3>(sizes, r), down_column<3>(others));
    terms = multiply_add(opaque(cofactor_terms * magnitude(scale)), sizes(j, 3), terms);
    products = multiply_add(sum_magnitudes(down_column<3>(inverse, j)), sizes(j, 3), products);
  });
  const V size = sum_magnitudes(down_column<3>(inverse, 3));
  const V error = multiply_add(terms, V(1024 * traits::unit_roundoff), V(traits::smallest_safe));
  // Cancellation in A⁻¹t, or in the cofactors, is the problem's own sensitivity. Both at once would
  // be this method's fault.
  const auto is_stable = terms < products * constant<V>(16);
  return either(is_zero(sum_magnitudes(down_column<3>(pose, 3))),
                both(both(error < size, is_stable), is_far_from_overflow(terms + size)));
}

/// Returns whether the result is certified; if not, it may be anything.
template <class V, int Rows>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_affine(const matrix<V, Rows, 4>& pose,
                                                          matrix<V, Rows, 4>& inverse) {
  const auto a = linear_part(pose);
  thread::square<V, 3> adjugate({}, {});
  for_indices<3>([&](int i) PIVLET_INLINE_LAMBDA { thread::find_cofactors(a, i, adjugate); });
  const V determinant = thread::expand_last_row(a, adjugate);
  const V scale = opaque(reciprocal_of_normal(determinant));
  invert_by_adjugate(pose, adjugate, scale, inverse);
  write_fixed_entries<affine_kind>(inverse);

  const auto sums = thread::sum_cofactors(a, 0, adjugate) + thread::sum_cofactors(a, 1, adjugate) +
                    thread::sum_cofactors(a, 2, adjugate);
  return both(thread::is_certified_adjugate(thread::sum_terms(a), sums, determinant),
              is_certified_translation(pose, scale, inverse));
}

template <int Rows>
struct affine_inverse_formula : inverse_of_kind<affine_kind, Rows, 4> {
  static constexpr const char* names[] = {"poses", "inverses"};

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, Rows, 4>& pose,
                                                           matrix<V, Rows, 4>& inverse) {
    verdict<V> found = verify_pose(pose);
    found.doubt(!invert_affine(pose, inverse));
    return found;
  }

  /// The general inverse's careful path, without a second try at cofactors.
  template <class T>
  PIVLET_HOST_DEVICE static status carefully(const matrix<T, Rows, 4>& pose,
                                             matrix<T, Rows, 4>& inverse) {
    matrix<T, 4, 4> whole;
    write_fixed_entries<affine_kind>(whole);
    for_entries<3, 4>([&](int i, int j) { whole(i, j) = pose(i, j); });
    result<matrix<T, 4, 4>> general{};
    recover_by_value<routine<inverse_operation, T, mode::checked>, 4, 1>(0, general, whole);
    for_entries<3, 4>([&](int i, int j) { inverse(i, j) = general.value(i, j); });
    write_fixed_entries<affine_kind>(inverse);
    return general.status;
  }
};

PIVLET_NAMESPACE_END
