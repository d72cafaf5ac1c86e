// The inverse and the determinant of a 2x2, 3x3 or 4x4 matrix by cofactors, by one thread or in one
// SIMD lane.
//
// Cofactors choose no pivots, so scaling rows and columns changes none of their digits: a distant
// pose is inverted as well as a near one. They fail in two ways, which the check looks for: terms
// cancel, or products leave the exponent range. The check is our own; see
// docs/internals/numerics.md.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

template <class V, int N>
using square = local_matrix<V, fixed_extent<N>, fixed_extent<N>>;

/// The `k`th of 0, 1, 2, ... with `skipped` left out.
PIVLET_HOST_DEVICE constexpr int skipping(int skipped, int k) { return k < skipped ? k : k + 1; }

/// The determinant of rows `r` and `s` and columns `p` and `q`. Compilers merge repeated ones.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE V minor_2x2(const square<V, N>& a, int r, int s, int p, int q) {
  return multiply_add(a(r, p), a(s, q), -(a(r, q) * a(s, p)));
}

/// The determinant of `a` without one row and one column, times (-1)^(row + column). The sign is
/// folded into the FMAs, where it costs nothing.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE V cofactor(const square<V, N>& a, int row, int column) {
  const bool is_negated = (row + column) % 2 != 0;
  const int p = skipping(column, 0);
  [[maybe_unused]] const int q = skipping(column, 1);
  if constexpr (N == 2) {
    return is_negated ? -a(1 - row, p) : a(1 - row, p);
  } else if constexpr (N == 3) {
    const int r = skipping(row, 0);
    const int s = skipping(row, 1);
    return is_negated ? multiply_subtract(a(r, p), a(s, q), a(r, q) * a(s, p))
                      : minor_2x2(a, r, s, p, q);
  } else {
    // Expand along the row's partner, so that only rows 0, 1 and rows 2, 3 need 2x2 minors.
    const int partner = row ^ 1;
    const int pair = row < 2 ? 2 : 0;
    const int r = skipping(column, 2);
    const V first = a(partner, p) * minor_2x2(a, pair, pair + 1, q, r);
    const V second = minor_2x2(a, pair, pair + 1, p, r);
    const V third = minor_2x2(a, pair, pair + 1, p, q);
    return is_negated ? multiply_subtract(a(partner, r), third,
                                          multiply_add(a(partner, q), second, -first))
                      : multiply_add(a(partner, r), third,
                                     multiply_subtract(a(partner, q), second, first));
  }
}

/// Sets the adjugate's column `row` to the cofactors of that row.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE void find_cofactors(const square<V, N>& a, int row,
                                                     square<V, N>& adjugate) {
  PIVLET_UNROLL(fixed_extent<N>)
  for (int j = 0; j < N; ++j) adjugate(j, row) = computed_here(cofactor(a, row, j));
}

/// The determinant. Expanding the last row makes an affine matrix's exactly its last cofactor.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE V expand_last_row(const square<V, N>& a,
                                                   const square<V, N>& adjugate) {
  V sum = a(N - 1, 0) * adjugate(0, N - 1);
  PIVLET_UNROLL(fixed_extent<N>)
  for (int j = 1; j < N; ++j) sum = multiply_add(a(N - 1, j), adjugate(j, N - 1), sum);
  return sum;
}

template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE void divide_adjugate(square<V, N>& x, V determinant, V scale) {
  const V corner = x(N - 1, N - 1);
  PIVLET_UNROLL(fixed_extent<N>)
  for (int i = 0; i < N; ++i) {
    PIVLET_UNROLL(fixed_extent<N>)
    for (int j = 0; j < N; ++j) x(i, j) = x(i, j) * scale;
  }
  // A number times its reciprocal can miss 1, and an affine inverse's corner should not.
  x(N - 1, N - 1) = select(corner == determinant, V(scalar_of<V>{1}), x(N - 1, N - 1));
}

template <class V>
struct adjugate_sums {
  V condition;  // Times |det|: the sum of |a_ij| |x_ji|, which no scaling changes.
  V magnitudes;

  PIVLET_HOST_DEVICE PIVLET_INLINE adjugate_sums operator+(const adjugate_sums& other) const {
    return {computed_here(condition + other.condition),
            computed_here(magnitudes + other.magnitudes)};
  }
};

/// Over one row's cofactors. A CPU would stall on a single chain of sums through all the rows.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE adjugate_sums<V> sum_cofactors(const square<V, N>& a, int row,
                                                                const square<V, N>& adjugate) {
  const V first = magnitude(adjugate(0, row));
  adjugate_sums<V> sums{computed_here(magnitude(a(row, 0))) * first, first};
  PIVLET_UNROLL(fixed_extent<N>)
  for (int j = 1; j < N; ++j) {
    const V size = magnitude(adjugate(j, row));
    sums = {multiply_add(computed_here(magnitude(a(row, j))), size, sums.condition),
            sums.magnitudes + size};
  }
  return sums;
}

/// Rounding errors in a determinant are proportional to the sum of its terms' magnitudes, which
/// is the permanent of the magnitudes.
template <class V>
struct term_sums {
  V determinant;
  V cofactors;  // Over all of them.
  V entries;
};

/// The permanent of the 2x2 matrix with rows (a[p], a[q]) and (b[p], b[q]).
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V permanent_2x2(const V* a, const V* b, int p, int q) {
  return multiply_add(a[p], b[q], a[q] * b[p]);
}

/// A permanent with one row set to ones sums the permanents of that row's minors. It is linear in
/// each row, so rows can be added first, and taken in pairs.
template <bool WithCofactors = true, class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE term_sums<V> sum_terms(const square<V, N>& a) {
  const V zero(scalar_of<V>{0});
  V row[std::size_t{N}][std::size_t{N}];
  V upper[std::size_t{N}];  // Rows 0 and 1 together.
  PIVLET_UNROLL(fixed_extent<N>)
  for (int j = 0; j < N; ++j) {
    PIVLET_UNROLL(fixed_extent<N>)
    for (int i = 0; i < N; ++i) row[i][j] = magnitude(a(i, j));
    upper[j] = row[0][j] + row[1][j];
  }

  if constexpr (N == 2) {
    return {permanent_2x2(row[0], row[1], 0, 1), upper[0] + upper[1], upper[0] + upper[1]};
  } else if constexpr (N == 3) {
    term_sums<V> sums{zero, zero, zero};
    PIVLET_UNROLL(fixed_extent<N>)
    for (int j = 0; j < 3; ++j) {
      const int p = skipping(j, 0);
      const int q = skipping(j, 1);
      const V above = permanent_2x2(row[0], row[1], p, q);
      sums.determinant = multiply_add(row[2][j], above, sums.determinant);
      sums.cofactors = sums.cofactors + multiply_add(row[2][j], upper[p] + upper[q], above);
      sums.entries = sums.entries + (upper[j] + row[2][j]);
    }
    return sums;
  } else {
    V upper_cofactors = zero;
    const V lower[] = {row[2][0] + row[3][0], row[2][1] + row[3][1], row[2][2] + row[3][2],
                       row[2][3] + row[3][3]};
    term_sums<V> sums{zero, zero,
                      computed_here(((upper[0] + upper[1]) + (upper[2] + upper[3])) +
                                    ((lower[0] + lower[1]) + (lower[2] + lower[3])))};
    PIVLET_UNROLL(fixed_extent<N>)
    for (int p = 0; p < 3; ++p) {
      PIVLET_UNROLL(fixed_extent<N>)
      PIVLET_FOR_FROM (q, p + 1, 4) {
        const int r = skipping(q, skipping(p, 0));
        const int s = skipping(q, skipping(p, 1));
        const V above = permanent_2x2(row[0], row[1], p, q);
        const V below = permanent_2x2(row[2], row[3], r, s);
        const auto add_term = [is_first = q == 1](V& sum, V left, V right) PIVLET_INLINE_LAMBDA {
          sum = computed_here(is_first ? left * right : multiply_add(left, right, sum));
        };
        add_term(sums.determinant, above, below);
        if constexpr (!WithCofactors) continue;
        add_term(sums.cofactors, above, lower[r] + lower[s]);
        add_term(upper_cofactors, below, upper[p] + upper[q]);
      }
    }
    sums.cofactors = sums.cofactors + upper_cofactors;
    return sums;
  }
}

/// A determinant errs by at most 9 roundings of its terms, and a cofactor by 5. The largest
/// cofactor is at least 1/16 of their sum. This limit also keeps a zero from passing as nonzero.
template <class T>
inline constexpr T cancellation_limit = T{1} / 1024 / real_traits<T>::unit_roundoff;
static_assert((9 + 5 * 16) / 1024.0 < acceptance::largest_error);

/// Limits cancellation beyond what the condition explains, as with two small singular values.
template <class T>
inline constexpr T excusable_cancellation = 4;

template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> is_certified_adjugate(const term_sums<V>& terms,
                                                                  const adjugate_sums<V>& sums,
                                                                  V determinant) {
  using T = scalar_of<V>;
  const V size = magnitude(determinant);
  const auto keeps_digits = both(terms.determinant < V(cancellation_limit<T>) * size,
                                 terms.cofactors < V(cancellation_limit<T>) * sums.magnitudes);
  const V shrink = reciprocal_of_power(power_of_two_below(size));
  // A cofactor can cancel without affecting the determinant, so they are tested separately.
  const V excused = opaque(sums.condition * shrink) * V(excusable_cancellation<T>);
  const auto is_stable = both(terms.determinant < V(excusable_cancellation<T>) * sums.condition,
                              terms.cofactors < opaque(excused) * sums.magnitudes);

  // A product that underflowed may then have been multiplied by two more entries.
  const V reach = terms.entries + V(T{1});
  const auto no_underflow = size > opaque(V(real_traits<T>::smallest_safe) * reach) * reach;
  // A subnormal entry may have been read as zero. That is no worse than a rounding error while the
  // result's magnitudes sum to under 1 / `smallest_safe`, which this factor makes the limit.
  const V largest_result = opaque(opaque(sums.magnitudes) * shrink);
  const auto no_overflow = is_far_from_overflow(
      multiply_add(largest_result, V(T{0.25} / real_traits<T>::unit_roundoff), terms.determinant) +
      terms.cofactors + reach);
  return both(both(keeps_digits, is_stable), both(no_underflow, no_overflow));
}

/// Returns whether the determinant was usable.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_unchecked(const square<V, N>& a,
                                                             square<V, N>& x) {
  find_cofactors(a, N - 1, x);
  const V determinant = expand_last_row(a, x);
  const V scale = computed_here(reciprocal(determinant));  // Early, because it is slow.
  PIVLET_UNROLL(fixed_extent<N>)
  for (int i = N - 2; i >= 0; --i) find_cofactors(a, i, x);
  divide_adjugate(x, determinant, scale);
  return is_usable_divisor(determinant);
}

/// Returns whether the result is certified; if not, it may be anything.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> invert_checked(const square<V, N>& a, square<V, N>& x) {
  // Two rows at a time, since they share their minors.
  find_cofactors(a, N - 1, x);
  find_cofactors(a, N - 2, x);
  const V determinant = expand_last_row(a, x);
  const V scale = computed_here(reciprocal_of_normal(determinant));
  adjugate_sums<V> sums = sum_cofactors(a, N - 1, x);
  sums = sums + sum_cofactors(a, N - 2, x);
  PIVLET_UNROLL(fixed_extent<N>)
  for (int i = N - 3; i >= 0; --i) find_cofactors(a, i, x);
  PIVLET_UNROLL(fixed_extent<N>)
  for (int i = N - 3; i >= 0; --i) sums = sums + sum_cofactors(a, i, x);
  const mask_of<V> certified = is_certified_adjugate(sum_terms(a), sums, determinant);
  divide_adjugate(x, determinant, scale);
  return certified;
}

/// The determinant alone, by the same tests. Returns whether it is certified.
template <class V, int N>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> find_determinant_checked(const square<V, N>& a,
                                                                     V& determinant) {
  using T = scalar_of<V>;
  square<V, N> x({}, {});
  find_cofactors(a, N - 1, x);
  find_cofactors(a, N - 2, x);
  determinant = expand_last_row(a, x);
  // These two rows' share of the condition measure is about half.
  const V condition = sum_cofactors(a, N - 1, x).condition + sum_cofactors(a, N - 2, x).condition;
  const term_sums<V> terms = sum_terms<false>(a);
  const V size = magnitude(determinant);
  const auto is_accurate = both(terms.determinant < V(cancellation_limit<T>) * size,
                                terms.determinant < V(2 * excusable_cancellation<T>) * condition);
  // An entry that was read as zero would have been multiplied by three more.
  const V reach = terms.entries + V(T{1});
  const auto no_underflow =
      size > opaque(opaque(V(real_traits<T>::smallest_safe) * reach) * reach) * reach;
  return both(both(is_accurate, no_underflow),
              is_far_from_overflow(terms.determinant + condition + reach));
}

PIVLET_NAMESPACE_END
