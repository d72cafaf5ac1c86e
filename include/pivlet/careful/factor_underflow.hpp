// Whether a Cholesky factor lost an entry that a solve will miss. With a_jj = 1e30 and a_ii = a_ij
// = 1e-30, a float l_ij underflows. L L^H is still within a rounding of A once that is scaled, but
// row i has lost a term as large as its diagonal, and a solve from the factor cannot tell.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/thread/exponent.hpp"
#include "pivlet/thread/hermitian.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

/// Whether each entry of L L^H, with L rounded to `S`, differs from A's by only a few roundings of
/// its terms, or by too little to move any unknown by a rounding of the largest. Also a `sync`.
template <class Team, class S, class V>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE bool survives_underflow(const Team team,
                                                              const hermitian_matrix<S> a,
                                                              const array_view<V> l) {
  // Each row of L is scaled to about 2^this, which leaves room for far smaller products.
  constexpr int row_peak = 480;
  const int n = a.stored.order;
  const auto exponent_for = [&](int i) { return row_peak - exponent_of(widen(a.get(i, i))) / 2; };
  int lowest = -no_exponent;
  int highest = no_exponent;
  PIVLET_ROLLED
  for (int i = 0; i < n; ++i) {
    lowest = least(lowest, exponent_for(i));
    highest = most(highest, exponent_for(i));
  }
  constexpr double roundoff = storage_traits<S>::unit_roundoff;
  const double harmless = times_power_of_two(roundoff, 2 * row_peak - (highest - lowest));
  const double rounding = 16 * roundoff + 2 * (n + 2) * real_traits<double>::unit_roundoff;

  bool is_faithful = true;
  for (const int i : team.share(0, n)) {
    const int of_row = exponent_for(i);
    PIVLET_ROLLED
    for (int j = 0; j < i; ++j) {
      const int of_column = exponent_for(j);
      widened<V> error = times_power_of_two(widen(a.get(i, j)), of_row + of_column);
      double terms = 0;
      PIVLET_ROLLED
      for (int k = 0; k <= j; ++k) {
        const auto left = times_power_of_two(widen(rounded_to<S>(l(i, k))), of_row);
        const auto right = times_power_of_two(widen(rounded_to<S>(l(j, k))), of_column);
        error = multiply_subtract(left, conjugate(right), error);
        terms = multiply_add(magnitude(left), magnitude(right), terms);
      }
      is_faithful = is_faithful && magnitude(error) <= multiply_add(rounding, terms, harmless);
    }
  }
  return team.largest(is_faithful ? 0 : 1) == 0;
}

}  // namespace pivlet::PIVLET_DETAIL::careful
