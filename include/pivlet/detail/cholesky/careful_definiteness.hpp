// Decides whether a doubtful matrix is positive definite, by factoring it twice, the second time
// with a smaller diagonal, as in Rump, Verification of positive definiteness (2006).
//
// With sums in twice the precision, an entry of L errs by three roundings of itself, and so L L^H
// differs from a matrix with a unit diagonal by under (7 sqrt(n) + 9) u in norm. If the matrix can
// still be factored once more than that is taken from its diagonal, it is positive definite.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/cholesky/factor.hpp"
#include "pivlet/detail/cholesky/scaled_factor.hpp"
#include "pivlet/detail/recovery/analyse.hpp"
#include "pivlet/detail/recovery/solve.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

/// The shift of the diagonal, in roundings. At 11 times the bound above or more, it keeps a
/// factor's error under 10%. It is under half of the 10,000 above which a matrix must be `ok`.
PIVLET_HOST_DEVICE constexpr int definite_margin(int order) { return 320 + 8 * order; }

/// Scratch memory, in which `factor_precisely` leaves a `cholesky::scaled_factor`'s members.
template <class V>
struct precise_factor {
  array_view<V> entries;
  part_of<V>* scales;
  part_of<V>* pivots;

  /// Entry (i, j) of the scaled matrix H = D A D, where D holds the `scales`.
  template <class S>
  PIVLET_HOST_DEVICE PIVLET_INLINE V scaled(const hermitian_matrix<S>& a, int i, int j) const {
    // In double, where fast math does not read a subnormal entry as zero.
    const int exponent = exponent_of(double{scales[i]}) + exponent_of(double{scales[j]});
    return opaque(convert<V>(times_power_of_two(widen(a.get(i, j)), exponent)));
  }

  /// Subtracts the first `terms` products of entry (i, j) of L L^H.
  PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_products(precise_sum<V>& sum, int i, int j,
                                                          int terms) const {
    PIVLET_ROLLED
    for (int k = 0; k < terms; ++k) sum.subtract(entries(i, k), conjugate(entries(j, k)));
  }
};

/// Views `found` as a `precise_factor`, with the pivots in the next column of scratch memory.
template <class Context>
PIVLET_HOST_DEVICE precise_factor<typename Context::value> as_precise(
    Context context, const cholesky::scaled_factor<Context>& found) {
  return {found.entries, found.scales.data, context.template column<typename Context::real>().data};
}

/// Factors the scaled matrix, less the share `shift` of its diagonal. It writes only the pivots and
/// the entries below the diagonal. Returns whether every pivot was positive.
template <class Team, class S, class V>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE bool eliminate_precisely(const Team team,
                                                               const hermitian_matrix<S> a,
                                                               const precise_factor<V> l,
                                                               real_for<S> shift) {
  const int n = a.stored.order;
  PIVLET_ROLLED
  for (int j = 0; j < n; ++j) {
    for (const int i : team.share(j, n)) {
      const V entry = l.scaled(a, i, j);
      precise_sum<V> sum(entry);
      if (i == j) sum.subtract(entry, from_real<V>(shift));
      l.subtract_products(sum, i, j, j);
      if (i == j) {
        l.pivots[j] = real_part(sum.value());
      } else {
        l.entries(i, j) = sum.value();
      }
    }
    team.sync();
    if (!is_positive(l.pivots[j])) return false;
    const auto shrink = opaque(reciprocal_of_normal(opaque(square_root(l.pivots[j]))));
    for (const int i : team.share(j + 1, n)) l.entries(i, j) = l.entries(i, j) * shrink;
    team.sync();
  }
  return true;
}

/// Factors `a`, and judges its definiteness. `ill_conditioned` leaves a factor too, but no proof.
template <class Team, class S, class V>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE status factor_precisely(const Team team,
                                                              const hermitian_matrix<S> a,
                                                              const precise_factor<V> l) {
  using R = real_for<S>;
  const int n = a.stored.order;
  if (!all_finite(team, n, n, [&](int i, int j) { return a.get(i, j); })) return status::non_finite;
  for (const int i : team.share(0, n)) l.scales[i] = cholesky::scale_for(real_part(a.get(i, i)));
  team.sync();
  if (!eliminate_precisely(team, a, l, 0)) return status::not_positive_definite;
  for (const int i : team.share(0, n)) l.entries(i, i) = from_real<V>(square_root(l.pivots[i]));
  team.sync();

  const bool is_proven =
      eliminate_precisely(team, a, precise_factor<V>{l.entries.transposed(), l.scales, l.pivots},
                          static_cast<R>(definite_margin(n)) * real_traits<R>::unit_roundoff);
  for (const int i : team.share(0, n)) {
    PIVLET_ROLLED
    for (int j = 0; j < i; ++j) l.entries(j, i) = conjugate(l.entries(i, j));
  }
  team.sync();
  return is_proven ? status::ok : status::ill_conditioned;
}

/// The same for the operand at `position`, with any report of its condition.
template <class Context>
PIVLET_HOST_DEVICE status factor_in(const Context& context, int position,
                                    cholesky::scaled_factor<Context>& found) {
  const status verdict =
      factor_precisely(context.members(), context.hermitian(position), as_precise(context, found));
  if (has_result(verdict)) found.report_condition(context, position);
  return verdict;
}

/// Whether each entry of the computed inverse `x` of the scaled matrix H errs by a small fraction
/// of h_i h_j, where h_i^2 = x_ii. The error is H^-1 (I - H X), and |H^-1| is at most the same
/// product of its own diagonal's roots. So the fraction also bounds the error in h, and serves as
/// the drift of triangular/acceptance.hpp. It overwrites the pivots. Also a `sync`.
template <class Team, class S, class V>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE bool is_accurate_inverse(const Team team,
                                                               const hermitian_matrix<S> a,
                                                               const precise_factor<V> x) {
  using R = real_for<S>;
  const int n = a.stored.order;
  R* const roots = x.pivots;
  for (const int i : team.share(0, n)) roots[i] = square_root(real_part(x.entries(i, i)));
  team.sync();
  bool is_accurate = true;
  for (const int j : team.share(0, n)) {
    R error = 0;
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i) {
      precise_sum<V> residual(constant<V>(i == j ? 1 : 0));
      PIVLET_ROLLED
      for (int k = 0; k < n; ++k) residual.subtract(x.scaled(a, i, k), x.entries(k, j));
      error = multiply_add(roots[i], magnitude(residual.value()), error);
    }
    error /= roots[j];
    is_accurate = is_accurate && acceptance::is_nonsingular(error) &&
                  acceptance::is_accurate(error, error, R{1});
  }
  return team.largest(is_accurate ? 0 : 1) == 0;
}

/// The status of `factor_precisely`, without keeping the factor. `memory` holds `workspace_size`.
template <class Team, class S>
PIVLET_HOST_DEVICE status judge_definiteness(Team team, void* memory, hermitian_matrix<S> a) {
  using V = computed_as<S>;
  const int n = a.stored.order;
  const array_view<V> entries{static_cast<V*>(memory), pitch_for(n), 1};
  auto* scales = reinterpret_cast<real_for<S>*>(&entries(n, 0));
  return factor_precisely(team, a, precise_factor<V>{entries, scales, scales + n});
}

/// As `solve`, for a matrix that has to be positive definite.
template <class Team, class S, class X, class Requests>
PIVLET_HOST_DEVICE status solve_positive_definite(Team team, void* memory, int order,
                                                  hermitian_matrix<S> a, right_hand_sides<S> b, X x,
                                                  Requests asked) {
  if (!all_finite(team, order, b.count, b)) return status::non_finite;
  const status of_matrix = judge_definiteness(team, memory, a);
  if (!has_result(of_matrix)) return of_matrix;
  return most(of_matrix, solve(team, memory, order, a, b, x, asked));
}

PIVLET_NAMESPACE_END
