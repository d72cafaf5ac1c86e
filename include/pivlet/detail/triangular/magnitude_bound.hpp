// The O(n^2) bound for a solve with given triangles. triangular/acceptance.hpp has the notation.
//
// Let M(T) be the comparison matrix of a triangle T, and K = e M(U)^-1 M(L)^-1 |L| |U|, where e
// bounds the roundings of the elimination and the solve. The error d obeys |d| <= K (|x| + |d|). So
// if v >= |x| and K v <= t v with t < 1, then |d| <= K v / (1 - t). With D for L's diagonal,
// |L| = 2 D - M(L), so M(L)^-1 |L| <= 2 M(L)^-1 D, which saves a pass over L.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Whether the bound proves x, where `pending`. `shrink` is 1 / ||x||, `share(j)` is |x_j| times
/// that, and `known_error` is added. It takes two columns of scratch memory.
template <class Context, class Matrix, class R, class Share>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> is_bounded_by_magnitudes(
    Context context, triangles<Matrix> system, R shrink, Share share, scalar_of<R> roundings,
    scalar_of<R> known_error, mask_of<R> pending) {
  using T = scalar_of<R>;
  const int n = context.order();
  const bool is_pair = system.is_pair();
  const bool has_diagonal = (system.lower != diagonal_kind::absent ? system.lower : system.upper) ==
                            diagonal_kind::stored;
  // Times `roundings`, it covers n underflows, or n subnormal entries that are read as zero.
  const R per_unit(4 * real_traits<T>::smallest_safe);

  auto v = context.template column<R>();
  auto moved = context.template column<R>();

  const auto pivot = [&](int i) PIVLET_INLINE_LAMBDA {
    return magnitude(diagonal_at(context, system.entries, i));
  };
  // Sets `moved` to K v / e, and returns the largest entry of K v.
  const auto move = [&](R floor) PIVLET_INLINE_LAMBDA {
    add_up_terms<triangle::upper>(context, system.entries,
                                  is_pair ? system.upper : diagonal_kind::absent, v.view(),
                                  moved.view());
    const R lost = opaque(multiply_add(largest_entry(context, moved.view()), per_unit, floor));
    context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const R term = opaque(multiply_add(constant<R>(2), moved(i), lost));
      moved(i) = has_diagonal ? multiply_add(pivot(i), term, lost) : term;
    });
    substitute_magnitudes(context, system, moved.view());
    return opaque(largest_entry(context, moved.view())) * R(roundings);
  };
  const auto holds = [&](R error, R drift) PIVLET_INLINE_LAMBDA {
    return both(acceptance::is_nonsingular(drift),
                acceptance::is_accurate(error + R(known_error), drift, constant<R>(1)));
  };

  // The first v is ones or, from a Cholesky factor's diagonal, the unknowns' units. It serves for
  // any x that is not tiny, so a processor need not wait for the solve. Every v has a floor, since
  // a quotient can underflow however large its pivot is.
  constexpr T largest_shrink = static_cast<T>(sizeof(T) == 4 ? 0x1p48 : 0x1p480);
  const R first_floor(8 * real_traits<T>::smallest_safe * largest_shrink);
  const bool knows_units =
      system.lower == diagonal_kind::stored && system.upper == diagonal_kind::stored;
  context.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
    v(j) = knows_units ? opaque(reciprocal_of_normal(pivot(j))) : constant<R>(1);
  });
  R unit = constant<R>(1);
  if (knows_units) {
    unit = unit_of(largest_entry(context, v.view()));
    context.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      v(j) = opaque(multiply_add(v(j), reciprocal_of_power(unit), first_floor));
    });
  }
  R first_error = move(first_floor);
  R first_drift =
      is_pair ? first_error : constant<R>(0);  // A single triangle is the matrix itself.
  if (knows_units) {
    const auto over_v = [&](auto entry) PIVLET_INLINE_LAMBDA {
      return largest_over_rows(context, [&](int j) PIVLET_INLINE_LAMBDA {
        return opaque(entry(j) * opaque(pivot(j) * unit));
      });
    };
    first_drift = R(roundings) * over_v(moved.view());
    first_error = first_error * larger_magnitude(over_v(share), constant<R>(1));
  }
  mask_of<R> certified =
      both(both(pending, shrink < R(+largest_shrink)), holds(first_error, first_drift));
  pending = both(pending, !certified);
  if (!PIVLET_UNLIKELY(any(context, pending))) return certified;

  // Next v is |x|, which is then raised wherever it is tiny beside its error.
  const R floor = opaque(multiply_add(shrink, per_unit, per_unit));
  fill(context, moved.view(), 0);
  constexpr int most_tries = 4;
  PIVLET_ROLLED
  for (int tries = 0; tries < most_tries && any(context, pending); ++tries) {
    context.for_each(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
      v(j) = opaque(share(j) + multiply_add(R(4 * roundings), moved(j), floor));
    });
    const R error = move(floor);
    const R drift =
        !is_pair ? constant<R>(0)
                 : R(roundings) * largest_over_rows(context, [&](int j) PIVLET_INLINE_LAMBDA {
                     return opaque(moved(j) * opaque(reciprocal_of_normal(v(j))));
                   });
    certified = either(certified, both(pending, holds(error, drift)));
    pending = both(both(pending, !certified), holds(error, constant<R>(0)));
  }
  return certified;
}

PIVLET_NAMESPACE_END
